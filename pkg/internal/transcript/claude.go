package transcript

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

func claude() format {
	return format{
		client:   "claude-code",
		folder:   below("claude-code", "projects"),
		patterns: []string{"*/*.jsonl"},
		locate:   func(folder, id string) []string { return inEach(folder, id+".jsonl") },
		near:     func(root string) []string { return []string{claudeSlug(root) + "/*.jsonl"} },
		place: func(_ gjson.Result, path, root string) string {
			return placeBySlug(filepath.Base(filepath.Dir(path)), root)
		},
		header: func(rec gjson.Result, log *Log) bool {
			r := parseClaude(rec)
			if r.kind != "user" && r.kind != "assistant" || !r.message.IsObject() {
				return false
			}
			// A forked conversation starts with records that carry the old id.
			log.ID = strings.TrimSuffix(filepath.Base(log.Path), ".jsonl")
			log.Dir, log.Version, log.subagent = rec.Get("cwd").Str, rec.Get("version").Str, r.sidechain
			return true
		},
		rewinds: treeRewinder(claudeNode),
		reader:  func(out *stream) func(gjson.Result) { return (&claudeReader{stream: out}).read },
	}
}

func claudeSlug(dir string) string {
	return strings.Map(func(r rune) rune {
		if isAlnum(r) {
			return r
		}
		return '-'
	}, dir)
}

// claudeRecord holds the fields of a record, which are found in one pass
// because the ones that tell its kind come last.
type claudeRecord struct {
	kind, id, logicalParent                     string
	parent, stamp, message, attachment, outcome gjson.Result
	sidechain, injected, summary, apiError      bool
}

func parseClaude(rec gjson.Result) (r claudeRecord) {
	rec.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			r.kind = value.Str
		case "uuid":
			r.id = value.Str
		case "parentUuid":
			r.parent = value
		case "logicalParentUuid":
			r.logicalParent = value.Str
		case "timestamp":
			r.stamp = value
		case "message":
			r.message = value
		case "attachment":
			r.attachment = value
		case "toolUseResult":
			r.outcome = value
		case "isSidechain":
			r.sidechain = value.Bool()
		case "isMeta":
			r.injected = value.Bool()
		case "isCompactSummary":
			r.summary = value.Bool()
		case "isApiErrorMessage":
			r.apiError = value.Bool()
		}
		return true
	})
	return r
}

func claudeNode(l line) (node, bool) {
	rec, ok := l.record()
	r := parseClaude(rec)
	if r.sidechain {
		return node{}, ok
	}
	return node{
		id: r.id, parent: cmp.Or(r.parent.Str, r.logicalParent),
		// A compaction's boundary has no parent either, but starts nothing new.
		root:    r.parent.Raw == "null" && r.logicalParent == "" && r.kind != "system",
		leaf:    r.kind == "user" || r.kind == "assistant",
		request: r.kind == "user" && !r.injected && !r.summary && words(r.message.Get("content")) != "",
	}, ok
}

type claudeReader struct {
	*stream
	// slash is a slash command that counts as a request if the model answers it.
	slash string
}

func (c *claudeReader) read(rec gjson.Result) {
	r := parseClaude(rec)
	if r.sidechain || r.injected {
		return
	}
	switch r.kind {
	case "user":
		c.at(r.stamp)
		c.user(r)
	case "assistant":
		c.assistant(rec, r)
	case "attachment": // among them what the user typed while the agent was working
		if a := r.attachment; a.Get("type").Str == "queued_command" && !a.Get("isMeta").Bool() && cmp.Or(a.Get("commandMode").Str, "prompt") == "prompt" {
			c.at(r.stamp)
			c.request(words(a.Get("prompt")))
		}
	}
}

func (c *claudeReader) user(r claudeRecord) {
	content := r.message.Get("content")
	if r.summary {
		c.say(Summary, claudeSummary(words(content)))
		return
	}
	for part := range each(content) {
		if part.Get("type").Str == "tool_result" {
			c.toolResult(part, r.outcome)
		}
	}
	c.request(words(content))
}

