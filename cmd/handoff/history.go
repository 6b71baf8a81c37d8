package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

// defaultRows is how many handoffs a person is shown. A script gets them all,
// as it could not tell that some were left out.
const defaultRows = 20

var listCommand = &cli.Command{
	Name:  "list",
	Usage: "List handoffs, newest first",
	Description: "A handoff is `open`, then `loaded` once it was picked up, or `archived`. " +
		"One that a later handoff continues shows as `superseded`, and keeps its status in JSON. " +
		"`live` ones are neither archived nor superseded. `?` stands for a reader while there is none.",
	UsageText: "handoff list --status live",
	Flags:     listingFlags(),
	Action:    inWorkspace(runList),
}

func runList(ctx context.Context, c *call, w *handoff.Workspace) error {
	listing, err := w.List(ctx, c.listOptions())
	if err != nil {
		return err
	}
	ifEmpty := "No handoffs in " + w.Root() + "."
	if c.flags.IsSet("status") || c.flags.IsSet("tag") || c.flags.IsSet("task") {
		ifEmpty = "No handoffs in " + w.Root() + " pass the filter."
	}
	c.printListing(listing, ifEmpty)
	return nil
}

// listingFlags returns the flags of list and search, which [call.listOptions] reads.
func listingFlags() []cli.Flag {
	return withSharedFlags(
		stringFlag("status", "only this `STATUS`: live, open, loaded, archived or all (default)", "s"),
		intFlag("limit", "at most `N`, or 0 for all (default: 20, and all with --json)", "n"),
		listFlag("tag", "only those with this `TAG`; several must all be present"),
		stringFlag("task", "only those of this `TASK`"),
		boolFlag("worktrees", "include the repository's other worktrees, removed ones too"),
	)
}

func (c *call) listOptions() handoff.ListOptions {
	opts := handoff.ListOptions{
		Status:    handoff.Status(c.flags.String("status")),
		Limit:     c.flags.Int("limit"),
		Tags:      c.commaList("tag"),
		Task:      c.flags.String("task"),
		Worktrees: c.flags.Bool("worktrees"),
	}
	if !c.flags.IsSet("limit") && !c.json {
		opts.Limit = defaultRows
	}
	return opts
}

// printListing prints handoffs as a table. If there are none, it notes ifEmpty.
func (c *call) printListing(listing *handoff.Listing, ifEmpty string) {
	printList(c, listing.Entries, listing.Warnings, ifEmpty, func() {
		printEntries(c.out, listing.Entries)
		if more := listing.Total - len(listing.Entries); more > 0 {
			c.note("%d more; --limit 0 shows all.", more)
		}
	})
}

var searchCommand = &cli.Command{
	Name:      "search",
	ArgsUsage: "QUERY...",
	Usage:     "Find handoffs by their words",
	Description: "Every word must occur in the title, the tags or the body, as literal text in any letter case. " +
		"The best matches come first, archived ones included.",
	UsageText: "handoff search retry backoff",
	Flags:     listingFlags(),
	Action:    inWorkspace(runSearch),
}

func runSearch(ctx context.Context, c *call, w *handoff.Workspace) error {
	matches, err := w.Search(ctx, strings.Join(c.args, " "), c.listOptions())
	if err != nil {
		return err
	}
	c.printListing(matches, "No handoff has all of those words.")
	return nil
}

// printEntries prints handoffs as a table, each with its search snippet if it has one.
func printEntries(p *printer, entries []handoff.Entry) {
	t := table{
		header: []string{"ID", "AGE", "STATUS", "FROM -> TO", "TITLE"},
		// An id may be cut, because its start still works as a REF.
		shrinkSteps: []shrinkStep{
			{"TITLE", 16}, {"FROM -> TO", 22}, {"ID", 22},
			{"TITLE", 8}, {"FROM -> TO", 10}, {"ID", 11},
			{"FROM -> TO", 5}, {"TITLE", 5},
		},
	}
	for _, e := range entries {
		status, statusStyle := shownStatus(e)
		t.rows = append(t.rows, tableRow{
			cells:  []string{e.ID, age(e.Created), status, route(e), e.Title},
			styles: map[string]style{"STATUS": statusStyle},
			note:   e.Snippet,
		})
	}
	t.print(p)
}

// shownStatus calls a superseded handoff so, as nobody should take it for one that waits.
func shownStatus(e handoff.Entry) (string, style) {
	switch {
	case e.Status == handoff.StatusArchived:
		return string(e.Status), dim
	case e.SupersededBy != "":
		return "superseded", dim
	case e.Status == handoff.StatusOpen:
		return string(e.Status), green
	default:
		return string(e.Status), plain
	}
}

// route says who wrote a handoff and who took it or, until then, whom it is meant for.
func route(e handoff.Entry) string {
	var to []string
	for _, pickup := range e.PickedUpBy {
		if !slices.Contains(to, pickup.Agent) {
			to = append(to, pickup.Agent)
		}
	}
	if len(to) == 0 && e.TargetAgent != "" {
		to = append(to, e.TargetAgent+"?")
	}
	return cmp.Or(e.SourceAgent, "unknown") + " -> " + cmp.Or(strings.Join(to, ", "), "?")
}

