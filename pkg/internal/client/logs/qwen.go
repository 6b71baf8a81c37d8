package logs

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// qwen is the format of Qwen Code, whose records are linked as Claude Code's are, and hold Gemini's parts.
var qwen = &format{
	client:      "qwen-code",
	readHeader:  qwenHeader,
	findRewinds: treeRewindFinder(qwenNode),
	newReader:   func(out *stream) reader { return &qwenReader{out: out} },
}

func qwenHeader(rec gjson.Result, log *Log) bool {
	if !rec.Get("message.parts").IsArray() || !rec.Get("type").Exists() {
		return false
	}
	log.ID = rec.Get("sessionId").Str
	log.Dir = rec.Get("cwd").Str
	log.Version = rec.Get("version").Str
	log.isSecondary = rec.Get("isSidechain").Bool()
	return true
}

func qwenNode(rec gjson.Result) node {
	kind := rec.Get("type").Str
	subtype := rec.Get("subtype").Str
	parent := rec.Get("parentUuid")
	return node{
		id:      rec.Get("uuid").Str,
		parent:  parent.Str,
		root:    parent.Exists() && parent.Type == gjson.Null,
		leaf:    kind != "system" || subtype == "rewind",
		request: kind == "user" && subtype == "",
		result:  kind == "tool_result",
	}
}

type qwenReader struct {
	out *stream
	// isIdle says that the turn has ended, so that a failed request was for some chore of the client's.
	isIdle bool
	// command is the one that was typed for the next message, which holds what it expands to.
	command string
}

func (q *qwenReader) read(rec gjson.Result) {
	q.out.setTime(rec.Get("timestamp"))
	q.out.set(Branch, rec.Get("gitBranch").Str)
	parts := rec.Get("message.parts")
	switch rec.Get("type").Str {
	case "user":
		q.readUser(rec, contentText(parts))
	case "assistant":
		q.readReply(rec, parts)
	case "tool_result":
		for part := range elements(parts) {
			response := part.Get("functionResponse")
			id := cmp.Or(response.Get("id").Str, rec.Get("toolCallResult.callId").Str)
			q.out.finishCall(id, qwenResult(response.Get("response")))
		}
	case "system":
		q.readSystem(rec.Get("subtype").Str, rec.Get("systemPayload"))
	}
}

// readUser passes over a record of any other subtype, which is the client's own.
func (q *qwenReader) readUser(rec gjson.Result, text string) {
	q.isIdle = false
	shown := cmp.Or(rec.Get("systemPayload.displayText").Str, text)
	shown = removeTagged(shown, "system-reminder", "qwen:user-prompt-submit-context")
	switch subtype := rec.Get("subtype").Str; {
	case strings.HasPrefix(text, "<teammate_message "):
		q.out.emitNotice(ByAgent, text)
	case subtype == "":
		q.out.emitText(Request, cmp.Or(q.command, qwenTyped(shown)))
	case subtype == "mid_turn_user_message":
		q.out.emitRemark(Queued, shown)
	}
	q.command = ""
}

// qwenTyped returns the command for a skill's text, as a headless run does not log that. It returns
// any other text as it is.
func qwenTyped(text string) string {
	rest, isSkill := strings.CutPrefix(text, skillFolderLabel)
	if !isSkill {
		return text
	}
	folder, _, _ := strings.Cut(rest, "\n")
	return slashCommand(lastElement(folder), tagContent(rest, "skill-args"))
}

func (q *qwenReader) readReply(rec, parts gjson.Result) {
	q.command = ""
	q.isIdle = !parts.Get("#(functionCall)").Exists()
	q.out.set(Model, rec.Get("model").Str)
	q.out.emitReply(contentText(parts), !q.isIdle)
	for part := range elements(parts) {
		switch call := part.Get("functionCall"); {
		case call.Get("name").Str == "tool_call": // by which the model calls the tools that are loaded on demand
			q.out.startCall(call.Get("id").Str, toolEvents(call.Get("args.name").Str, call.Get("args.arguments")))
		case call.Exists():
			q.out.startCall(call.Get("id").Str, toolEvents(call.Get("name").Str, call.Get("args")))
		}
	}
	q.out.emitUsage(rec.Get("usageMetadata.promptTokenCount").Num, rec.Get("contextWindowSize").Num)
}

func (q *qwenReader) readSystem(subtype string, payload gjson.Result) {
	event := payload.Get("uiEvent")
	switch {
	case subtype == "custom_title":
		q.out.emitText(Title, payload.Get("customTitle").Str)
	case subtype == "slash_command" && payload.Get("sentToModel").Bool():
		q.command = strings.Clone(payload.Get("rawCommand").Str)
	case subtype == "chat_compression":
		q.out.emitText(Summary, geminiSummary(contentText(payload.Get("compressedHistory.0.parts"))))
	case event.Get(`event\.name`).Str == "qwen-code.api_error" && !q.isIdle && !event.Get("subagent_name").Exists():
		q.out.failTurn(event.Get("error_message").Str, event.Get("status_code").String())
	}
}

// qwenResult reads a tool's response. That of a command has labelled lines around the output.
func qwenResult(response gjson.Result) result {
	r := failedIf(response.Get("error").Exists(), firstField(response, "output", "error").Str)

	// The labels depend on the client's version.
	for _, labels := range []struct{ first, output, failure string }{
		{first: "Command: ", output: "\nOutput: ", failure: "\nError: "},
		{first: "Directory: ", output: "\nOutput (stdout and stderr combined): ", failure: "\nExecution Error: "},
	} {
		_, rest, isCommand := strings.Cut(r.output, labels.output)
		beforeCode, code := cutLast(rest, "\nExit Code: ")
		exit, _, hasExited := parseExitCode(code)
		if isCommand && hasExited && code != rest && strings.HasPrefix(r.output, labels.first) {
			output, _ := cutLast(beforeCode, labels.failure)
			return exited(exit, strings.TrimPrefix(output, "(empty)"))
		}
	}
	return r
}
