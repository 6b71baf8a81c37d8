package main

import (
	"cmp"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func recoverCommand() *command {
	return &command{
		name: "recover", group: groupHandOff,
		summary: "Extract a handoff from an agent that can no longer write one",
		details: "It reads the newest conversation of this workspace in which something happened, other than the one that runs it, from the log of Claude Code, Codex, Cursor, Gemini CLI, OpenCode, pi or Copilot CLI. " +
			"The snapshot quotes the user's requests, the edited files, the failed commands, the task list and why the agent stopped; it is redacted and under 16 KiB, and the work is saved. No model and no network is used.\n\n" +
			"Without a log it writes what git shows; with no uncommitted work either, it exits 3. Run again on the same state, it gives the same snapshot.",
		example: "handoff recover --launch codex",
		flags: []cli.Flag{
			&cli.StringFlag{Name: "from", Usage: "look only at the logs of `CLIENT`"},
			&cli.StringFlag{Name: "transcript", Usage: "read the log at `PATH`, in place of looking for one"},
			&cli.BoolFlag{Name: "list", Usage: "show the 20 newest conversations, and write nothing"},
			&cli.BoolFlag{Name: "dry-run", Usage: "print the body, and write nothing"},
			launchFlag(), copyFlag(),
		},
		run: launching(recoverHandoff),
	}
}

func recoverHandoff(c *call, w *handoff.Workspace) (*handoff.Prompt, error) {
	boundMemory()
	opts := handoff.RecoverOptions{From: c.String("from"), Transcript: c.String("transcript"), DryRun: c.Bool("dry-run"), Progress: c.logProgress()}
	if c.Bool("list") {
		return nil, listConversations(c, w, opts)
	}
	r, err := w.Recover(c.ctx, opts)
	if err != nil {
		return nil, err
	}
	if opts.DryRun || c.json {
		return nil, c.result(r, r.Warnings, func() { c.out.Print(r.Body) })
	}
	if from := r.Conversation; from != nil {
		c.note("Read a conversation of %s (age: %s, end: %s).", from.Client, age(from.Updated), from.Stop)
	}
	if r.Existing {
		c.note("Nothing has changed since %s was recovered.", r.ID)
		return &r.Prompt, c.printPrompt(&r.Prompt)
	}
	return &r.Prompt, c.printWritten(&r.Prompt)
}

func listConversations(c *call, w *handoff.Workspace, opts handoff.RecoverOptions) error {
	list, err := w.Conversations(c.ctx, opts)
	if err != nil {
		return err
	}
	return c.result(list.Entries, list.Warnings, func() {
		if len(list.Entries) == 0 {
			c.note("No conversation of %s was found.", w.Root())
			return
		}
		const row = "%-11s  %-4s  %-11s  %5v  %s\n"
		c.out.Printf(row, "CLIENT", "AGE", "END", "FILES", "REQUEST")
		for _, e := range list.Entries {
			remark := ""
			if e.Running {
				remark = "(this one) "
			} else if e.Idle {
				remark = "(nothing happened) "
			}
			c.out.Printf(row, e.Client, age(e.Updated), cmp.Or(e.Stop, "-"), e.Edited, strings.TrimSpace(remark+cellText(e.Title)))
			c.out.Paint(dim, "    "+cellText(e.Path)+"\n")
		}
	})
}

// boundMemory makes the collector work harder near the size of a log's longest
// line, where it would otherwise let the heap grow to twice that.
func boundMemory() { debug.SetMemoryLimit(min(76<<20, debug.SetMemoryLimit(-1))) }

// logProgress shows on a terminal how much of a large log is read.
func (c *call) logProgress() handoff.Progress {
	const large, width = 16 << 20, 40
	if !c.err.terminal {
		return nil
	}
	return func(done, total int64) {
		if total < large {
			return
		}
		if c.err.Raw("\r"); done < total {
			c.err.Printf("Reading a log of %d MB: %d%%", total/1e6, done*100/total)
		} else {
			c.err.Raw(strings.Repeat(" ", width) + "\r")
		}
		_ = c.err.Flush()
	}
}
