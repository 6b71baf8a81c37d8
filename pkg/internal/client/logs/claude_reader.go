package logs

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// claudeAddedTags hold what Claude Code adds to the user's words.
var claudeAddedTags = []string{
	"system-reminder", "ide_opened_file", "ide_selection", "task-notification", "teammate-message",
	"user-prompt-submit-hook",
}

// claudeSummaryTrailers start the instructions that follow a compaction's summary.
var claudeSummaryTrailers = []string{
	"\nIf you need specific details",
	"\nThe messages after this",
	"\nPlease continue the conversation",
	"\nContinue the conversation",
}

type claudeReader struct {
	out *stream
	// slashCommand is held back, as it counts as a request only if the model answers it.
	slashCommand string
	// queue holds the messages that were typed during a turn and are not delivered yet.
	queue []queuedMessage
	// lastQueued is the last that was, as newer versions log it twice.
	lastQueued string
}

func (c *claudeReader) read(rec gjson.Result) {
	r := parseClaude(rec)
	if r.injected && r.kind != "user" {
		return
	}
	if r.fromSubagent {
		c.out.asSubagent(func() { c.readSubagent(r) })
		return
	}

	switch r.kind {
	case "user":
		c.readUser(r)
	case "assistant":
		c.readAssistant(rec, r)
	case "attachment":
		c.readAttachment(r)
	case "queue-operation":
		c.out.setTime(r.timestamp)
		c.readQueueOperation(rec)
	case "ai-title", "custom-title":
		c.out.emitText(Title, firstField(rec, "aiTitle", "customTitle").Str)
	case "pr-link":
		c.out.emitText(PullRequest, rec.Get("prUrl").Str)
	case "system":
		if rec.Get("subtype").Str == "away_summary" {
			c.out.emitText(Recap, strings.TrimSuffix(rec.Get("content").Str, "(disable recaps in /config)"))
		}
	}
}

// readSubagent reads only the tool calls of a subagent's record.
func (c *claudeReader) readSubagent(r claudeRecord) {
	c.out.setTime(r.timestamp)
	c.readToolParts(r)
}

// readToolParts starts the calls in a message, and finishes those that it has results of.
func (c *claudeReader) readToolParts(r claudeRecord) {
	for element := range elements(r.message.get("content")) {
		part := fieldsOf(element)
		switch part.get("type").Str {
		case "tool_use":
			events := claudeToolEvents(part.get("name").Str, part.get("input"))
			for i := range events {
				events[i].Dir = r.dir
			}
			c.out.startCall(part.get("id").Str, events)
		case "tool_result":
			c.readToolResult(part, r.toolUseResult)
		}
	}
}

// readUser reads a record in the user's role, which also carries summaries and
// the results of tools.
func (c *claudeReader) readUser(r claudeRecord) {
	c.out.setTime(r.timestamp)
	content := r.message.get("content")
	if r.isSummary {
		c.out.emitText(Summary, claudeSummary(contentText(content)))
		return
	}

	c.out.setDir(r.dir)
	c.out.setBranch(r.branch)
	c.readToolParts(r)

	text := contentText(content)
	if text == "" {
		return
	}
	c.readNotification(text)
	plan, isPlan := claudePlanIn(r, text)
	switch speaker := r.speaker(text); {
	case isPlan:
		c.out.emitRemark(Approval, plan.text)
		c.out.emitRemark(Queued, plan.feedback)
	case strings.HasPrefix(text, claudeInterruption):
		// At the start of a log, it only closes the session that made a plan.
		if r.parent.Raw != "null" {
			c.out.endTurn(Interrupted, "")
		}
	case speaker == byUser:
		c.readRequest(text)
	default:
		c.unqueue(text)
		c.readOthersWords(speaker, text)
	}
}

// readAttachment reads the messages that came while the agent was working and what a
// hook added at the end of a turn. It passes over all other attachments.
func (c *claudeReader) readAttachment(r claudeRecord) {
	switch kind := r.attachment.Get("type").Str; {
	case kind == "queued_command":
		c.out.setTime(r.timestamp)
		c.readQueuedCommand(r.attachment)
	case kind == "hook_additional_context" && r.attachment.Get("hookEvent").Str == "Stop":
		c.out.setTime(r.timestamp)
		c.out.emitNotice(ByHook, joinTexts(r.attachment.Get("content"), "\n", gjson.Result.String))
	}
}

// readRequest tells the user's words from the client's commands, which are logged like them.
func (c *claudeReader) readRequest(text string) {
	text = removeTagged(text, claudeAddedTags...)
	if text == "" {
		return
	}
	c.unqueue(text)

	switch {
	case strings.HasPrefix(text, "<local-command-"), strings.HasPrefix(text, "<bash-"):
		c.slashCommand = "" // the client handled it without the model
		if command, isShell := tagContent(text, "bash-input"); isShell && strings.HasPrefix(text, "<bash-input>") {
			c.out.emitRemark(Local, "! "+command)
		}
	case strings.HasPrefix(text, "<command-"):
		name, _ := tagContent(text, "command-name")
		args, _ := tagContent(text, "command-args")
		c.slashCommand = slashCommand(name, args)
		if strings.HasPrefix(c.slashCommand, "/compact ") {
			c.out.emitRemark(Local, c.slashCommand)
			c.slashCommand = ""
		}
	default:
		c.slashCommand = ""
		c.out.emitText(Request, text)
	}
}

