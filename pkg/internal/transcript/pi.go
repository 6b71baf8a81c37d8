package transcript

import (
	"cmp"
	"os"
	"strings"

	"github.com/tidwall/gjson"
)

func pi() format {
	return format{
		client: "pi",
		folder: func(home string) string {
			return cmp.Or(os.Getenv("PI_CODING_AGENT_SESSION_DIR"), below("pi", "sessions")(home))
		},
		patterns: []string{"*/*.jsonl", "*.jsonl"},
		locate:   func(folder, id string) []string { return glob(folder, "*/*_"+id+".jsonl") },
		pathVar:  "PI_SESSION_FILE",
		near: func(root string) []string {
			return []string{"--" + strings.NewReplacer("/", "-", `\`, "-", ":", "-", "[", "?", "*", "?").Replace(strings.TrimPrefix(root, "/")) + "--/*.jsonl"}
		},
		header: func(rec gjson.Result, log *Log) bool {
			if rec.Get("type").Str != "session" {
				return false
			}
			log.ID, log.Dir = rec.Get("id").Str, rec.Get("cwd").Str
			return true
		},
		rewinds: treeRewinder(piNode),
		reader:  func(out *stream) func(gjson.Result) { return (&piReader{stream: out}).read },
	}
}

func piNode(l line) (node, bool) {
	rec, ok := l.record()
	parent := rec.Get("parentId")
	if !parent.Exists() {
		return node{}, ok
	}
	return node{
		id: rec.Get("id").Str, parent: parent.Str, root: parent.Raw == "null",
		leaf: true, request: rec.Get("message.role").Str == "user",
	}, ok
}

type piReader struct {
	*stream
	// recent holds the latest entries, because a compaction keeps some of them.
	recent            [4096]piEntry
	entries, requests int
}

type piEntry struct {
	id             string
	requestsBefore int
}

func (p *piReader) read(rec gjson.Result) {
	if id := rec.Get("id").Str; len(id) <= 64 {
		p.recent[p.entries%len(p.recent)] = piEntry{strings.Clone(id), p.requests}
		p.entries++
	}
	switch rec.Get("type").Str {
	case "message":
		p.at(rec.Get("timestamp"))
		p.message(rec.Get("message"))
	case "compaction":
		e := Event{Kind: Summary, Text: strings.TrimSpace(rec.Get("summary").Str)}
		kept := rec.Get("firstKeptEntryId").Str
		for _, entry := range p.recent[:min(p.entries, len(p.recent))] {
			if entry.id == kept && kept != "" {
				e.Kept = p.requests - entry.requestsBefore
			}
		}
		if e.Text != "" {
			p.emit(e)
		}
	}
}

func (p *piReader) message(m gjson.Result) {
	content := m.Get("content")
	switch m.Get("role").Str {
	case "user":
		text := words(content)
		if rest, ok := strings.CutPrefix(text, `<skill name="`); ok { // the whole skill stands in for its name
			name, _, _ := strings.Cut(rest, `"`)
			text = "/skill:" + name + " " + without(text, "skill")
		}
		p.requests++
		p.say(Request, text)
	case "assistant":
		p.useModel(m.Get("model").Str)
		p.say(Reply, words(content))
		switch message := m.Get("errorMessage").Str; m.Get("stopReason").Str {
		case "error":
			p.end(Classify(message), message)
		case "aborted":
			p.end(Interrupted, "")
		default:
			for part := range each(content) {
				if part.Get("type").Str == "toolCall" {
					p.start(part.Get("id").Str, toolEvents(part.Get("name").Str, part.Get("arguments")))
				}
			}
		}
	case "toolResult":
		r := result{outcome: Passed, output: words(content)}
		if m.Get("isError").Bool() {
			const marker = "Command exited with code "
			r.outcome = Failed
			r.output, r.exit, _, _ = cutCode(r.output, marker, strings.LastIndex(r.output, marker))
		}
		p.finish(m.Get("toolCallId").Str, r)
	}
}
