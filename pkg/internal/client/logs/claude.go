package logs

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// claude is the format of Claude Code, which has a folder of logs for each project.
var claude = &format{
	client:       "claude-code",
	readHeader:   claudeHeader,
	findDir:      dirOfFolderName,
	findRewinds:  treeRewindFinder(claudeNode),
	earlierPart:  claudeEarlierPart,
	subagentLogs: claudeSubagentLogs,
	newReader:    func(out *stream) reader { return &claudeReader{out: out} },
}

// claudeHeader takes the first message for the header, as the log has no other.
func claudeHeader(rec gjson.Result, log *Log) bool {
	r := fieldsOf(rec)
	// Qwen Code's records are alike, but their messages have parts in place of content.
	if kind := r.get("type").Str; (kind != "user" && kind != "assistant") || !claudeContent(r).Exists() {
		return false
	}

	// The id is the file's name, because a forked conversation starts with records that carry the old id.
	log.ID = strings.TrimSuffix(filepath.Base(log.Path), ".jsonl")
	log.Dir = rec.Get("cwd").Str
	log.Version = rec.Get("version").Str
	log.Headless = strings.HasPrefix(rec.Get("entrypoint").Str, "sdk")
	log.isSecondary = r.get("isSidechain").Bool()
	return true
}

func claudeContent(r fields) gjson.Result { return fieldsOf(r.get("message")).get("content") }

func claudeSubagentLogs(_ context.Context, log Log) []string {
	return glob(strings.TrimSuffix(log.Path, ".jsonl"), "subagents/agent-*.jsonl", "subagents/*/*/agent-*.jsonl")
}

func claudeNode(rec gjson.Result) node {
	r := fieldsOf(rec)
	if r.get("isSidechain").Bool() {
		return node{}
	}

	kind := r.get("type").Str
	parent := r.get("parentUuid")
	// Across a compaction, the id of the record before has another key.
	n := node{id: r.get("uuid").Str, parent: cmp.Or(parent.Str, r.get("logicalParentUuid").Str)}
	// The system record at a compaction has no parent either, but starts nothing new.
	n.root = parent.Raw == "null" && n.parent == "" && kind != "system"
	n.leaf = kind == "user" || kind == "assistant"
	if kind == "user" && !r.get("isMeta").Bool() && !r.get("isCompactSummary").Bool() {
		content := claudeContent(r)
		n.request = contentText(content) != ""
		n.result = content.IsArray() && content.Get("0.type").Str == "tool_result"
	}
	return n
}

// claudePlan is what the first message of the new session holds.
type claudePlan struct {
	// feedback is what the user typed with the approval.
	text, feedback string
	// earlierLog is the untrusted path of the planning session's log, if the message has it.
	earlierLog string
}

// claudePlanIn reports false for any other message, and for one that a person only began alike.
func claudePlanIn(r fields, message string) (claudePlan, bool) {
	rest, ok := strings.CutPrefix(message, "Implement the following plan:\n")
	if !ok {
		return claudePlan{}, false
	}
	plan := r.get("planContent").Str
	before, after := cutLast(rest, "read the full transcript at: ")
	if before == "" {
		return claudePlan{text: plan}, plan != ""
	}

	text, _ := cutLast(before, "\n")
	path, trailer, _ := strings.Cut(after, "\n")
	_, feedback, _ := strings.Cut(trailer, "User feedback on this plan: ")
	return claudePlan{text: cmp.Or(plan, text), feedback: feedback, earlierLog: path}, true
}

// claudeEarlierPart finds the planning session. Of the path that the log gives it takes only the
// file's name, and looks for that beside the log.
func claudeEarlierPart(ctx context.Context, log Log) (_ part, isNamed bool) {
	plan, approved := claudeOpeningPlan(ctx, log)
	if plan.earlierLog == "" {
		return part{}, false
	}

	folder := filepath.Dir(log.Path)
	id, isLog := strings.CutSuffix(lastElement(plan.earlierLog), ".jsonl")
	if !isLog || !isPlainID(id) {
		return part{}, true
	}
	path := filepath.Join(folder, id+".jsonl")
	if _, err := resolveInside(folder, path); err != nil {
		return part{}, true
	}

	// Two projects can share a folder of logs, as its name drops their punctuation.
	earlier, err := identify(ctx, "", path, log.format)
	isSameProject := isInside(earlier.Dir, log.Dir) || isInside(log.Dir, earlier.Dir)
	if err != nil || !isSameProject {
		return part{}, true
	}
	return part{log: earlier, size: claudePlanEnd(ctx, earlier, approved)}, true
}

// claudeOpeningPlan returns the plan that a log starts with, if any, and its time.
func claudeOpeningPlan(ctx context.Context, log Log) (claudePlan, time.Time) {
	src := openFile(log.Path, maxHeaderBytes) // reading the log reports any error
	defer src.close()

	for l := range src.head(ctx) {
		rec, _ := l.record()
		r := fieldsOf(rec)
		if r.get("type").Str == "assistant" {
			break
		}
		if plan, ok := claudePlanIn(r, contentText(claudeContent(r))); ok {
			return plan, timeOf(r.get("timestamp"))
		}
	}
	return claudePlan{}, time.Time{}
}

// claudePlanEnd returns the offset after the call that put the approved plan to the user. What
// follows is no part of the conversation: the session was closed there, or resumed for itself.
func claudePlanEnd(ctx context.Context, log Log, approved time.Time) int64 {
	src := openFile(log.Path, maxConvertedBytes) // reading the log reports any error
	defer src.close()

	for l := range src.backward(ctx, 0) {
		if !strings.Contains(l.text, `"ExitPlanMode"`) {
			continue
		}
		rec, _ := l.record()
		putsPlan := rec.Get("type").Str == "assistant" && rec.Get(`message.content.#(name=="ExitPlanMode")`).Exists()
		if putsPlan && !timeOf(rec.Get("timestamp")).After(approved) {
			return l.end
		}
	}
	return math.MaxInt64
}
