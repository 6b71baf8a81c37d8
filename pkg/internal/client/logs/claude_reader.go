package logs

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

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
	r := fieldsOf(rec)
	switch kind := r.get("type").Str; {
	case kind != "user" && r.get("isMeta").Bool():
	case r.get("isSidechain").Bool():
		c.out.setTime(r.get("timestamp"))
		c.out.inSubagent = true
		c.readToolParts(r, claudeContent(r))
	case kind == "user":
		c.readUser(r)
	case kind == "assistant":
		c.readAssistant(r)
	case kind == "attachment":
		c.readAttachment(r.get("attachment"), r.get("timestamp"))
	case kind == "queue-operation":
		c.out.setTime(r.get("timestamp"))
		c.readQueueOperation(r.get("operation").Str, contentText(r.get("content")))
	case kind == "ai-title", kind == "custom-title":
		c.out.emitText(Title, firstField(rec, "aiTitle", "customTitle").Str)
	case kind == "pr-link":
		c.out.emitText(PullRequest, r.get("prUrl").Str)
	case kind == "system" && r.get("subtype").Str == "away_summary":
		c.out.emitText(Recap, strings.TrimSuffix(r.get("content").Str, "(disable recaps in /config)"))
	}
}

// readToolParts starts the calls in a record's content, and finishes those that it has results of.
func (c *claudeReader) readToolParts(r fields, content gjson.Result) {
	for element := range elements(content) {
		switch part := fieldsOf(element); part.get("type").Str {
		case "tool_use":
			events := claudeCall(part.get("name").Str, part.get("input"))
			c.out.startCall(part.get("id").Str, inDir(r.get("cwd").Str, events))
		case "tool_result":
			c.readToolResult(part, r.get("toolUseResult"))
		}
	}
}

// claudeCall is [toolEvents] with the tools that change a single task.
func claudeCall(name string, input gjson.Result) []Event {
	if name != "TaskCreate" && name != "TaskUpdate" {
		return toolEvents(name, input)
	}
	task := newTask(input.Get("taskId").String(), input.Get("subject").Str, input.Get("status").Str)
	return []Event{{Kind: Plan, Merge: true, Tasks: []Task{task}}}
}

// readUser reads a record in the user's role, which also carries summaries and
// the results of tools.
func (c *claudeReader) readUser(r fields) {
	c.out.setTime(r.get("timestamp"))
	content := claudeContent(r)
	text := contentText(content)
	if r.get("isCompactSummary").Bool() {
		c.out.emitText(Summary, claudeSummary(text))
		return
	}

	c.out.set(Moved, r.get("cwd").Str)
	c.out.set(Branch, r.get("gitBranch").Str)
	c.readToolParts(r, content)
	if text == "" {
		return
	}

	c.readNotification(text)
	plan, isPlan := claudePlanIn(r, text)
	origin := r.get("origin").Get("kind").Str
	if origin == "" && r.get("promptSource").Str == "system" {
		origin = "system"
	}
	switch speaker := claudeSpeaker(text, origin, r.get("isMeta").Bool()); {
	case isPlan:
		c.out.emitRemark(Approval, plan.text)
		c.out.emitRemark(Queued, plan.feedback)
	case strings.HasPrefix(text, "[Request interrupted by user"):
		// At the start of a log, it only closes the session that made a plan.
		if r.get("parentUuid").Raw != "null" {
			c.out.endTurn(Interrupted, "")
		}
	case speaker == byUser:
		c.readRequest(text)
	default:
		c.unqueue(text)
		c.readOthersWords(speaker, text)
	}
}

// readAttachment reads the messages that were given to the turn under way, and what a
// hook added at the end of a turn. It passes over all other attachments.
func (c *claudeReader) readAttachment(attachment, timestamp gjson.Result) {
	switch kind := attachment.Get("type").Str; {
	case kind == "queued_command":
		c.out.setTime(timestamp)
		text := contentText(attachment.Get("prompt"))
		c.readNotification(text)

		injected := attachment.Get("isMeta").Bool() || cmp.Or(attachment.Get("commandMode").Str, "prompt") != "prompt"
		if speaker := claudeSpeaker(text, attachment.Get("origin.kind").Str, injected); speaker == byUser {
			c.emitQueued(typedWords(text))
		} else {
			c.readOthersWords(speaker, text)
		}
	case kind == "hook_additional_context" && attachment.Get("hookEvent").Str == "Stop":
		c.out.setTime(timestamp)
		c.out.emitNotice(ByHook, joinTexts(attachment.Get("content"), "\n", gjson.Result.String))
	}
}

