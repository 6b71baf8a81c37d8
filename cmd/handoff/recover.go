package main

import (
	"cmp"
	"context"
	"runtime/debug"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
)

func recoverCommand() *command {
	return &command{
		name:    "recover",
		group:   groupHandOff,
		summary: "Extract a handoff from an agent that can no longer write one",
		details: "It reads a conversation of this workspace from the log of Claude Code, Codex, Cursor, Gemini CLI, " +
			"OpenCode, pi, Copilot CLI, Qwen Code, Kilo, Droid, Kimi Code, Cline or VS Code: " +
			"the newest that a person drove or that was cut short at work, " +
			"other than the one that runs it. The snapshot is a record of all that the user said, " +
			"the agent's replies and last steps, its edits and commits, the last result of each check, " +
			"and why it stopped. It is redacted and under 16 KiB, and the work is saved. " +
			"No model and no network is used.\n\n" +
			"Without a log it writes what git shows; with no uncommitted work either, it exits 3. " +
			"With nothing new to say, it gives the snapshot that is there.",
		example: "handoff recover --launch codex",
		flags: []flagSpec{
			{name: "from", kind: stringFlag, usage: "look only at the logs of `CLIENT`", complete: completeClients},
			{name: "transcript", kind: stringFlag, usage: "read the log at `PATH`, in place of looking for one"},
			{name: "list", usage: "show the 20 newest conversations, and write nothing"},
			{name: "dry-run", usage: "print the body, and write nothing"},
			launchFlag(),
			copyFlag(),
		},
		run: inWorkspace(withLaunch(runRecover)),
	}
}

func runRecover(ctx context.Context, c *call, w *handoff.Workspace) (*handoff.Prompt, error) {
	boundMemory()
	opts := handoff.RecoverOptions{
		From:       c.flags.String("from"),
		Transcript: c.flags.String("transcript"),
		DryRun:     c.flags.Bool("dry-run"),
		Progress:   c.logProgress(),
	}
	if c.flags.Bool("list") {
		return nil, listConversations(ctx, c, w, opts)
	}

	recovered, err := w.Recover(ctx, opts)
	if err != nil {
		return nil, err
	}
	if opts.DryRun || c.json {
		c.printResult(recovered, recovered.Warnings, func() { c.out.Print(recovered.Body) })
		return nil, nil
	}

	if from := recovered.Conversation; from != nil {
		c.note("Read a conversation of %s (age: %s, end: %s).", from.Client, age(from.Updated), from.Stop)
	}
	prompt := &recovered.Prompt
	if recovered.Existing {
		c.note("Nothing has changed since %s.", recovered.ID)
	} else {
		c.noteSaved(prompt)
	}
	c.printPrompt(prompt)
	return prompt, nil
}

func listConversations(ctx context.Context, c *call, w *handoff.Workspace, opts handoff.RecoverOptions) error {
	list, err := w.Conversations(ctx, opts)
	if err != nil {
		return err
	}
	c.printResult(list.Entries, list.Warnings, func() {
		if len(list.Entries) == 0 {
			c.note("No conversation of %s was found.", w.Root())
			return
		}
		printConversations(c.out, list.Entries)
	})
	return nil
}

func printConversations(p *printer, conversations []handoff.Conversation) {
	const row = "%-11s  %-4s  %-11s  %5v  %s\n"

	p.Printf(row, "CLIENT", "AGE", "END", "FILES", "REQUEST")
	for _, conv := range conversations {
		request := cellText(conv.Title)
		switch {
		case conv.Running:
			request = "(this one) " + request
		case conv.Idle:
			request = "(nothing happened) " + request
		}
		p.Printf(row, conv.Client, age(conv.Updated), cmp.Or(conv.Stop, "-"), conv.Edited, strings.TrimSpace(request))
		p.Paint(dim, "    "+cellText(conv.Path)+"\n")
	}
}

// boundMemory makes the collector work harder near the size of a log's longest line.
// Without it, lines of 64 MiB that hold many short strings take 600 MB, and not 170.
func boundMemory() { debug.SetMemoryLimit(min(76<<20, debug.SetMemoryLimit(-1))) }
