package main

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/install"
	"github.com/handoff/handoff/protocol"
)

func installCommand() *command {
	return &command{
		name: "install", group: groupClients,
		summary: "Set up the skills and the MCP server in your agent clients",
		details: "Only handoff's own entries change; run it again after an upgrade. A file that cannot be parsed, or a skill that is not ours or that you edited, is left alone and named. The rest goes ahead, and the exit status is 1.\n\n" +
			"The clients are " + strings.Join(install.Clients(), ", ") + ".",
		example: "handoff install --client claude,codex",
		flags:   setupFlags("those found on this machine", "add the hooks too", "replace skills and servers of the same name, and keep a backup"),
		run:     func(c *call) error { return c.setUp(install.Install) },
	}
}

func setupFlags(clients, hooks, force string) []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "client", Aliases: []string{"c"}, Usage: "a `CLIENT`, several with commas, or all (default: " + clients + ")"},
		&cli.StringFlag{Name: "scope", Aliases: []string{"s"}, Usage: "the `SCOPE`: user (default), or project for settings that you can commit"},
		&cli.BoolFlag{Name: "hooks", Usage: hooks},
		&cli.BoolFlag{Name: "dry-run", Usage: "show the diff, and change nothing"},
		&cli.BoolFlag{Name: "force", Usage: force},
	}
}

func (c *call) setUp(action func(context.Context, install.Options) (*install.Result, error)) error {
	opts := install.Options{
		Clients: c.list("client"), Scope: install.Scope(c.String("scope")), Hooks: c.Bool("hooks"), DryRun: c.Bool("dry-run"), Force: c.Bool("force"),
	}
	if opts.Scope == install.Project {
		w, err := c.workspace()
		if err != nil {
			return err
		}
		opts.Dir = w.Root()
	}
	r, err := action(c.ctx, opts)
	if err != nil {
		return err
	}
	err = c.result(struct {
		OK bool `json:"ok"`
		*install.Result
	}{r.OK(), r}, nil, func() { printSetup(c.out, r) })
	_ = c.out.Flush()
	printProblems(c.err, r.Problems)
	if !r.OK() {
		return exitStatus(handoff.Refused)
	}
	return err
}

func printSetup(p *printer, r *install.Result) {
	for changes := r.Changes; len(changes) > 0; {
		changes = changes[printChange(p, changes):]
	}
	if len(r.Changes)+len(r.Problems) == 0 {
		p.Printf("Nothing of handoff's is installed in the %s scope.\n", r.Scope)
	}
	if r.DryRun {
		p.Print("\nThis was a dry run: nothing was changed.\n")
		return
	}
	for i, client := range r.Clients {
		if client.Invoke == "" {
			continue
		}
		if i == 0 {
			p.Print("\nTo hand off, restart the client and type:\n")
		}
		p.Printf("  %-12s %s\n", client.Title, client.Invoke)
		for _, note := range client.Notes {
			p.Paint(yellow, "    "+note+"\n")
		}
	}
}

// printChange prints the first change, with those of the skills beside it that
// say the same, and returns how many that was.
func printChange(p *printer, changes []install.Change) int {
	first, n := changes[0], 1
	path, names := first.Path, []string{filepath.Base(first.Path)}
	for ; n < len(changes) && alike(first, changes[n]); n++ {
		names = append(names, filepath.Base(changes[n].Path))
		path = filepath.Join(filepath.Dir(first.Path), "{"+strings.Join(names, ",")+"}")
	}
	var parts []string
	for _, part := range first.Parts {
		parts = append(parts, string(part))
	}
	p.Paint(map[install.Action]style{install.Unchanged: dim, install.Kept: dim}[first.Action], pad(string(first.Action), 10))
	p.Printf("%-7s%s", strings.Join(parts, ", ")+" ", oneLine(path))
	if first.Reason != "" {
		p.Printf(": %s", first.Reason)
	}
	if first.Backup != "" {
		p.Printf("\n%10sbackup %s", "", oneLine(first.Backup))
	}
	p.Print("\n")
	for line := range strings.Lines(strings.ReplaceAll(first.Diff, "\r\n", "\n")) {
		p.Paint(map[byte]style{'+': green, '-': red, '@': cyan}[line[0]], line)
	}
	return n
}

func alike(a, b install.Change) bool {
	return slices.Contains(a.Parts, install.Skill) && filepath.Dir(a.Path) == filepath.Dir(b.Path) &&
		a.Action == b.Action && a.Reason == b.Reason && a.Backup+b.Backup+a.Diff+b.Diff == ""
}

func printProblems(p *printer, problems []install.Problem) {
	for _, problem := range problems {
		p.Finding(protocol.Finding{Code: problem.Code, Severity: protocol.Severity(problem.Severity), Message: problem.Message})
		if problem.Snippet != "" {
			p.Printf("By hand, merge this into it:\n\n%s\n", problem.Snippet)
		}
	}
}
