package logs

import (
	"cmp"
	"html"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/lists"
)

// codexAddedTags hold what Codex adds to the user's words.
var codexAddedTags = []string{
	"environment_context", "user_instructions", "skill", "turn_aborted", "subagent_notification", "hook_prompt",
}

// codexPlanStarts precede a plan in the message that Codex sends once the user has approved it.
var codexPlanStarts = []string{"PLEASE IMPLEMENT THIS PLAN:\n", "A previous agent produced the plan below "}

// codexGoAhead is the whole of that message where the plan is the agent's last reply.
const codexGoAhead = "Implement the plan."

type codexReader struct {
	out *stream
	// reportsItems is set once the rollout is seen to report what happens as items.
	// Its tool calls then say the same again, and matter only if no item follows.
	reportsItems bool
	// inTurn is set from the record that starts a turn to the one that ends it.
	inTurn bool
	// goal is the last that was set, as Codex logs it again with each count of tokens.
	goal string
	// plan is the one that the agent has proposed since the user's last message, if any.
	plan string
	// patch is a call whose edits an item or an event will report, unless it fails before that.
	patch pendingCall
}

func (c *codexReader) read(rec gjson.Result) {
	record := fieldsOf(rec)
	payload := fieldsOf(record.get("payload"))
	switch record.get("type").Str {
	case "session_meta":
		c.out.setTime(record.get("timestamp"))
		c.out.set(Branch, payload.get("git").Get("branch").Str)
	case "inter_agent_communication":
		c.out.setTime(record.get("timestamp"))
		c.out.emitNotice(ByAgent, payload.get("content").Str)
	case "turn_context":
		c.out.set(Model, payload.get("model").Str)
		c.out.set(Moved, payload.get("cwd").Str)
	case "compacted":
		text := payload.get("message").Str
		if strings.HasPrefix(text, "Another language model") {
			_, text, _ = strings.Cut(text, "\n") // the first line only introduces the summary
		}
		c.out.emitText(Summary, text)
	case "event_msg":
		c.out.setTime(record.get("timestamp"))
		c.readEvent(payload)
	case "response_item":
		c.out.setTime(record.get("timestamp"))
		c.readResponseItem(payload)
	}
}

func (c *codexReader) readEvent(payload fields) {
	switch payload.get("type").Str {
	case "item_completed":
		c.readItem(fieldsOf(payload.get("item")))
	case "user_message":
		c.reportsItems = false
		c.readRequest(payload.get("message").Str)
	case "agent_message":
		c.readReply(payload.get("message").Str, payload.get("phase").Str)
	case "exec_command_end":
		// It comes before the output of its call, or long after it.
		if r := codexCommandResult(payload); !c.out.finishJob(payload.get("process_id").Str, r) {
			c.out.finishCall(payload.get("call_id").Str, r)
		}
	case "patch_apply_end":
		c.out.takeCall(payload.get("call_id").Str)
		c.readChanges(payload)
	case "thread_name_updated":
		c.out.emitText(Title, payload.get("thread_name").Str)
	case "thread_goal_updated":
		if goal := payload.get("goal").Get("objective").Str; goal != c.goal {
			c.goal = strings.Clone(goal)
			c.out.emitRemark(Goal, goal)
		}
	case "token_count":
		c.readUsage(payload.get("rate_limits"), payload.get("info"))
	case "task_started":
		c.inTurn = true
	case "task_complete":
		if failure := payload.get("error"); failure.IsObject() {
			c.readFailure(fieldsOf(failure))
		} else if c.inTurn {
			c.endTurn(Replied, "")
		}
	case "error":
		c.readFailure(payload)
	case "turn_aborted":
		c.endTurn(Interrupted, "")
	}
}

func (c *codexReader) endTurn(stop Stop, message string) {
	c.inTurn = false
	c.out.endTurn(stop, message)
}

// readReply takes words whose phase is not logged to be in mid-turn until the turn ends.
func (c *codexReader) readReply(text, phase string) {
	c.out.emitReply(text, phase == "commentary" || (phase == "" && c.inTurn))
}

func (c *codexReader) readRequest(text string) {
	// The editor extension puts the open files before this heading.
	if _, typed, ok := strings.Cut(text, "\n## My request for Codex:"); ok {
		text = typed
	}
	text = removeTagged(text, codexAddedTags...)

	switch {
	case hasAnyPrefix(text, codexPlanStarts):
		_, plan, _ := strings.Cut(text, "\n")
		c.out.emitRemark(Approval, plan)
	case text == codexGoAhead && c.plan != "":
		c.out.emitRemark(Approval, c.plan)
	default:
		c.out.emitText(Request, text)
	}
	c.plan = ""
}

