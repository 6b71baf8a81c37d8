package main

import (
	"context"

	"github.com/handoff/handoff/pkg/handoff"
)

func exportCommand() *command {
	return &command{
		name:    "export",
		group:   groupTravel,
		usage:   "[REF]",
		argKind: refArgs(),
		maxArgs: 1,
		summary: "Print a handoff as one text for a web chat, a pull request or a ticket",
		details: "The text is Markdown, and needs nothing else. It has the notes, what they inherit, " +
			"the branch and the commit, and the uncommitted work as one patch. " +
			"On a checkout of that commit, `git apply FILE` takes the whole text. " +
			"Unpushed commits are only named, and so are the largest files if the text would pass 256 KiB.\n\n" +
			oneTaskHelp + " " + presentHelp + "\n\n" +
			"Secrets, the workspace's path and your home folder are taken out of the notes. " +
			"A secret in the patch refuses the export, and the files that `send` holds back stay out too. " +
			"It marks nothing, and uses no network.",
		example: "handoff export --copy",
		flags: []flagSpec{
			{name: "output", aliases: []string{"o"}, kind: stringFlag, usage: "write it to `FILE` instead"},
			{name: "copy", usage: "also put it on the clipboard"},
			asSavedFlag(),
			excludeFlag(),
			{name: "allow-secret", kind: listFlag, usage: "let the secrets at `PATH` through; may be repeated"},
			{
				name:  "member",
				kind:  listFlag,
				usage: "show the work of the ignored repository at `PATH` too; may be repeated",
			},
		},
		run: inWorkspace(interruptible(runExport)),
	}
}

func runExport(ctx context.Context, c *call, w *handoff.Workspace) error {
	export, err := w.Export(ctx, c.firstArg(), handoff.ExportOptions{
		Output:      c.flags.String("output"),
		Exclude:     c.flags.StringSlice("exclude"),
		AllowSecret: c.flags.StringSlice("allow-secret"),
		Members:     c.flags.StringSlice("member"),
		AsSaved:     c.flags.Bool("as-saved"),
	})
	if err != nil {
		return err
	}
	if c.flags.Bool("copy") {
		export.Warnings = append(export.Warnings, c.copyText("export", export.Text)...)
	}

	c.printResult(export, export.Warnings, func() {
		if export.Output != "" {
			c.out.Printf("Wrote %s (%s).\n", oneLine(export.Output), kibibytes(int64(len(export.Text))))
			return
		}
		c.out.Exact(plain, export.Text)
	})
	return nil
}
