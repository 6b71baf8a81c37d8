package logs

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
var copilot = &format{
	client:     "copilot-cli",
	readHeader: copilotHeader,
	findDir:    copilotDir,
	newReader:  func(out *stream) reader { return copilotReader{out: out} },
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
	var workspace struct{ Cwd string }
	data, err := os.ReadFile(filepath.Join(filepath.Dir(path), "workspace.yaml"))
	if err != nil || yaml.Unmarshal(data, &workspace) != nil {
		return ""
	}
	return workspace.Cwd
}

type copilotReader struct{ out *stream }

func (c copilotReader) read(rec gjson.Result) {
	kind := rec.Get("type").Str
	data := rec.Get("data")
	c.out.setTime(rec.Get("timestamp"))
	c.out.inSubagent = rec.Get("agentId").Str != "" || data.Get("parentToolCallId").Str != ""
	c.readTool(kind, data)
	if c.out.inSubagent {
		return
	}

	switch kind {
	case "user.message":
		c.readUser(data)
	case "assistant.message":
		c.out.set(Model, data.Get("model").Str)
		c.out.emitReply(data.Get("content").Str, data.Get("toolRequests.#").Int() > 0)
	case "session.task_complete":
		c.out.emitReply(data.Get("summary").Str, false)
	case "session.title_changed":
		c.out.emitText(Title, data.Get("title").Str)
	case "session.start", "session.resume":
		c.out.set(Branch, data.Get("context.branch").Str)
	case "session.context_changed":
		c.out.set(Moved, data.Get("cwd").Str)
		c.out.set(Branch, data.Get("branch").Str)
	case "hook.end":
		if data.Get("output.decision").Str == "block" {
			c.out.expectFromHook(data.Get("output.reason").Str)
		}
	case "system.notification":
		news := data.Get("kind") // that a shell or a subagent in the background has ended
		c.out.finishJob(firstField(news, "shellId", "agentId").String(), result{}.orExit(news.Get("exitCode")))
	case "session.compaction_complete":
		c.out.emitText(Summary, data.Get("summaryContent").Str)
	case "session.usage_record":
		c.out.emitUsage(data.Get("usage.inputTokens").Num, data.Get("usage.maxPromptTokens").Num)
	case "session.error":
		c.out.failTurn(data.Get("message").Str, data.Get("errorType").Str, data.Get("statusCode").String())
	case "abort":
		c.out.endTurn(Interrupted, "")
	}
}

// readTool reads the start or the end of a tool call, and passes over any other record.
func (c copilotReader) readTool(kind string, data gjson.Result) {
	switch kind {
	case "tool.execution_start":
		// What task_complete says comes again as a record of its own.
		if name := data.Get("toolName").Str; name != "task_complete" {
			c.out.startCall(data.Get("toolCallId").Str, toolEvents(name, data.Get("arguments")))
		}
	case "permission.completed":
		// A call has no end of its own if the user answers the question for it by stopping the turn.
		if data.Get("result.kind").Str == "cancelled" {
			c.out.finishCall(data.Get("toolCallId").Str, refusedByUser(""))
		}
	case "tool.execution_complete":
		c.out.finishCall(data.Get("toolCallId").Str, copilotResult(data))
	}
}

// readUser tells the user's messages from those that others send in the user's name.
func (c copilotReader) readUser(data gjson.Result) {
	text := data.Get("content").Str
	switch sender := data.Get("source").Str; {
	case c.out.emitIfFromHook(text):
	case strings.HasPrefix(sender, "agent-"):
		c.out.emitNotice(ByAgent, text)
	case (sender == "" || sender == "user") && !data.Get("isAutopilotContinuation").Bool():
		c.out.emitText(Request, removeTagged(text, copilotAddedTags...))
	}
}

func copilotResult(data gjson.Result) result {
	// The last line of a shell's output says how the command stands.
	text := firstField(data, "result.content", "error.message").Str
	if before, _ := cutLast(text, ". Additional guidance from postToolUse hooks:\n"); before != "" {
		text, _ = cutLast(before, "\n\nTool ")
	}
	output, footer := cutLast(strings.TrimSpace(text), "<")
	if !hasAnyPrefix(footer, []string{"shellId: ", "exited with ", "command "}) || !strings.HasSuffix(footer, ">") {
		output, footer = text, ""
	}

	r, hasExited := exitedAfter(footer, "with exit code ", output)
	switch code := data.Get("error.code").Str; {
	case hasExited:
	case strings.HasPrefix(footer, "command") && strings.Contains(footer, "shellId: "):
		r = running(wordAfter(footer, "shellId: "), output)
	case strings.HasPrefix(output, "Agent started in background"):
		r = running(wordAfter(output, "agent_id: "), output)
	case code == "denied", code == "rejected":
		r.outcome = Refused
	case data.Get("success").Type == gjson.False:
		r.outcome = Failed
	}
	return r.orExit(data.Get("shellExecution.exitCode"))
}
