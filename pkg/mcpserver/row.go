package mcpserver

import (
	"path/filepath"
	"time"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
)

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

func (c call) rows(entries []handoff.Entry) []row {
	rows := make([]row, len(entries))
	for i, e := range entries {
		rows[i] = c.row(e)
	}
	return rows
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
