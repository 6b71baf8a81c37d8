package transcript

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

const cursorLogs = "agent-transcripts"

func cursor() format {
	return format{
		client:   "cursor",
		folder:   below("cursor", "projects"),
		patterns: []string{"*/" + cursorLogs + "/*/*.jsonl", "*/" + cursorLogs + "/*.jsonl"},
		locate:   func(folder, id string) []string { return inEach(folder, filepath.Join(cursorLogs, id, id+".jsonl")) },
		header: func(rec gjson.Result, log *Log) bool {
			if rec.Get("role").Str == "" || !rec.Get("message").IsObject() {
				return false
			}
			log.ID = strings.TrimSuffix(filepath.Base(log.Path), ".jsonl")
			return true
		},
		place:  cursorPlace,
		reader: func(out *stream) func(gjson.Result) { return func(rec gjson.Result) { readCursor(out, rec) } },
	}
}

// cursorPlace works out the folder from its slug, which is all that Cursor keeps.
func cursorPlace(_ gjson.Result, path, root string) string {
	project, _, _ := strings.Cut(path, string(filepath.Separator)+cursorLogs+string(filepath.Separator))
	return placeBySlug(filepath.Base(project), root)
}

// readCursor reads a log that has no times, no model and no tool results.
func readCursor(out *stream, rec gjson.Result) {
	content := rec.Get("message.content")
	switch rec.Get("role").Str {
	case "user":
		text := words(content)
		if query, ok := inside(text, "user_query"); ok {
			text = query
		}
		out.say(Request, without(text, "timestamp", "user_info", "attached_files", "system_reminder", "system_notification"))
	case "assistant":
		out.say(Reply, words(content))
		for part := range each(content) {
			if part.Get("type").Str == "tool_use" {
				out.complete(toolEvents(part.Get("name").Str, part.Get("input")), result{})
			}
		}
	default:
		if rec.Get("type").Str != "turn_ended" {
			return
		}
		switch message := rec.Get("error").String(); rec.Get("status").Str {
		case "error":
			out.end(Classify(message), message)
		case "aborted":
			out.end(Interrupted, "")
		}
	}
}
