package transcript

import (
	"os"
	"path/filepath"
	"slices"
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

// cursorPlace works out the folder from its slug, which is all that Cursor
// keeps. The slug of app/web is also that of a neighbour app-web, so a
// subfolder counts only if no such neighbour exists.
func cursorPlace(path, root string) string {
	project, _, _ := strings.Cut(path, string(filepath.Separator)+cursorLogs+string(filepath.Separator))
	want := slug(filepath.Base(project))
	if want == slug(root) {
		return root
	} else if !strings.HasPrefix(want, slug(root)+"-") {
		return ""
	}
	found := withSlug(filepath.Dir(root), want)
	if len(found) == 0 || slices.ContainsFunc(found, func(dir string) bool { return !within(root, dir) }) {
		return ""
	}
	return found[0]
}

func withSlug(dir, want string) (found []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch child := filepath.Join(dir, entry.Name()); {
		case !entry.IsDir():
		case slug(child) == want:
			found = append(found, child)
		case strings.HasPrefix(want, slug(child)+"-"):
			found = append(found, withSlug(child, want)...)
		}
	}
	return found
}

func slug(path string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return r < 0x80 && !isAlnum(r) }), "-")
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
