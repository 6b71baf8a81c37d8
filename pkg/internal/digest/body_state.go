package digest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/checks"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/shell"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

// The lengths of texts at the normal scale, in bytes.
const (
	lastReplyLength   = 2600
	noteLength        = 600
	stopMessageLength = 400
	taskLength        = 250
	commandLength     = 160
	pathLength        = 512
)

// The most items of lists at the normal scale.
const (
	shownChanges   = 30
	shownUnchanged = 10
	shownOutside   = 4
	shownActs      = 12
	shownTasks     = 20
	shownDoneTasks = 8
	shownChecks    = 8
	shownJobs      = 5
)

// maxJobAge is for how many later requests a job is named.
const maxJobAge = 2

// writeKeyFiles lists the uncommitted files, first those that the agent edited last, and then
// its other edits.
func (w *bodyWriter) writeKeyFiles() {
	d := w.digest
	states := map[string]string{}
	for _, change := range w.facts.Changes {
		states[change.Path] = change.State + " in git"
	}

	var changes []Change
	var unchanged []string
	for _, path := range d.Edited() {
		if state, isChanged := states[path]; isChanged {
			changes = append(changes, Change{Path: path, State: "edited by the agent; " + state})
		} else {
			unchanged = append(unchanged, path)
		}
	}
	for _, change := range w.facts.Changes {
		if d.files.get(change.Path) == nil {
			changes = append(changes, Change{Path: change.Path, State: states[change.Path]})
		}
	}
	if len(changes)+len(unchanged) == 0 {
		w.printf("No file of this workspace was edited or is uncommitted.\n")
	}

	shown := firstItems(changes, w.scaledCount(shownChanges))
	for _, change := range shown {
		w.writeCodeItem(shorten(w.sanitize(change.Path), pathLength), change.State)
	}
	w.writeLeftOut(len(changes)-len(shown), "uncommitted files")
	if len(unchanged) > 0 && w.facts.GitKnown {
		w.printf("- Edited by the agent; git shows no uncommitted change: %s\n", w.pathList(unchanged, shownUnchanged))
	} else if len(unchanged) > 0 {
		w.printf("- Edited by the agent: %s\n", w.pathList(unchanged, shownChanges))
	}
}

