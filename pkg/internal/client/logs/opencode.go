package logs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// opencode is the format of OpenCode's database, and of the files that it exports. After an upgrade, a database
// has the tables of both OpenCode 1 and 2.
var opencode = &format{
	client:     "opencode",
	tables:     &tables{schemas: []schema{opencodeSchema, opencode2Schema}, list: listOpencode, export: exportOpencode},
	readHeader: opencodeHeader,
	newReader:  func(out *stream) reader { return &opencodeReader{out: out} },
}

// kilo is the format of Kilo, which has OpenCode's database.
var kilo = &format{client: "kilo", tables: opencode.tables, newReader: opencode.newReader}

var opencodeSchema = schema{
	{name: "session", columns: "id parent_id directory title version revert time_updated"},
	{name: "message", columns: "id session_id time_created time_updated data"},
	{name: "part", columns: "id message_id data"},
}

var opencode2Schema = schema{
	{name: "session_v2", columns: "id parent_id directory path title version revert time_updated"},
	{name: "session_message", columns: "id session_id type seq time_created time_updated data"},
}

func opencodeHeader(rec gjson.Result, log *Log) bool {
	info := rec.Get("info")
	if !info.IsObject() || info.Get("role").Exists() {
		return false
	}

	log.ID = info.Get("id").Str
	log.Dir = firstField(info, "directory", "location.directory").Str
	log.Version = info.Get("version").Str
	return true
}

// listOpencode gives a session that OpenCode 2 has copied only once: as the copy, unless OpenCode 1 went on with it.
func listOpencode(_ context.Context, db *database, _ string, want selection) []Log {
	logs := mergeNewest(listSessions(db, opencode2Schema, want), listSessions(db, opencodeSchema, want))
	seen := map[string]bool{}
	return slices.DeleteFunc(logs, func(log Log) bool {
		isStale := seen[log.ID]
		seen[log.ID] = true
		return isStale
	})
}

// listSessions takes a schema that starts with its sessions and their messages, and that the database may lack.
func listSessions(db *database, s schema, want selection) (logs []Log) {
	if db.require(s) != nil {
		return nil
	}
	// A session's own time stays behind during a long turn.
	query := fmt.Sprintf(`
		SELECT id, directory, version, max(time_updated, coalesce((
			SELECT time_updated FROM %[2]s WHERE session_id = %[1]s.id ORDER BY time_created DESC LIMIT 1), 0))
		FROM (
			SELECT id, directory, version, time_updated FROM %[1]s WHERE id = ?1 OR (?1 = '' AND parent_id IS NULL)
			ORDER BY time_updated DESC LIMIT ?2
		) AS %[1]s`, s[0].name, s[1].name)
	for row := range db.rows(query, want.id, want.limit()) {
		logs = append(logs, Log{
			ID:      row.ColumnText(0),
			Dir:     row.ColumnText(1),
			Version: row.ColumnText(2),
			Updated: time.UnixMilli(row.ColumnInt64(3)),
		})
	}
	return logs
}

// exportOpencode writes the records of `opencode export`: the session, and then each message with its parts.
func exportOpencode(db *database, id string, printf func(string, ...any)) {
	copies := listSessions(db, opencode2Schema, selection{id: id})
	originals := listSessions(db, opencodeSchema, selection{id: id})
	if len(copies) > 0 && (len(originals) == 0 || !originals[0].Updated.After(copies[0].Updated)) {
		exportOpencode2(db, id, printf)
		return
	}

	const (
		session  = `SELECT json_quote(title), revert FROM session WHERE id = ?`
		messages = `SELECT id, json_quote(id), data FROM message WHERE session_id = ? ORDER BY time_created, id`
		parts    = `SELECT data FROM part WHERE message_id = ? ORDER BY id`
	)
	for row := range db.rows(session, id) {
		printf(`{"info":{"title":%s,"revert":%s}}`+"\n", row.ColumnText(0), oneLine(row.ColumnText(1)))
	}
	for message := range db.rows(messages, id) {
		printf(`{"id":%s,"info":%s,"parts":[null`, message.ColumnText(1), oneLine(message.ColumnText(2)))
		for part := range db.rows(parts, message.ColumnText(0)) {
			printf(",%s", oneLine(part.ColumnText(0)))
		}
		printf("]}\n")
	}
}

