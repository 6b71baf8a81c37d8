package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

var sendCommand = &cli.Command{
	Name:      "send",
	ArgsUsage: "[REF]",
	Usage:     "Send a handoff and its work to another machine or a cloud agent",
	Description: "It packs the snapshot, its ancestors, its saved work and the unpushed commits, shows them, " +
		"and asks. The log never travels, but a recovered snapshot quotes it, and each one is named. " +
		"`--output` writes one git bundle; `--remote` pushes to `refs/handoff/ID` with your own git set-up, " +
		"and moves no branch or tag. Whoever can read the file or the remote can read all of it.\n\n" +
		oneTaskHelp + " " + presentHelp + "\n\n" +
		"A secret in the notes, the work or those commits refuses the send. " +
		"Edits that git is told to overlook, files that a filter such as git-crypt may encrypt, " +
		"compressed files and databases stay here, unless `--allow-secret` names them.\n\n" +
		"`--branch` is for a cloud agent that sees only branches, and for a host that takes no other refs. " +
		"The branch has the recorded commit, and one more with the work and the notes, " +
		"which has your git identity and is signed if git is set to sign. " +
		"It must be new, or end in a commit that this clone has sent or received for the task. " +
		"The notes name no folder of this machine, and a recovered ancestor keeps only what it passes on. " +
		"The command prints the prompt to go with it. Your index and your work stay as they are.\n\n" +
		"A file takes every repository of the workspace that git does not ignore, and a remote only its own. " +
		"Both also take those that `--member` names. " +
		"In a plain folder, give a repository's remote as `FOLDER:NAME`. " +
		"A branch takes one repository, and names the work of the others.\n\n" +
		"`--withdraw` deletes every ref and branch that this clone has sent to the remote for the task. " +
		"One that another has pushed, or has added to, stays.",
	UsageText: "handoff send --remote origin",
	Flags: withSharedFlags(
		stringFlag("output", "write a bundle to `FILE`", "o"),
		stringFlag("remote", "push to the git remote `NAME`"),
		stringFlag("branch", "with --remote, push it as the branch `NAME`"),
		asSavedFlag,
		excludeFlag,
		listFlag("allow-secret", "let the secrets at `PATH` through, "+
			"or those in a snapshot or a commit's message, given by id; may be repeated"),
		listFlag("member", "let the repository at `PATH` in the workspace go too; may be repeated"),
		boolFlag("withdraw", "delete from the remote what this clone has sent of the task"),
		yesFlag,
	),
	Action: inWorkspace(interruptible(runSend)),
}

// presentHelp is for the commands by which a handoff leaves the machine.
const presentHelp = "It first compares the handoff with the workspace, and refuses if that has diverged. " +
	"Later commits and other uncommitted files are named, and stay here."

// unsentResult is the JSON of a send that failed or was not agreed to, after
// the shipment was shown. It still says what would have left.
type unsentResult struct {
	*handoff.Shipment
	Error *handoff.Error `json:"error"`
}

func runSend(ctx context.Context, c *call, w *handoff.Workspace) error {
	if c.flags.Bool("withdraw") {
		return withdraw(ctx, c, w)
	}

	// shown stays nil if the library does not get as far as asking.
	var shown *handoff.Shipment
	sent, err := w.Send(ctx, c.firstArg(), handoff.SendOptions{
		Output:      c.flags.String("output"),
		Remote:      c.flags.String("remote"),
		Branch:      c.flags.String("branch"),
		Exclude:     c.flags.StringSlice("exclude"),
		AllowSecret: c.flags.StringSlice("allow-secret"),
		Members:     c.flags.StringSlice("member"),
		AsSaved:     c.flags.Bool("as-saved"),
		Progress:    c.gitProgress(),
		Confirm: func(s *handoff.Shipment) error {
			shown = s
			return c.showAndConfirm(ctx, "send this handoff", s.Warnings, func(p *printer) { printShipment(p, s) })
		},
	})
	if err != nil {
		if failure, ok := errors.AsType[*handoff.Error](err); ok && c.json && shown != nil {
			c.printJSON(unsentResult{Shipment: shown, Error: failure})
		}
		return err
	}

	warnings := sent.Warnings
	if shown != nil {
		warnings = warnings[min(len(shown.Warnings), len(warnings)):] // the others were printed with the shipment
	}
	c.printResult(sent, warnings, func() { printSent(c.out, sent) })
	return nil
}

