package main

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/install"
	"github.com/handoff/handoff/protocol"
)

// This file holds what install and uninstall share.

func clientsFlag(defaultClients string) flagSpec {
	return flagSpec{
		name:     "client",
		aliases:  []string{"c"},
		kind:     listFlag,
		usage:    "a `CLIENT`, several with commas, or all (default: " + defaultClients + ")",
		complete: completeClientsOrAll,
	}
}

func scopeFlag() flagSpec {
	return flagSpec{
		name:     "scope",
		aliases:  []string{"s"},
		kind:     stringFlag,
		usage:    "the `SCOPE`: user (default), or project for settings that you can commit",
		complete: completeWords("user", "project"),
	}
}

func setupDryRunFlag() flagSpec {
	return flagSpec{name: "dry-run", usage: "show the diff without your own values, and change nothing"}
}

// A setupFunc is [install.Install] or [install.Uninstall].
type setupFunc func(context.Context, install.Options) (*install.Result, error)

// setupResult is the JSON of install and uninstall.
type setupResult struct {
	OK bool `json:"ok"`
	*install.Result
}

func runSetup(ctx context.Context, c *call, setUp setupFunc) error {
	opts := install.Options{
		Clients: c.commaList("client"),
		Scope:   install.Scope(c.flags.String("scope")),
		Hooks:   c.flags.Bool("hooks"),
		DryRun:  c.flags.Bool("dry-run"),
		Force:   c.flags.Bool("force"),
	}
	if opts.Scope == install.Project {
		w, err := c.openWorkspace()
		if err != nil {
			return err
		}
		opts.Dir = w.Root()
	}

	result, err := setUp(ctx, opts)
	if err != nil {
		return err
	}

	c.printResult(setupResult{OK: result.OK(), Result: result}, nil, func() { printSetup(c.out, result) })
	_ = c.out.Flush()
	printProblems(c.err, result.Problems)

	if !result.OK() {
		return exitStatus(handoff.Refused)
	}
	return nil
}

func printSetup(p *printer, result *install.Result) {
	for _, group := range groupChanges(result.Changes) {
		printChangeGroup(p, group)
	}
	if len(result.Changes) == 0 && len(result.Problems) == 0 {
		p.Printf("Nothing of handoff's is installed in the %s scope.\n", result.Scope)
	}
	if result.DryRun {
		p.Print("\nThis was a dry run: nothing was changed.\n")
		return
	}

	for i, client := range result.Clients {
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

// groupChanges splits changes into runs that can each be printed as one.
func groupChanges(changes []install.Change) [][]install.Change {
	var runs [][]install.Change
	for _, change := range changes {
		last := len(runs) - 1
		if last >= 0 && canShareLine(runs[last][0], change) {
			runs[last] = append(runs[last], change)
		} else {
			runs = append(runs, []install.Change{change})
		}
	}
	return runs
}

// canShareLine reports whether first is a skill's change, and next differs from it only in its name.
func canShareLine(first, next install.Change) bool {
	isSkill := slices.Contains(first.Parts, install.Skill)
	sameFolder := filepath.Dir(first.Path) == filepath.Dir(next.Path)
	sameOutcome := first.Action == next.Action && first.Reason == next.Reason
	return isSkill && sameFolder && sameOutcome && !hasDetails(first) && !hasDetails(next)
}

func hasDetails(change install.Change) bool { return change.Backup != "" || change.Diff != "" }

// printChangeGroup prints one run of [groupChanges].
func printChangeGroup(p *printer, group []install.Change) {
	const actionWidth = 10

	first := group[0]
	var parts []string
	for _, part := range first.Parts {
		parts = append(parts, string(part))
	}

	p.Paint(actionStyle(first.Action), pad(string(first.Action), actionWidth))
	p.Printf("%-6s %s", strings.Join(parts, ", "), oneLine(groupPath(group)))
	if first.Reason != "" {
		p.Printf(": %s", first.Reason)
	}
	p.Print("\n")

	if first.Backup != "" {
		p.Printf("%sbackup %s\n", pad("", actionWidth), oneLine(first.Backup))
	}
	for line := range strings.Lines(strings.ReplaceAll(first.Diff, "\r\n", "\n")) {
		p.Paint(diffLineStyle(line), line)
	}
}

// groupPath returns the paths of changes in one folder as a shell would abbreviate them: dir/{a,b}.
func groupPath(group []install.Change) string {
	if len(group) == 1 {
		return group[0].Path
	}

	var names []string
	for _, change := range group {
		names = append(names, filepath.Base(change.Path))
	}
	return filepath.Join(filepath.Dir(group[0].Path), "{"+strings.Join(names, ",")+"}")
}

func actionStyle(done install.Action) style {
	if done == install.Unchanged || done == install.Kept {
		return dim
	}
	return plain
}

func printProblems(p *printer, problems []install.Problem) {
	for _, problem := range problems {
		p.Finding(protocol.Finding{
			Code:     problem.Code,
			Severity: protocol.Severity(problem.Severity),
			Message:  problem.Message,
		})
		if problem.Snippet != "" {
			p.Printf("By hand, merge this into it:\n\n%s\n", problem.Snippet)
		}
	}
}
