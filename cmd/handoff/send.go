package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func sendCommand() *command {
	return &command{
		name: "send", group: groupTravel, usage: "[REF]", maxArgs: 1,
		summary: "Send a handoff and its unfinished work to another machine",
		details: "It packs the snapshot, its ancestors, its saved work and the unpushed commits, shows them, and asks. The transcript never travels. " +
			"`--output` writes one git bundle; `--remote` pushes to `refs/handoff/ID` with your own git set-up, and moves no branch or tag. Whoever can read the file or the remote can read all of it.\n\n" +
			"A secret in the notes, the work or those commits refuses the send. Of an excluded file only the name and a fingerprint travel, so `restore` and `pickup` report it as missing on the other side.",
		example: "handoff send --remote origin",
		flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write a bundle to `FILE`"},
			&cli.StringFlag{Name: "remote", Usage: "push to the git remote `NAME`"},
			&cli.StringSliceFlag{Name: "exclude", Usage: "leave the work at `PATH` behind; may be repeated"},
			&cli.StringSliceFlag{Name: "allow-secret", Usage: "let the secrets at `PATH` through, or those in a snapshot or a commit's message, given by id; may be repeated"},
			&cli.BoolFlag{Name: "withdraw", Usage: "delete the handoff's ref from the remote"},
			yesFlag(),
		},
		run: inWorkspace(interruptible(send)),
	}
}

// interruptible lets an action remove its temporary files on Ctrl-C.
func interruptible(action func(*call, *handoff.Workspace) error) func(*call, *handoff.Workspace) error {
	return func(c *call, w *handoff.Workspace) error {
		var stop context.CancelFunc
		c.ctx, stop = signal.NotifyContext(c.ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		err := action(c, w)
		if err != nil && c.ctx.Err() != nil {
			return &handoff.Error{Kind: handoff.Refused, Code: "interrupted", Message: "interrupted; running it again is safe"}
		}
		return err
	}
}

// progress is where git may draw its meters.
func (c *call) progress() io.Writer {
	if !c.err.terminal {
		return nil
	}
	return c.err.file
}

func send(c *call, w *handoff.Workspace) error {
	if c.Bool("withdraw") {
		return withdraw(c, w)
	}
	var shown *handoff.Shipment
	s, err := w.Send(c.ctx, c.arg(), handoff.SendOptions{
		Output: c.String("output"), Remote: c.String("remote"), Exclude: c.StringSlice("exclude"), AllowSecret: c.StringSlice("allow-secret"),
		Progress: c.progress(), Confirm: func(s *handoff.Shipment) error { shown = s; return c.confirmShipment(s) },
	})
	if err != nil {
		// Without a yes, the JSON still says what would have left.
		unsent := struct {
			*handoff.Shipment
			Error *handoff.Error `json:"error"`
		}{Shipment: shown}
		if c.json && shown != nil && errors.As(err, &unsent.Error) {
			c.printJSON(unsent)
		}
		return err
	}
	warnings := s.Warnings
	if shown != nil {
		warnings = nil
	}
	return c.result(s, warnings, func() {
		switch {
		case s.AlreadySent:
			c.out.Printf("%s already has %s. On the other machine, in a clone of this project, run:\n", s.Remote, s.ID)
		case s.Output != "":
			c.out.Printf("Sent. Copy the file to the other machine and, in a clone of this project, run:\n")
		default:
			c.out.Printf("Sent. On the other machine, in a clone of this project, run:\n")
		}
		c.out.Paint(bold, "  "+s.Command+"\n")
	})
}

// confirmShipment shows what is about to leave, and asks.
func (c *call) confirmShipment(s *handoff.Shipment) error {
	for _, f := range s.Warnings {
		c.err.Finding(f)
	}
	asks := !c.Bool("yes") && c.err.terminal
	if asks && (c.json || !c.out.terminal) {
		printShipment(c.err, s)
	} else if !c.json {
		printShipment(c.out, s)
	}
	if err := errors.Join(c.err.Flush(), c.out.Flush()); err != nil {
		return err
	}
	answer := make(chan error, 1)
	go func() { answer <- c.confirm("send this handoff") }()
	select {
	case err := <-answer:
		return err
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
}

func printShipment(p *printer, s *handoff.Shipment) {
	row := func(label string, lines ...string) {
		for _, line := range lines {
			p.Printf("  %-12s %s\n", label, oneLine(line))
			label = ""
		}
	}
	var commits []string
	for _, commit := range s.Commits[:min(len(s.Commits), defaultRows)] {
		commits = append(commits, commit.ID[:7]+" "+commit.Subject)
	}
	if more := len(s.Commits) - len(commits); more > 0 {
		commits = append(commits, fmt.Sprintf("and %d more, which --json lists", more))
	}
	p.Print("This leaves the machine:\n")
	row("handoff", s.ID)
	row("ancestors", s.Ancestors...)
	row("work", s.Files...)
	row("commits", commits...)
	row("size", fmt.Sprintf("%d KiB", (s.Bytes+1023)/1024))
	readers := "file"
	if s.Output != "" {
		row("to", s.Output)
	} else {
		readers = "remote"
		row("to", s.Remote+" ("+strings.Join(s.URLs, ", ")+"), as "+s.GitRef)
	}
	if len(s.LeftBehind) > 0 {
		p.Print("Of this, only the name and a fingerprint do:\n")
		row("left behind", s.LeftBehind...)
	}
	p.Printf("Whoever can read the %s can read all of it.\n\n", readers)
}

func withdraw(c *call, w *handoff.Workspace) error {
	remote := c.String("remote")
	if remote == "" || c.IsSet("output") || c.IsSet("exclude") || c.IsSet("allow-secret") {
		return usageError(sendCommand(), "--withdraw goes with --remote NAME alone")
	}
	id, err := w.Withdraw(c.ctx, c.arg(), remote)
	if err != nil {
		return err
	}
	return c.result(struct {
		ID     string `json:"id"`
		Remote string `json:"remote"`
	}{id, remote}, nil, func() {
		c.out.Printf("Withdrew %s from %s. The host may keep its content until it collects garbage.\n", id, remote)
	})
}
