package logs

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// PassoffIDPrefix starts each of Passoff's ids.
const PassoffIDPrefix = "ph_"

// PassoffClient is one end of a handoff. What Passoff does not know is empty.
type PassoffClient struct{ Name, Version, Model string }

// PassoffRow is one handoff.
type PassoffRow struct {
	ID, Parent     string
	Title, Content string
	Tags           []string
	From, To       PassoffClient
	// Loaded is zero unless the handoff was picked up.
	Created, Loaded time.Time
	Archived        bool
}

// PassoffPath returns where Passoff keeps its database.
func PassoffPath() string {
	if path := os.Getenv("PASSOFF_DB_PATH"); path != "" {
		return path
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".passoff", "db.sqlite")
}

// ReadPassoff returns a project's rows, oldest first, except that none comes before its parent.
func ReadPassoff(ctx context.Context, path, project string) (rows []PassoffRow, err error) {
	const columns = "id parent_id title content tags from_client from_client_ver from_model " +
		"to_client to_client_ver to_model created_at loaded_at status"
	query := "SELECT " + strings.ReplaceAll(columns, " ", ", ") +
		" FROM handoffs WHERE project = ? ORDER BY created_at, rowid"

	schemas := []schema{{{name: "handoffs", columns: "id project " + columns}}}
	err = readDatabase(ctx, path, schemas, func(db *database) {
		for row := range db.rows(query, project) {
			rows = append(rows, passoffRow(row))
		}
	})
	return parentsFirst(rows), err
}

func passoffRow(columns *sqlite3.Stmt) PassoffRow {
	text := columns.ColumnText
	row := PassoffRow{
		ID:       text(0),
		Parent:   text(1),
		Title:    text(2),
		Content:  text(3),
		From:     PassoffClient{Name: text(5), Version: text(6), Model: text(7)},
		To:       PassoffClient{Name: text(8), Version: text(9), Model: text(10)},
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

func parentsFirst(rows []PassoffRow) (ordered []PassoffRow) {
	waiting := map[string]PassoffRow{}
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
