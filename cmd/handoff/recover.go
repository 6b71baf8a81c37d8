package main

import (
	"cmp"
	"context"
	"runtime/debug"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

var recoverCommand = &cli.Command{
	Name:  "recover",
	Usage: "Extract a handoff from an agent that can no longer write one",
	Description: "It reads the log of this workspace's newest conversation that a person drove or that was cut " +
		"short at work, other than the one that runs it. The snapshot is a record of all that the user said, " +
		"the agent's replies and last steps, its edits and commits, the last result of each check, " +
		"and why it stopped. It is redacted and under 16 KiB, and the work is saved. " +
		"No model and no network is used.\n\n" +
		"Without a log it writes what git shows; with no uncommitted work either, it exits 3. " +
		"With nothing new to say, it gives the snapshot that is there.",
	UsageText: "handoff recover --launch codex",
	Flags: withSharedFlags(
		stringFlag("from", "look only at the logs of `CLIENT`"),
		stringFlag("transcript", "read the log at `PATH`, in place of looking for one"),
		boolFlag("list", "show the 20 newest conversations, and write nothing"),
		boolFlag("dry-run", "print the body, and write nothing"),
		launchFlag,
		copyFlag,
	),
	Action: inWorkspace(runRecover),
}

func runRecover(ctx context.Context, c *call, w *handoff.Workspace) error {
	launcher, err := c.findLauncher()
	if err != nil {
		return err
	}
	boundMemory()
	opts := handoff.RecoverOptions{
		From:       c.flags.String("from"),
		Transcript: c.flags.String("transcript"),
		DryRun:     c.flags.Bool("dry-run"),
		Progress:   c.logProgress(),
	}
	if c.flags.Bool("list") {
		return listConversations(ctx, c, w, opts)
	}

	recovered, err := w.Recover(ctx, opts)
	if err != nil {
		return err
	}
	if opts.DryRun || c.json {
		c.printResult(recovered, recovered.Warnings, func() { c.out.Print(recovered.Body) })
		return nil
	}

	c.noteRead(recovered.Conversation)
	prompt := &recovered.Prompt
	if recovered.Existing {
		c.note("Nothing has changed since %s.", recovered.ID)
	} else {
		c.noteSaved(prompt)
	}
	c.printPrompt(prompt)
	return c.launch(ctx, launcher, prompt)
}

// noteRead tells which conversation was read, if any was.
func (c *call) noteRead(from *handoff.Conversation) {
	if from != nil {
		c.note("Read a conversation of %s (age: %s, end: %s).", from.Client, age(from.Updated), from.Stop)
	}
}

func listConversations(ctx context.Context, c *call, w *handoff.Workspace, opts handoff.RecoverOptions) error {
	list, err := w.Conversations(ctx, opts)
	if err != nil {
		return err
	}
	printList(c, list.Entries, list.Warnings, "No conversation of "+w.Root()+" was found.", func() {
		const row = "%-11s  %-4s  %-11s  %5v  %s\n"
		c.out.Printf(row, "CLIENT", "AGE", "END", "FILES", "REQUEST")
		for _, conv := range list.Entries {
			request := cellText(conv.Title)
			switch {
			case conv.Running:
				request = "(this one) " + request
			case conv.Idle:
				request = "(nothing happened) " + request
			}
			request = strings.TrimSpace(request)
			c.out.Printf(row, conv.Client, age(conv.Updated), cmp.Or(conv.Stop, "-"), conv.Edited, request)
			c.out.Paint(dim, "    "+cellText(conv.Path)+"\n")
		}
	})
	return nil
}

// boundMemory makes the collector work harder near the size of a log's longest line.
// Without it, lines of 64 MiB that hold many short strings take 600 MB, and not 170.
func boundMemory() { debug.SetMemoryLimit(min(76<<20, debug.SetMemoryLimit(-1))) }

var transcriptCommand = &cli.Command{
	Name:      "transcript",
	ArgsUsage: "[REF]",
	Usage:     "Show a part of the conversation behind a handoff",
	Description: "It prints the last turns of the snapshot's log, a turn being a message or a tool call. " +
		"Secrets are replaced by a marker, long turns are cut, " +
		"and the whole stays within 18,000 bytes. " +
		"The log is read only if it is a client's log of this workspace, or lies inside the workspace.",
	UsageText: "handoff transcript --grep timeout",
	Flags: withSharedFlags(
		stringFlag("grep",
			"only turns that match `PATTERN`, a regular expression or plain text, in any letter case"),
		intFlag("last", "at most the last `N` turns (default: 20)"),
		boolFlag("user", "only the user's words, with answers and refusals; by default as many as fit"),
	),
	Action: inWorkspace(runTranscript),
}

func runTranscript(ctx context.Context, c *call, w *handoff.Workspace) error {
	boundMemory()
	excerpt, err := w.Transcript(ctx, c.firstArg(), handoff.TranscriptOptions{
		Grep:     c.flags.String("grep"),
		Last:     c.flags.Int("last"),
		User:     c.flags.Bool("user"),
		Progress: c.logProgress(),
	})
	if err != nil {
		return err
	}

	c.printResult(excerpt, excerpt.Warnings, func() {
		for _, turn := range excerpt.Turns {
			heading := turn.Role
			if !turn.Time.IsZero() {
				heading += " " + turn.Time.Local().Format(time.DateTime)
			}
			c.out.Paint(bold, "["+heading+"]\n")
			// The text is indented, so that it cannot pass for the heading of another turn.
			c.out.Print("  " + strings.ReplaceAll(turn.Text, "\n", "\n  ") + "\n")
		}

		shown := len(excerpt.Turns)
		switch {
		case excerpt.Total == 0:
			c.note("No such turn in %s.", excerpt.Path)
		case excerpt.Total > shown:
			c.note("These are the last %d of %d turns; --grep and --last choose others.", shown, excerpt.Total)
		}
	})
	return nil
}

// logProgress returns a callback that shows how much of a large log has been
// read, or nil if there is no terminal.
func (c *call) logProgress() handoff.Progress {
	const (
		largeLog  = 16 << 20
		lineWidth = 40
	)

	if !c.err.terminal {
		return nil
	}
	return func(done, total int64) {
		if total < largeLog {
			return
		}

		c.err.Raw("\r")
		if done < total {
			c.err.Printf("Reading a log of %d MB: %d%%", total/1e6, done*100/total)
		} else {
			c.err.Raw(strings.Repeat(" ", lineWidth) + "\r")
		}
	}
}
