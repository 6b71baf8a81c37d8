package transcript

import (
	"math"
	"strings"

	"github.com/tidwall/gjson"
)

// codexAddedTags hold what Codex adds to the user's words.
var codexAddedTags = []string{
	"environment_context", "user_instructions", "skill", "turn_aborted", "subagent_notification", "hook_prompt",
}

// codexExitMarkers precede the exit code in a tool's output that is plain text.
var codexExitMarkers = []string{"Process exited with code ", "Exit code: "}

type codexReader struct {
	out *stream
	// reportsItems is set once the rollout is seen to report what happens as items.
	// Its tool calls then say the same again, and matter only if no item follows.
	reportsItems bool
}

func (c *codexReader) read(rec gjson.Result) {
	switch rec.Get("type").Str {
	case "turn_context":
		c.out.setModel(rec.Get("payload.model").Str)
	case "compacted":
		c.readCompaction(rec.Get("payload"))
	case "event_msg":
		c.out.setTime(rec.Get("timestamp"))
		c.readEvent(rec.Get("payload"))
	case "response_item":
		c.out.setTime(rec.Get("timestamp"))
		c.readToolCall(rec.Get("payload"))
	}
}

func (c *codexReader) readCompaction(payload gjson.Result) {
	text := payload.Get("message").Str
	if strings.HasPrefix(text, "Another language model") {
		_, text, _ = strings.Cut(text, "\n") // the first line only introduces the summary
	}
	summary := Event{Kind: Summary, Text: strings.TrimSpace(text)}
	if summary.Text == "" {
		return
	}

	// The summary is the last user message of the new history. Any others are
	// requests, which the summary was written to go with.
	userMessages := 0
	for item := range elements(payload.Get("replacement_history")) {
		if item.Get("role").Str == "user" {
			userMessages++
		}
	}
	if userMessages > 1 {
		summary.Kept = math.MaxInt
	}
	c.out.emit(summary)
}

func (c *codexReader) readEvent(payload gjson.Result) {
	switch payload.Get("type").Str {
	case "item_completed":
		c.readItem(payload.Get("item"))
	case "user_message":
		c.reportsItems = false
		c.readRequest(payload.Get("message").Str)
	case "agent_message":
		c.out.emitText(Reply, payload.Get("message").Str)
	case "task_complete":
		if failure := payload.Get("error"); failure.IsObject() {
			c.readFailure(failure)
		}
	case "error":
		c.readFailure(payload)
	case "turn_aborted":
		c.out.endTurn(Interrupted, "")
	case "token_count":
		c.readUsage(payload)
	}
}

func (c *codexReader) readRequest(text string) {
	// The editor extension puts the open files before this heading.
	if _, typed, ok := strings.Cut(text, "\n## My request for Codex:"); ok {
		text = typed
	}
	c.out.emitText(Request, removeTagged(text, codexAddedTags...))
}

func (c *codexReader) readFailure(failure gjson.Result) {
	message := failure.Get("message").Str
	c.out.endTurn(Classify(failure.Get("codex_error_info").String(), message), message)
}

func (c *codexReader) readUsage(payload gjson.Result) {
	usedPercent := max(
		payload.Get("rate_limits.primary.used_percent").Num,
		payload.Get("rate_limits.secondary.used_percent").Num,
	)
	usage := Event{Kind: Usage, Quota: usedPercent / 100}
	if contextSize := payload.Get("info.model_context_window").Num; contextSize > 0 {
		usage.Context = payload.Get("info.last_token_usage.total_tokens").Num / contextSize
	}
	c.out.emit(usage)
}

func (c *codexReader) readItem(item gjson.Result) {
	switch item.Get("type").Str {
	case "UserMessage":
		c.reportsItems = true
		c.readRequest(contentText(item.Get("content")))
	case "AgentMessage":
		c.out.emitText(Reply, contentText(item.Get("content")))
	case "CommandExecution":
		c.reportsItems = true
		c.readCommandItem(item)
	case "FileChange":
		c.reportsItems = true
		c.readFileChangeItem(item)
	case "McpToolCall":
		c.out.emit(Event{Kind: Call, Text: item.Get("tool").Str, Output: contentText(item.Get("result.content"))})
	}
}