// readHookPrompts reads the reasons of the hooks that made the agent go on, if a message holds any.
func (c *codexReader) readHookPrompts(message fields) {
	if message.get("role").Str != "user" {
		return
	}
	for part := range elements(message.get("content")) {
		if rest, ok := cutOpeningTag(part.Get("text").Str, "hook_prompt"); ok {
			_, reason, _ := strings.Cut(strings.TrimSuffix(rest, "</hook_prompt>"), ">")
			c.out.emitNotice(ByHook, html.UnescapeString(reason))
		}
	}
}

func (c *codexReader) readFailure(failure fields) {
	message := failure.get("message").Str
	c.endTurn(Classify(failure.get("codex_error_info").String(), message), message)
}

func (c *codexReader) readUsage(limits, info gjson.Result) {
	usedPercent := max(limits.Get("primary.used_percent").Num, limits.Get("secondary.used_percent").Num)
	usage := Event{Kind: Usage, Quota: usedPercent / 100}
	if contextSize := info.Get("model_context_window").Num; contextSize > 0 {
		usage.Context = info.Get("last_token_usage.total_tokens").Num / contextSize
	}
	c.out.emit(usage)
}

func (c *codexReader) readItem(item fields) {
	switch item.get("type").Str {
	case "UserMessage":
		c.reportsItems = true
		c.readRequest(contentText(item.get("content")))
	case "AgentMessage":
		c.readReply(contentText(item.get("content")), item.get("phase").Str)
	case "Plan":
		c.plan = strings.Clone(item.get("text").Str)
		c.out.emitReply(c.plan, false)
	case "CommandExecution":
		c.reportsItems = true
		c.readCommandItem(item)
	case "FileChange":
		c.reportsItems = true
		c.readChanges(item)
	case "McpToolCall":
		r := failedIf(item.get("status").Str == "failed", contentText(item.get("result").Get("content")))
		c.out.emitCall(toolEvents(item.get("tool").Str, item.get("arguments")), r)
	}
}

func (c *codexReader) readCommandItem(item fields) {
	c.out.pending = nil // the item takes the place of the call that ran the command

	r := codexCommandResult(item)
	if c.out.finishJob(item.get("process_id").Str, r) {
		return
	}
	dir := item.get("cwd").Str
	if address, err := url.Parse(dir); err == nil && address.Scheme == "file" {
		dir = address.Path
	}
	c.out.emitCall(commandEvents(commandLine(item.get("command")), dir), r)
}

func codexCommandResult(command fields) result {
	output := command.get("aggregated_output").Str
	if command.get("status").Str == "declined" {
		return codexDeclined(output)
	}
	return result{output: output}.orExit(command.get("exit_code"))
}

// codexDeclined returns the result of a call that was not allowed. A rule gives its reason, and the user none.
func codexDeclined(reason string) result {
	if reason == "" {
		return refusedByUser("")
	}
	return result{outcome: Refused, output: reason}
}

func (c *codexReader) readChanges(patch fields) {
	c.patch = pendingCall{}

	var edits []Event
	patch.get("changes").ForEach(func(path, change gjson.Result) bool {
		edits = append(edits, Event{Kind: Edit, Text: path.Str})
		if newPath := change.Get("move_path").Str; newPath != "" {
			edits = append(edits, Event{Kind: Edit, Text: newPath})
		}
		return len(edits) < maxItems
	})

	failure := patch.get("stderr").Str
	switch status := patch.get("status").Str; {
	case status == "declined":
		c.out.emitCall(edits, codexDeclined(failure))
	case status == "failed", patch.get("success").Type == gjson.False:
		c.out.emitCall(edits, result{outcome: Failed, output: failure})
	default:
		c.out.emitCall(edits, result{})
	}
}

// readResponseItem reads a tool call, its output or a hook's words, and passes over all else.
func (c *codexReader) readResponseItem(payload fields) {
	id := payload.get("call_id").Str
	name := payload.get("name").Str

	switch payload.get("type").Str {
	case "message":
		c.readHookPrompts(payload)
	case "function_call":
		c.startCall(id, toolEvents(name, gjson.Parse(payload.get("arguments").Str)))
	case "custom_tool_call":
		if name == "exec" {
			script := payload.get("input").Str
			c.patch = pendingCall{id: id, events: codexScriptEdits(script)}
			c.startCall(id, codexScriptEvents(script))
			return
		}
		c.startCall(id, toolEvents(name, payload.get("input")))
	case "function_call_output", "custom_tool_call_output":
		c.readOutput(id, contentText(payload.get("output")))
	}
}

// startCall starts a call, unless it has no events or is an edit that an item will report.
func (c *codexReader) startCall(id string, events []Event) {
	switch {
	case len(events) == 0:
	case c.reportsItems && events[len(events)-1].Kind == Edit:
		c.patch = pendingCall{id: id, events: events}
	default:
		c.out.startCall(id, events)
	}
}

