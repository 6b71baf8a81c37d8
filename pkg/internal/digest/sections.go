package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/transcript"
)

// The lengths of a body's texts at full scale, in bytes.
const (
	parentGoalLength     = 1500
	summaryLength        = 7000
	openingRequestLength = 5000
	laterRequestLength   = 600
	lastRequestLength    = 2500 // more, as it was being worked on
	lastReplyLength      = 2500
	stopMessageLength    = 400
	taskLength           = 300
	cancelledTaskLength  = 200
	commandLength        = 300
	errorLineLength      = 300
)

// The most items of a body's lists at full scale.
const (
	shownFiles          = 40
	shownTasks          = 30
	shownCancelledTasks = 10
	shownChecks         = 10
	shownFailures       = 12
)

// writeGoal states the task from the best source that there is, and then gives
// the summary and the requests that this leaves.
func (w *bodyWriter) writeGoal() {
	summary := w.digest.summary
	laterRequests := w.digest.requests
	opening, hasOpening := w.digest.openingRequest()

	switch {
	case w.facts.ParentGoal != "":
		w.printf("%s\n", leadingText("Picked up", w.fit(w.facts.ParentGoal, parentGoalLength)))
	case hasOpening:
		w.writeOpeningRequest(w.fit(opening, openingRequestLength))
		laterRequests = laterRequests[1:]
	case summary != "":
		statement := firstStatement(w.fit(summary, summaryLength))
		w.printf("%s\n", leadingText("Summarised", shorten(statement, goalLineLength)))
	default:
		w.printf("Not known, as no request was found. Ask the user what the work is for.\n")
	}

	if summary != "" {
		w.printf("\nThe client's summary of the earlier conversation:\n\n%s", codeBlock(w.fit(summary, summaryLength)))
	}
	w.writeLaterRequests(laterRequests)
}

// writeOpeningRequest writes a request of several lines twice: its start as
// prose, which is what a goal is quoted by, and the whole as it was typed.
func (w *bodyWriter) writeOpeningRequest(text string) {
	if !strings.Contains(text, "\n") {
		w.printf("%s\n", leadingText("Request", text))
		return
	}
	w.printf("%s\n\n", leadingText("Request", shorten(oneLine(text), goalLineLength)))
	w.printf("%s", codeBlock(text))
}

// writeLaterRequests lists as many of the last requests as the scale allows.
func (w *bodyWriter) writeLaterRequests(requests []request) {
	if len(requests) > 0 {
		w.printf("\n")
	}

	leftOut := max(len(requests)-w.scaledCount(maxRequests), 0)
	w.writeLeftOut(w.digest.omitted+leftOut, "instructions, which came before these")

	shown := requests[leftOut:]
	for i, r := range shown {
		length := laterRequestLength
		if i == len(shown)-1 {
			length = lastRequestLength
		}
		w.printf("- Then: %s\n", inlineText(w.fit(r.text, length)))
	}
}

func (w *bodyWriter) writeKeyFiles() {
	files := w.keyFiles()
	if len(files) == 0 {
		w.printf("No edited or uncommitted file was found.\n")
		return
	}

	shown := firstItems(files, w.scaledCount(shownFiles))
	for _, file := range shown {
		w.writeCodeItem(shorten(w.sanitize(file.path), pathLength), file.remark)
	}
	w.writeLeftOut(len(files)-len(shown), "files")
}

// keyFile is a file's path, and what the log and git say about it.
type keyFile struct{ path, remark string }

// keyFiles returns the files that the agent edited, the latest first, and then
// the other uncommitted ones.
func (w *bodyWriter) keyFiles() []keyFile {
	gitRemarks := map[string]string{}
	for _, change := range w.facts.Changes {
		gitRemarks[change.Path] = change.State + " in git"
	}

	var files []keyFile
	for _, path := range w.digest.Edited() {
		remark := "edited by the agent"
		if w.facts.GitKnown {
			remark += "; " + cmp.Or(gitRemarks[path], "git shows no uncommitted change")
		}
		files = append(files, keyFile{path: path, remark: remark})
	}
	for _, change := range w.facts.Changes {
		if w.digest.files.get(change.Path) == nil {
			files = append(files, keyFile{path: change.Path, remark: gitRemarks[change.Path]})
		}
	}
	return files
}

// writeCompleted always starts with a task or a whole sentence, because the
// prompt quotes the section's first line.
func (w *bodyWriter) writeCompleted() {
	completed := w.digest.tasks.filter(isCompleted)
	if len(completed) == 0 {
		w.printf("No task is marked as done.\n")
	}
	w.writeTasks(completed, "[x]")

	if reply := w.digest.lastReply; reply != "" {
		w.printf("\nThe agent's last words:\n\n%s", codeBlock(w.fit(reply, lastReplyLength)))
	}
}