// emitSlashCommand emits the command that was held back, once it is known to have gone to the model.
func (c *claudeReader) emitSlashCommand() {
	c.out.emitText(Request, c.slashCommand)
	c.slashCommand = ""
}

// claudeSummary takes the summary out of the instructions around it.
func claudeSummary(text string) string {
	text = withoutSummaryIntro(removeTagged(text, "system-reminder"))
	for _, trailer := range claudeSummaryTrailers {
		text, _, _ = strings.Cut(text, trailer)
	}
	return text
}

func withoutSummaryIntro(text string) string {
	if _, summary, ok := strings.Cut(text, "\nSummary:"); ok {
		return summary
	}
	if intro, summary, ok := strings.Cut(text, "\n"); ok && strings.HasPrefix(intro, "This session is") {
		return summary
	}
	return text
}

// readToolResult finishes the call that a part of a message answers. details is
// what the client logs about the result beside what the model is shown.
func (c *claudeReader) readToolResult(part fields, details gjson.Result) {
	events := c.out.takeCall(part.get("tool_use_id").Str)
	if len(events) == 0 {
		return
	}

	call := &events[len(events)-1]
	r := claudeResult(call, contentText(part.get("content")), part.get("is_error").Bool(), details)

	// A new task gets its id only in the result, and a plan may have been edited before its approval.
	if call.Kind == Plan && call.Merge && len(call.Tasks) == 1 {
		call.Tasks[0].ID = cmp.Or(call.Tasks[0].ID, details.Get("task.id").String())
	}
	if call.Occasion == Approval {
		call.Text = cmp.Or(details.Get("plan").Str, call.Text)
	}
	c.out.emitCall(events, r)
}

func claudeResult(call *Event, output string, failed bool, details gjson.Result) result {
	switch {
	case call.polls != "":
		return claudeJobResult(call.polls, output)
	case failed && call.Kind == Command:
		afterMarker, hasMarker := strings.CutPrefix(output, "Exit code ")
		if code, rest, hasCode := parseExitCode(afterMarker); hasMarker && hasCode {
			return exited(code, rest)
		}
		return result{outcome: NoResult, output: output} // it was refused or interrupted
	case failed:
		return result{outcome: Failed, output: output}
	}

	output, _, _ = strings.Cut(output, "Shell cwd was reset to ")
	if job := claudeJob(call, output, details); job != "" {
		return running(job, output)
	}
	if details.Get("interrupted").Bool() {
		return result{outcome: NoResult, output: output}
	}
	return result{outcome: Passed, output: output}
}

func (c *claudeReader) readAssistant(rec gjson.Result, r claudeRecord) {
	model := r.message.get("model").Str
	if model == "<synthetic>" && !r.isAPIError {
		return // the client wrote it in the model's name
	}

	c.emitSlashCommand()

	c.out.setTime(r.timestamp)
	content := r.message.get("content")
	text := contentText(content)
	if r.isAPIError {
		stop := Classify(rec.Get("error").Str, rec.Get("apiErrorStatus").String(), text)
		c.out.endTurn(stop, text)
		return
	}

	c.out.setModel(model)
	c.out.setDir(r.dir)
	c.out.setBranch(r.branch)
	c.out.emitReply(text, r.message.get("stop_reason").Str == "tool_use")
	c.readToolParts(r)

	if usage := r.message.get("usage"); usage.Exists() {
		tokens := usage.Get("input_tokens").Num +
			usage.Get("cache_read_input_tokens").Num +
			usage.Get("cache_creation_input_tokens").Num
		c.out.emit(Event{Kind: Usage, Context: tokens / claudeContextSize(model, tokens)})
	}
}

// claudeToolEvents is [toolEvents] with the tools that change a single task.
func claudeToolEvents(name string, input gjson.Result) []Event {
	if name != "TaskCreate" && name != "TaskUpdate" {
		return toolEvents(name, input)
	}
	task := newTask(input.Get("taskId"), input.Get("subject"), input.Get("status"))
	return []Event{{Kind: Plan, Merge: true, Tasks: []Task{task}}}
}

// claudeContextSize returns the size of a model's context in tokens, which the log
// does not state. The client gives the large one to models from the fifth
// generation on, and a model that holds more than the small one must have it too.
func claudeContextSize(model string, usedTokens float64) float64 {
	const (
		small = 200_000
		large = 1_000_000
	)

	// The generation is the first number after "claude", which a provider's prefix may precede.
	name := model[max(strings.Index(model, "claude"), 0):]
	generation := strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz-")
	if generation >= "5" || usedTokens > small {
		return large
	}
	return small
}