func (c *codexReader) readOutput(id, output string) {
	// The item that says that the user declined a command may come after this output.
	if c.reportsItems && strings.HasPrefix(output, "aborted by user") {
		return
	}
	if edits := c.patch.events; c.patch.id == id && len(edits) > 0 {
		c.patch = pendingCall{}
		if r := codexResult(edits, output); r.outcome == Failed && r.exit == 0 {
			c.out.emitCall(edits, r)
		}
	}
	if events := c.out.takeCall(id); events != nil {
		c.out.emitCall(events, codexResult(events, output))
	}
}

// What follows reads the scripts that Codex's models write, and the forms that a tool's output has had.

// codexExitMarkers precede the exit code in a tool's output that is plain text.
var codexExitMarkers = []string{"Process exited with code ", "Exit code: "}

// codexPatchFailures start the output of a patch that was not applied.
var codexPatchFailures = []string{"apply_patch verification failed", "patch rejected", "Command blocked by "}

// codexScriptEvents finds the commands in the JavaScript given to the exec tool, for when
// they leave no item. As they share one output, they become the lines of one Command.
func codexScriptEvents(script string) []Event {
	calls := strings.Split(script, "exec_command(")[1:]
	var lines []string
	var dir string
	for _, arguments := range lists.First(calls, maxItems) {
		if line := scriptArgument(arguments, "cmd").Str; line != "" {
			lines = append(lines, line)
			dir = cmp.Or(dir, scriptArgument(arguments, "workdir").Str)
		}
	}
	if len(lines) > 0 {
		return []Event{{Kind: Command, Text: strings.Join(lines, "\n"), Dir: dir}}
	}

	if _, arguments, polls := strings.Cut(script, "write_stdin("); polls {
		job := scriptArgument(arguments, "session_id").String()
		return []Event{{Kind: Call, Text: "write_stdin", polls: strings.Clone(job)}}
	}
	return nil
}

// codexScriptEdits finds the files of the patches in such JavaScript, where they stand in strings.
func codexScriptEdits(script string) []Event {
	if !strings.Contains(script, "apply_patch(") {
		return nil
	}
	return patchEvents(strings.NewReplacer(`\\`, `\`, `\n`, "\n").Replace(script))
}

// scriptArgument returns the value after the first key in JavaScript, where the key may be
// quoted. A string in other quotes than JSON's is read up to the next of them.
func scriptArgument(script, key string) gjson.Result {
	_, afterKey, _ := strings.Cut(script, key)
	value := strings.TrimLeft(strings.TrimLeft(afterKey, `"'`), ": \n")
	for _, quote := range []string{"'", "`"} {
		if rest, ok := strings.CutPrefix(value, quote); ok {
			text, _, _ := strings.Cut(rest, quote)
			return gjson.Result{Type: gjson.String, Str: text}
		}
	}
	return gjson.Parse(value)
}

// codexResult reads a JSON object, or a header in plain text that is followed by such
// an object or by the output itself.
func codexResult(call []Event, output string) result {
	header, body, hasHeader := strings.Cut(output, "\nOutput:\n")
	if !hasHeader {
		body = output
	}
	if r, ok := codexJSONResult(body); ok {
		return r
	}

	for _, marker := range codexExitMarkers {
		if r, ok := exitedAfter(header, marker, body); ok && hasHeader {
			return r
		}
	}
	if job := wordAfter(header, "Process running with session ID "); job != "" && hasHeader {
		return running(job, body)
	}
	return codexFailure(call[len(call)-1], strings.TrimSpace(body))
}

// codexFailure reads an output that says nothing of how a process ended.
func codexFailure(call Event, output string) result {
	_, failure := cutLast(output, "Script error:\n")
	firstLine, _, _ := strings.Cut(failure, "\n")
	isRejected := strings.HasPrefix(firstLine, "exec_command failed") && strings.Contains(firstLine, "Rejected(")
	switch {
	case isRejected && strings.Contains(firstLine, "rejected by user"):
		return result{outcome: Refused, output: "rejected by user"}
	case isRejected:
		return result{outcome: Refused, output: output}
	case call.Kind == Edit && hasAnyPrefix(failure, codexPatchFailures),
		strings.HasPrefix(output, "apply_patch verification failed"):
		return result{outcome: Failed, output: failure}
	case call.polls != "" && strings.Contains(firstLine, "stdin is closed"):
		return running(call.polls, "")
	}
	return result{output: output}
}

// codexJSONResult reports false unless text is one object, with an exit code or a session.
func codexJSONResult(text string) (result, bool) {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || !gjson.Valid(text) {
		return result{}, false
	}

	data := gjson.Parse(text)
	output := data.Get("output")
	if code := firstField(data, "exit_code", "metadata.exit_code"); code.Type == gjson.Number {
		return exited(int(code.Int()), output.Str), true
	}
	job := data.Get("session_id")
	return running(job.Raw, output.Str), job.Type == gjson.Number && output.Exists()
}
