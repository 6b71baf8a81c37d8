package logs

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/client"
)

// opencode is the format of OpenCode's database, and of the files that `opencode export` writes.
func opencode() format {
	f := opencodeAs("opencode", "OPENCODE_DB")
	f.readHeader = opencodeHeader
	return f
}

// kilo is the format of Kilo, which is built on OpenCode.
func kilo() format { return opencodeAs("kilo", "KILO_DB") }

func opencodeAs(name, fileVar string) format {
	return format{
		client:    name,
		folder:    client.Folder{Default: ".local/share/" + name, Var: "XDG_DATA_HOME", Below: name}.Path,
		patterns:  []string{name + "*.db"},
		fileVar:   fileVar,
		tables:    &tables{check: checkOpencode, list: listOpencode, export: exportOpencode},
		newReader: func(out *stream) reader { return &opencodeReader{out: out} },
	}
}

func opencodeHeader(rec gjson.Result, log *Log) bool {
	info := rec.Get("info")
	if !info.IsObject() || info.Get("role").Exists() {
		return false
	}

	log.ID = info.Get("id").Str
	log.Dir = info.Get("directory").Str
	log.Version = info.Get("version").Str
	return true
}

func checkOpencode(db *database) error {
	return cmp.Or(
		db.Require("session", "id", "parent_id", "directory", "title", "version", "revert", "time_updated"),
		db.Require("message", "id", "session_id", "time_created", "time_updated", "data"),
		db.Require("part", "id", "message_id", "data"),
	)
}

func listOpencode(_ context.Context, db *database, _, id string) (logs []Log, err error) {
	// A session's own time stays behind during a long turn.
	const query = `
		SELECT id, directory, version, max(time_updated, coalesce((
			SELECT time_updated FROM message WHERE session_id = session.id ORDER BY time_created DESC LIMIT 1), 0))
		FROM session WHERE id = ?1 OR (?1 = '' AND parent_id IS NULL)`
	err = db.Each(query, []string{id}, func(row databaseRow) error {
		logs = append(logs, Log{
			ID:      row.ColumnText(0),
			Dir:     row.ColumnText(1),
			Version: row.ColumnText(2),
			Updated: time.UnixMilli(row.ColumnInt64(3)),
		})
		return nil
	})
	return logs, err
}

// exportOpencode writes the records of `opencode export`: the session, and then each message with its parts.
func exportOpencode(db *database, id string, out io.Writer) error {
	const (
		session  = `SELECT json_quote(title), revert FROM session WHERE id = ?`
		messages = `SELECT id, json_quote(id), data FROM message WHERE session_id = ? ORDER BY time_created, id`
		parts    = `SELECT data FROM part WHERE message_id = ? ORDER BY id`
	)
	err := db.Each(session, []string{id}, func(row databaseRow) error {
		const record = `{"info":{"title":%s,"revert":%s}}` + "\n"
		_, err := fmt.Fprintf(out, record, row.ColumnText(0), oneLine(row.ColumnText(1)))
		return err
	})
	if err != nil {
		return err
	}

	// The writer keeps its first error, so the last write of a message returns it.
	return db.Each(messages, []string{id}, func(message databaseRow) error {
		fmt.Fprintf(out, `{"id":%s,"info":%s,"parts":[null`, message.ColumnText(1), oneLine(message.ColumnText(2)))
		err := db.Each(parts, []string{message.ColumnText(0)}, func(part databaseRow) error {
			_, err := io.WriteString(out, ","+oneLine(part.ColumnText(0)))
			return err
		})
		_, endErr := io.WriteString(out, "]}\n")
		return cmp.Or(err, endErr)
	})
}
