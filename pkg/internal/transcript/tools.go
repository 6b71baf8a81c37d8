package transcript

import (
	"iter"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxItems bounds the files of one patch and the tasks of one list.
const maxItems = 1000

// toolEvents says what a tool call does. The clients name their tools and
// arguments much alike, so one table serves them all.
func toolEvents(name string, input gjson.Result) []Event {
	path := first(input, "file_path", "filePath", "path", "notebook_path", "target_file").Str
	switch strings.ToLower(name) {
	case "bash", "shell", "powershell", "run_shell_command", "exec_command", "shell_command":
		return []Event{{Kind: Command, Text: commandLine(first(input, "command", "cmd"))}}
	case "write", "edit", "multiedit", "notebookedit", "create", "write_file", "replace", "strreplace", "delete":
		if path != "" {
			return []Event{{Kind: Edit, Text: path}}
		}
	case "apply_patch", "applypatch":
		if input.IsObject() {
			input = first(input, "input", "patch", "patchText")
		}
		return patchEvents(input.Str)
	case "todowrite", "write_todos", "update_plan":
		plan := Event{Kind: Plan, Merge: input.Get("merge").Bool()}
		for item := range each(first(input, "todos", "plan")) {
			if len(plan.Tasks) < maxItems {
				plan.Tasks = append(plan.Tasks, task(item.Get("id"), first(item, "content", "description", "step"), item.Get("status")))
			}
		}
		return []Event{plan}
	}
	return []Event{{Kind: Call, Text: strings.TrimSpace(name + " " + path)}}
}

func task(id, text, status gjson.Result) Task {
	return Task{strings.Clone(id.String()), strings.Clone(text.Str), strings.Clone(status.Str)}
}

// commandLine returns a command as it would be typed, without the shell that
// a client wraps it in.
func commandLine(command gjson.Result) string {
	if !command.IsArray() {
		return strings.TrimSpace(command.Str)
	}
	if flag := strings.ToLower(command.Get("1").Str); flag == "-lc" || flag == "-c" || flag == "-command" {
		return strings.TrimSpace(command.Get("2").Str)
	}
	return join(command, " ", func(word gjson.Result) string { return word.Str })
}

func patchEvents(patch string) (events []Event) {
	for text := range strings.Lines(patch) {
		for _, prefix := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if path, ok := strings.CutPrefix(text, prefix); ok && len(events) < maxItems {
				events = append(events, Event{Kind: Edit, Text: strings.TrimSpace(path)})
			}
		}
	}
	return events
}

// first returns the first of the fields that an object has.
func first(object gjson.Result, keys ...string) gjson.Result {
	for _, key := range keys {
		if value := object.Get(key); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

// each yields the elements of an array without holding them all.
func each(array gjson.Result) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		if array.IsArray() {
			array.ForEach(func(_, value gjson.Result) bool { return yield(value) })
		}
	}
}

// join puts together the texts of an array's elements, up to about MaxText.
func join(array gjson.Result, separator string, text func(gjson.Result) string) string {
	var texts []string
	size := 0
	for element := range each(array) {
		if t := text(element); t != "" && size < MaxText {
			texts, size = append(texts, t), size+len(t)
		}
	}
	return strings.Join(texts, separator)
}

// words returns the text of a message's content: a string, or a list of parts.
func words(content gjson.Result) string {
	if content.Type == gjson.String {
		return content.Str
	}
	return join(content, "\n", func(part gjson.Result) string {
		if part.Get("thought").Bool() {
			return ""
		}
		return part.Get("text").Str
	})
}

// inside returns what the first element called tag holds.
func inside(text, tag string) (string, bool) {
	_, rest, ok := strings.Cut(text, "<"+tag+">")
	content, _, _ := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(content), ok
}

// without removes the elements that a client adds to the user's words. They
// start a line; a tag in the middle of a sentence is the user's own.
func without(text string, tags ...string) string {
	for _, tag := range tags {
		if !strings.Contains(text, "<"+tag) {
			continue
		}
		var kept strings.Builder
		for text != "" {
			rest, ok := strings.CutPrefix(strings.TrimLeft(text, " \t"), "<"+tag)
			if ok && (strings.HasPrefix(rest, ">") || strings.HasPrefix(rest, " ")) {
				_, text, _ = strings.Cut(rest, "</"+tag+">")
				continue
			}
			var next string
			next, text, _ = strings.Cut(text, "\n")
			kept.WriteString(next + "\n")
		}
		text = kept.String()
	}
	return strings.TrimSpace(text)
}

// cutCode splits text around a marker that is followed by an exit code. at is
// the marker's place, or negative if there is none.
func cutCode(text, marker string, at int) (before string, code int, after string, ok bool) {
	if at < 0 {
		return text, 0, "", false
	}
	digits, after, _ := strings.Cut(text[at+len(marker):], "\n")
	code, err := strconv.Atoi(strings.TrimSpace(digits))
	if err != nil {
		return text, 0, "", false
	}
	return text[:at], code, after, true
}
