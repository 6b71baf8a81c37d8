package logs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/message"
)

// The files of a task of Cline's extension: what its panel showed, and what its model was sent.
const (
	clinePanelFile = "ui_messages.json"
	clineModelFile = "api_conversation_history.json"
)

// cline is the format of the sessions of Cline's CLI and the tasks of its extension.
var cline = &format{
	client:     "cline",
	readHeader: clineHeader,
	newReader:  func(out *stream) reader { return &clineReader{out: out} },
}

// clineInEditors is the same format in the folders of the editors that run the extension.
var clineInEditors = &format{client: "cline", inEditor: true, readHeader: clineHeader, newReader: cline.newReader}

func clineHeader(rec gjson.Result, log *Log) bool {
	dir := filepath.Dir(log.Path)
	if rec.Get("agent").Exists() && rec.Get("sessionId").Exists() && rec.Get("updated_at").Exists() {
		log.ID = rec.Get("sessionId").Str
		log.Version = rec.Get("origin.version").Str
		log.isSecondary = rec.Get("agent").Str != "lead"

		session := readJSON(filepath.Join(dir, filepath.Base(dir)+".json"))
		log.Dir = session.Get("cwd").Str
		log.branch = session.Get("metadata.git.branch").Str
		log.Headless = session.Get("interactive").Type == gjson.False
		return true
	}

	isForModel := filepath.Base(log.Path) == clineModelFile && rec.Get("role").Exists()
	if !isForModel && !isPanelMessage(rec) {
		return false
	}
	log.ID = filepath.Base(dir)
	log.isSecondary = isForModel && isRegularFile(filepath.Join(dir, clinePanelFile))
	for task := range elements(readJSON(filepath.Join(dir, "..", "..", "state", "taskHistory.json"))) {
		if task.Get("id").Str == log.ID {
			log.Dir = task.Get("cwdOnTaskInitialization").Str
		}
	}
	return true
}

type clineReader struct {
	out   *stream
	panel clinePanel
}

func (c *clineReader) read(rec gjson.Result) {
	c.out.setTime(rec.Get("ts"))
	content := rec.Get("content")
	switch {
	case isPanelMessage(rec):
		c.panel.read(c.out, rec)
	case rec.Get("metadata.displayRole").Str == "error":
		c.out.failTurn(contentText(content))
	case rec.Get("role").Str == "assistant":
		c.out.set(Model, firstField(rec, "modelInfo.id", "modelInfo.modelId").Str)
		c.readAgent(content)
	case rec.Get("role").Str == "user":
		c.readUser(rec, content)
	}
}

func (c *clineReader) finish() { c.panel.endCommand(c.out) }

// clineTextTool matches the start of a call that the extension's model writes into its words.
var clineTextTool = message.Pattern(`<(\w+)>\s*<(command|path|result|question|response|server_name)>`)

func (c *clineReader) readAgent(content gjson.Result) {
	text := removeTagged(contentText(content), "thinking")
	call := clineTextTool().FindStringSubmatchIndex(text)
	if call == nil {
		c.out.readAgentBlocks(content, clineCall)
		return
	}

	c.out.emitReply(text[:call[0]], true)
	name := text[call[2]:call[3]]
	argument := text[call[4]:call[5]]
	value := tagContent(text[call[0]:], argument)
	if argument != "command" && argument != "path" {
		c.out.emitText(Reply, value)
		return
	}
	input := gjson.Parse(`{"` + argument + `":` + string(gjson.AppendJSONString(nil, value)) + `}`)
	c.out.startCall("", toolEvents(name, input))
}

// clineCall returns a Command for each line that the CLI's one tool is given.
func clineCall(name string, input gjson.Result) (events []Event) {
	if name != "run_commands" {
		return toolEvents(name, input)
	}
	for command := range elements(input.Get("commands")) {
		if len(events) < maxItems {
			events = append(events, Event{Kind: Command, Text: cmp.Or(command.Str, command.Get("command").Str)})
		}
	}
	return events
}

