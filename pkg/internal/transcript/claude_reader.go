package transcript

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
}

func (c *claudeReader) read(rec gjson.Result) {
	r := parseClaude(rec)
	if r.fromSubagent || r.injected {
		return
	}

	switch r.kind {
	case "user":
		c.readUser(r)
	case "assistant":
		c.readAssistant(rec, r)
	case "attachment":
		c.readAttachment(r)
	}
}

// readUser reads a record in the user's role, which also carries summaries and
// the results of tools.
func (c *claudeReader) readUser(r claudeRecord) {
	c.out.setTime(r.timestamp)
	content := r.message.Get("content")
	if r.isSummary {
		c.out.emitText(Summary, claudeSummary(contentText(content)))
		return
	}

	for part := range elements(content) {
		if part.Get("type").Str == "tool_result" {
			c.readToolResult(part, r.toolUseResult)
		}
	}
	c.readRequest(contentText(content))
}

// readAttachment reads what the user typed while the agent was working, and
// passes over all other attachments.
func (c *claudeReader) readAttachment(r claudeRecord) {
	if r.attachment.Get("type").Str != "queued_command" || r.attachment.Get("isMeta").Bool() {
		return
	}
	if mode := r.attachment.Get("commandMode").Str; mode != "" && mode != "prompt" {
		return
	}

	c.out.setTime(r.timestamp)
	c.readRequest(contentText(r.attachment.Get("prompt")))
}

// readRequest tells the user's words from the commands and notices that are logged like them.
func (c *claudeReader) readRequest(text string) {
	text = removeTagged(text, claudeAddedTags...)
	if text == "" {
		return
	}

	switch {
	case strings.HasPrefix(text, "<local-command-"), strings.HasPrefix(text, "<bash-"):
		c.slashCommand = "" // the client handled it without the model
	case strings.HasPrefix(text, "<command-"):
		name, _ := tagContent(text, "command-name")
		args, _ := tagContent(text, "command-args")
		c.slashCommand = "/" + strings.TrimPrefix(name, "/") + " " + args
	case strings.HasPrefix(text, "[Request interrupted by user"):
		c.out.endTurn(Interrupted, "")
	default:
		c.slashCommand = ""
		c.out.emitText(Request, text)
	}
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
func (c *claudeReader) readToolResult(part, details gjson.Result) {
	events := c.out.takeCall(part.Get("tool_use_id").Str)
	if len(events) == 0 {
		return
	}

	call := &events[0]
	output := contentText(part.Get("content"))
	failed := part.Get("is_error").Bool()
	if call.Kind == Command {
		c.out.emitCall(events, claudeCommandResult(output, failed, details))
		return
	}
	if failed {
		c.out.emitCall(events, result{outcome: Failed, output: output})
		return
	}

	// A new task gets its id only in the result.
	if call.Kind == Plan && call.Merge && len(call.Tasks) == 1 {
		call.Tasks[0].ID = cmp.Or(call.Tasks[0].ID, details.Get("task.id").String())
	}
	c.out.emitCall(events, result{outcome: Passed, output: output})
}

func claudeCommandResult(output string, failed bool, details gjson.Result) result {
	if failed {
		afterMarker, hasMarker := strings.CutPrefix(output, "Exit code ")
		code, rest, hasCode := parseExitCode(afterMarker)
		if hasMarker && hasCode {
			return exited(code, rest)
		}
		return result{outcome: NoResult, output: output} // it was refused or interrupted
	}

	inBackground := details.Get("backgroundTaskId").Exists() ||
		strings.HasPrefix(output, "Command running in background")
	if inBackground || details.Get("interrupted").Bool() {
		return result{outcome: NoResult, output: output}
	}
	return result{outcome: Passed, output: output}
}

func (c *claudeReader) readAssistant(rec gjson.Result, r claudeRecord) {
	model := r.message.Get("model").Str
	if model == "<synthetic>" && !r.isAPIError {
		return // the client wrote it in the model's name
	}

	c.out.emitText(Request, c.slashCommand)
	c.slashCommand = ""

	c.out.setTime(r.timestamp)
	content := r.message.Get("content")
	text := contentText(content)
	if r.isAPIError {
		stop := Classify(rec.Get("error").Str, rec.Get("apiErrorStatus").String(), text)
		c.out.endTurn(stop, text)
		return
	}

	c.out.setModel(model)
	c.out.emitText(Reply, text)
	for part := range elements(content) {
		if part.Get("type").Str == "tool_use" {
			c.out.startCall(part.Get("id").Str, claudeToolEvents(part.Get("name").Str, part.Get("input")))
		}
	}

	if usage := r.message.Get("usage"); usage.Exists() {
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
