package logs

import (
	"context"
	"iter"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// codexDayFolder is the time layout of the folder that holds one day's logs.
const codexDayFolder = "sessions/2006/01/02"

// codex is the format of Codex, which calls its logs rollouts.
func codex() format {
	return format{
		client:         "codex",
		folder:         clientFolder("codex", ""),
		patterns:       codexPatterns("rollout-*"),
		recentPatterns: codexRecentPatterns,
		pathsByID:      codexPaths,
		readHeader:     codexHeader,
		findRewinds:    codexRewinds,
		earlierPart:    codexEarlierPart,
		subagentLogs:   codexSubagentLogs,
		newReader:      func(out *stream) reader { return &codexReader{out: out} },
	}
}

// codexPatterns match the rollouts whose name without its extensions matches name.
func codexPatterns(name string) (patterns []string) {
	for _, folder := range []string{"sessions/*/*/*/", "archived_sessions/"} {
		patterns = append(patterns, folder+name+".jsonl", folder+name+".jsonl"+compressedExt)
	}
	return patterns
}

func codexRecentPatterns(string) []string {
	today := time.Now()
	yesterday := today.AddDate(0, 0, -1)
	return []string{
		today.Format(codexDayFolder) + "/rollout-*.jsonl",
		yesterday.Format(codexDayFolder) + "/rollout-*.jsonl",
	}
}

// codexPaths returns the last file of a thread. A later one is named after the thread
// and itself. As a user's rollouts pile up for ever, it looks only from the day before
// the time in the id, if that holds one.
func codexPaths(folder, id string) []string {
	days := []string{"sessions/*/*/*"}
	if started, ok := timeOfUUID(id); ok {
		days = codexDays(started, time.Now())
	}

	var paths []string
	for _, day := range days {
		paths = append(paths, glob(folder, day+"/rollout-*-"+id+"*.jsonl")...)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		_, rest := cutLast(path, id)
		return rest != ".jsonl" && !strings.HasPrefix(rest, "_")
	})
	slices.Sort(paths)
	return paths[max(len(paths)-1, 0):]
}

// codexDays returns the folders of the days of a span, and of one more at each end, as
// they are named in local time. Of a long span it returns the first and the last.
func codexDays(from, to time.Time) (days []string) {
	const atEachEnd = 7

	for offset := -1; offset <= atEachEnd; offset++ {
		days = append(days,
			from.AddDate(0, 0, offset).Format(codexDayFolder),
			to.AddDate(0, 0, -offset).Format(codexDayFolder))
	}
	slices.Sort(days)
	firstDay := slices.Index(days, from.AddDate(0, 0, -1).Format(codexDayFolder))
	return slices.Compact(days[firstDay:])
}

// codexHome returns Codex's folder, given the path of a rollout in it.
func codexHome(path string) string {
	if dir := filepath.Dir(path); filepath.Base(dir) == "archived_sessions" {
		return filepath.Dir(dir)
	}
	return filepath.Join(path, "../../../../..")
}

// codexEarlierPart finds the file that a rollout names as the base of its history.
func codexEarlierPart(ctx context.Context, log Log) (_ part, isNamed bool) {
	if !isPlainID(log.base.id) {
		return part{}, log.base.id != ""
	}
	for _, pattern := range codexPatterns("rollout-*" + log.base.id) {
		for _, path := range glob(codexHome(log.Path), pattern) {
			if earlier, err := identify(ctx, "", path, codex()); err == nil && path != log.Path {
				return part{log: earlier, size: max(log.base.size, 0)}, true
			}
		}
	}
	return part{}, true
}

// codexSubagentLogs looks at the start of each rollout of the conversation's days.
func codexSubagentLogs(ctx context.Context, log Log) (paths []string) {
	started, ok := timeOfUUID(log.ID)
	if !ok {
		started = log.Updated
	}
	for _, day := range codexDays(started, log.Updated) {
		for _, path := range glob(codexHome(log.Path), day+"/rollout-*.jsonl") {
			// The names start with the time, so a subagent's comes after its parent's.
			if filepath.Base(path) <= filepath.Base(log.Path) && log.base.id == "" {
				continue
			}
			if other, err := identify(ctx, "", path, codex()); err == nil && other.parent == log.ID && log.ID != "" {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// timeOfUUID returns the time in a UUID of version 7, whose first two groups
// are Unix milliseconds. It reports false for any other id.
func timeOfUUID(id string) (time.Time, bool) {
	const (
		length    = 36
		versionAt = 14
	)
	if len(id) != length || id[versionAt] != '7' {
		return time.Time{}, false
	}

	millis, _ := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	return time.UnixMilli(millis).UTC(), true
}

// codexHeader also takes the context of a turn, for a rollout whose first line is damaged, or
// else one of the events that follow that.
func codexHeader(rec gjson.Result, log *Log) bool {
	if kind := rec.Get("type").Str; kind != "session_meta" && kind != "turn_context" {
		event := rec.Get("payload.type").Str
		return kind == "event_msg" && (event == "item_completed" || event == "agent_message")
	}

	meta := rec.Get("payload")
	log.ID = meta.Get("id").Str
	log.Dir = meta.Get("cwd").Str
	log.Version = meta.Get("cli_version").Str
	log.Headless = meta.Get("source").Str == "exec"
	log.base = logStart{
		id:   strings.Clone(meta.Get("history_base.thread_id").Str),
		size: meta.Get("history_base.end_byte_offset").Int(),
	}

	parent := firstField(meta, "parent_thread_id", "source.subagent.thread_spawn.parent_thread_id").Str
	log.subagent = parent != "" || meta.Get("source.subagent").Exists() || meta.Get("thread_source").Str == "subagent"
	// A fork without a base starts with a copy of its parent's history, which must not be read twice.
	if log.base.id != "" || meta.Get("forked_from_id").Str == "" {
		log.parent = strings.Clone(parent)
	}
	return true
}

// codexRewinds drops as many of the latest turns as each rollback names. A turn
// starts with the user's message.
func codexRewinds(lines iter.Seq[line], drop func(from, to int64)) (forked int) {
	// turnsToDrop are still to be found, and the next of them ends at the offset turnEnd.
	var turnsToDrop, turnEnd int64

	for l := range lines {
		if turnsToDrop == 0 && !strings.Contains(l.text, `"thread_rolled_back"`) {
			continue
		}

		payload := gjson.Get(l.text, "payload")
		switch payload.Get("type").Str {
		case "thread_rolled_back":
			if turnsToDrop == 0 {
				turnEnd = l.end
			}
			turnsToDrop += min(max(payload.Get("num_turns").Int(), 0), math.MaxInt32)
		case "user_message", "item_completed":
			itemType := payload.Get("item.type").Str
			startsTurn := itemType == "" || itemType == "UserMessage"
			if startsTurn && turnsToDrop > 0 {
				drop(l.start, turnEnd)
				turnsToDrop--
				turnEnd = l.start
			}
		}
	}
	return 0
}
