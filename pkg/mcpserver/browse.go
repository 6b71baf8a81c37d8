package mcpserver

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
)

// items is the result of the tools that return several handoffs.
type items[Row any] struct {
	Items    []Row              `json:"items"`
	Total    int                `json:"total"`
	Warnings []protocol.Finding `json:"warnings"`
}

// items turns the outcome of a call to the library into that of a tool.
func (c call) items(listing *handoff.Listing, err error) (items[row], error) {
	if err != nil {
		return items[row]{}, err
	}
	return items[row]{Items: c.rows(listing.Entries), Total: listing.Total, Warnings: c.warnings(listing.Warnings)}, nil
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

func limitArgument() jsonschema.Schema {
	return jsonschema.Schema{
		Description: "The most to return.", Minimum: new(1.0), Maximum: new(50.0), Default: []byte("10"),
	}
}

type listArgs struct {
	scope
	Status handoff.Status `json:"status,omitempty"`
	Limit  int            `json:"limit,omitempty"`
}

func listTool() tool {
	return tool{
		name:        "list",
		title:       "List handoffs",
		description: "List this project's handoffs, newest first, without their content. PREFIX_load delivers one.",
		arguments: arguments{
			"status": {
				Description: "A handoff is open until it is loaded or archived. Live is one for each task.",
				Enum:        []any{"open", "loaded", "archived", "all", "live"},
				Default:     []byte(`"all"`),
			},
			"limit": limitArgument(),
		},
	}
}

func (c call) list(ctx context.Context, in listArgs) (items[row], error) {
	return c.items(c.workspace.List(ctx, handoff.ListOptions{Status: in.Status, Limit: in.Limit}))
}

type searchArgs struct {
	Query string `json:"query"`
	scope
	Limit int `json:"limit,omitempty"`
}

func searchTool() tool {
	return tool{
		name:  "search",
		title: "Search handoffs",
		description: "Find this project's handoffs that have every word of the query in their title, tags or " +
			"content, best first.",
		arguments: arguments{
			"query": {Description: "Words, taken literally and in any letter case."},
			"limit": limitArgument(),
		},
	}
}

func (c call) search(ctx context.Context, in searchArgs) (items[row], error) {
	return c.items(c.workspace.Search(ctx, in.Query, handoff.ListOptions{Limit: in.Limit}))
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

func threadTool() tool {
	return tool{
		name:  "thread",
		title: "Show a handoff's lineage",
		description: "Return the handoffs that one continues and that continue it, the root first. " +
			"It marks none as loaded.",
		arguments: arguments{
			"id": {Description: "A handoff's id."},
			"direction": {
				Description: "Which side of it to return.",
				Enum:        []any{"ancestors", "descendants", "both"},
				Default:     []byte(`"both"`),
			},
		},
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

type doneArgs struct {
	ID   string `json:"id,omitempty"`
	Undo bool   `json:"undo,omitempty"`
	scope
}

func doneTool() tool {
	return tool{
		name:  "done",
		title: "Finish a task",
		description: "Archive a task's handoffs, so that no agent is offered them again. " +
			"Call it once the user agrees that the goal is reached. " +
			fmt.Sprintf("Their work is kept for at least %d days.", handoff.KeptDays),
		writes: true,
		arguments: arguments{
			"id":   {Description: "A task's name or a handoff's id. Default: this branch's one task."},
			"undo": {Description: "Make the task live again."},
		},
	}
}

func (c call) done(ctx context.Context, in doneArgs) (items[row], error) {
	if in.Undo {
		return c.items(c.workspace.Reopen(ctx, in.ID))
	}
	return c.items(c.workspace.Done(ctx, in.ID))
}
