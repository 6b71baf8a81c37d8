package logs

import (
	"cmp"
	"html"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// This file reads the messages of OpenCode 2.

// opencode2Tools renames the tools whose names mean something else in other clients.
var opencode2Tools = map[string]string{"patch": "apply_patch", "execute": "execute code"}

// exportOpencode2 writes the records of `opencode session export`, but names the folder that the session started in.
func exportOpencode2(db *database, id string, printf func(string, ...any)) {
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
		printf(`{"info":{"title":%s,"revert":%s,%s}`+"\n",
			row.ColumnText(0), oneLine(row.ColumnText(1)), members(row.ColumnText(2)))
	}
	for row := range db.rows(messages, id) {
		printf(`{"id":%s,"type":%s,%s`+"\n", row.ColumnText(0), row.ColumnText(1), members(row.ColumnText(2)))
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
		o.out.emitRemark(Goal, html.UnescapeString(tagContent(text, "untrusted_objective")))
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
