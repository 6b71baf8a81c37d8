package mcpserver

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
)

// items is the result of the tools that browse: list, search and thread.
type items[Row any] struct {
	Items    []Row              `json:"items"`
	Total    int                `json:"total"`
	Warnings []protocol.Finding `json:"warnings"`
}

func (c call) items(listing *handoff.Listing) items[row] {
	return items[row]{Items: c.rows(listing.Entries), Total: listing.Total, Warnings: c.warnings(listing.Warnings)}
}

// shorten leaves out the last items.
func (all items[Row]) shorten(room int) items[Row] {
	kept := firstWithin(all.Items, room)
	all.Warnings = withCutWarning(all.Warnings, len(all.Items)-len(kept), room)
	all.Items = kept
	return all
}

// withCutWarning shortens warnings, and adds one if any items were left out.
func withCutWarning(warnings []protocol.Finding, leftOut, room int) []protocol.Finding {
	warnings = shortenFindings(warnings, room/8)
	if leftOut == 0 {
		return warnings
	}
	const message = "%d of the items are left out, as the result would be too long; the `handoff` command shows all"
	return append(warnings, cutFinding(message, leftOut))
}

var limitArgument = argument{name: "limit", description: "The most to return.", maximum: 50, defaultJSON: "10"}

type listArgs struct {
	scope
	Status handoff.Status `json:"status,omitempty"`
	Limit  int            `json:"limit,omitempty"`
}

func listTool() tool[listArgs, items[row]] {
	return tool[listArgs, items[row]]{
		name:        "list",
		title:       "List handoffs",
		description: "List this project's handoffs, newest first, without their content. PREFIX_load delivers one.",
		arguments: []argument{
			{
				name:        "status",
				description: "A handoff is open until it is loaded or archived. Live is one for each task.",
				oneOf:       []string{"open", "loaded", "archived", "all", "live"},
				defaultJSON: `"all"`,
			},
			limitArgument,
		},
		run: call.list,
	}
}

func (c call) list(ctx context.Context, in listArgs) (items[row], error) {
	listing, err := c.workspace.List(ctx, handoff.ListOptions{Status: in.Status, Limit: in.Limit})
	if err != nil {
		return items[row]{}, err
	}
	return c.items(listing), nil
}

type searchArgs struct {
	Query string `json:"query"`
	scope
	Limit int `json:"limit,omitempty"`
}

func searchTool() tool[searchArgs, items[row]] {
	return tool[searchArgs, items[row]]{
		name:  "search",
		title: "Search handoffs",
		description: "Find this project's handoffs that have every word of the query in their title, tags or " +
			"content, best first.",
		arguments: []argument{
			{name: "query", description: "Words, taken literally and in any letter case."},
			limitArgument,
		},
		run: call.search,
	}
}

func (c call) search(ctx context.Context, in searchArgs) (items[row], error) {
	listing, err := c.workspace.Search(ctx, in.Query, handoff.ListOptions{Limit: in.Limit})
	if err != nil {
		return items[row]{}, err
	}
	return c.items(listing), nil
}

type threadArgs struct {
	ID        string            `json:"id"`
	Direction handoff.Direction `json:"direction,omitempty"`
	scope
}

type fullRow struct {
	row
	Path    string `json:"path"`
	Content string `json:"content"`
}

type thread items[fullRow]

// shorten shares the room among the contents, and leaves out the earliest items if each would get too little.
func (t thread) shorten(room int) thread {
	const (
		rowBytes   = 600
		leastNotes = 900
	)
	count := min(len(t.Items), max(room/(rowBytes+leastNotes), 1))
	t.Warnings = withCutWarning(t.Warnings, len(t.Items)-count, room)
	t.Items = slices.Clone(t.Items[len(t.Items)-count:])

	// What a short one leaves goes to the longer ones.
	bySize := make([]*fullRow, count)
	for i := range t.Items {
		bySize[i] = &t.Items[i]
	}
	slices.SortFunc(bySize, func(a, b *fullRow) int { return len(a.Content) - len(b.Content) })
	room -= count * rowBytes
	for i, item := range bySize {
		item.Content, _ = shortenNotes(item.Content, handoff.Inherited{}, item.Path, room/(count-i))
		room -= len(item.Content)
	}
	return t
}

func threadTool() tool[threadArgs, thread] {
	return tool[threadArgs, thread]{
		name:  "thread",
		title: "Show a handoff's lineage",
		description: "Return the handoffs that one continues and that continue it, the root first. " +
			"It marks none as loaded.",
		arguments: []argument{
			{name: "id", description: "A handoff's id."},
			{
				name:        "direction",
				description: "Which side of it to return.",
				oneOf:       []string{"ancestors", "descendants", "both"},
				defaultJSON: `"both"`,
			},
		},
		run: call.thread,
	}
}

func (c call) thread(ctx context.Context, in threadArgs) (thread, error) {
	listing, err := c.workspace.Thread(ctx, in.ID, in.Direction)
	if err != nil {
		return thread{}, err
	}
	out := thread{Total: listing.Total, Warnings: c.warnings(listing.Warnings)}
	for _, e := range listing.Entries {
		snapshot, err := c.workspaceOf(e).Show(ctx, e.ID)
		if err != nil {
			return out, err
		}
		out.Items = append(out.Items, fullRow{row: c.row(e), Path: e.Path, Content: snapshot.Body})
	}
	return out, nil
}