type opencodeReader struct {
	out *stream
	// firstUndone is the id of the first message that the user took back, if any.
	// OpenCode 1's ids ascend, so every message with a higher one was taken back too.
	firstUndone string
	isUndone    bool
	// top is the folder of the repository, and failure is how the last step was cut short, if it was.
	top     string
	failure Stop
}

// read takes the header of an export, or one of its messages.
func (o *opencodeReader) read(rec gjson.Result) {
	info := rec.Get("info")
	if !info.Exists() {
		o.readMessage2(fieldsOf(rec))
		return
	}
	if info.Get("role").Str == "" {
		o.moveTo(fieldsOf(info))
		o.firstUndone = strings.Clone(info.Get("revert.messageID").Str)
		// Until a model has named it, a conversation is called so, and its time.
		if title := info.Get("title").Str; !strings.HasPrefix(title, "New session - ") {
			o.out.emitText(Title, title)
		}
		return
	}
	if o.firstUndone != "" && firstField(rec, "info.id", "id").Str >= o.firstUndone {
		return
	}

	parts := rec.Get("parts")
	o.out.setTime(info.Get("time.created"))
	switch text := joinTexts(parts, "\n", opencodePartText); {
	case info.Get("role").Str == "user":
		o.out.emitText(Request, opencodeTyped(text))
	case info.Get("summary").Type == gjson.True:
		o.out.emitText(Summary, text)
	default:
		o.out.set(Model, info.Get("modelID").Str)
		o.out.emitText(Reply, text)
	}
	for part := range elements(parts) {
		o.readPart(part)
	}

	// A patch is logged after the words that close a turn.
	if info.Get("finish").Str == "stop" {
		o.out.endTurn(Replied, "")
	}
	switch failure := info.Get("error"); {
	case failure.Get("name").Str == "MessageAbortedError":
		o.out.endTurn(Interrupted, "")
	case failure.IsObject():
		o.out.failTurn(failure.Get("data.message").Str, failure.Get("data.statusCode").String())
	}
}

// opencodePartText returns the text of a part, unless the client added the part
// or kept it from the model. Of a command, Kilo keeps what was typed beside what it expands to.
func opencodePartText(part gjson.Result) string {
	if part.Get("type").Str != "text" || part.Get("synthetic").Bool() || part.Get("ignored").Bool() {
		return ""
	}
	return cmp.Or(part.Get("metadata.kilo.injected.title").Str, part.Get("text").Str)
}

// opencodeTyped returns what the user typed for a message. For a skill, the log holds the skill's
// text, two lines on its folder, and the arguments.
func opencodeTyped(text string) string {
	_, rest, isSkill := strings.Cut(text, "\n\n"+skillFolderLabel)
	folder, rest, _ := strings.Cut(rest, "\n")
	if !isSkill || !strings.HasPrefix(rest, "Relative paths ") {
		return withoutRunQuotes(text)
	}
	_, arguments, _ := strings.Cut(rest, "\n")
	return slashCommand(lastElement(folder), withoutRunQuotes(arguments))
}

// withoutRunQuotes undoes the quoting that "opencode run" gives its argument.
func withoutRunQuotes(text string) string {
	inner, opens := strings.CutPrefix(strings.TrimSpace(text), `"`)
	inner, closes := strings.CutSuffix(inner, `"`)
	if !opens || !closes || strings.Count(inner, `"`) != strings.Count(inner, `\"`) {
		return text
	}
	return strings.ReplaceAll(inner, `\"`, `"`)
}

// readPart reads a tool call or a patch. A patch also names the files that commands changed.
func (o *opencodeReader) readPart(part gjson.Result) {
	switch part.Get("type").Str {
	case "tool":
		state := part.Get("state")
		r := failedIf(state.Get("status").Str == "error", firstField(state, "output", "error").Str)
		o.out.emitCall(toolEvents(part.Get("tool").Str, state.Get("input")), r.orExit(state.Get("metadata.exit")))
	case "patch":
		for file := range elements(part.Get("files")) {
			o.out.emit(Event{Kind: Edit, Text: file.Str})
		}
	}
}
