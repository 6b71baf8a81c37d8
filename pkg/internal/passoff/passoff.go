// Package passoff reads the handoffs in a database of Passoff.
package passoff

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/handoff/handoff/pkg/internal/database"
)

// IDPrefix starts each of Passoff's ids.
const IDPrefix = "ph_"

// Client is one end of a handoff. What Passoff does not know is empty.
type Client struct{ Name, Version, Model string }

// Row is one handoff.
type Row struct {
	ID, Parent     string
	Title, Content string
	Tags           []string
	From, To       Client
	// Loaded is zero unless the handoff was picked up.
	Created, Loaded time.Time
	Archived        bool
}

// DefaultPath returns where Passoff keeps its database.
func DefaultPath() string {
	if path := os.Getenv("PASSOFF_DB_PATH"); path != "" {
		return path
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".passoff", "db.sqlite")
}

// Read returns a project's rows, oldest first, except that none comes before its parent.
func Read(ctx context.Context, path, project string) ([]Row, error) {
	db, err := database.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer db.Close()

	err = db.Require("handoffs", "id", "project", "parent_id", "title", "content", "tags",
		"from_client", "from_client_ver", "from_model", "to_client", "to_client_ver", "to_model",
		"created_at", "loaded_at", "status")
	if err != nil {
		return nil, err
	}

	const query = `
		SELECT id, parent_id, title, content, tags, from_client, from_client_ver, from_model,
			to_client, to_client_ver, to_model, created_at, loaded_at, status
		FROM handoffs WHERE project = ? ORDER BY created_at, rowid`
	var rows []Row
	err = db.Each(query, []string{project}, func(columns database.Row) error {
		rows = append(rows, readRow(columns))
		return nil
	})
	return parentsFirst(rows), err
}

func readRow(columns database.Row) Row {
	text := columns.ColumnText
	row := Row{
		ID:       text(0),
		Parent:   text(1),
		Title:    text(2),
		Content:  text(3),
		From:     Client{Name: text(5), Version: text(6), Model: text(7)},
		To:       Client{Name: text(8), Version: text(9), Model: text(10)},
		Created:  time.UnixMilli(columns.ColumnInt64(11)),
		Archived: text(13) == "archived",
	}
	if tags := text(4); tags != "" && json.Unmarshal([]byte(tags), &row.Tags) != nil {
		row.Tags = []string{tags}
	}
	if loaded := columns.ColumnInt64(12); loaded != 0 {
		row.Loaded = time.UnixMilli(loaded)
	} else if text(13) == "loaded" {
		row.Loaded = row.Created
	}
	return row
}

func parentsFirst(rows []Row) (ordered []Row) {
	waiting := map[string]Row{}
	for _, row := range rows {
		waiting[row.ID] = row
	}

	var add func(id string)
	add = func(id string) {
		if row, ok := waiting[id]; ok {
			delete(waiting, id)
			add(row.Parent)
			ordered = append(ordered, row)
		}
	}
	for _, row := range rows {
		add(row.ID)
	}
	return ordered
}