func printShipment(p *printer, s *handoff.Shipment) {
	medium := "file"
	destination := s.Output
	if s.Output == "" {
		medium = "remote"
		destination = fmt.Sprintf("%s (%s), as %s", s.Remote, strings.Join(s.URLs, ", "), s.GitRef)
	}

	var commits []string
	for _, commit := range s.Commits[:min(len(s.Commits), defaultRows)] {
		line := fmt.Sprintf("%.7s %s", commit.ID, commit.Subject)
		if commit.Repo != "" {
			line += " (in " + commit.Repo + ")"
		}
		commits = append(commits, line)
	}
	if more := len(s.Commits) - len(commits); more > 0 {
		commits = append(commits, fmt.Sprintf("and %d more, which --json lists", more))
	}

	// Lines stand in a column, with their label beside the first.
	column := func(label string, lines ...string) {
		for _, line := range lines {
			p.Printf("  %-12s %s\n", label, oneLine(line))
			label = ""
		}
	}
	p.Print("This leaves the machine:\n")
	column("handoff", s.ID)
	column("task", s.Task)
	column("ancestors", s.Ancestors...)
	column("work", s.Files...)
	column("commits", commits...)
	column("size", kibibytes(s.Bytes))
	if s.Sender != "" {
		column("from", s.Sender)
	}
	column("to", destination)
	if len(s.LeftBehind) > 0 {
		p.Print("Of this, only the name and a fingerprint do:\n")
		column("left behind", s.LeftBehind...)
	}
	p.Printf("Whoever can read the %s can read all of it.\n\n", medium)
}

func printSent(p *printer, s *handoff.Shipment) {
	switch {
	case s.Prompt != "":
		p.Printf("%s has the branch, and `%s` will take it back.\n", s.Remote, s.Return)
		p.Print("Give this prompt to whoever goes on:\n\n")
		printToCopy(p, s.Prompt)
		return
	case s.AlreadySent:
		p.Printf("%s already has %s. On the other machine, in a clone of this project, run:\n", s.Remote, s.ID)
	case s.Output != "":
		p.Print("Sent. Copy the file to the other machine and, in a clone of this project, run:\n")
	default:
		p.Print("Sent. On the other machine, in a clone of this project, run:\n")
	}
	p.Paint(bold, "  "+s.Command+"\n")
	p.Print("With --apply, that also brings it into the checkout.\n")
}

func withdraw(ctx context.Context, c *call, w *handoff.Workspace) error {
	remote := c.flags.String("remote")
	packingFlags := []string{"output", "branch", "exclude", "allow-secret", "member", "as-saved"}
	if remote == "" || slices.ContainsFunc(packingFlags, c.flags.IsSet) {
		return c.usageError("--withdraw goes with --remote NAME alone")
	}

	id, err := w.Withdraw(ctx, c.firstArg(), remote)
	if err != nil {
		return err
	}
	result := struct {
		ID     string `json:"id"`
		Remote string `json:"remote"`
	}{ID: id, Remote: remote}
	c.printResult(result, nil, func() {
		c.out.Printf("Withdrew the task of %s from %s: every ref and branch that this clone sent there for it.\n"+
			"The host may keep the content until it collects garbage.\n", id, remote)
	})
	return nil
}

var exportCommand = &cli.Command{
	Name:      "export",
	ArgsUsage: "[REF]",
	Usage:     "Print a handoff as one text for a web chat or a ticket",
	Description: "The text is Markdown, and needs nothing else. It has the notes, what they inherit, " +
		"the branch and the commit, and the uncommitted work as one patch. " +
		"`git apply FILE` takes the whole text on that commit, and with `--3way` on a later one. " +
		"It asks its reader for an answer that `handoff receive` takes in. " +
		"Unpushed commits are only named, and so are the largest files if the text would pass 256 KiB.\n\n" +
		oneTaskHelp + " " + presentHelp + "\n\n" +
		"Secrets, the workspace's path and your home folder are taken out of the notes. " +
		"A secret in the patch refuses the export, and the files that `send` holds back stay out too.",
	UsageText: "handoff export --copy",
	Flags: withSharedFlags(
		stringFlag("output", "write it to `FILE` instead", "o"),
		boolFlag("copy", "also put it on the clipboard"),
		asSavedFlag,
		excludeFlag,
		listFlag("allow-secret", "let the secrets at `PATH` through; may be repeated"),
		listFlag("member", "show the work of the ignored repository at `PATH` too; may be repeated"),
	),
	Action: inWorkspace(interruptible(runExport)),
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
