package logs

import (
	"iter"
	"os"
	"strings"

	"github.com/tidwall/gjson"
)

// pi is the format of pi, which has a folder of logs for each project.
func pi() format {
	return format{
		client:         "pi",
		folder:         piFolder,
		patterns:       []string{"*/*.jsonl", "*.jsonl"},
		recentPatterns: piRecentPatterns,
		pathsByID:      func(folder, id string) []string { return glob(folder, "*/*_"+id+".jsonl") },
		pathVar:        "PI_SESSION_FILE",
		readHeader:     piHeader,
		findDir:        dirOfFolderName,
		findRewinds:    piRewinds,
		newReader:      func(out *stream) reader { return &piReader{out: out} },
	}
}

func piFolder(home string) string {
	if folder := os.Getenv("PI_CODING_AGENT_SESSION_DIR"); folder != "" {
		return folder
	}
	return clientFolder("pi", "sessions")(home)
}

// piRecentPatterns matches the folder of the project root: that of /src/app is
// "--src-app--". A character that has a meaning in a pattern is matched by "?".
func piRecentPatterns(root string) []string {
	toPattern := strings.NewReplacer("/", "-", `\`, "-", ":", "-", "[", "?", "*", "?")
	project := toPattern.Replace(strings.TrimPrefix(root, "/"))
	return []string{"--" + project + "--/*.jsonl"}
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
		p.readUser(message)
	case "assistant":
		p.out.emitNotice(ByHook, p.added)
		p.readAssistant(message)
	case "toolResult":
		p.out.finishCall(message.Get("toolCallId").Str, piResult(message))
	}
	p.isIdle = message.Get("stopReason").Str == "stop"
	p.added = ""
}

func (p *piReader) readUser(message gjson.Result) {
	text := contentText(message.Get("content"))

	// Where the user typed /skill:NAME, the log holds the whole skill.
	if rest, ok := strings.CutPrefix(text, `<skill name="`); ok {
		name, _, _ := strings.Cut(rest, `"`)
		text = slashCommand("skill:"+name, removeTagged(text, "skill"))
	}

	p.out.emitText(Request, text)
}

func (p *piReader) readAssistant(message gjson.Result) {
	content := message.Get("content")
	p.out.setModel(message.Get("model").Str)
	p.out.emitText(Reply, contentText(content))

	switch message.Get("stopReason").Str {
	case "error":
		failure := message.Get("errorMessage").Str
		p.out.endTurn(Classify(failure), failure)
	case "aborted":
		p.out.endTurn(Interrupted, "")
	default:
		for part := range elements(content) {
			if part.Get("type").Str == "toolCall" {
				p.out.startCall(part.Get("id").Str, toolEvents(part.Get("name").Str, part.Get("arguments")))
			}
		}
	}
}

func piResult(message gjson.Result) result {
	output := contentText(message.Get("content"))
	if !message.Get("isError").Bool() {
		return result{outcome: Passed, output: output}
	}

	if _, last := cutLast(output, "\n"); last == "Command aborted" || strings.HasPrefix(last, "Command timed out") {
		return result{outcome: NoResult, output: output}
	}
	output, code := cutTrailingExitCode(output, "Command exited with code ")
	return result{outcome: Failed, exit: code, output: output}
}
