package logs

import (
	"cmp"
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
	switch strings.ToLower(name) {
	case "bash", "shell", "powershell", "run_shell_command", "exec_command", "shell_command", "execute",
		"execute_command", "run_terminal_cmd", "run_terminal_command_v2":
		return commandEvents(commandLine(firstField(input, "command", "cmd")), firstField(input, dirKeys...).Str)
	case "apply_patch", "applypatch":
		return patchEvents(cmp.Or(input.Str, firstField(input, "input", "patch", "patchText").Str))
	case "todowrite", "write_todos", "update_plan", "todo_write", "todolist":
		// Without a list, such a tool only reads.
		if !firstField(input, taskListKeys...).Exists() {
			return []Event{{Kind: Call, Text: name}}
		}
		return []Event{planEvent(input)}
	case "askuserquestion", "ask_user_question", "ask_user", "question", "request_user_input", "ask_question":
		return questionEvents(input)
	case "exitplanmode", "exit_plan_mode":
		return []Event{{Kind: Remark, Occasion: Approval, Text: firstField(input, "plan", "summary", "plan_path").Str}}
	case "write_stdin", "read_bash", "write_bash", "read_powershell", "write_powershell", "bashoutput", "taskoutput",
		"stop_bash", "stop_powershell", "killshell", "taskstop":
		job := firstField(input, "session_id", "shellId", "bash_id", "shell_id", "task_id").String()
		return []Event{{Kind: Call, Text: name, polls: strings.Clone(job)}}
	case "agent", "task", "workflow", "monitor":
		return []Event{{Kind: Call, Text: strings.TrimSpace(name + " " + input.Get("description").Str)}}
	}

	path := firstField(input, pathKeys...).Str
	if path != "" && editsFile(name, input) {
		return []Event{{Kind: Edit, Text: path}}
	}
	return []Event{{Kind: Call, Text: strings.TrimSpace(name + " " + path)}}
}

// The names of the arguments that hold a tool's file, a command's folder and a list of tasks.
var (
	pathKeys = []string{
		"file_path", "filePath", "path", "notebook_path", "target_file", "relative_path", "relativeWorkspacePath",
	}
	dirKeys      = []string{"workdir", "dir_path", "working_directory", "directory", "cwd"}
	taskListKeys = []string{"todos", "plan", "todoList"}
)

// editVerbs are the words in a tool's name that say that it changes its file.
var editVerbs = []string{
	"write", "edit", "editor", "multiedit", "notebookedit", "create", "replace", "strreplace", "insert", "append",
	"delete", "patch",
}

// editsFile goes by a tool's name, so that it also knows those of MCP servers. One
// that is given a repository acts on a remote.
func editsFile(name string, input gjson.Result) bool {
	_, tool := cutLast(strings.ToLower(name), "__")
	words := strings.FieldsFunc(tool, func(r rune) bool { return !isAlnum(r) })
	if !slices.ContainsFunc(words, func(word string) bool { return slices.Contains(editVerbs, word) }) {
		return false
	}
	isRemote := firstField(input, "repo", "repository", "repository_full_name").Exists()
	return !isRemote && !slices.Contains(words, "directory") && input.Get("command").Str != "view"
}

// cutLast splits text at the last separator. Without one, all of it comes after.
func cutLast(text, separator string) (before, after string) {
	at := strings.LastIndex(text, separator)
	if at < 0 {
		return "", text
	}
	return text[:at], text[at+len(separator):]
}

// commandEvents returns a Command, and before it the edits of a patch that it applies.
func commandEvents(line, dir string) []Event {
	var events []Event
	if strings.Contains(line, "apply_patch") {
		events = patchEvents(line)
	}
	events = append(events, Event{Kind: Command, Text: line})
	for i := range events {
		events[i].Dir = dir
	}
	return events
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

// patchEvents returns an Edit for each file of a patch.
func patchEvents(patch string) []Event {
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
	list := firstField(input, taskListKeys...)
	if list.Type == gjson.String {
		plan.Tasks = tasksInText(list.Str)
	}
	for item := range elements(list) {
		if len(plan.Tasks) == maxItems {
			break
		}
		text := firstField(item, "content", "title", "description", "step")
		plan.Tasks = append(plan.Tasks, newTask(item.Get("id"), text, item.Get("status")))
	}
	return plan
}

// taskStatuses are other words for the statuses that most clients use.
var taskStatuses = map[string]string{
	"done": "completed", "x": "completed", " ": "pending", "not-started": "pending", "in-progress": "in_progress",
}

// tasksInText reads a list whose lines are like "1. [pending] Test it" or "- [x] Test it".
func tasksInText(list string) (tasks []Task) {
	for line := range strings.Lines(list) {
		_, rest, _ := strings.Cut(line, "[")
		status, text, ok := strings.Cut(rest, "] ")
		if ok && len(tasks) < maxItems {
			text = strings.TrimSpace(text)
			tasks = append(tasks, newTask(gjson.Result{}, gjson.Result{Str: text}, gjson.Result{Str: status}))
		}
	}
	return tasks
}

// newTask returns a task that shares no memory with the log's line.
func newTask(id, text, status gjson.Result) Task {
	return Task{
		ID:     strings.Clone(id.String()),
		Text:   strings.Clone(text.Str),
		Status: strings.Clone(cmp.Or(taskStatuses[status.Str], status.Str)),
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
	before, after := cutLast(output, marker)
	code, _, ok := parseExitCode(after)
	if !ok || after == output {
		return output, 0
	}
	return before, code
}

// wordAfter returns the id or the number that follows the first marker in text, or "".
func wordAfter(text, marker string) string {
	_, rest, _ := strings.Cut(text, marker)
	end := strings.IndexFunc(rest, func(r rune) bool { return !isAlnum(r) && r != '-' && r != '_' })
	if end < 0 {
		return rest
	}
	return rest[:end]
}

// exitedAfter returns the result that the exit code after the first marker in text gives.
func exitedAfter(text, marker, output string) (result, bool) {
	code, err := strconv.Atoi(wordAfter(text, marker))
	return exited(code, output), err == nil
}
