package transcript

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func gemini() format {
	return format{
		client:   "gemini-cli",
		folder:   below("gemini-cli", "tmp"),
		patterns: []string{"*/chats/session-*.jsonl", "*/chats/session-*.json"},
		header: func(rec gjson.Result, log *Log) bool {
			if !rec.Get("projectHash").Exists() {
				return false
			}
			log.ID, log.subagent = rec.Get("sessionId").Str, rec.Get("kind").Str == "subagent"
			return true
		},
		place:   geminiPlace,
		rewinds: geminiRewinds,
		reader:  func(out *stream) func(gjson.Result) { return (&geminiReader{stream: out}).read },
	}
}

func geminiPlace(header gjson.Result, path, root string) string {
	project := filepath.Dir(filepath.Dir(path))
	if dir, err := os.ReadFile(filepath.Join(project, ".project_root")); err == nil {
		return strings.TrimSpace(string(dir))
	}
	// A log holds the hash of its folder's path, by which older versions also name the project.
	if hash := fmt.Sprintf("%x", sha256.Sum256([]byte(root))); hash == filepath.Base(project) || hash == header.Get("projectHash").Str {
		return root
	}
	index, _ := os.ReadFile(filepath.Join(project, "..", "..", "projects.json"))
	for dir, name := range gjson.GetBytes(index, "projects").Map() {
		if name.Str == filepath.Base(project) {
			return dir
		}
	}
	return ""
}

// geminiRewinds drops all from the message that a $rewindTo names up to it.
func geminiRewinds(lines iter.Seq[line], drop func(from, to int64)) {
	var target string
	var end int64
	found := false
	for l := range lines {
		if target != "" {
			// A message is written again as it changes, so look on for its first copy.
			switch id := gjson.Get(l.text, "id").Str; {
			case id == target:
				drop(l.start, end)
				found, end = true, l.start
			case id != "" && found:
				target = ""
			}
		}
		if (target == "" || found) && strings.Contains(l.text, `"$rewindTo"`) {
			target, end, found = gjson.Get(l.text, `\$rewindTo`).Str, l.end, false
		}
	}
}

type geminiReader struct {
	*stream
	// told holds the latest messages and calls that have become events.
	told []string
}

// fresh reports whether a message or call comes up for the first time.
func (g *geminiReader) fresh(key string) bool {
	if len(key) > 256 || key == "" {
		return true
	} else if slices.Contains(g.told, key) {
		return false
	}
	g.told = append(g.told[max(len(g.told)-maxPending, 0):], strings.Clone(key))
	return true
}

func (g *geminiReader) read(rec gjson.Result) {
	kind := rec.Get("type").Str
	if kind == "" {
		return
	}
	g.at(rec.Get("timestamp"))
	id, text := rec.Get("id").Str, words(rec.Get("content"))
	key := id
	if kind == "gemini" && id != "" { // a reply that is written again with other words counts again
		key = fmt.Sprint(id, " ", crc32.ChecksumIEEE([]byte(text)))
	}
	if text != "" && !g.fresh(key) {
		text = ""
	}
	switch kind {
	case "user":
		if typed := words(rec.Get("displayContent")); typed != "" && text != "" {
			text = typed // content also holds the files and commands that it expands to
		}
		if summary, ok := inside(text, "state_snapshot"); ok && strings.HasPrefix(text, "<") {
			g.say(Summary, summary)
			return
		}
		g.say(Request, without(text, "session_context", "hook_context"))
	case "gemini":
		g.useModel(rec.Get("model").Str)
		g.say(Reply, text)
		position := 0
		for call := range each(rec.Get("toolCalls")) {
			position++
			g.call(fmt.Sprint(id, "/", position), call)
		}
		if tokens := rec.Get("tokens.input").Num; tokens > 0 {
			g.emit(Event{Kind: Usage, Context: tokens / (1 << 20)}) // the window of every model that it offers
		}
	case "error":
		if text != "" {
			g.end(Classify(text), text)
		}
	case "info":
		if strings.HasPrefix(text, "Request cancelled") {
			g.end(Interrupted, "")
		}
	}
}

func (g *geminiReader) call(key string, call gjson.Result) {
	events := toolEvents(call.Get("name").Str, call.Get("args"))
	response := call.Get("result.0.functionResponse.response")
	r := result{output: first(response, "output", "error").Str}
	switch call.Get("status").Str {
	case "success": // which says only that the tool ran
		const marker = "\nExit Code: "
		r.output = strings.TrimSuffix(strings.TrimPrefix(r.output, "<untrusted_context>\n"), "\n</untrusted_context>")
		output, code, _, _ := cutCode(r.output, marker, strings.LastIndex(r.output, marker))
		output, _, _ = strings.Cut(output, "\nProcess Group PGID: ")
		if r = exited(code, strings.TrimPrefix(output, "Output: ")); code == 0 && geminiCutShort(output) {
			r.outcome = NoResult
		}
	case "error":
		r.outcome = Failed
	case "cancelled":
		events = slices.DeleteFunc(events, func(e Event) bool { return e.Kind != Command })
	default:
		if g.fresh("started " + key) {
			g.start(key, events)
		}
		return
	}
	if g.take(key); g.fresh(key) {
		g.complete(events, r)
	}
}

// geminiCutShort reports whether a command was cancelled, killed or left in the
// background. Like one that passed, it then has no exit code.
func geminiCutShort(output string) bool {
	signal, killed := strings.CutPrefix(output[1+strings.LastIndexByte(output, '\n'):], "Signal: ")
	return strings.HasPrefix(output, "Command ") || killed && signal != "(none)"
}
