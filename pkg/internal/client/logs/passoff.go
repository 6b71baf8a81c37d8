package logs

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/handoff/handoff/pkg/internal/fsutil"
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

// ReadPassoff returns the rows saved under a workspace's slug or a path in it, oldest first, except that none comes
// before its parent. It counts those of each other project. Both may come with [ErrNewerTables].
func ReadPassoff(ctx context.Context, path, root, slug string) (rows []PassoffRow, others map[string]int, err error) {
	const columns = "id parent_id title content tags from_client from_client_ver from_model " +
		"to_client to_client_ver to_model created_at loaded_at status project"
	query := "SELECT " + strings.ReplaceAll(columns, " ", ", ") + " FROM handoffs ORDER BY created_at, rowid"
	home, _ := os.UserHomeDir()

	others = map[string]int{}
	schemas := []schema{{{name: "handoffs", columns: columns}}}
	err = readDatabase(ctx, path, schemas, func(db *database) {
		for row := range db.rows(query) {
			project := row.ColumnText(14)
			if others[project] == 0 && (project == slug || inWorkspace(root, fsutil.Abs(project, "", home))) {
				rows = append(rows, passoffRow(row))
			} else {
				others[project]++
			}
		}
		db.checkVersions(schemas)
	})
	return parentsFirst(rows), others, err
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