// clineDenial starts the result of a call that the user refused in the extension.
const clineDenial = "The user denied"

// clineUserTags hold the user's own words.
var clineUserTags = []string{"task", "user_message", "feedback", "answer"}

func (c *clineReader) readUser(rec, content gjson.Result) {
	for block := range blocksOfType(content, "tool_result") {
		c.readResults(c.out.takeCall(block.Get("tool_use_id").Str), block)
	}

	text := removeTagged(contentText(content), "environment_details")
	var words string
	for _, tag := range clineUserTags {
		words = cmp.Or(words, tagContent(text, tag))
	}
	_, returned, isResult := strings.Cut(text, "] Result:")
	switch inner, isTyped := cutOpeningTag(text, "user_input"); {
	case isTyped:
		_, inner, _ = strings.Cut(inner, ">")
		c.out.emitText(Request, clineTyped(strings.TrimSuffix(inner, "</user_input>")))
	case isResult && strings.HasPrefix(strings.TrimSpace(returned), clineDenial):
		c.out.finishCall("", refusedByUser(words))
	case isResult:
		c.out.finishCall("", clineResult(strings.TrimSpace(returned)))
		c.out.emitText(Request, words)
	case rec.Get("metadata.kind").Str == "compaction_summary":
		c.out.emitText(Summary, text)
	case words != "" || (!strings.HasPrefix(text, "[") && !rec.Get("metadata").Exists()):
		c.out.emitText(Request, clineTyped(cmp.Or(words, text)))
	}
}

// clineCommand matches what the CLI puts in place of a command, with the command's name.
var clineCommand = message.Pattern(`(?s)<user_command slash="([^"]*)">.*?</user_command>`)

// clineTyped returns what the user typed for a message.
func clineTyped(text string) string {
	return clineCommand().ReplaceAllString(removeTagged(text, "mode_notice"), "/$1")
}

// readResults takes the result of a call: one for each of its commands, or one for all of it.
func (c *clineReader) readResults(events []Event, block gjson.Result) {
	content := block.Get("content")
	if content.Get("0.query").Exists() && len(content.Array()) == len(events) {
		for i, returned := range content.Array() {
			c.out.emitCall(events[i:i+1], clineToolResult(returned))
		}
		return
	}

	text := contentText(content)
	r := clineResult(text)
	if returned := gjson.Parse(text); firstField(returned, "success", "error").Exists() {
		r = clineToolResult(returned)
	} else if block.Get("is_error").Bool() {
		r.outcome = Failed
	}
	c.out.emitCall(events, r)
}

func clineToolResult(returned gjson.Result) result {
	output := returned.Get("result").Str
	if returned.Get("success").Bool() {
		return exited(0, output)
	}
	failure := returned.Get("error").Str
	_, afterCode, _ := strings.Cut(output, "]\n")
	if r, ok := exitedAfter(failure, "exited with code ", afterCode); ok {
		return r
	}
	return result{outcome: Failed, output: cmp.Or(failure, output)}
}

// clineResult reads a result of the extension, which only newer versions give an exit code.
func clineResult(text string) result {
	firstLine, _, _ := strings.Cut(text, "\n")
	if r, ok := exitedAfter(firstLine, "exit code ", text); ok {
		return r
	}
	if strings.HasPrefix(text, clineDenial) {
		return refusedByUser(tagContent(text, "feedback"))
	}
	return failedIf(strings.HasPrefix(text, "The tool execution failed"), text)
}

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
		if p.command != "" && p.output.Len() < maxText {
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
	case kind == "tool" && slices.Contains(clineEdits, gjson.Get(text, "tool").Str):
		out.emit(Event{Kind: Edit, Text: gjson.Get(text, "path").Str})
	case kind == "tool":
		out.emit(namedCall(gjson.Get(text, "tool").Str, gjson.Get(text, "path").Str))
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
