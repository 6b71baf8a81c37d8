package logs

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/message"
)

// cursorLogs is the subfolder of a project's folder that holds its logs.
const cursorLogs = "agent-transcripts"

// cursorAddedTags hold what Cursor adds to the user's words.
var cursorAddedTags = []string{"timestamp", "user_info", "attached_files", "system_reminder", "system_notification"}

// cursorGoAhead follows the name of a plan in the message that Cursor sends once the user has approved it.
const cursorGoAhead = "Implement the plan as specified, it is attached for your reference."

// cursor is the format of Cursor, whose logs have no times, no model and no tool results.
var cursor = &format{
	client:       "cursor",
	readHeader:   cursorHeader,
	findDir:      cursorDir,
	subagentLogs: cursorSubagentLogs,
	newReader:    func(out *stream) reader { return cursorReader{out: out} },
}

func cursorSubagentLogs(_ context.Context, log Log) []string {
	return glob(filepath.Dir(log.Path), "subagents/*.jsonl")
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
	content := rec.Get("message.content")
	text := contentText(content)
	hasEnded := rec.Get("type").Str == "turn_ended"
	switch role := rec.Get("role").Str; {
	case role == "user":
		if query, ok := tagContent(text, "user_query"); ok {
			text = query
		}
		emitCursorMessage(c.out, removeTagged(text, cursorAddedTags...))
	case role == "assistant":
		c.out.emitText(Reply, text)
		for call := range blocksOfType(content, "tool_use") {
			c.out.emitCall(toolEvents(call.Get("name").Str, call.Get("input")), result{})
		}
	case hasEnded && rec.Get("status").Str == "error":
		c.out.failTurn(rec.Get("error").String())
	case hasEnded && rec.Get("status").Str == "aborted":
		c.out.endTurn(Interrupted, "")
	}
}

// emitCursorMessage emits a request, or the name of a plan if the message is Cursor's order to carry that out.
func emitCursorMessage(out *stream, text string) {
	if plan, _, ok := strings.Cut(text, cursorGoAhead); ok {
		out.emitRemark(Approval, plan)
		return
	}
	out.emitText(Request, text)
}

// cursorArgument matches the line that starts an argument of a tool call.
var cursorArgument = message.Pattern(`^  ([a-z_]+): (.*)`)

// isCursorText recognises such a log by the line that opens its first turn.
func isCursorText(start []byte) bool {
	firstLine, _, _ := strings.Cut(trim(string(start)), "\n")
	return trim(firstLine) == "user:"
}

// cursorPart is a text or a tool call.
type cursorPart struct {
	Type  string            `json:"type"`
	Text  string            `json:"text,omitempty"`
	Name  string            `json:"name,omitempty"`
	Input map[string]string `json:"input,omitempty"`
}

// cursorTextConverter writes a record for each part that it has read to the end.
type cursorTextConverter struct {
	out  io.Writer
	role string
	part cursorPart
	// value is the text of the part or, in a call, of the argument that key names.
	key   string
	value strings.Builder
	// isCut is set once the value has reached maxText.
	isCut bool
}

func convertCursorText(out io.Writer, log io.Reader) error {
	c := cursorTextConverter{out: out}
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, MaxLine)
	for lines.Scan() {
		c.read(strings.TrimPrefix(lines.Text(), "\uFEFF"))
	}
	c.startPart(cursorPart{})
	return lines.Err()
}

func (c *cursorTextConverter) read(line string) {
	tool, isCall := strings.CutPrefix(line, "[Tool call] ")
	isAgents := c.role == "assistant"
	switch {
	case line == "user:", line == "assistant:":
		c.startPart(cursorPart{Type: "text"})
		c.role = strings.TrimSuffix(line, ":")
	case isAgents && isCall:
		c.startPart(cursorPart{Type: "tool_use", Name: tool, Input: map[string]string{}})
	case isAgents && strings.HasPrefix(line, "[Tool result]"):
		c.startPart(cursorPart{Type: "text"})
	case isAgents && strings.HasPrefix(line, "[Thinking]"):
		c.startPart(cursorPart{})
	case c.part.Input != nil && cursorArgument.Matches(line):
		c.endValue()
		argument := cursorArgument().FindStringSubmatch(line)
		c.key = argument[1]
		c.add(argument[2])
	default:
		c.add(line)
	}
}

func (c *cursorTextConverter) add(line string) {
	c.isCut = c.isCut || c.value.Len()+len(line) > maxText
	if !c.isCut {
		c.value.WriteString(line + "\n")
	}
}

// endValue keeps only the first path and command of a call, as a file's text may look like arguments.
func (c *cursorTextConverter) endValue() {
	value := strings.TrimSpace(c.value.String())
	switch {
	case c.part.Input == nil:
		c.part.Text = value
	case (c.key == "path" || c.key == "command") && c.part.Input[c.key] == "":
		c.part.Input[c.key] = value
	}
	c.value.Reset()
	c.key = ""
	c.isCut = false
}

// startPart writes the part so far, as a message of its own.
func (c *cursorTextConverter) startPart(next cursorPart) {
	c.endValue()
	if c.part.Type != "" && (c.part.Text != "" || c.part.Name != "") {
		part, _ := json.Marshal(c.part) // which holds only strings
		fmt.Fprintf(c.out, `{"role":%q,"message":{"content":[%s]}}`+"\n", c.role, part)
	}
	c.part = next
}
