package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
)

var statusCommand = &cli.Command{
	Name:  "status",
	Usage: "Show the live tasks of all worktrees",
	Description: "A handoff is live until it is archived, or a later one continues it. " +
		"`*` marks the task that `pickup` and the other commands that read take if they are given no REF. " +
		"`(vault)` marks one whose worktree or store is gone. " +
		"`(merged)` marks one that `done --merged` would finish, and `(gone)` any other whose branch was deleted. " +
		"It warns of a conversation that has died, or has gone on, since the handoff.",
	UsageText: "handoff status",
	Flags:     withSharedFlags(),
	Action:    inWorkspace(runStatus),
}

// statusResult is the JSON of status.
type statusResult struct {
	Workspace string         `json:"workspace"`
	Latest    *handoff.Entry `json:"latest"`
	// Next is the command to run next.
	Next     string             `json:"next"`
	Tasks    []handoff.Task     `json:"tasks"`
	Warnings []protocol.Finding `json:"warnings"`
}

func runStatus(ctx context.Context, c *call, w *handoff.Workspace) error {
	overview, err := w.Overview(ctx)
	if err != nil {
		return err
	}

	next := "pickup"
	if overview.Latest == nil {
		next = "template"
	}
	if overview.Unsaved {
		next = "recover"
	}
	next = strings.Trim(handoff.Advicef("`handoff %s`", next), "`")
	result := statusResult{Workspace: overview.Workspace, Latest: overview.Latest, Next: next, Tasks: overview.Tasks}
	result.Warnings = overview.Warnings
	c.printResult(result, overview.Warnings, func() { printOverview(c.out, overview) })
	return nil
}

func printOverview(p *printer, overview *handoff.Overview) {
	say := func(format string, args ...any) { p.Wrap(handoff.Advicef(format, args...), "", plain) }
	root := overview.Workspace
	switch {
	case len(overview.Tasks) > 0:
		say("The live tasks of %s:\n\n", root)
		printTasks(p, root, overview.Tasks)
	case overview.Latest != nil:
		say("The newest handoff in %s:\n\n", root)
		printEntries(p, []handoff.Entry{*overview.Latest})
	default:
		say("No handoff waits in %s.\n\n", root)
		say("To write one, run /dbk-handoff in your agent (`handoff install` sets that up), " +
			"or fill in `handoff template` and pipe it to `handoff write`.\n" +
			"If the agent has hit its limit, run `handoff to CLIENT` or `handoff recover`.\n" +
			"`handoff --help` says more.\n")
		return
	}

	if overview.Unsaved {
		say("\nNext: `handoff recover` saves what came after the handoff, " +
			"and `handoff to CLIENT` also starts an agent on it.\n")
		return
	}
	task := " TASK"
	if len(overview.Tasks) == 0 || slices.ContainsFunc(overview.Tasks, func(t handoff.Task) bool { return t.Current }) {
		task = ""
	}
	say("\nNext: `handoff pickup%s` in the agent that takes over, "+
		"or `handoff prompt%[1]s` for the text to paste there.\n`handoff done TASK` finishes a task.\n", task)
	if slices.ContainsFunc(overview.Tasks, func(t handoff.Task) bool { return t.Merged }) {
		say("`handoff done --merged` finishes all that are merged.\n")
	}
}

// branchOf puts any mark first, as the name may be cut.
func branchOf(task handoff.Task) string {
	switch {
	case task.Merged:
		return "(merged) " + task.Branch
	case task.BranchGone:
		return "(gone) " + task.Branch
	}
	return cmp.Or(task.Branch, "-")
}

func printTasks(p *printer, root string, tasks []handoff.Task) {
	const maxStepWidth = 100
	t := table{
		header: []string{"  TASK", "BRANCH", "WORKTREE", "FROM", "AGE", "NEXT STEP"},
		shrinkSteps: []shrinkStep{
			{"NEXT STEP", 24}, {"WORKTREE", 12}, {"BRANCH", 12},
			{"NEXT STEP", 9}, {"FROM", 6}, {"  TASK", 12},
		},
	}
	for _, task := range tasks {
		mark := "  "
		if task.Current {
			mark = "* "
		}
		t.rows = append(t.rows, tableRow{isOptional: !task.Current, cells: []string{
			mark + task.Task,
			branchOf(task),
			worktreeOf(task.Entry, root),
			cmp.Or(task.SourceAgent, "unknown"),
			age(task.Created),
			clip(cmp.Or(task.NextStep, "-"), maxStepWidth),
		}})
	}
	t.print(p)
}

// worktreeOf returns the way from this workspace to that of a handoff. It says so if only
// the vault still has the handoff, as after the worktree was removed.
func worktreeOf(e handoff.Entry, root string) string {
	shown := e.Workspace
	if path, err := filepath.Rel(root, e.Workspace); err == nil && len(path) < len(shown) {
		shown = path
	}
	if filepath.Dir(e.Path) != filepath.Join(e.Workspace, protocol.StoreDir) {
		shown += " (vault)"
	}
	return shown
}

var pickupCommand = &cli.Command{
	Name:      "pickup",
	ArgsUsage: "[REF]",
	Usage:     "Deliver a handoff, with what has changed since",
	Description: "It prints which snapshot this is, " +
		"the verdict (`same`, `compatible`, `unknown` or `diverged`) with each change, the notes, " +
		"and the constraints, dead ends, decisions and open questions of earlier handoffs that still stand. " +
		"On a terminal, it ends with the verdict and the next command. " +
		"It records the pickup and changes no file outside the store. REF may also be any Markdown file.",
	UsageText: "handoff pickup",
	Flags: withSharedFlags(
		agentFlag,
		modelFlag,
		boolFlag("peek", "record no pickup"),
		boolFlag("full", "print everything, also past 18,000 bytes"),
		boolFlag("strict", "exit 1 if the verdict is diverged or unknown"),
	),
	Action: inWorkspace(runPickup),
}

func runPickup(ctx context.Context, c *call, w *handoff.Workspace) error {
	opts := handoff.PickupOptions{Agent: c.agent(), Peek: c.flags.Bool("peek")}
	delivery, err := w.Pickup(ctx, c.firstArg(), opts)
	if err != nil {
		return err
	}
	c.printResult(delivery, delivery.Warnings, func() { printDelivery(c.out, delivery, c.flags.Bool("full")) })

	if c.flags.Bool("strict") && !delivery.Drift.Trustworthy() {
		c.note("handoff: the verdict is %s, which fails --strict", delivery.Drift.Verdict)
		return exitStatus(handoff.Refused)
	}
	return nil
}

func printDelivery(p *printer, delivery *handoff.Delivery, full bool) {
	if !p.terminal {
		p.Print(delivery.Text(full))
		return
	}
	verdict := delivery.Drift.Verdict
	styles := map[handoff.Verdict]style{
		handoff.Same: green, handoff.Compatible: green, handoff.Unknown: yellow, handoff.Diverged: red,
	}
	p.Wrap(delivery.TerminalText(full), "Since the handoff: "+string(verdict)+".", bold+";"+styles[verdict])
}
