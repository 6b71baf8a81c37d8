package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol/codes"
)

var amendCommand = &cli.Command{
	Name:      "amend",
	ArgsUsage: "[REF]",
	Usage:     "Add a line of your own to a handoff",
	Description: "The line goes under Constraints, so later handoffs inherit it. " +
		"Without `-m`, it opens the notes in `$VISUAL` or `$EDITOR`. " +
		"The id stays, so a prompt that you have already copied delivers the new text. " +
		"Secrets are replaced by a marker, and the records keep the earlier text.",
	UsageText: `handoff amend -m "Do not touch billing/"`,
	Flags:     withSharedFlags(listFlag("message", "the `TEXT` of a constraint; repeat it for several", "m")),
	Action:    inWorkspace(runAmend),
}

func runAmend(ctx context.Context, c *call, w *handoff.Workspace) error {
	opts := handoff.AmendOptions{Constraints: c.flags.StringSlice("message")}
	if !c.flags.IsSet("message") {
		opts.Edit = func(body string) ([]byte, error) { return c.edit(ctx, body) }
	}
	amended, err := w.Amend(ctx, c.firstArg(), opts)
	if errors.Is(err, codes.NotFound) && opts.Edit != nil {
		c.note("A line to add goes after -m.")
	}
	if err != nil {
		return err
	}
	c.printResult(amended, amended.Warnings, func() {
		if amended.Changed {
			c.out.Printf("Amended %s. A prompt that you have copied delivers the new text.\n", amended.ID)
		} else {
			c.out.Printf("%s is as it was.\n", amended.ID)
		}
	})
	return nil
}

// edit lets the user change a text in their editor, whose name may come with arguments.
func (c *call) edit(ctx context.Context, text string) ([]byte, error) {
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")))
	if editor == "" && !isTerminal(os.Stdin) {
		return nil, c.usageError("there is no terminal to edit on, so give the line with -m")
	}
	file, err := os.CreateTemp("", "handoff-*.md")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // it is in the temporary folder
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}

	argv := []string{"sh", "-c", cmp.Or(editor, "vi") + ` "$1"`, "sh"}
	if runtime.GOOS == "windows" {
		argv = []string{cmp.Or(editor, "notepad")}
		if _, err := exec.LookPath(argv[0]); err != nil {
			argv = strings.Fields(argv[0])
		}
	}
	cmd := exec.CommandContext(ctx, argv[0], append(argv[1:], file.Name())...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, newError(handoff.Refused, codes.Declined,
			fmt.Sprintf("the editor ended with %v, so nothing was changed; set EDITOR, or give the line with -m", err))
	}
	return os.ReadFile(file.Name())
}