// pathList names the first paths, and counts the rest.
func (w *bodyWriter) pathList(paths []string, count int) string {
	var names []string
	for _, path := range firstItems(paths, w.scaledCount(count)) {
		names = append(names, codeSpan(shorten(w.sanitize(path), pathLength)))
	}
	if more := len(paths) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

// writeCompleted starts with a whole sentence, because the prompt quotes the section's first line.
func (w *bodyWriter) writeCompleted() {
	d := w.digest
	replies := d.history.current().replies
	switch {
	case len(replies) == 0:
		w.printf("The agent has said nothing on the current request.\n")
	case d.Stop == transcript.Replied:
		w.printf("The agent has replied to the current request.\n")
	default:
		w.printf("The agent had not finished the current request.\n")
	}

	w.writeReplies(replies)
	if done := d.tasks.filter(isCompleted); len(done) > 0 && w.tasksAreCurrent() {
		w.printf("\n")
		w.writeTasks(lastItems(done, w.scaledCount(shownDoneTasks)), "[x]")
	}
	w.writeTrail()
}

// writeReplies writes the agent's last words whole, and before them its notes, each in less room.
func (w *bodyWriter) writeReplies(replies []string) {
	if len(replies) == 0 {
		return
	}

	var notes []string
	last := len(replies) - 1
	for i, reply := range replies[:last] {
		// A long note counts for more than its age.
		length := noteLength * 3 / (2 + last - i)
		if len(reply) > 2*noteLength || w.digest.Stop != transcript.Replied {
			length *= 2
		}
		if w.scaled(length) >= minReplyLength && (len(reply) > minLength || i == last-1) {
			notes = append(notes, "Noted: "+w.quote(reply, length))
		}
	}
	w.writeItems(notes)
	w.printf("\nIts last words:\n\n%s", codeBlock(w.condense(replies[last], lastReplyLength)))
}

// writeTrail lists the commits and the like, and the files that were edited outside the workspace.
func (w *bodyWriter) writeTrail() {
	d := w.digest
	var items []string
	acts := lastItems(d.trail.acts, w.scaledCount(shownActs))
	if more := len(d.trail.acts) - len(acts); more > 0 {
		items = append(items, "Left out for space: "+prose.Count(more, "earlier step"))
	}
	for _, a := range acts {
		items = append(items, w.describeAct(a))
	}

	switch {
	case !d.trail.mayHaveCommitted() && d.HasEdits():
		items = append(items, "The agent made no commit")
	case d.trail.commits > 0 && !d.trail.triedPush:
		items = append(items, "The agent ran no push after its last commit")
	}
	isAfterCommit := func(path string) bool { return d.files.get(path).commits == d.trail.commits }
	if later := slices.DeleteFunc(d.Edited(), not(isAfterCommit)); len(later) > 0 && d.trail.commits > 0 {
		items = append(items, "Edited after its last commit: "+w.pathList(later, shownUnchanged))
	}
	if outside := d.outside.keys(); len(outside) > 0 {
		items = append(items, "Edited outside this workspace, and not saved here: "+w.pathList(outside, shownOutside))
	}

	if len(items) > 0 {
		w.printf("\nThe trail of the whole conversation, oldest first:\n")
		w.writeItems(items)
	}
}

func not(accept func(string) bool) func(string) bool {
	return func(text string) bool { return !accept(text) }
}

func (w *bodyWriter) describeAct(a act) string {
	var text string
	switch {
	case a.url != "":
		text = "Pull request " + codeSpan(w.fit(a.url, pathLength))
	case a.command != "":
		firstLine, _, _ := strings.Cut(w.sanitize(a.command), "\n")
		text = "Ran " + codeSpan(w.fit(firstLine, commandLength))
	default:
		text = w.describeCommit(a)
	}

	if a.isRejected {
		text += ", which was rejected"
	}
	if a.dir != "." && (shell.IsAbs(a.dir) || a.command == "") {
		text += ", in " + codeSpan(shorten(w.sanitize(a.dir), commandLength))
	}
	if a.isDoubtful {
		text += "; the log does not show that it succeeded"
	}
	return text
}

func (w *bodyWriter) describeCommit(a act) string {
	text := "Committed"
	if a.amends {
		text = "Amended the last commit to"
	}
	if a.id != "" {
		text += " " + a.id + " on " + codeSpan(w.fit(a.branch, minLength))
	}
	if a.subject != "" {
		text += " “" + inlineText(w.fit(a.subject, commandLength)) + "”"
	}
	return text
}

// tasksAreCurrent reports whether the user has said nothing since the task list last changed.
func (w *bodyWriter) tasksAreCurrent() bool {
	return w.digest.tasksAt.requests == w.digest.history.requests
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

	words := inlineText(strings.ReplaceAll(shorten(w.sanitize(status), minLength), "_", " "))
	return " (" + strings.ReplaceAll(words, ":", " ") + ")"
}

func (w *bodyWriter) writeNextSteps() {
	d := w.digest
	w.printf("Stopped at: %s.", describeStop(d.Stop))
	if d.Message != "" {
		w.printf(" The client said: %s", codeSpan(w.fit(d.Message, stopMessageLength)))
	}
	w.printf("\n")
	w.writeLastCommand()

	for _, j := range lastItems(d.trail.jobs, w.scaledCount(shownJobs)) {
		// A job that nobody has asked after for so long has most likely ended.
		if d.history.requests-j.at.requests > maxJobAge {
			continue
		}
		w.printf("\nLeft running%s, with no result in the log: %s",
			w.dating(j.at), codeSpan(w.fit(j.text, commandLength)))
		if j.log != "" {
			w.printf(", writing to %s", codeSpan(w.fit(j.log, pathLength)))
		}
		w.printf(".\n")
	}

	if open := d.tasks.filter(isOpen); len(open) > 0 && w.tasksAreCurrent() {
		w.printf("\nOpen in the agent's task list%s.\n\n", w.dating(d.tasksAt))
		w.writeTasks(open, "[ ]")
	}
	if steps := w.facts.Parent.OpenSteps; len(steps) > 0 {
		w.printf("\nOpen in the handoff before this one. Some may have been done since.\n\n")
		var tasks []transcript.Task
		for _, step := range steps {
			tasks = append(tasks, transcript.Task{Text: step})
		}
		w.writeTasks(tasks, "[ ]")
	}
}

// writeLastCommand tells of the command that an unfinished turn had failed at, or was waiting for.
func (w *bodyWriter) writeLastCommand() {
	d := w.digest
	last := d.lastCommand
	command := codeSpan(w.fit(last.Text, 2*commandLength))
	switch {
	case d.Stop == transcript.Replied:
	case d.openCommand() != "":
		w.printf("\nThe log has no result for the last command, %s.\n", command)
	case last.Outcome == transcript.Failed && !slices.ContainsFunc(shell.Parse(last.Text), checks.Is):
		w.printf("\nThe last command that did more than read, %s, failed", command)
		if line := checks.ErrorLine(w.sanitize(last.Output)); line != "" {
			w.printf(" with %s", codeSpan(w.fit(line, 2*commandLength)))
		}
		w.printf(".\n")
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

// writeChecks lists the newest checks, and any older one that has failed.
func (w *bodyWriter) writeChecks() {
	if len(w.checks) == 0 {
		w.printf("No run of tests, a linter or a build was recognised in the log.\n")
		return
	}

	lastWords := strings.Split(w.sanitize(w.digest.history.current().lastReply()), "\n")
	contradictions := checks.Contradictions(lastWords, w.checks)
	for i, check := range w.checks {
		if i >= w.scaledCount(shownChecks) && (check.Result != checks.Failed || w.scale < normalScale/4) {
			continue
		}
		text := w.describeCheck(check)
		if slices.ContainsFunc(contradictions, func(c checks.Contradiction) bool { return c.Check == check }) {
			text += ". The agent's last words say that it passes, and the log does not bear that out"
		}
		w.writeCodeItem(w.fit(check.Command, commandLength), text)
	}
	if !slices.ContainsFunc(w.checks, checks.RunsTests) && len(w.checks) < checks.Max {
		w.printf("- No run of tests was recognised in the log, though one of these may include some\n")
	}
}

func (w *bodyWriter) describeCheck(check checks.Check) string {
	text := "its last run " + string(check.Result)
	if check.Result == checks.Unknown {
		text = "its last run has no known result"
	}
	if check.Summary != "" {
		text += ": " + codeSpan(w.fit(check.Summary, 2*commandLength))
	}
	return text + "; " + checks.EditsAfter(check)
}
