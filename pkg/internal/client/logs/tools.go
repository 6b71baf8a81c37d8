package logs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/lists"
)

// maxItems bounds what is kept of one list in a record, such as the files of a patch or the tasks of a plan.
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
	case "agent", "subagent", "task", "workflow", "monitor":
		return []Event{namedCall(name, input.Get("description").Str)}
	}

	path := firstField(input, pathKeys...).Str
	if path != "" && editsFile(name, input) {
		return []Event{{Kind: Edit, Text: path}}
	}
	return []Event{namedCall(name, path)}
}

func namedCall(name, target string) Event {
	return Event{Kind: Call, Text: strings.TrimSpace(name + " " + target)}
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

// commandEvents returns a Command, and before it the edits of a patch that it applies.
func commandEvents(line, dir string) (events []Event) {
	if strings.Contains(line, "apply_patch") {
		events = patchEvents(line)
	}
	return inDir(dir, append(events, Event{Kind: Command, Text: line}))
}

func inDir(dir string, events []Event) []Event {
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
		plan.Tasks = append(plan.Tasks, newTask(item.Get("id").String(), text.Str, item.Get("status").Str))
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
			tasks = append(tasks, newTask("", strings.TrimSpace(text), status))
		}
	}
	return tasks
}

// newTask returns a task that shares no memory with the log's line.
func newTask(id, text, status string) Task {
	task := Task{ID: id, Text: text, Status: cmp.Or(taskStatuses[status], status)}
	detach(&task.ID, &task.Text, &task.Status)
	return task
}

// maxQuestions bounds the questions of one call.
const maxQuestions = 16

// questionEvents returns an Answer for each question of a call, still without its text.
// Until then, its Job is the key that a result in JSON gives the answer under.
func questionEvents(input gjson.Result) (events []Event) {
	questions := input.Get("questions").Array()
	if input.Get("question").Exists() || input.Get("message").Exists() {
		questions = []gjson.Result{input}
	}

	for i, question := range lists.First(questions, maxQuestions) {
		events = append(events, Event{
			Kind:     Remark,
			Occasion: Answer,
			Subject:  strings.Clone(firstField(question, "question", "message").Str),
			Job:      strings.Clone(cmp.Or(question.Get("id").Str, strconv.Itoa(i))),
			question: strings.Clone(question.Raw),
		})
	}
	return events
}

// approvals start the result of a plan that the user approved. Any other may quote the user's feedback.
var approvals = []string{"User has approved", "User approved", "Plan approved"}

// userResponse completes the remark that a question or a plan has waited for. It
// reports false if the result holds none.
func userResponse(e Event, r result) (Event, bool) {
	if e.Occasion == Approval {
		return e, hasAnyPrefix(r.output, approvals) && r.outcome != Failed && e.Text != ""
	}

	answer := strings.TrimSpace(answerIn(r.output, e))
	remark := Event{Kind: Remark, Occasion: Answer, Subject: e.Subject, Text: answer, BySubagent: e.BySubagent}
	for option := range elements(gjson.Get(e.question, "options")) {
		if meaning := option.Get("description").Str; meaning != "" && option.Get("label").Str == answer {
			remark.Text = answer + ": " + meaning
		}
	}
	isAbsent := strings.HasPrefix(answer, "The user is not available") // as Copilot CLI answers by itself
	return remark, answer != "" && r.outcome != Failed && !isAbsent
}

// answerIn finds the answer to one question in the result of its call, or returns "".
func answerIn(output string, question Event) string {
	if answers := gjson.Get(output, "answers"); answers.IsObject() {
		answer := answers.Get(gjson.Escape(question.Job))
		return cmp.Or(answer.Str, joinTexts(answer.Get("answers"), ", ", gjson.Result.String))
	}
	for _, start := range []string{"User selected: ", "User responded: "} {
		if answer, ok := strings.CutPrefix(output, start); ok {
			return answer
		}
	}

	// Any other result has the form "QUESTION"="ANSWER".
	_, answer, _ := strings.Cut(output, `"`+question.Subject+`"="`)
	if upToNext, _, hasNext := strings.Cut(answer, `"="`); hasNext {
		answer, _ = cutLast(upToNext, `, "`)
	}
	answer = cutAtAny(answer, `". You can now`, `" selected preview:`, `". Read the answers`)
	return strings.TrimSuffix(strings.TrimSuffix(answer, `".`), `"`)
}
