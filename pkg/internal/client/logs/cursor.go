package logs

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// cursorLogs is the subfolder of a project's folder that holds its logs.
const cursorLogs = "agent-transcripts"

// cursorAddedTags hold what Cursor adds to the user's words.
var cursorAddedTags = []string{"timestamp", "user_info", "attached_files", "system_reminder", "system_notification"}

// cursorGoAhead follows the name of a plan in the message that Cursor sends once the user has approved it.
const cursorGoAhead = "Implement the plan as specified, it is attached for your reference."

// cursor is the format of Cursor, whose logs have no times, no model and no tool results.
func cursor() format {
	const logs = "*/" + cursorLogs
	return format{
		client:       "cursor",
		folder:       clientFolder("cursor", "projects"),
		patterns:     []string{logs + "/*/*.jsonl", logs + "/*.jsonl", logs + "/*.txt"},
		pathsByID:    cursorPaths,
		readHeader:   cursorHeader,
		findDir:      cursorDir,
		subagentLogs: cursorSubagentLogs,
		newReader:    func(out *stream) reader { return cursorReader{out: out} },
	}
}

func cursorPaths(folder, id string) []string {
	return inEachSubfolder(folder, filepath.Join(cursorLogs, id, id+".jsonl"))
}

func cursorSubagentLogs(_ context.Context, log Log) []string {
	return glob(filepath.Join(filepath.Dir(log.Path), "subagents"), "*.jsonl")
}

// cursorHeader takes the first message for the header, as the log has no other.
func cursorHeader(rec gjson.Result, log *Log) bool {
	if rec.Get("role").Str == "" || !rec.Get("message").IsObject() {
		return false
	}
	log.ID = strings.TrimSuffix(filepath.Base(log.Path), filepath.Ext(log.Path))
	return true
}

// cursorDir works out the folder from its slug, which is all that Cursor keeps.
func cursorDir(_ gjson.Result, path, root string) string {
	const separator = string(filepath.Separator)
	project, _, _ := strings.Cut(path, separator+cursorLogs+separator)
	return dirOfSlug(filepath.Base(project), root)
}

type cursorReader struct{ out *stream }

func (c cursorReader) read(rec gjson.Result) {
	role := rec.Get("role").Str
	switch {
	case role == "user":
		c.readUser(rec.Get("message.content"))
	case role == "assistant":
		c.readAssistant(rec.Get("message.content"))
	case rec.Get("type").Str == "turn_ended":
		c.readTurnEnd(rec)
	}
}

func (c cursorReader) readUser(content gjson.Result) {
	text := contentText(content)
	if query, ok := tagContent(text, "user_query"); ok {
		text = query
	}
	emitCursorMessage(c.out, removeTagged(text, cursorAddedTags...))
}

// emitCursorMessage emits a request, or the name of a plan if the message is Cursor's order to carry that out.
func emitCursorMessage(out *stream, text string) {
	if plan, _, ok := strings.Cut(text, cursorGoAhead); ok {
		out.emitRemark(Approval, plan)
		return
	}
	out.emitText(Request, text)
}

func (c cursorReader) readAssistant(content gjson.Result) {
	c.out.emitText(Reply, contentText(content))
	for call := range blocksOfType(content, "tool_use") {
		c.out.emitCall(toolEvents(call.Get("name").Str, call.Get("input")), result{})
	}
}

func (c cursorReader) readTurnEnd(rec gjson.Result) {
	switch rec.Get("status").Str {
	case "error":
		message := rec.Get("error").String()
		c.out.endTurn(Classify(message), message)
	case "aborted":
		c.out.endTurn(Interrupted, "")
	}
}
