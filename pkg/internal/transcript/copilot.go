package transcript

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"
)

func copilot() format {
	return format{
		client:   "copilot-cli",
		folder:   below("copilot-cli", "session-state"),
		patterns: []string{"*/events.jsonl"},
		locate:   func(folder, id string) []string { return []string{filepath.Join(folder, id, "events.jsonl")} },
		late:     true,
		header: func(rec gjson.Result, log *Log) bool {
			kind, data := rec.Get("type").Str, rec.Get("data")
			if kind != "session.start" && kind != "user.message" {
				return false
			}
			log.ID, log.Dir, log.Version = filepath.Base(filepath.Dir(log.Path)), data.Get("context.cwd").Str, data.Get("copilotVersion").Str
			return true
		},
		place: copilotPlace,
		// A rewind shortens the file, so there is none to apply.
		reader: func(out *stream) func(gjson.Result) { return func(rec gjson.Result) { readCopilot(out, rec) } },
	}
}

func copilotPlace(_ gjson.Result, path, _ string) string {
	var workspace struct{ Cwd string }
	if data, err := os.ReadFile(filepath.Join(filepath.Dir(path), "workspace.yaml")); err != nil || yaml.Unmarshal(data, &workspace) != nil {
		return ""
	}
	return workspace.Cwd
}

func readCopilot(out *stream, rec gjson.Result) {
	data := rec.Get("data")
	if rec.Get("agentId").Str != "" || data.Get("parentToolCallId").Str != "" {
		return
	}
	out.at(rec.Get("timestamp"))
	switch rec.Get("type").Str {
	case "user.message":
		if source := data.Get("source").Str; (source == "" || source == "user") && !data.Get("isAutopilotContinuation").Bool() {
			out.say(Request, without(data.Get("content").Str, "reminder", "system_reminder", "system_notification"))
		}
	case "assistant.message":
		out.useModel(data.Get("model").Str)
		out.say(Reply, data.Get("content").Str)
	case "tool.execution_start":
		out.start(data.Get("toolCallId").Str, toolEvents(data.Get("toolName").Str, data.Get("arguments")))
	case "tool.execution_complete":
		r := result{output: first(data, "result.content", "error.message").Str}
		if i := strings.LastIndex(r.output, "<shellId: "); i >= 0 {
			r.output = r.output[:i]
		}
		if code := data.Get("shellExecution.exitCode"); code.Type == gjson.Number {
			r = exited(int(code.Int()), r.output)
		} else if data.Get("success").Type == gjson.False {
			r.outcome = Failed
		}
		out.finish(data.Get("toolCallId").Str, r)
	case "session.compaction_complete":
		out.say(Summary, data.Get("summaryContent").Str)
	case "session.usage_record":
		if window := data.Get("usage.maxPromptTokens").Num; window > 0 {
			out.emit(Event{Kind: Usage, Context: data.Get("usage.inputTokens").Num / window})
		}
	case "session.error":
		message := data.Get("message").Str
		out.end(Classify(data.Get("errorType").Str, data.Get("statusCode").String(), message), message)
	case "abort":
		out.end(Interrupted, "")
	}
}
