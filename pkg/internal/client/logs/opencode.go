package logs

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"io"
	"path/filepath"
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
func listOpencode(_ context.Context, db *database, _, id string) []Log {
	logs := mergeNewest(listSessions(db, opencode2Schema, id), listSessions(db, opencodeSchema, id))
	seen := map[string]bool{}
	return slices.DeleteFunc(logs, func(log Log) bool {
		isStale := seen[log.ID]
		seen[log.ID] = true
		return isStale
	})
}

// listSessions takes a schema that starts with its sessions and their messages, and that the database may lack.
func listSessions(db *database, s schema, id string) (logs []Log) {
	if db.require(s) != nil {
		return nil
	}
	// A session's own time stays behind during a long turn.
	query := fmt.Sprintf(`
		SELECT id, directory, version, max(time_updated, coalesce((
			SELECT time_updated FROM %[2]s WHERE session_id = %[1]s.id ORDER BY time_created DESC LIMIT 1), 0))
		FROM %[1]s WHERE id = ?1 OR (?1 = '' AND parent_id IS NULL)`, s[0].name, s[1].name)
	for row := range db.rows(query, id) {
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
func exportOpencode(db *database, id string, out io.Writer) {
	copies := listSessions(db, opencode2Schema, id)
	originals := listSessions(db, opencodeSchema, id)
	if len(copies) > 0 && (len(originals) == 0 || !originals[0].Updated.After(copies[0].Updated)) {
		exportOpencode2(db, id, out)
		return
	}

	const (
		session  = `SELECT json_quote(title), revert FROM session WHERE id = ?`
		messages = `SELECT id, json_quote(id), data FROM message WHERE session_id = ? ORDER BY time_created, id`
		parts    = `SELECT data FROM part WHERE message_id = ? ORDER BY id`
	)
	for row := range db.rows(session, id) {
		fmt.Fprintf(out, `{"info":{"title":%s,"revert":%s}}`+"\n", row.ColumnText(0), oneLine(row.ColumnText(1)))
	}
	for message := range db.rows(messages, id) {
		fmt.Fprintf(out, `{"id":%s,"info":%s,"parts":[null`, message.ColumnText(1), oneLine(message.ColumnText(2)))
		for part := range db.rows(parts, message.ColumnText(0)) {
			fmt.Fprint(out, ","+oneLine(part.ColumnText(0)))
		}
		fmt.Fprintln(out, "]}")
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

// opencode2Tools renames the tools whose names mean something else in other clients.
var opencode2Tools = map[string]string{"patch": "apply_patch", "execute": "execute code"}

// exportOpencode2 writes the records of `opencode session export`, but names the folder that the session started in.
func exportOpencode2(db *database, id string, out io.Writer) {
	const (
		session = `
			SELECT json_quote(title), revert, coalesce((
				SELECT data -> 'previous' FROM session_message
				WHERE session_id = ?1 AND type = 'location-switched' AND json_valid(data) ORDER BY seq
			), json_object('location', json_object('directory', directory), 'subpath', path))
			FROM session_v2 WHERE id = ?1`
		messages = `
			SELECT json_quote(id), json_quote(type), data FROM session_message WHERE session_id = ? ORDER BY seq`
	)
	// members returns the rest of an object after its opening brace.
	members := func(object string) string { return strings.TrimPrefix(oneLine(object), "{") }

	for row := range db.rows(session, id) {
		fmt.Fprintf(out, `{"info":{"title":%s,"revert":%s,%s}`+"\n",
			row.ColumnText(0), oneLine(row.ColumnText(1)), members(row.ColumnText(2)))
	}
	for row := range db.rows(messages, id) {
		fmt.Fprintf(out, `{"id":%s,"type":%s,%s`+"\n", row.ColumnText(0), row.ColumnText(1), members(row.ColumnText(2)))
	}
}

// readMessage2 takes a message of OpenCode 2. Their ids do not ascend, so all that follow an undone one are undone.
func (o *opencodeReader) readMessage2(message fields) {
	o.isUndone = o.isUndone || (o.firstUndone != "" && message.get("id").Str == o.firstUndone)
	if o.isUndone {
		return
	}

	o.out.setTime(message.get("time").Get("created"))
	text := message.get("text").Str
	metadata := message.get("metadata")
	switch kind := message.get("type").Str; {
	case metadata.Get("source").Str == "goal" && strings.HasPrefix(text, "A goal is now active"):
		goal, _ := tagContent(text, "untrusted_objective")
		o.out.emitRemark(Goal, html.UnescapeString(goal))
	case kind == "user":
		o.failure = ""
		o.out.emitText(Request, opencodeTyped(text))
	case kind == "assistant":
		o.readStep(message)
	case kind == "shell":
		o.out.emitRemark(Local, "! "+message.get("command").Str)
	case kind == "synthetic":
		_, output, _ := strings.Cut(strings.TrimSuffix(text, "\n</shell>"), "\">\n")
		o.out.finishJob(metadata.Get("shellID").Str, result{output: output}.orExit(metadata.Get("exit")))
	case kind == "compaction" && message.get("status").Str == "completed":
		o.out.emitText(Summary, message.get("summary").Str)
	case kind == "location-switched":
		o.moveTo(message)
	case kind == "idle":
		o.endEarly(message.get("error"), message.get("outcome").Str == "interrupted")
	}
}

// moveTo takes a session's folder, and that folder's path in its repository.
func (o *opencodeReader) moveTo(place fields) {
	dir := place.get("location").Get("directory").Str
	o.out.set(Moved, dir)
	o.top = strings.Clone(strings.TrimSuffix(filepath.ToSlash(dir), place.get("subpath").Str))
}

// readStep reads one answer of the model. Its snapshot also names the files that commands and subagents changed.
func (o *opencodeReader) readStep(step fields) {
	content := step.get("content")
	o.failure = ""
	o.out.set(Model, step.get("model").Get("id").Str)
	o.out.emitText(Reply, joinTexts(content, "\n", opencodePartText))
	for call := range blocksOfType(content, "tool") {
		name := cmp.Or(opencode2Tools[call.Get("name").Str], call.Get("name").Str)
		o.out.emitCall(toolEvents(name, call.Get("state.input")), opencode2Result(call.Get("state")))
	}
	for file := range elements(step.get("snapshot").Get("files")) {
		o.out.emit(Event{Kind: Edit, Text: file.Str, Dir: o.top})
	}

	if step.get("finish").Str == "stop" {
		o.out.endTurn(Replied, "")
	}
	o.endEarly(step.get("retry").Get("error"), false)
	o.endEarly(step.get("error"), step.get("error").Get("type").Str == "aborted")
}

// endEarly ends a turn that was interrupted or has an error. Its last step and its end may both tell of that.
func (o *opencodeReader) endEarly(failure gjson.Result, isInterrupted bool) {
	text := failure.Get("message").Str
	stop := Classify(text, failure.Get("type").Str, failure.Get("status").String())
	if isInterrupted {
		stop = Interrupted
		text = ""
	}
	if (isInterrupted || failure.IsObject()) && stop != o.failure {
		o.failure = stop
		o.out.endTurn(stop, text)
	}
}

// opencode2Result takes the message of a rejection for the user's own, unless it is a fixed text of the client.
func opencode2Result(state gjson.Result) result {
	output := firstField(state, "error.message", "content.0.text").Str
	isRejected := state.Get("error.type").Str == "permission.rejected"
	switch metadata := state.Get("metadata"); {
	case isRejected && hasAnyPrefix(output, []string{"Permission denied: ", "This non-interactive run cannot ask"}):
		return result{outcome: Refused, output: output}
	case isRejected:
		return refusedByUser(output)
	case metadata.Get("status").Str == "running":
		return running(metadata.Get("shellID").Str, "")
	default:
		wasKilled := metadata.Get("shellID").Exists()
		return failedIf(state.Get("status").Str == "error" && !wasKilled, output).orExit(metadata.Get("exit"))
	}
}