func (c *claudeReader) request(text string) {
	text = without(text, "system-reminder", "ide_opened_file", "ide_selection", "task-notification", "teammate-message", "user-prompt-submit-hook")
	switch {
	case text == "":
	case strings.HasPrefix(text, "<local-command-"), strings.HasPrefix(text, "<bash-"):
		c.slash = ""
	case strings.HasPrefix(text, "<command-"):
		name, _ := inside(text, "command-name")
		args, _ := inside(text, "command-args")
		c.slash = "/" + strings.TrimPrefix(name, "/") + " " + args
	case strings.HasPrefix(text, "[Request interrupted by user"):
		c.end(Interrupted, "")
	default:
		c.slash = ""
		c.say(Request, text)
	}
}

// claudeSummary takes the summary out of the instructions around it.
func claudeSummary(text string) string {
	text = without(text, "system-reminder")
	if _, summary, ok := strings.Cut(text, "\nSummary:"); ok {
		text = summary
	} else if _, summary, ok := strings.Cut(text, "\n"); ok && strings.HasPrefix(text, "This session is") {
		text = summary
	}
	for _, trailer := range []string{"\nIf you need specific details", "\nThe messages after this", "\nPlease continue the conversation", "\nContinue the conversation"} {
		text, _, _ = strings.Cut(text, trailer)
	}
	return text
}

func (c *claudeReader) toolResult(part, outcome gjson.Result) {
	events := c.take(part.Get("tool_use_id").Str)
	if len(events) == 0 {
		return
	}
	e, r := &events[0], result{outcome: Passed, output: words(part.Get("content"))}
	failed := part.Get("is_error").Bool()
	switch {
	case e.Kind == Command && failed:
		r.outcome = NoResult // without an exit code, it was refused or interrupted
		if before, code, output, ok := cutCode(r.output, "Exit code ", strings.Index(r.output, "Exit code ")); ok && before == "" {
			r = exited(code, output)
		}
	case e.Kind == Command && (outcome.Get("backgroundTaskId").Exists() || outcome.Get("interrupted").Bool() ||
		strings.HasPrefix(r.output, "Command running in background")):
		r.outcome = NoResult
	case failed:
		r.outcome = Failed
	case e.Kind == Plan && len(e.Tasks) == 1 && e.Merge:
		e.Tasks[0].ID = cmp.Or(e.Tasks[0].ID, outcome.Get("task.id").String())
	}
	c.complete(events, r)
}

func (c *claudeReader) assistant(rec gjson.Result, r claudeRecord) {
	model, content := r.message.Get("model").Str, r.message.Get("content")
	if model == "<synthetic>" && !r.apiError {
		return
	}
	c.say(Request, c.slash)
	c.slash = ""
	c.at(r.stamp)
	if r.apiError {
		c.end(Classify(rec.Get("error").Str, rec.Get("apiErrorStatus").String(), words(content)), words(content))
		return
	}
	c.useModel(model)
	c.say(Reply, words(content))
	for part := range each(content) {
		if part.Get("type").Str == "tool_use" {
			c.start(part.Get("id").Str, claudeTool(part.Get("name").Str, part.Get("input")))
		}
	}
	if usage := r.message.Get("usage"); usage.Exists() {
		tokens := usage.Get("input_tokens").Num + usage.Get("cache_read_input_tokens").Num + usage.Get("cache_creation_input_tokens").Num
		c.emit(Event{Kind: Usage, Context: tokens / claudeWindow(model, tokens)})
	}
}

func claudeTool(name string, input gjson.Result) []Event {
	if name == "TaskCreate" || name == "TaskUpdate" {
		return []Event{{Kind: Plan, Merge: true, Tasks: []Task{task(input.Get("taskId"), input.Get("subject"), input.Get("status"))}}}
	}
	return toolEvents(name, input)
}

// claudeWindow is the size of a model's context, which the log does not state.
// The client gives a million tokens to models from the fifth generation on.
func claudeWindow(model string, used float64) float64 {
	generation := strings.TrimLeft(model[max(strings.Index(model, "claude"), 0):], "abcdefghijklmnopqrstuvwxyz-")
	if used > 200_000 || generation >= "5" {
		return 1_000_000
	}
	return 200_000
}
