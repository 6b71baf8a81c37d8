package logs

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"
)

// This file turns the plain text that older versions of Cursor wrote into the records of newer ones.

// cursorArgument matches the line that starts an argument of a tool call.
var cursorArgument = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^  ([a-z_]+): (.*)`) })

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

// cursorRecord is a message with one part.
type cursorRecord struct {
	Role    string `json:"role"`
	Message struct {
		Content [1]cursorPart `json:"content"`
	} `json:"message"`
}

// cursorTextConverter writes a record for each part that it has read to the end.
type cursorTextConverter struct {
	out  *json.Encoder
	role string
	part cursorPart
	// value is the text of the part or, in a call, of the argument that key names.
	key   string
	value strings.Builder
	// isCut is set once the value has reached MaxText.
	isCut bool
}

func convertCursorText(w io.Writer, log io.Reader) error {
	out := bufio.NewWriter(w)
	c := cursorTextConverter{out: json.NewEncoder(out)}
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, MaxLine)
	for lines.Scan() {
		c.read(strings.TrimPrefix(lines.Text(), "\uFEFF"))
	}
	c.startPart(cursorPart{})
	return errors.Join(lines.Err(), out.Flush())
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
	case c.part.Input != nil && cursorArgument().MatchString(line):
		c.endValue()
		argument := cursorArgument().FindStringSubmatch(line)
		c.key = argument[1]
		c.add(argument[2])
	default:
		c.add(line)
	}
}

func (c *cursorTextConverter) add(line string) {
	c.isCut = c.isCut || c.value.Len()+len(line) > MaxText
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

// startPart writes the part so far. A failure to write shows when the output is flushed.
func (c *cursorTextConverter) startPart(next cursorPart) {
	c.endValue()
	if c.part.Type != "" && (c.part.Text != "" || c.part.Name != "") {
		record := cursorRecord{Role: c.role}
		record.Message.Content[0] = c.part
		_ = c.out.Encode(record)
	}
	c.part = next
}
