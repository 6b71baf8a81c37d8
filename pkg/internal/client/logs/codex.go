package logs

import (
	"cmp"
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
const codexDayFolder = "2006/01/02"

// codex is the format of Codex, which calls its logs rollouts.
var codex = &format{
	client:       "codex",
	locate:       codexLocate,
	readHeader:   codexHeader,
	findRewinds:  codexRewinds,
	earlierPart:  codexEarlierPart,
	subagentLogs: codexSubagentLogs,
	newReader:    func(out *stream) reader { return &codexReader{out: out} },
}

// codexLocate returns the last file of a thread. A later one is named after the thread
// and itself. As a user's rollouts pile up for ever, it looks only from the day before
// the time in the id, if that holds one.
func codexLocate(folder, pattern, id string) []string {
	patterns := []string{pattern}
	if started := timeOfUUID(id); !started.IsZero() {
		patterns = narrowed(pattern, codexDays(started, time.Now()))
	}

	paths := slices.DeleteFunc(glob(folder, patterns...), func(path string) bool {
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
	if !isPlainID(log.baseID) {
		return part{}, log.baseID != ""
	}
	for _, pattern := range log.format.where().Patterns {
		for _, path := range glob(codexHome(log.Path), strings.Replace(pattern, "*.", "*"+log.baseID+".", 1)) {
			if earlier, err := identify(ctx, "", path, log.format); err == nil && path != log.Path {
				return part{log: earlier, size: max(log.baseSize, 0)}, true
			}
		}
	}
	return part{}, true
}

// codexSubagentLogs looks at the start of each rollout of the conversation's days.
func codexSubagentLogs(ctx context.Context, log Log) (paths []string) {
	days := codexDays(cmp.Or(timeOfUUID(log.ID), log.Updated), log.Updated)
	for _, path := range glob(codexHome(log.Path), narrowed(log.format.where().Patterns[0], days)...) {
		// The names start with the time, so a subagent's comes after its parent's.
		if filepath.Base(path) <= filepath.Base(log.Path) && log.baseID == "" {
			continue
		}
		if other, err := identify(ctx, "", path, log.format); err == nil && other.parent == log.ID && log.ID != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// timeOfUUID returns the time in a UUID of version 7, whose first two groups
// are Unix milliseconds. It returns zero for any other id.
func timeOfUUID(id string) time.Time {
	const length, versionAt = 36, 14
	if len(id) != length || id[versionAt] != '7' {
		return time.Time{}
	}
	millis, _ := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	return time.UnixMilli(millis).UTC()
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
	log.baseID = meta.Get("history_base.thread_id").Str
	log.baseSize = meta.Get("history_base.end_byte_offset").Int()

	parent := firstField(meta, "parent_thread_id", "source.subagent.thread_spawn.parent_thread_id").Str
	isMarked := meta.Get("source.subagent").Exists() || meta.Get("thread_source").Str == "subagent"
	log.isSecondary = parent != "" || isMarked
	// A fork without a base starts with a copy of its parent's history, which must not be read twice.
	if log.baseID != "" || meta.Get("forked_from_id").Str == "" {
		log.parent = parent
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
