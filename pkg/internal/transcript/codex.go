package transcript

import (
	"iter"
	"math"
	"path/filepath"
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
		patterns:       []string{"sessions/*/*/*/rollout-*.jsonl", "archived_sessions/rollout-*.jsonl"},
		recentPatterns: codexRecentPatterns,
		pathsByID:      codexPaths,
		readHeader:     codexHeader,
		findRewinds:    codexRewinds,
		newReader:      func(out *stream) reader { return &codexReader{out: out} },
	}
}

func codexRecentPatterns(string) []string {
	today := time.Now()
	yesterday := today.AddDate(0, 0, -1)
	return []string{
		today.Format(codexDayFolder) + "/rollout-*.jsonl",
		yesterday.Format(codexDayFolder) + "/rollout-*.jsonl",
	}
}

// codexPaths looks only at the days around the time in the id, if it holds one,
// because a user's rollouts pile up for ever.
func codexPaths(folder, id string) []string {
	name := "rollout-*-" + id + ".jsonl"
	started, ok := timeOfUUID(id)
	if !ok {
		return glob(filepath.Join(folder, "sessions"), "*/*/*/"+name)
	}

	var paths []string
	for days := -1; days <= 1; days++ {
		day := started.AddDate(0, 0, days).Format(codexDayFolder)
		paths = append(paths, glob(folder, day+"/"+name)...)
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

func codexHeader(rec gjson.Result, log *Log) bool {
	if rec.Get("type").Str != "session_meta" {
		return false
	}

	meta := rec.Get("payload")
	log.ID = meta.Get("id").Str
	log.Dir = meta.Get("cwd").Str
	log.Version = meta.Get("cli_version").Str
	log.subagent = meta.Get("parent_thread_id").Str != "" ||
		meta.Get("source.subagent").Exists() ||
		meta.Get("thread_source").Str == "subagent"
	return true
}

// codexRewinds drops as many of the latest turns as each rollback names. A turn
// starts with the user's message.
func codexRewinds(lines iter.Seq[line], drop func(from, to int64)) {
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
}