func (c *codexReader) readCommandItem(item gjson.Result) {
	c.out.discardCalls() // the item takes the place of the call that ran the command

	r := result{output: item.Get("aggregated_output").Str}
	code := item.Get("exit_code")
	if code.Type == gjson.Number && item.Get("status").Str != "declined" {
		r = exited(int(code.Int()), r.output)
	}
	c.out.emitCall([]Event{{Kind: Command, Text: commandLine(item.Get("command"))}}, r)
}

func (c *codexReader) readFileChangeItem(item gjson.Result) {
	if status := item.Get("status").Str; status == "failed" || status == "declined" {
		return
	}

	item.Get("changes").ForEach(func(path, change gjson.Result) bool {
		c.out.emit(Event{Kind: Edit, Text: path.Str})
		if newPath := change.Get("move_path").Str; newPath != "" {
			c.out.emit(Event{Kind: Edit, Text: newPath})
		}
		return true
	})
}

// readToolCall reads a tool call or its output, and passes over the model's other responses.
func (c *codexReader) readToolCall(payload gjson.Result) {
	id := payload.Get("call_id").Str
	name := payload.Get("name").Str

	switch payload.Get("type").Str {
	case "function_call":
		c.startCall(id, toolEvents(name, gjson.Parse(payload.Get("arguments").Str)))
	case "custom_tool_call":
		if name == "exec" {
			c.startCall(id, codexScriptEvents(payload.Get("input").Str))
			return
		}
		c.startCall(id, toolEvents(name, payload.Get("input")))
	case "function_call_output", "custom_tool_call_output":
		if events := c.out.takeCall(id); events != nil {
			c.out.emitCall(events, codexResult(contentText(payload.Get("output"))))
		}
	}
}

// startCall starts a call, unless it has no events or is an edit that an item will report.
func (c *codexReader) startCall(id string, events []Event) {
	if len(events) == 0 || (c.reportsItems && events[0].Kind == Edit) {
		return
	}
	c.out.startCall(id, events)
}

// codexScriptEvents finds the first command in the JavaScript given to the exec
// tool, for when the command is killed and so leaves no item. It looks for
// exec_command({cmd: "..."}), where the key may be quoted.
func codexScriptEvents(script string) []Event {
	_, arguments, _ := strings.Cut(script, "exec_command(")
	_, afterKey, _ := strings.Cut(arguments, "cmd")
	value := strings.TrimLeft(strings.TrimPrefix(afterKey, `"`), ": ")

	command := gjson.Parse(value)
	if command.Type != gjson.String {
		return nil
	}
	return []Event{{Kind: Command, Text: command.Str}}
}

// codexResult reads the forms that a tool's output has had: a JSON object, or
// a header in plain text that is followed by such an object or by the output itself.
func codexResult(output string) result {
	header, body, _ := strings.Cut(output, "\nOutput:\n")
	if r, ok := codexJSONResult(output); ok {
		return r
	}
	if r, ok := codexJSONResult(body); ok {
		return r
	}

	for _, marker := range codexExitMarkers {
		_, afterMarker, _ := strings.Cut(header, marker)
		if code, _, ok := parseExitCode(afterMarker); ok {
			return exited(code, body)
		}
	}

	if strings.HasPrefix(output, "apply_patch verification failed") {
		return result{outcome: Failed, output: output}
	}
	return result{outcome: NoResult, output: output}
}

// codexJSONResult reports false unless text is an object with an exit code.
func codexJSONResult(text string) (result, bool) {
	data := gjson.Parse(text)
	if !data.IsObject() {
		return result{}, false
	}

	code := firstField(data, "exit_code", "metadata.exit_code")
	if code.Type != gjson.Number {
		return result{}, false
	}
	return exited(int(code.Int()), data.Get("output").Str), true
}
