package logs

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// pi is the format of pi, which has a folder of logs for each project.
var pi = &format{
	client:      "pi",
	readHeader:  piHeader,
	findDir:     dirOfFolderName,
	findRewinds: piRewinds,
	newReader:   func(out *stream) reader { return &piReader{out: out} },
}

// piHeader also takes a message, for a log whose first line is damaged.
func piHeader(rec gjson.Result, log *Log) bool {
	if kind := rec.Get("type").Str; kind != "session" {
		return kind == "message" && rec.Get("parentId").Exists() && rec.Get("message.role").Exists()
	}

	log.ID = rec.Get("id").Str
	log.Dir = rec.Get("cwd").Str
	return true
}

// piRewinds counts no second writer, as pi's user can go back and forth between branches.
func piRewinds(lines iter.Seq[line], drop func(from, to int64)) (forked int) {
	treeRewindFinder(piNode)(lines, drop)
	return 0
}

func piNode(rec gjson.Result) node {
	parent := rec.Get("parentId")
	if !parent.Exists() {
		return node{}
	}

	return node{
		id:      rec.Get("id").Str,
		parent:  parent.Str,
		root:    parent.Raw == "null",
		leaf:    true,
		request: rec.Get("message.role").Str == "user",
	}
}

type piReader struct {
	out *stream
	// isIdle says that the last message has closed a turn.
	isIdle bool
	// added is what an extension has said since. It is a hook's reason if the agent goes on from it.
	added string
}

func (p *piReader) read(rec gjson.Result) {
	switch rec.Get("type").Str {
	case "message":
		p.out.setTime(rec.Get("timestamp"))
		p.readMessage(rec.Get("message"))
	case "custom_message":
		if p.isIdle {
			p.added = strings.Clone(contentText(rec.Get("content")))
		}
	case "compaction":
		p.out.emitText(Summary, rec.Get("summary").Str)
	case "session_info":
		p.out.emitText(Title, rec.Get("name").Str)
	}
}

func (p *piReader) readMessage(message gjson.Result) {
	switch message.Get("role").Str {
	case "user":
		text := contentText(message.Get("content"))
		// Where the user typed /skill:NAME, the log holds the whole skill.
		if rest, ok := strings.CutPrefix(text, `<skill name="`); ok {
			text = slashCommand("skill:"+cutAtAny(rest, `"`), removeTagged(text, "skill"))
		}
		p.out.emitText(Request, text)
	case "assistant":
		p.out.emitNotice(ByHook, p.added)
		p.readAssistant(message)
	case "toolResult":
		p.out.finishCall(message.Get("toolCallId").Str, piResult(message))
	}
	p.isIdle = message.Get("stopReason").Str == "stop"
	p.added = ""
}

func (p *piReader) readAssistant(message gjson.Result) {
	content := message.Get("content")
	p.out.set(Model, message.Get("model").Str)
	p.out.emitText(Reply, contentText(content))

	switch message.Get("stopReason").Str {
	case "error":
		p.out.failTurn(message.Get("errorMessage").Str)
	case "aborted":
		p.out.endTurn(Interrupted, "")
	default:
		for call := range blocksOfType(content, "toolCall") {
			p.out.startCall(call.Get("id").Str, toolEvents(call.Get("name").Str, call.Get("arguments")))
		}
	}
}

func piResult(message gjson.Result) result {
	output := contentText(message.Get("content"))
	if !message.Get("isError").Bool() {
		return result{outcome: Passed, output: output}
	}

	if _, last := cutLast(output, "\n"); last == "Command aborted" || strings.HasPrefix(last, "Command timed out") {
		return result{output: output}
	}
	output, code, _ := cutExitCode(output, "Command exited with code ")
	return result{outcome: Failed, exit: code, output: output}
}