// claudeSummary takes a compaction's summary out of the instructions around it.
func claudeSummary(text string) string {
	text = removeTagged(text, "system-reminder")
	if _, summary, ok := strings.Cut(text, "\nSummary:"); ok {
		text = summary
	} else if _, summary, ok := strings.Cut(text, "\n"); ok && strings.HasPrefix(text, "This session is") {
		text = summary
	}
	return cutAtAny(text, "\nIf you need specific details", "\nThe messages after this",
		"\nPlease continue the conversation", "\nContinue the conversation")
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
		printed := tagContent(output, "output")
		if tagContent(output, "status") == "running" {
			return running(call.polls, printed)
		}
		r, _ := exitedAfter(output, "<exit_code>", printed)
		return r
	case failed && call.Kind == Command:
		afterMarker, hasMarker := strings.CutPrefix(output, "Exit code ")
		if code, rest, hasCode := parseExitCode(afterMarker); hasMarker && hasCode {
			return exited(code, rest)
		}
		return result{output: output} // it was refused or interrupted
	case failed:
		return result{outcome: Failed, output: output}
	}

	output, _, _ = strings.Cut(output, "Shell cwd was reset to ")
	if job := claudeJob(call, output, details); job != "" {
		return running(job, output)
	}
	if details.Get("interrupted").Bool() {
		return result{output: output}
	}
	return result{outcome: Passed, output: output}
}

func (c *claudeReader) readAssistant(r fields) {
	message := fieldsOf(r.get("message"))
	model := message.get("model").Str
	// Such an error is logged as if the model had said it.
	isError := r.get("isApiErrorMessage").Bool()
	if model == "<synthetic>" && !isError {
		return // the client wrote it in the model's name
	}

	c.emitSlashCommand()
	c.out.setTime(r.get("timestamp"))
	content := message.get("content")
	if isError {
		c.out.failTurn(contentText(content), r.get("error").Str, r.get("apiErrorStatus").String())
		return
	}

	c.out.set(Model, model)
	c.out.set(Moved, r.get("cwd").Str)
	c.out.set(Branch, r.get("gitBranch").Str)
	c.out.emitReply(contentText(content), message.get("stop_reason").Str == "tool_use")
	c.readToolParts(r, content)

	if usage := message.get("usage"); usage.Exists() {
		tokens := usage.Get("input_tokens").Num +
			usage.Get("cache_read_input_tokens").Num +
			usage.Get("cache_creation_input_tokens").Num
		c.out.emitUsage(tokens, claudeContextSize(model, tokens))
	}
}

// claudeContextSize returns the size of a model's context in tokens, which the log
// does not state. The client gives the large one to models from the fifth
// generation on, and a model that holds more than the small one must have it too.
func claudeContextSize(model string, usedTokens float64) float64 {
	const small, large = 200_000, 1_000_000

	// The generation is the first number after "claude", which a provider's prefix may precede.
	name := model[max(strings.Index(model, "claude"), 0):]
	generation := strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz-")
	if generation >= "5" || usedTokens > small {
		return large
	}
	return small
}

// claudeJob returns the id of a call that was left running, or "".
func claudeJob(call *Event, output string, details gjson.Result) string {
	switch {
	case call.Kind == Command && strings.HasPrefix(output, "Command running in background"):
		return wordAfter(output, "with ID: ")
	case call.Kind == Command:
		return details.Get("backgroundTaskId").Str
	case call.Kind == Call && details.Get("status").Str == "async_launched":
		return firstField(details, "agentId", "taskId").Str
	}
	return ""
}

// readNotification finishes the job that a message tells of, if it does.
func (c *claudeReader) readNotification(text string) {
	if !strings.HasPrefix(text, "<task-notification>") || !strings.Contains(text, "<status>") {
		return
	}
	_, end := cutLast(tagContent(text, "summary"), `"`) // which closes the job's description
	r, _ := exitedAfter(end, "exit code ", "")
	c.out.finishJob(tagContent(text, "task-id"), r)
}