var showCommand = &cli.Command{
	Name:      "show",
	ArgsUsage: "[REF]",
	Usage:     "Print a handoff without marking it",
	UsageText: "handoff show auth-refactor",
	Flags:     withSharedFlags(boolFlag("raw", "print the file as it is stored")),
	Action:    inWorkspace(runShow),
}

func runShow(ctx context.Context, c *call, w *handoff.Workspace) error {
	snapshot, err := w.Show(ctx, c.firstArg())
	if err != nil {
		return err
	}
	c.printResult(snapshot, snapshot.Warnings, func() {
		if c.flags.Bool("raw") {
			c.out.Exact(plain, string(snapshot.Raw))
		} else {
			printSnapshot(c.out, snapshot)
		}
	})
	return nil
}

func printSnapshot(p *printer, s *handoff.Snapshot) {
	const nameWidth = 12

	// A field has the words of its values on one line, and is left out if there are none.
	field := func(name string, values ...string) {
		if words := strings.Fields(strings.Join(values, " ")); len(words) > 0 {
			p.Paint(dim, pad(name+":", nameWidth))
			p.Print(strings.Join(words, " ") + "\n")
		}
	}
	field("Id", s.ID)
	field("Title", s.Title)
	field("Task", s.Task)
	field("Tags", strings.Join(s.Tags, ", "))
	field("Status", string(s.Status))
	if !s.Created.IsZero() {
		field("Created", s.Created.Format(time.RFC3339))
	}

	field("From", s.SourceAgent, s.SourceAgentVersion, s.SourceModel)
	field("Provenance", s.Provenance)
	field("For", s.TargetAgent)
	for _, pickup := range s.PickedUpBy {
		field("Picked up", pickup.At.Format(time.RFC3339), "by", pickup.Agent, pickup.Version, pickup.Model)
	}
	field("Parent", s.Parent)

	if git := s.Meta.Git; git != nil {
		dirty := ""
		if git.Dirty != nil && *git.Dirty {
			dirty = "(dirty)"
		}
		field("Git", git.Branch, git.Head, git.Operation, dirty)
	}
	field("Spec", s.Meta.Spec)
	field("Transcript", s.Meta.Transcript)
	field("File", s.Path)

	p.Print("\n" + strings.TrimSuffix(s.Body, "\n") + "\n")
}

var threadCommand = &cli.Command{
	Name:      "thread",
	ArgsUsage: "[REF]",
	Usage:     "Draw who handed what to whom",
	Description: "It draws the lineage as a tree, the root first and forks included, " +
		"and marks the handoff that was asked for with `*`. " +
		"Of a long one it draws the part around that, within 18,000 bytes.",
	UsageText: "handoff thread auth-refactor",
	Flags: withSharedFlags(
		stringFlag("direction", "the `PART` to draw: ancestors, descendants or both (default)", "d"),
	),
	Action: inWorkspace(runThread),
}

func runThread(ctx context.Context, c *call, w *handoff.Workspace) error {
	thread, err := w.Thread(ctx, c.firstArg(), handoff.Direction(c.flags.String("direction")))
	if err != nil {
		return err
	}
	c.printResult(thread.Entries, thread.Warnings, func() { printTree(c.out, thread.Entries) })
	return nil
}

// printTree draws as many entries as fit around the current one.
func printTree(p *printer, entries []handoff.Entry) {
	lines := treeLines(entries)
	current := max(slices.IndexFunc(entries, func(e handoff.Entry) bool { return e.Current }), 0)
	from, to := current, current
	for size := 0; size < maxListBytes && to-from < len(lines); {
		if to < len(lines) {
			size += len(lines[to])
			to++
		}
		if from > 0 {
			from--
			size += len(lines[from])
		}
	}

	noteLeftOut(p, from, "earlier")
	for i := from; i < to; i++ {
		lineStyle := plain
		if i == current {
			lineStyle = bold
		}
		p.Paint(lineStyle, clip(lines[i], widthOf(p.file))+"\n")
	}
	noteLeftOut(p, len(lines)-to, "later")
}

// treeLines returns a line for each entry. They must come depth first.
func treeLines(entries []handoff.Entry) (lines []string) {
	// Past this depth an only child is not indented, or a long chain would run off the screen.
	const maxIndentedDepth = 8

	lastChild := map[string]int{}
	for i, e := range entries {
		lastChild[e.Parent] = i
	}

	// indents holds, for the last entry seen at each depth, what its children's lines start with.
	indents := map[int]string{}
	for i, e := range entries {
		line := indents[e.Depth-1]
		indents[e.Depth] = line
		switch {
		case e.Depth == 0:
		case lastChild[e.Parent] != i:
			line += "├─ "
			indents[e.Depth] += "│  "
		case e.Depth > maxIndentedDepth && i > 0 && entries[i-1].Depth < e.Depth:
			line += "↓  "
		default:
			line += "└─ "
			indents[e.Depth] += "   "
		}

		if e.Current {
			line += "* "
		}
		status, _ := shownStatus(e)
		line += cellText(fmt.Sprintf("%s  %s  [%s]  %s", e.ID, route(e), status, e.Title))
		lines = append(lines, line)
	}
	return lines
}
