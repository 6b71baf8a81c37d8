package logs

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// claude is the format of Claude Code, which has a folder of logs for each project.
func claude() format {
	return format{
		client:         "claude-code",
		folder:         clientFolder("claude-code", "projects"),
		patterns:       []string{"*/*.jsonl"},
		recentPatterns: func(root string) []string { return []string{claudeSlug(root) + "/*.jsonl"} },
		pathsByID:      func(folder, id string) []string { return inEachSubfolder(folder, id+".jsonl") },
		readHeader:     claudeHeader,
		findDir:        dirOfFolderName,
		findRewinds:    treeRewindFinder(claudeNode),
		earlierPart:    claudeEarlierPart,
		subagentLogs:   claudeSubagentLogs,
		newReader:      func(out *stream) reader { return &claudeReader{out: out} },
	}
}

// claudeSlug returns the name of the folder that holds the logs of the project in dir.
func claudeSlug(dir string) string {
	return strings.Map(func(r rune) rune {
		if isAlnum(r) {
			return r
		}
		return '-'
	}, dir)
}

// claudeHeader takes the first message for the header, as the log has no other.
func claudeHeader(rec gjson.Result, log *Log) bool {
	r := parseClaude(rec)
	// Qwen Code's records are alike, but their messages have parts in place of content.
	if !r.isMessage() || !r.message.get("content").Exists() {
		return false
	}

	// The id is the file's name, because a forked conversation starts with records that carry the old id.
	log.ID = strings.TrimSuffix(filepath.Base(log.Path), ".jsonl")
	log.Dir = rec.Get("cwd").Str
	log.Version = rec.Get("version").Str
	log.Headless = strings.HasPrefix(rec.Get("entrypoint").Str, "sdk")
	log.subagent = r.fromSubagent
	return true
}

func claudeSubagentLogs(_ context.Context, log Log) []string {
	folder := filepath.Join(strings.TrimSuffix(log.Path, ".jsonl"), "subagents")
	return slices.Concat(glob(folder, "agent-*.jsonl"), glob(folder, "*/*/agent-*.jsonl"))
}

// claudeRecord holds the fields of a record that are needed most often.
type claudeRecord struct {
	kind, id, dir, branch string
	// parent is the id of the record before this one, or null. Across a compaction,
	// logicalParent holds that id instead.
	parent        gjson.Result
	logicalParent string

	message                              fields
	timestamp, attachment, toolUseResult gjson.Result

	// planContent is the plan in the message that starts to carry it out.
	planContent string

	claudeMarks
	fromSubagent bool
	// isSummary is set on the message that a compaction leaves.
	isSummary bool
	// isAPIError is set on an error that is logged as if the model had said it.
	isAPIError bool
}

// parseClaude finds the fields in one pass. The ones that tell a record's kind
// come last, so looking each up would pass over the whole message every time.
func parseClaude(rec gjson.Result) claudeRecord {
	var r claudeRecord
	for f := range fieldsOf(rec).each() {
		value := f.value()
		switch f.key {
		case "type":
			r.kind = value.Str
		case "cwd":
			r.dir = value.Str
		case "gitBranch":
			r.branch = value.Str
		case "uuid":
			r.id = value.Str
		case "parentUuid":
			r.parent = value
		case "logicalParentUuid":
			r.logicalParent = value.Str
		case "timestamp":
			r.timestamp = value
		case "message":
			r.message = fieldsOf(value)
		case "attachment":
			r.attachment = value
		case "toolUseResult":
			r.toolUseResult = value
		case "isSidechain":
			r.fromSubagent = value.Bool()
		case "isMeta":
			r.injected = value.Bool()
		case "origin":
			r.origin = value.Get("kind").Str
		case "promptSource":
			r.promptSource = value.Str
		case "planContent":
			r.planContent = value.Str
		case "isCompactSummary":
			r.isSummary = value.Bool()
		case "isApiErrorMessage":
			r.isAPIError = value.Bool()
		}
	}
	return r
}

func (r *claudeRecord) isMessage() bool { return r.kind == "user" || r.kind == "assistant" }

func claudeNode(rec gjson.Result) node {
	r := parseClaude(rec)
	if r.fromSubagent {
		return node{}
	}

	hasNoParent := r.parent.Raw == "null" && r.logicalParent == ""
	fromUser := r.kind == "user" && !r.injected && !r.isSummary
	content := r.message.get("content")
	return node{
		id:     r.id,
		parent: cmp.Or(r.parent.Str, r.logicalParent),
		// The system record at a compaction has no parent either, but starts nothing new.
		root:    hasNoParent && r.kind != "system",
		leaf:    r.isMessage(),
		request: fromUser && contentText(content) != "",
		result:  fromUser && content.IsArray() && content.Get("0.type").Str == "tool_result",
	}
}
