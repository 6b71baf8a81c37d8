package transcript

import (
	"iter"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

func codex() format {
	return format{
		client:   "codex",
		folder:   below("codex", ""),
		patterns: []string{"sessions/*/*/*/rollout-*.jsonl", "archived_sessions/rollout-*.jsonl"},
		locate:   locateRollout,
		near: func(string) []string {
			const day = "sessions/2006/01/02/rollout-*.jsonl"
			return []string{time.Now().Format(day), time.Now().AddDate(0, 0, -1).Format(day)}
		},
		header: func(rec gjson.Result, log *Log) bool {
			if rec.Get("type").Str != "session_meta" {
				return false
			}
			meta := rec.Get("payload")
			log.ID, log.Dir, log.Version = meta.Get("id").Str, meta.Get("cwd").Str, meta.Get("cli_version").Str
			log.subagent = meta.Get("parent_thread_id").Str != "" || meta.Get("source.subagent").Exists() || meta.Get("thread_source").Str == "subagent"
			return true
		},
		rewinds: codexRewinds,
		reader:  func(out *stream) func(gjson.Result) { return (&codexReader{stream: out}).read },
	}
}

// locateRollout looks only at the days around the time that a version 7 id
// starts with, because a user's rollouts pile up for ever.
func locateRollout(folder, id string) (paths []string) {
	name := "/rollout-*-" + id + ".jsonl"
	if len(id) != 36 || id[14] != '7' {
		return glob(filepath.Join(folder, "sessions"), "*/*/*"+name)
	}
	millis, _ := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	for days := -1; days <= 1; days++ {
		paths = append(paths, glob(folder, time.UnixMilli(millis).UTC().AddDate(0, 0, days).Format("sessions/2006/01/02")+name)...)
	}
	return paths
}

// codexRewinds drops as many of the latest turns as each rollback names.
func codexRewinds(lines iter.Seq[line], drop func(from, to int64)) {
	var turns, end int64
	for l := range lines {
		if turns == 0 && !strings.Contains(l.text, `"thread_rolled_back"`) {
			continue
		}
		switch p := gjson.Get(l.text, "payload"); p.Get("type").Str {
		case "thread_rolled_back":
			if turns == 0 {
				end = l.end
			}
			turns += min(max(p.Get("num_turns").Int(), 0), math.MaxInt32)
		case "user_message", "item_completed":
			if kind := p.Get("item.type").Str; turns > 0 && (kind == "" || kind == "UserMessage") {
				drop(l.start, end)
				turns, end = turns-1, l.start
			}
		}
	}
}

type codexReader struct {
	*stream
	// items is set once the rollout is seen to report what happens as items.
	// Its tool calls then say the same again, and matter only if no item follows.
	items bool
}

func (c *codexReader) read(rec gjson.Result) {
	switch kind := rec.Get("type").Str; kind {
	case "turn_context":
		c.useModel(rec.Get("payload.model").Str)
	case "compacted":
		c.compacted(rec.Get("payload"))
	case "event_msg":
		c.at(rec.Get("timestamp"))
		c.event(rec.Get("payload"))
	case "response_item":
		c.at(rec.Get("timestamp"))
		c.call(rec.Get("payload"))
	}
}

func (c *codexReader) compacted(p gjson.Result) {
	text := p.Get("message").Str
	if strings.HasPrefix(text, "Another language model") {
		_, text, _ = strings.Cut(text, "\n")
	}
	e := Event{Kind: Summary, Text: strings.TrimSpace(text)}
	// The summary is the last user message of the new history. Any others are
	// requests, which the summary was written to go with.
	users := 0
	for item := range each(p.Get("replacement_history")) {
		if item.Get("role").Str == "user" {
			if users++; users > 1 {
				e.Kept = math.MaxInt
			}
		}
	}
	if e.Text != "" {
		c.emit(e)
	}
}

func (c *codexReader) event(p gjson.Result) {
	switch p.Get("type").Str {
	case "item_completed":
		c.item(p.Get("item"))
	case "user_message":
		c.items = false
		c.request(p.Get("message").Str)
	case "agent_message":
		c.say(Reply, p.Get("message").Str)
	case "task_complete":
		if failure := p.Get("error"); failure.IsObject() {
			c.failed(failure)
		}
	case "error":
		c.failed(p)
	case "turn_aborted":
		c.end(Interrupted, "")
	case "token_count":
		e := Event{Kind: Usage, Quota: max(p.Get("rate_limits.primary.used_percent").Num, p.Get("rate_limits.secondary.used_percent").Num) / 100}
		if window := p.Get("info.model_context_window").Num; window > 0 {
			e.Context = p.Get("info.last_token_usage.total_tokens").Num / window
		}
		c.emit(e)
	}
}

func (c *codexReader) failed(failure gjson.Result) {
	message := failure.Get("message").Str
	c.end(Classify(failure.Get("codex_error_info").String(), message), message)
}

func (c *codexReader) request(text string) {
	if _, own, ok := strings.Cut(text, "\n## My request for Codex:"); ok {
		text = own // the editor extension puts the open files first
	}
	c.say(Request, without(text, "environment_context", "user_instructions", "skill", "turn_aborted", "subagent_notification", "hook_prompt"))
}

func (c *codexReader) item(item gjson.Result) {
	switch item.Get("type").Str {
	case "UserMessage":
		c.items = true
		c.request(words(item.Get("content")))
	case "AgentMessage":
		c.say(Reply, words(item.Get("content")))
	case "CommandExecution":
		c.items, c.pending = true, nil
		r := result{output: item.Get("aggregated_output").Str}
		if code := item.Get("exit_code"); code.Type == gjson.Number && item.Get("status").Str != "declined" {
			r = exited(int(code.Int()), r.output)
		}
		c.complete([]Event{{Kind: Command, Text: commandLine(item.Get("command"))}}, r)
	case "FileChange":
		c.items = true
		if status := item.Get("status").Str; status == "failed" || status == "declined" {
			return
		}
		item.Get("changes").ForEach(func(path, change gjson.Result) bool {
			c.emit(Event{Kind: Edit, Text: path.Str})
			if to := change.Get("move_path").Str; to != "" {
				c.emit(Event{Kind: Edit, Text: to})
			}
			return true
		})
	case "McpToolCall":
		c.emit(Event{Kind: Call, Text: item.Get("tool").Str, Output: words(item.Get("result.content"))})
	}
}

func (c *codexReader) call(p gjson.Result) {
	id, name := p.Get("call_id").Str, p.Get("name").Str
	var events []Event
	switch p.Get("type").Str {
	case "function_call":
		events = toolEvents(name, gjson.Parse(p.Get("arguments").Str))
	case "custom_tool_call":
		if events = toolEvents(name, p.Get("input")); name == "exec" {
			events = scriptCommand(p.Get("input").Str)
		}
	case "function_call_output", "custom_tool_call_output":
		if waiting := c.take(id); waiting != nil {
			c.complete(waiting, codexResult(words(p.Get("output"))))
		}
	}
	if len(events) > 0 && (!c.items || events[0].Kind != Edit) {
		c.start(id, events)
	}
}

// scriptCommand finds the first command in the JavaScript given to the exec
// tool, for when the command is killed and so leaves no item.
func scriptCommand(script string) []Event {
	_, args, _ := strings.Cut(script, "exec_command(")
	_, value, _ := strings.Cut(args, "cmd")
	if command := gjson.Parse(strings.TrimLeft(strings.TrimPrefix(value, `"`), ": ")); command.Type == gjson.String {
		return []Event{{Kind: Command, Text: command.Str}}
	}
	return nil
}

// codexResult reads the forms that a tool's output has had.
func codexResult(output string) result {
	head, body, _ := strings.Cut(output, "\nOutput:\n")
	for _, text := range []string{output, body} {
		if data := gjson.Parse(text); data.IsObject() {
			if code := first(data, "exit_code", "metadata.exit_code"); code.Type == gjson.Number {
				return exited(int(code.Int()), data.Get("output").Str)
			}
		}
	}
	for _, marker := range []string{"Process exited with code ", "Exit code: "} {
		if _, code, _, ok := cutCode(head, marker, strings.Index(head, marker)); ok {
			return exited(code, body)
		}
	}
	if strings.HasPrefix(output, "apply_patch verification failed") {
		return result{outcome: Failed, output: output}
	}
	return result{output: output}
}