func (w *bodyWriter) writeTasks(tasks []transcript.Task, checkbox string) {
	shown := firstItems(tasks, w.scaledCount(shownTasks))
	for _, task := range shown {
		status := w.statusRemark(task.Status)
		w.printf("- %s %s%s\n", checkbox, leadingText("Item", w.fit(task.Text, taskLength)), status)
	}
	w.writeLeftOut(len(tasks)-len(shown), "tasks")
}

// statusRemark returns a remark such as " (in progress)", or "" for a status that
// the checkbox shows. It has no colon, which would make a label of the task's text.
func (w *bodyWriter) statusRemark(status string) string {
	if status == "" || status == statusCompleted || status == statusPending {
		return ""
	}

	words := inlineText(strings.ReplaceAll(w.fit(status, minLength), "_", " "))
	return " (" + strings.ReplaceAll(words, ":", " ") + ")"
}

func (w *bodyWriter) writeNextSteps() {
	w.printf("Stopped at: %s.", describeStop(w.digest.Stop))
	if message := w.digest.Message; message != "" {
		w.printf(" The client said: %s", codeSpan(w.fit(message, stopMessageLength)))
	}
	w.printf("\n")

	if command := w.digest.openCommand; command != "" {
		w.printf("\nThe log has no result for the last command, %s.\n", codeSpan(w.fit(command, commandLength)))
	}

	if open := w.digest.tasks.filter(isOpen); len(open) > 0 {
		w.printf("\n")
		w.writeTasks(open, "[ ]")
	}

	if cancelled := w.digest.tasks.filter(isCancelled); len(cancelled) > 0 {
		w.printf("\n")
		for _, task := range firstItems(cancelled, w.scaledCount(shownCancelledTasks)) {
			w.printf("Cancelled task: %s\n", inlineText(w.fit(task.Text, cancelledTaskLength)))
		}
	}
}

// describeStop says how a conversation stopped, in words that can follow "Stopped at".
func describeStop(stop transcript.Stop) string {
	switch stop {
	case transcript.Limit:
		return "a rate or usage limit"
	case transcript.Errored:
		return "an error"
	case transcript.Interrupted:
		return "an interruption by the user"
	case transcript.Replied:
		return "a reply from the agent"
	case transcript.Unfinished:
		return "the middle of a turn, for a reason that the log does not give"
	}
	return "an unknown point"
}

func (w *bodyWriter) writeChecks() {
	commands := w.digest.checks.keys()
	if len(commands) == 0 {
		w.printf("No test command was found.\n")
		return
	}

	for _, command := range firstItems(commands, w.scaledCount(shownChecks)) {
		w.writeCodeItem(w.fit(command, commandLength), w.describeCheck(command))
	}
}

// describeCheck says how the last run of one of the digest's checks ended.
func (w *bodyWriter) describeCheck(command string) string {
	run := w.digest.checks.get(command)
	switch {
	case run.outcome == transcript.NoResult:
		return "the log has no result for its last run"
	case run.outcome == transcript.Failed:
		return "its last run failed"
	case !hidesStatus(command):
		return "its last run passed"
	}

	text := "result not known, as the line hides the check's exit status"
	if line := w.quoteErrorLine(run.output); line != "" {
		text += "; its last run printed " + line
	}
	return text
}

// writeFailures lists the commands that still fail, which matter most, and then
// those that passed later. Within each group, the one that failed last comes first.
func (w *bodyWriter) writeFailures() {
	var stillFailing, passedLater []string
	for _, command := range w.digest.failures.keys() {
		if w.digest.failures.get(command).passedLater {
			passedLater = append(passedLater, command)
		} else {
			stillFailing = append(stillFailing, command)
		}
	}
	commands := slices.Concat(stillFailing, passedLater)
	if len(commands) == 0 {
		return
	}

	w.printf("\nCommands that failed:\n\n")
	shown := firstItems(commands, w.scaledCount(shownFailures))
	for _, command := range shown {
		w.writeCodeItem(w.fit(command, commandLength), w.describeFailure(command))
	}
	if len(shown) < len(commands) {
		w.printf("- Others are left out for space.\n")
	}
}

// describeFailure tells the history of one of the digest's failures.
func (w *bodyWriter) describeFailure(command string) string {
	f := w.digest.failures.get(command)

	text := "failed"
	if f.count > 1 {
		text = fmt.Sprintf("failed %d times, last", f.count)
	}
	if f.exit != 0 {
		text += fmt.Sprintf(" with exit %d", f.exit)
	} else {
		text += " with no exit code"
	}
	if line := w.quoteErrorLine(f.output); line != "" {
		text += " and " + line
	}

	switch {
	case !f.passedLater:
		return text + "; did not pass afterwards"
	case hidesStatus(command):
		return text + "; exited 0 later"
	}
	return text + "; passed later"
}

// quoteErrorLine returns the [errorLine] of an output as code, or "" if the output is blank.
func (w *bodyWriter) quoteErrorLine(output string) string {
	line := errorLine(w.sanitize(output))
	if line == "" {
		return ""
	}
	return codeSpan(shorten(line, w.scaledLength(errorLineLength)))
}
