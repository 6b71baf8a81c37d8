package transcript

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxItems bounds the files of one patch and the tasks of one list.
const maxItems = 1000

// toolEvents returns the events of a tool call, still without its result. The
// clients name their tools and arguments much alike, so one function serves them all.
func toolEvents(name string, input gjson.Result) []Event {
	path := firstField(input, "file_path", "filePath", "path", "notebook_path", "target_file").Str

	switch strings.ToLower(name) {
	case "bash", "shell", "powershell", "run_shell_command", "exec_command", "shell_command":
		return []Event{{Kind: Command, Text: commandLine(firstField(input, "command", "cmd"))}}
	case "write", "edit", "multiedit", "notebookedit", "create", "write_file", "replace", "strreplace", "delete":
		if path != "" {
			return []Event{{Kind: Edit, Text: path}}
		}
	case "apply_patch", "applypatch":
		return patchEvents(input)
	case "todowrite", "write_todos", "update_plan":
		return []Event{planEvent(input)}
	}
	return []Event{{Kind: Call, Text: strings.TrimSpace(name + " " + path)}}
}

// scriptFlags are those after which a shell takes its script, in lower case.
var scriptFlags = []string{"-lc", "-c", "-command"}

// commandLine returns a command, which is a string or an array of words, as it
// would be typed. It leaves out the shell that a client wraps it in.
func commandLine(command gjson.Result) string {
	if !command.IsArray() {
		return strings.TrimSpace(command.Str)
	}
	if slices.Contains(scriptFlags, strings.ToLower(command.Get("1").Str)) {
		return strings.TrimSpace(command.Get("2").Str)
	}
	return joinTexts(command, " ", func(word gjson.Result) string { return word.Str })
}

// patchFilePrefixes start the lines of a patch that name a file.
var patchFilePrefixes = []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "}

// patchEvents returns an Edit for each file of a patch. The input is the patch,
// or an object that holds it.
func patchEvents(input gjson.Result) []Event {
	patch := input.Str
	if input.IsObject() {
		patch = firstField(input, "input", "patch", "patchText").Str
	}

	var events []Event
	for text := range strings.Lines(patch) {
		for _, prefix := range patchFilePrefixes {
			if path, ok := strings.CutPrefix(text, prefix); ok && len(events) < maxItems {
				events = append(events, Event{Kind: Edit, Text: strings.TrimSpace(path)})
			}
		}
	}
	return events
}

// planEvent returns the event of a tool that writes the task list.
func planEvent(input gjson.Result) Event {
	plan := Event{Kind: Plan, Merge: input.Get("merge").Bool()}
	for item := range elements(firstField(input, "todos", "plan")) {
		if len(plan.Tasks) == maxItems {
			break
		}
		text := firstField(item, "content", "description", "step")
		plan.Tasks = append(plan.Tasks, newTask(item.Get("id"), text, item.Get("status")))
	}
	return plan
}

// newTask returns a task that shares no memory with the log's line.
func newTask(id, text, status gjson.Result) Task {
	return Task{
		ID:     strings.Clone(id.String()),
		Text:   strings.Clone(text.Str),
		Status: strings.Clone(status.Str),
	}
}

// parseExitCode reads the exit code that is the first line of text, and returns
// the lines after it.
func parseExitCode(text string) (code int, rest string, ok bool) {
	digits, rest, _ := strings.Cut(text, "\n")
	code, err := strconv.Atoi(strings.TrimSpace(digits))
	return code, rest, err == nil
}

// cutTrailingExitCode splits an output at its last marker, into what precedes
// that and the exit code that follows. Without one, it returns the output and 0.
func cutTrailingExitCode(output, marker string) (before string, code int) {
	i := strings.LastIndex(output, marker)
	if i < 0 {
		return output, 0
	}

	code, _, ok := parseExitCode(output[i+len(marker):])
	if !ok {
		return output, 0
	}
	return output[:i], code
}
