package logs

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

const (
	// geminiContextSize is in tokens, and the same for every model that Gemini CLI offers.
	geminiContextSize = 1 << 20

	// geminiMaxSeen bounds the keys that a reader remembers before the latest one.
	geminiMaxSeen = 64
	// geminiMaxKey is the length of the longest key that it remembers.
	geminiMaxKey = 256

	// geminiThanks is what the client says in the model's name after the summary of a compaction.
	geminiThanks = "Got it. Thanks for the additional context!"
)

// geminiAddedTags hold what Gemini CLI adds to the user's words.
var geminiAddedTags = []string{"session_context", "hook_context"}

// geminiOwnStarts begin the messages that Gemini CLI writes in the name of the user or of the model.
var geminiOwnStarts = []string{
	"System: Please continue.", "System: Potential loop detected.", "I ran the following shell command:\n```",
	"[The previous response was interrupted before it completed.]",
}

// gemini is the format of Gemini CLI, which writes a message again, whole, each time that it changes.
var gemini = &format{
	client:       "gemini-cli",
	readHeader:   geminiHeader,
	findDir:      geminiDir,
	findRewinds:  geminiRewinds,
	subagentLogs: geminiSubagentLogs,
	newReader:    func(out *stream) reader { return &geminiReader{out: out} },
}

// geminiHeader also takes a reply, for a log whose first line is damaged.
func geminiHeader(rec gjson.Result, log *Log) bool {
	if !rec.Get("projectHash").Exists() && rec.Get("type").Str != "gemini" {
		return false
	}

	log.ID = rec.Get("sessionId").Str
	log.isSecondary = rec.Get("kind").Str == "subagent"
	return true
}

func geminiSubagentLogs(_ context.Context, log Log) []string {
	if !isPlainID(log.ID) {
		return nil
	}
	return glob(filepath.Join(filepath.Dir(log.Path), log.ID), "*.jsonl")
}

// geminiDir looks for the conversation's folder in a file of its project, then
// by the hash of the folder's path, and last in the client's index of projects.
func geminiDir(header gjson.Result, path, root string) string {
	project := filepath.Dir(filepath.Dir(path))
	if dir, err := os.ReadFile(filepath.Join(project, ".project_root")); err == nil {
		return strings.TrimSpace(string(dir))
	}

	// Older versions also name the project by the hash.
	projectName := filepath.Base(project)
	rootHash := fsutil.Sum([]byte(root))
	if rootHash == projectName || rootHash == header.Get("projectHash").Str {
		return root
	}

	for dir, name := range readJSON(filepath.Join(project, "..", "..", "projects.json")).Get("projects").Map() {
		if name.Str == projectName {
			return dir
		}
	}
	return ""
}

// geminiRewinds drops everything from the first copy of the message that a
// $rewindTo record names, up to that record.
func geminiRewinds(lines iter.Seq[line], drop func(from, to int64)) (forked int) {
	var (
		// target is the id of the message that is looked for, if any.
		target      string
		foundTarget bool
		// end is the offset up to which the next copy of the target drops the log.
		end int64
	)

	for l := range lines {
		if target != "" {
			id := gjson.Get(l.text, "id").Str
			switch {
			case id == target:
				drop(l.start, end)
				foundTarget = true
				end = l.start
			case id != "" && foundTarget:
				target = "" // this is an earlier message, so the first copy has been passed
			}
		}

		// A rewind that was itself rewound does not count.
		searching := target != "" && !foundTarget
		if !searching && strings.Contains(l.text, `"$rewindTo"`) {
			target = gjson.Get(l.text, `\$rewindTo`).Str
			foundTarget = false
			end = l.end
		}
	}
	return 0
}

type geminiReader struct {
	out *stream
	// seen holds the keys of the latest messages and calls that have become events.
	seen []string

	// A compaction starts the conversation again. It logs the summary as the user's, and then the messages
	// that it keeps as new ones. isRestarted is set before the summary, and isReplaying after it.
	isRestarted, isReplaying bool
	// first is the user's first message after a restart, until the next shows whether that is a summary.
	first gjson.Result
}

// firstTime reports whether a message or call comes up for the first time, and
// remembers its key. A key that is empty or too long to remember is always new.
func (g *geminiReader) firstTime(key string) bool {
	if key == "" || len(key) > geminiMaxKey {
		return true
	}
	if slices.Contains(g.seen, key) {
		return false
	}
	g.seen = append(g.seen[max(len(g.seen)-geminiMaxSeen, 0):], strings.Clone(key))
	return true
}

func (g *geminiReader) read(rec gjson.Result) {
	switch kind := rec.Get("type").Str; {
	case kind == "":
		g.readChange(rec)
	case g.isRestarted && kind == "user" && !g.first.Exists():
		g.first = gjson.Parse(strings.Clone(rec.Raw))
	case g.first.Exists() && contentText(rec.Get("content")) == geminiThanks:
		g.out.setTime(rec.Get("timestamp"))
		g.out.emitText(Summary, geminiSummary(contentText(g.first.Get("content"))))
		*g = geminiReader{out: g.out, seen: g.seen, isReplaying: true}
	case !g.isReplaying || !rec.Get("content").IsArray():
		g.finish()
		g.readMessage(rec)
	}
}

