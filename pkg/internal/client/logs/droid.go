package logs

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// droid is the format of Factory's Droid.
var droid = &format{
	client:     "droid",
	readHeader: droidHeader,
	findDir:    dirOfFolderName,
	newReader:  func(out *stream) reader { return &droidReader{out: out} },
}

// droidHeader also takes the first message, for a log whose first line is damaged. Unlike
// one of pi's, that names no parent and has no time inside.
func droidHeader(rec gjson.Result, log *Log) bool {
	switch kind := rec.Get("type").Str; {
	case kind == "session_start":
		log.ID = rec.Get("id").Str
	case kind == "message" && rec.Get("message.role").Exists() &&
		!firstField(rec, "parentId", "message.timestamp").Exists():
		log.ID = strings.TrimSuffix(filepath.Base(log.Path), ".jsonl")
	default:
		return false
	}
	log.Dir = rec.Get("cwd").Str
	log.isSecondary = rec.Get("callingSessionId").Str != ""

	settings := readJSON(strings.TrimSuffix(log.Path, ".jsonl") + ".settings.json")
	log.Headless = settings.Get(`tags.#(name=="exec")`).Exists()
	return true
}

type droidReader struct {
	out *stream
	// notice is the last thing that the client told only the user, such as why a turn failed.
	notice string
}

func (d *droidReader) read(rec gjson.Result) {
	d.out.setTime(rec.Get("timestamp"))
	switch rec.Get("type").Str {
	case "message":
		d.readMessage(rec.Get("message"))
	case "compaction_state":
		d.out.emitText(Summary, rec.Get("summaryText").Str)
	case "agent_turn_outcome":
		d.readOutcome(rec.Get("reason").Str)
	}
}

func (d *droidReader) readMessage(message gjson.Result) {
	content := message.Get("content")
	switch visibility := message.Get("visibility").Str; {
	case visibility == "user_only":
		d.notice = strings.Clone(contentText(content))
		d.readHook(message)
	case message.Get("role").Str == "assistant":
		d.out.set(Model, message.Get("modelId").Str)
		d.out.readAgentBlocks(content, toolEvents)
	default:
		for block := range blocksOfType(content, "tool_result") {
			d.out.finishCall(block.Get("tool_use_id").Str, droidResult(block))
		}
		if text := contentText(content); !d.out.emitIfFromHook(text) && visibility != "llm_only" {
			d.out.emitText(Request, droidTyped(text))
		}
	}
}

// readHook reads what the hooks at the end of a turn printed. One makes the agent go on by its answer or its status.
func (d *droidReader) readHook(message gjson.Result) {
	const blockingStatus = 2
	if message.Get("hookEventName").Str != "Stop" {
		return
	}
	for run := range elements(message.Get("hookResults")) {
		switch answer := gjson.Parse(run.Get("stdout").Str); {
		case run.Get("exitCode").Int() == blockingStatus:
			d.out.expectFromHook(run.Get("stderr").Str)
		case answer.Get("decision").Str == "block":
			d.out.expectFromHook(answer.Get("reason").Str)
		}
	}
}

// droidTyped returns what the user typed for a message. For a skill, the log holds it whole before the arguments.
func droidTyped(text string) string {
	words := removeTagged(text, "system-reminder", "system-notification")
	notification := tagContent(text, "system-notification")
	if _, skill, ok := strings.Cut(notification, "The user has selected the following skill"); ok {
		return slashCommand(tagContent(skill, "name"), words)
	}
	return words
}

func (d *droidReader) readOutcome(reason string) {
	switch reason {
	case "completed":
		d.out.endTurn(Replied, "")
	case "cancelled", "permission_rejected":
		d.out.endTurn(Interrupted, "")
	default:
		d.out.failTurn(d.notice, reason)
	}
	d.notice = ""
}

func droidResult(block gjson.Result) result {
	text := contentText(block.Get("content"))
	output, code, hasExited := cutExitCode(strings.TrimSuffix(text, "]"), "[Process exited with code ")
	if !hasExited {
		return failedIf(block.Get("is_error").Bool(), text)
	}
	if strings.HasPrefix(output, "Error: Command failed") {
		_, output, _ = strings.Cut(output, "\n")
	}
	return exited(code, strings.TrimSpace(output))
}
