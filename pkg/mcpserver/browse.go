package mcpserver

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/lists"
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
	rows := lists.Map(listing.Entries, c.row)
	return items[row]{Items: rows, Total: listing.Total, Warnings: c.warnings(listing.Warnings)}, nil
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
	const message = "%d of the items are left out, as the result would be too long; `handoff list --json` shows all"
	return append(warnings, cutFinding(message, leftOut))
}

var limitArgument = jsonschema.Schema{
	Description: "The most to return.", Minimum: new(1.0), Maximum: new(50.0), Default: []byte("10"),
}

type listArgs struct {
	scope
	Status handoff.Status `json:"status,omitempty"`
	Limit  int            `json:"limit,omitempty"`
}

var listTool = tool{
	name:        "list",
	title:       "List handoffs",
	description: "List this project's handoffs, newest first, without their content. PREFIX_load delivers one.",
	arguments: arguments{
		"status": {
			Description: "A handoff is open until it is loaded or archived. Live is one for each task.",
			Enum:        []any{"open", "loaded", "archived", "all", "live"},
			Default:     []byte(`"all"`),
		},
		"limit": limitArgument,
	},
}

func (c call) list(ctx context.Context, in listArgs) (items[row], error) {
	return c.items(c.workspace.List(ctx, handoff.ListOptions{Status: in.Status, Limit: in.Limit}))
}

type searchArgs struct {
	Query string `json:"query"`
	scope
	Limit int `json:"limit,omitempty"`
}

var searchTool = tool{
	name:  "search",
	title: "Search handoffs",
	description: "Find this project's handoffs that have every word of the query in their title, tags or " +
		"content, best first.",
	arguments: arguments{
		"query": {Description: "Words, taken literally and in any letter case."},
		"limit": limitArgument,
	},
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

var threadTool = tool{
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

func (c call) thread(ctx context.Context, in threadArgs) (thread, error) {
	listing, err := c.workspace.ThreadWithBodies(ctx, in.ID, in.Direction)
	if err != nil {
		return thread{}, err
	}
	out := thread{Total: listing.Total, Warnings: c.warnings(listing.Warnings)}
	for i, e := range listing.Entries {
		out.Items = append(out.Items, fullRow{row: c.row(e), Path: e.Path, Content: listing.Bodies[i]})
	}
	return out, nil
}

type doneArgs struct {
	ID   string `json:"id,omitempty"`
	Undo bool   `json:"undo,omitempty"`
	scope
}

var doneTool = tool{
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

func (c call) done(ctx context.Context, in doneArgs) (items[row], error) {
	if in.Undo {
		return c.items(c.workspace.Reopen(ctx, in.ID))
	}
	return c.items(c.workspace.Done(ctx, in.ID))
}

// row is a handoff under Passoff's keys. Times are Unix milliseconds, and what
// is absent is null. The to_ keys and loaded_at describe the last pickup.
type row struct {
	ID            string         `json:"id"`
	Project       string         `json:"project"`
	Title         string         `json:"title"`
	Task          string         `json:"task"`
	Tags          []string       `json:"tags"`
	FromClient    *string        `json:"from_client"`
	FromClientVer *string        `json:"from_client_ver"`
	FromModel     *string        `json:"from_model"`
	Provenance    *string        `json:"provenance"`
	ToClient      *string        `json:"to_client"`
	ToClientVer   *string        `json:"to_client_ver"`
	ToModel       *string        `json:"to_model"`
	ParentID      *string        `json:"parent_id"`
	CreatedAt     *int64         `json:"created_at"`
	LoadedAt      *int64         `json:"loaded_at"`
	Status        handoff.Status `json:"status"`
	Branch        *string        `json:"branch"`
	SupersededBy  string         `json:"superseded_by,omitempty"`
	Snippet       string         `json:"snippet,omitempty"`
}

func (c call) row(e handoff.Entry) row {
	var last handoff.Pickup
	if n := len(e.PickedUpBy); n > 0 {
		last = e.PickedUpBy[n-1]
	}
	return row{
		ID:            e.ID,
		Project:       c.workspaceOf(e).Slug(),
		Title:         e.Title,
		Task:          e.Task,
		Tags:          e.Tags,
		FromClient:    orNull(e.SourceAgent),
		FromClientVer: orNull(e.SourceAgentVersion),
		FromModel:     orNull(e.SourceModel),
		Provenance:    orNull(e.Provenance),
		ToClient:      orNull(last.Agent),
		ToClientVer:   orNull(last.Version),
		ToModel:       orNull(last.Model),
		ParentID:      orNull(e.Parent),
		CreatedAt:     millis(e.Created),
		LoadedAt:      millis(last.At),
		Status:        e.Status,
		Branch:        orNull(e.Branch),
		SupersededBy:  e.SupersededBy,
		Snippet:       e.Snippet,
	}
}

// workspaceOf returns the workspace whose store holds an entry's file. A copy
// in the vault counts as the call's own.
func (c call) workspaceOf(e handoff.Entry) *handoff.Workspace {
	if e.Workspace != c.workspace.Root() && filepath.Dir(e.Path) == filepath.Join(e.Workspace, protocol.StoreDir) {
		if w, err := handoff.Open(handoff.OpenOptions{Project: e.Workspace, Confined: true}); err == nil {
			return w
		}
	}
	return c.workspace
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func millis(t time.Time) *int64 {
	if t.IsZero() {
		return nil
	}
	return new(t.UnixMilli())
}
