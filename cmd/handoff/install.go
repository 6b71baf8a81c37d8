package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/install"
	"github.com/handoff/handoff/protocol"
)

var installCommand = &cli.Command{
	Name:  "install",
	Usage: "Set up the skills, the MCP server and the hooks in your agents",
	Description: "Only handoff's own entries change; run it again after an upgrade. " +
		"They go into the file that each client already reads, and no file is created that would hide another. " +
		"A file that cannot be parsed, or a skill that is not ours or that you edited, is left alone and named. " +
		"The rest goes ahead, and the exit status is 1.\n\n" +
		"The clients are " + strings.Join(install.Clients(), ", ") + ".",
	UsageText: "handoff install --client claude,codex",
	Flags: withSharedFlags(
		clientsFlag("those found on this machine"),
		scopeFlag,
		boolFlag("hooks", "add the hooks (default); --hooks=false leaves them out, also in later runs"),
		intFlag("auto", "have the agent write a handoff at `PERCENT` of its context or quota; 0 turns that off"),
		previewFlag,
		boolFlag("force", "replace skills and servers of the same name, and keep a backup"),
	),
	Action: setupAction(install.Install),
}

var uninstallCommand = &cli.Command{
	Name:  "uninstall",
	Usage: "Take away what install added",
	Description: "A settings file gets its original bytes back if nothing else has changed it; " +
		"otherwise only handoff's entries go. " +
		"What another client still uses stays, " +
		"and another's skill or server that `install --force` replaced returns. " +
		"Your handoffs are not touched.",
	UsageText: "handoff uninstall --client cursor",
	Flags: withSharedFlags(
		clientsFlag("all"),
		scopeFlag,
		previewFlag,
		boolFlag("force", "remove skills that you edited too, and keep a backup"),
	),
	Action: setupAction(install.Uninstall),
}

var (
	scopeFlag   = stringFlag("scope", "the `SCOPE`: user (default), or project for settings that you can commit", "s")
	previewFlag = boolFlag("dry-run", "show the diff without your own values, and change nothing")
)

func clientsFlag(defaultClients string) cli.Flag {
	return listFlag("client", "a `CLIENT`, several with commas, or all (default: "+defaultClients+")", "c")
}

// setupResult is the JSON of install and uninstall.
type setupResult struct {
	OK bool `json:"ok"`
	*install.Result
}

// setupAction returns the action that calls [install.Install] or [install.Uninstall].
func setupAction(setUp func(context.Context, install.Options) (*install.Result, error)) cli.ActionFunc {
	return action(func(ctx context.Context, c *call) error {
		opts := install.Options{
			Clients: c.commaList("client"),
			Scope:   install.Scope(c.flags.String("scope")),
			Hooks:   c.flags.Bool("hooks"),
			NoHooks: c.flags.IsSet("hooks") && !c.flags.Bool("hooks"),
			DryRun:  c.flags.Bool("dry-run"),
			Force:   c.flags.Bool("force"),
		}
		if c.flags.IsSet("auto") {
			opts.Auto = new(c.flags.Int("auto"))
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
		printProblems(c.err, result.Problems)
		return refusedUnless(result.OK())
	})
}

func printSetup(p *printer, result *install.Result) {
	for rest := result.Changes; len(rest) > 0; {
		count := 1
		for count < len(rest) && canShareLine(rest[0], rest[count]) {
			count++
		}
		printChangeGroup(p, rest[:count])
		rest = rest[count:]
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

// canShareLine reports whether first is a skill's change, and next differs from it only in its name.
func canShareLine(first, next install.Change) bool {
	isSkill := slices.Contains(first.Parts, install.Skill)
	sameFolder := filepath.Dir(first.Path) == filepath.Dir(next.Path)
	sameOutcome := first.Action == next.Action && first.Reason == next.Reason
	hasDetails := cmp.Or(first.Backup, first.Diff, next.Backup, next.Diff) != ""
	return isSkill && sameFolder && sameOutcome && !hasDetails
}

// printChangeGroup prints changes that share a line.
func printChangeGroup(p *printer, group []install.Change) {
	const actionWidth = 10

	first := group[0]
	var parts []string
	for _, part := range first.Parts {
		parts = append(parts, string(part))
	}

	// Several paths are abbreviated as in a shell: dir/{a,b}.
	path := first.Path
	if len(group) > 1 {
		var names []string
		for _, change := range group {
			names = append(names, filepath.Base(change.Path))
		}
		path = filepath.Join(filepath.Dir(path), "{"+strings.Join(names, ",")+"}")
	}

	styles := map[install.Action]style{install.Unchanged: dim, install.Kept: dim}
	p.Paint(styles[first.Action], pad(string(first.Action), actionWidth))
	p.Printf("%-7s %s", strings.Join(parts, ", "), oneLine(path))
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

func printProblems(p *printer, problems []install.Problem) {
	for _, problem := range problems {
		p.Findings(protocol.Finding{
			Code:     problem.Code,
			Severity: protocol.Severity(problem.Severity),
			Message:  problem.Message,
		})
		if problem.Snippet != "" {
			p.Printf("By hand, merge this into it:\n\n%s\n", problem.Snippet)
		}
	}
}
