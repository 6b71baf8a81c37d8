package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/transcript"
)

// Why says in words how a conversation stopped.
func Why(stop transcript.Stop) string {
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

func (w *writer) goal() {
	later := w.requests
	switch {
	case w.ParentGoal != "":
		w.printf("%s\n", labelled("Picked up", w.text(w.ParentGoal, 1500)))
	case len(later) > 0 && (w.summary == "" || later[0].serial == 1):
		w.firstRequest(w.text(later[0].text, 5000))
		later = later[1:]
	case w.summary != "":
		w.printf("%s\n", labelled("Summarised", cut(firstStatement(w.text(w.summary, 7000)), 300)))
	default:
		w.printf("Not known, as no request was found. Ask the user what the work is for.\n")
	}
	if w.summary != "" {
		w.printf("\nThe client's summary of the earlier conversation:\n\n%s", fenced(w.text(w.summary, 7000)))
	}
	if len(later) > 0 {
		w.printf("\n")
	}
	shown := later[max(len(later)-w.limit(maxRequests), 0):]
	w.more(w.omitted+len(later)-len(shown), "instructions, which came before these")
	for i, r := range shown {
		limit := 600
		if i == len(shown)-1 {
			limit = 2500 // the one that was being worked on
		}
		w.printf("- Then: %s\n", prose(w.text(r.text, limit)))
	}
}

// firstRequest writes a request that has lines of its own twice: its start as
// prose, which is what a goal is quoted by, and the whole as it was typed.
func (w *writer) firstRequest(text string) {
	if !strings.Contains(text, "\n") {
		w.printf("%s\n", labelled("Request", text))
		return
	}
	w.printf("%s\n\n%s", labelled("Request", cut(oneLine(text), 300)), fenced(text))
}

func (w *writer) keyFiles() {
	states := map[string]string{}
	for _, c := range w.Changes {
		states[c.Path] = c.State + " in git"
	}
	var files []Change
	for _, path := range w.Edited() {
		state := "edited by the agent"
		if w.GitKnown {
			state += "; " + cmp.Or(states[path], "git shows no uncommitted change")
		}
		files = append(files, Change{path, state})
	}
	for _, c := range w.Changes {
		if w.files.get(c.Path) == nil {
			files = append(files, Change{c.Path, states[c.Path]})
		}
	}
	if len(files) == 0 {
		w.printf("No edited or uncommitted file was found.\n")
	}
	shown := some(w, files, 40)
	for _, f := range shown {
		w.item(cut(w.clean(f.Path), maxPath/2), f.State)
	}
	w.more(len(files)-len(shown), "files")
}

func (w *writer) completed() {
	done := slices.DeleteFunc(slices.Clone(w.tasks), func(t transcript.Task) bool { return t.Status != "completed" })
	if len(done) == 0 { // the prompt quotes this section's first line
		w.printf("No task is marked as done.\n")
	}
	w.taskList(done, "[x]")
	if w.lastWords != "" {
		w.printf("\nThe agent's last words:\n\n%s", fenced(w.text(w.lastWords, 2500)))
	}
}

func (w *writer) taskList(tasks []transcript.Task, box string) {
	shown := some(w, tasks, 30)
	for _, t := range shown {
		status := ""
		if t.Status != "" && t.Status != "completed" && t.Status != "pending" {
			status = " (" + prose(strings.ReplaceAll(w.text(t.Status, 0), "_", " ")) + ")"
		}
		w.printf("- %s %s\n", box, labelled("Item", w.text(t.Text, 300))+strings.ReplaceAll(status, ":", " "))
	}
	w.more(len(tasks)-len(shown), "tasks")
}

func (w *writer) nextSteps() {
	w.printf("Stopped at: %s.", Why(w.Stop))
	if w.Message != "" {
		w.printf(" The client said: %s", span(w.text(w.Message, 400)))
	}
	w.printf("\n")
	if w.unanswered != "" {
		w.printf("\nThe log has no result for the last command, %s.\n", span(w.text(w.unanswered, 300)))
	}
	open := slices.DeleteFunc(slices.Clone(w.tasks), func(t transcript.Task) bool { return t.Status == "completed" || t.Status == "cancelled" })
	if len(open) > 0 {
		w.printf("\n")
		w.taskList(open, "[ ]")
	}
	if cancelled := slices.DeleteFunc(slices.Clone(w.tasks), func(t transcript.Task) bool { return t.Status != "cancelled" }); len(cancelled) > 0 {
		w.printf("\n")
		for _, t := range some(w, cancelled, 10) {
			w.printf("Cancelled task: %s\n", prose(w.text(t.Text, 200)))
		}
	}
}

func (w *writer) verification() {
	checks := some(w, w.checks.keys(), 10)
	if len(checks) == 0 {
		w.printf("No test command was found.\n")
	}
	for _, command := range checks {
		w.item(w.text(command, 300), w.lastRun(command))
	}

	// What still fails matters most, and then what failed last.
	failed := w.failures.keys()
	slices.SortStableFunc(failed, func(a, b string) int { return int(w.failures.get(b).last - w.failures.get(a).last) })
	if len(failed) > 0 {
		w.printf("\nCommands that failed:\n\n")
	}
	shown := some(w, failed, 12)
	for _, command := range shown {
		w.item(w.text(command, 300), w.history(command))
	}
	if len(shown) < len(failed) {
		w.printf("- Others are left out for space.\n")
	}
}

func (w *writer) lastRun(command string) string {
	switch r := w.checks.get(command); {
	case r.last == transcript.NoResult:
		return "the log has no result for its last run"
	case r.last == transcript.Failed:
		return "its last run failed"
	case hidesStatus(command):
		text := "result not known, as the line hides the check's exit status"
		if line := w.quote(r.output); line != "" {
			text += "; its last run printed " + line
		}
		return text
	}
	return "its last run passed"
}

// quote returns the telling line of an output as code, or nothing.
func (w *writer) quote(output string) string {
	if line := tellingLine(w.clean(output)); line != "" {
		return span(cut(line, max(w.limit(300), 60)))
	}
	return ""
}

func (w *writer) history(command string) string {
	r, text := w.failures.get(command), "failed"
	if r.failures > 1 {
		text = fmt.Sprintf("failed %d times, last", r.failures)
	}
	if r.exit != 0 {
		text += fmt.Sprintf(" with exit %d", r.exit)
	} else {
		text += " with no exit code"
	}
	if line := w.quote(r.output); line != "" {
		text += " and " + line
	}
	switch {
	case r.last != transcript.Passed:
		return text + "; did not pass afterwards"
	case hidesStatus(command):
		return text + "; exited 0 later"
	}
	return text + "; passed later"
}
