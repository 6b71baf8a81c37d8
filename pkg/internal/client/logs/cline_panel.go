package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// clineEdits are the panel's names for the tools that change a file.
var clineEdits = []string{"editedExistingFile", "newFileCreated", "fileDeleted"}

func isPanelMessage(rec gjson.Result) bool {
	kind := rec.Get("type").Str
	return (kind == "say" || kind == "ask") && rec.Get(kind).Exists()
}

// clinePanel reads what the panel of Cline's extension showed. That has no exit codes.
type clinePanel struct {
	hasStarted bool
	// command is the one whose output is coming in, if any.
	command string
	output  strings.Builder
}

func (p *clinePanel) read(out *stream, rec gjson.Result) {
	kind := firstField(rec, "say", "ask").Str
	text := rec.Get("text").Str
	if kind == "command_output" {
		if p.command != "" && p.output.Len() < MaxText {
			p.output.WriteString(text + "\n")
		}
		return
	}
	if rec.Get("partial").Bool() {
		return
	}
	p.endCommand(out)

	// The first message is the task, and a tail of the log starts later.
	isTask := kind == "task" || (kind == "text" && !p.hasStarted && rec.Get("conversationHistoryIndex").Int() <= 0)
	p.hasStarted = true
	switch {
	case isTask, kind == "user_feedback":
		out.emitText(Request, text)
	case kind == "text":
		out.emitText(Reply, text)
	case kind == "completion_result":
		out.emitText(Reply, strings.TrimSuffix(text, "HAS_CHANGES"))
	case kind == "followup", kind == "plan_mode_respond":
		out.emitText(Reply, cmp.Or(firstField(gjson.Parse(text), "question", "response").Str, text))
	case kind == "command":
		p.command = strings.Clone(strings.TrimSuffix(text, "REQ_APP"))
	case kind == "tool":
		out.emit(clinePanelTool(gjson.Parse(text)))
	case kind == "diff_error":
		out.emit(failedChange(Event{Kind: Edit, Text: text}, "the text to replace was not found"))
	case kind == "task_progress":
		out.emit(Event{Kind: Plan, Tasks: tasksInText(text)})
	case kind == "api_req_failed":
		message := cmp.Or(gjson.Get(text, "message").Str, text)
		out.endTurn(Classify(text), message)
	}
}

func (p *clinePanel) endCommand(out *stream) {
	if p.command != "" {
		out.emitCall(commandEvents(p.command, ""), result{output: p.output.String()})
	}
	p.command = ""
	p.output.Reset()
}

func clinePanelTool(tool gjson.Result) Event {
	name := tool.Get("tool").Str
	path := tool.Get("path").Str
	if slices.Contains(clineEdits, name) {
		return Event{Kind: Edit, Text: path}
	}
	return Event{Kind: Call, Text: strings.TrimSpace(name + " " + path)}
}
