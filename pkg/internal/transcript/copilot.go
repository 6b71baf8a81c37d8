package transcript

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"
)

// copilotAddedTags hold what Copilot CLI adds to the user's words.
var copilotAddedTags = []string{"reminder", "system_reminder", "system_notification"}

// copilot is the format of Copilot CLI, which has a folder for each conversation.
// A rewind shortens the log, so there is none to find.
func copilot() format {
	return format{
		client:      "copilot-cli",
		folder:      clientFolder("copilot-cli", "session-state"),
		patterns:    []string{"*/events.jsonl"},
		pathsByID:   func(folder, id string) []string { return []string{filepath.Join(folder, id, "events.jsonl")} },
		writtenLate: true,
		readHeader:  copilotHeader,
		findDir:     copilotDir,
		newReader:   func(out *stream) reader { return copilotReader{out: out} },
	}
}

func copilotHeader(rec gjson.Result, log *Log) bool {
	if kind := rec.Get("type").Str; kind != "session.start" && kind != "user.message" {
		return false
	}

	data := rec.Get("data")
	log.ID = filepath.Base(filepath.Dir(log.Path))
	log.Dir = data.Get("context.cwd").Str
	log.Version = data.Get("copilotVersion").Str
	return true
}

// copilotDir reads the conversation's folder from a file beside the log.
func copilotDir(_ gjson.Result, path, _ string) string {
	data, err := os.ReadFile(filepath.Join(filepath.Dir(path), "workspace.yaml"))
	if err != nil {
		return ""
	}

	var workspace struct{ Cwd string }
	if err := yaml.Unmarshal(data, &workspace); err != nil {
		return ""
	}
	return workspace.Cwd
}

type copilotReader struct{ out *stream }

func (c copilotReader) read(rec gjson.Result) {
	data := rec.Get("data")
	fromSubagent := rec.Get("agentId").Str != "" || data.Get("parentToolCallId").Str != ""
	if fromSubagent {
		return
	}

	c.out.setTime(rec.Get("timestamp"))
	switch rec.Get("type").Str {
	case "user.message":
		c.readUser(data)
	case "assistant.message":
		c.out.setModel(data.Get("model").Str)
		c.out.emitText(Reply, data.Get("content").Str)
	case "tool.execution_start":
		c.out.startCall(data.Get("toolCallId").Str, toolEvents(data.Get("toolName").Str, data.Get("arguments")))
	case "tool.execution_complete":
		c.out.finishCall(data.Get("toolCallId").Str, copilotResult(data))
	case "session.compaction_complete":
		c.out.emitText(Summary, data.Get("summaryContent").Str)
	case "session.usage_record":
		if contextSize := data.Get("usage.maxPromptTokens").Num; contextSize > 0 {
			c.out.emit(Event{Kind: Usage, Context: data.Get("usage.inputTokens").Num / contextSize})
		}
	case "session.error":
		message := data.Get("message").Str
		c.out.endTurn(Classify(data.Get("errorType").Str, data.Get("statusCode").String(), message), message)
	case "abort":
		c.out.endTurn(Interrupted, "")
	}
}

// readUser passes over the messages that the client sends in the user's name.
func (c copilotReader) readUser(data gjson.Result) {
	if sender := data.Get("source").Str; sender != "" && sender != "user" {
		return
	}
	if data.Get("isAutopilotContinuation").Bool() {
		return
	}
	c.out.emitText(Request, removeTagged(data.Get("content").Str, copilotAddedTags...))
}

func copilotResult(data gjson.Result) result {
	output := firstField(data, "result.content", "error.message").Str
	if footer := strings.LastIndex(output, "<shellId: "); footer >= 0 {
		output = output[:footer]
	}

	if code := data.Get("shellExecution.exitCode"); code.Type == gjson.Number {
		return exited(int(code.Int()), output)
	}
	if data.Get("success").Type == gjson.False {
		return result{outcome: Failed, output: output}
	}
	return result{outcome: NoResult, output: output}
}