// geminiSummary takes a compaction's summary out of any tags around it.
func geminiSummary(text string) string { return cmp.Or(tagContent(text, "state_snapshot"), text) }

// finish reads the message that was held back, as it is no summary.
func (g *geminiReader) finish() {
	if g.first.Exists() {
		g.readMessage(g.first)
	}
	*g = geminiReader{out: g.out, seen: g.seen}
}

// readChange reads a record that is no message.
func (g *geminiReader) readChange(rec gjson.Result) {
	g.out.emitText(Title, firstField(rec, "summary", `\$set.summary`).Str)
	g.isRestarted = g.isRestarted || rec.Get(`\$set.sessionId`).Exists()
	if rec.Get(`\$patch.removeIds.0`).Exists() {
		g.isReplaying = false
		g.out.emit(Event{Kind: Trimmed})
	}
}

func (g *geminiReader) readMessage(rec gjson.Result) {
	kind := rec.Get("type").Str
	g.out.setTime(rec.Get("timestamp"))
	text := g.newText(rec, kind)
	switch {
	case kind == "gemini":
		g.readReply(rec, text)
	case kind == "user" && text != "":
		g.readUser(rec, text)
	case kind == "warning":
		if reason, ok := strings.CutPrefix(text, "Agent execution blocked: "); ok {
			g.out.expectFromHook(reason)
		}
	case kind == "error" && text != "":
		g.out.failTurn(text)
	case kind == "info" && strings.HasPrefix(text, "Request cancelled"):
		g.out.endTurn(Interrupted, "")
	}
}

// newText returns the text of a message, or "" if an earlier copy has given it.
// A reply that is written again with other words counts again.
func (g *geminiReader) newText(rec gjson.Result, kind string) string {
	text := contentText(rec.Get("content"))
	if text == "" || hasAnyPrefix(text, geminiOwnStarts) {
		return ""
	}

	key := rec.Get("id").Str
	if kind == "gemini" && key != "" {
		key = fmt.Sprint(key, " ", crc32.ChecksumIEEE([]byte(text)))
	}
	if !g.firstTime(key) {
		return ""
	}
	return text
}

func (g *geminiReader) readUser(rec gjson.Result, text string) {
	if g.out.emitIfFromHook(removeTagged(text, geminiAddedTags...)) {
		return
	}
	if strings.HasPrefix(text, "User steering update:") && strings.Contains(text, "<user_input>") {
		g.out.emitRemark(Queued, tagContent(text, "user_input"))
		return
	}

	// The content also holds the files and commands that the typed words expand to.
	if typed := contentText(rec.Get("displayContent")); typed != "" {
		text = typed
	}

	if strings.HasPrefix(text, "<") && strings.Contains(text, "<state_snapshot>") {
		g.out.emitText(Summary, tagContent(text, "state_snapshot"))
		return
	}
	g.out.emitText(Request, removeTagged(text, geminiAddedTags...))
}

func (g *geminiReader) readReply(rec gjson.Result, text string) {
	g.out.set(Model, rec.Get("model").Str)
	g.out.emitText(Reply, text)

	id := rec.Get("id").Str
	position := 0
	for call := range elements(rec.Get("toolCalls")) {
		position++
		g.readToolCall(fmt.Sprint(id, "/", position), call)
	}

	if tokens := rec.Get("tokens.input").Num; tokens > 0 {
		g.out.emitUsage(tokens, geminiContextSize)
	}
}

// readToolCall reads one copy of a call. key is the same for all its copies. The first that
// has ended takes the place of the one that waits.
func (g *geminiReader) readToolCall(key string, call gjson.Result) {
	events := toolEvents(call.Get("name").Str, call.Get("args"))
	r := result{output: firstField(call.Get("result.0.functionResponse.response"), "output", "error").Str}
	switch call.Get("status").Str {
	case "success":
		r = geminiResult(r.output)
	case "error":
		r.outcome = Failed
	case "cancelled":
		if _, isRefused := refusalIn(r); !isRefused {
			events = slices.DeleteFunc(events, func(e Event) bool { return e.Kind != Command })
		}
	default:
		if g.firstTime("started " + key) {
			g.out.startCall(key, events)
		}
		return
	}

	g.out.takeCall(key)
	if g.firstTime(key) {
		g.out.emitCall(events, r)
	}
}

// geminiResult reads the output of a call whose status is "success", which says
// only that the tool ran.
func geminiResult(output string) result {
	output = strings.TrimPrefix(output, "<untrusted_context>\n")
	output = strings.TrimSuffix(output, "\n</untrusted_context>")
	if strings.HasPrefix(output, "Plan rejected.") {
		return refusedByUser(cutAtAny(feedbackIn(output), "\n\nThe plan is stored at: "))
	}

	output, code, _ := cutExitCode(output, "\nExit Code: ")
	output = cutAtAny(output, "\nProcess Group PGID: ")
	r := exited(code, strings.TrimPrefix(output, "Output: "))

	// Like a command that passed, one that was cancelled, killed or left in the background has no exit code.
	_, lastLine := cutLast(output, "\n")
	signal, hasSignal := strings.CutPrefix(lastLine, "Signal: ")
	if code == 0 && (strings.HasPrefix(output, "Command ") || (hasSignal && signal != "(none)")) {
		r.outcome = NoResult
	}
	return r
}
