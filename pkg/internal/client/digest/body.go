package digest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/protocol"
)

// maxBody bounds a body, and leaves an ordinary frontmatter room within 16 KiB.
const maxBody = 15 << 10

// Facts is what a body says beside the conversation.
type Facts struct {
	// Client is the title of the client whose log was read; empty if none was.
	Client string
	// Caveats are sentences on what the record lacks.
	Caveats []string
	// Changes has a word such as "untracked" for each uncommitted file.
	Changes map[string]string
	Checks  []protocol.Check
	Parent  Parent
	// Reserved is how many bytes the body must leave for what goes with it.
	Reserved int
}

// Parent is what a body takes over from the handoff before it. Record is its body, if that was recovered.
type Parent struct {
	Title, Goal, Record string
	OpenSteps           []string
}

const layout = `# Handoff: %s

> %s No agent reviewed it. It quotes, with … for gaps, and interprets nothing: work out the task and the ` +
	"standing rules from it, and have the user confirm them. `handoff transcript --grep WORD` shows more.\n" + `
## Goal
%s
## Conversation
All that the user said, oldest first, with the agent's replies. Where numbers are missing, there was no room.

%s
## Completed
%s%s
## Decisions & Dead Ends
None recorded.

## Next Steps
%s
## Key Files
%s
## Verification
%s`

// Body returns the Markdown of a recovered snapshot. Equal digests and facts give equal bodies.
func (d *Digest) Body(facts Facts) string {
	turns := d.turns(turnsIn(facts.Parent.Record))
	title := inline(cmp.Or(facts.Parent.Title, d.Title(), "Recovered work"))
	goal := goalText(facts.Parent.Goal, turns)
	write := func(conversation, steps string) string {
		return fmt.Sprintf(layout, message.Ends(title, 400), d.source(facts), goal, conversation, d.historyText(),
			steps, d.nextSteps(facts.Parent), d.keyFiles(facts.Changes), checksText(facts.Checks))
	}
	room := maxBody - min(facts.Reserved, maxBody/4) - len(write("", ""))

	// The user's words come first. Only their long texts give way to the rest, and they take what that leaves.
	const shortText, leastSteps = 400, 1000
	short := 0
	for _, t := range turns {
		short += len(t.messageLine(shortText))
	}
	kept, messages, size := fitMessages(turns, min(max(short, room*3/5), room-leastSteps))
	steps := d.stepsText(max((room-size)*2/5, leastSteps))
	rest := len(withReplies(kept, messages, room-size-len(steps))) - size
	kept, messages, size = fitMessages(turns, max(room-len(steps)-rest, size))
	return write(withReplies(kept, messages, room-size-len(steps)), steps)
}

func (d *Digest) source(facts Facts) string {
	if facts.Client == "" {
		return "Extracted by `handoff recover` from git alone, as no conversation log was found."
	}
	text := "Extracted by `handoff recover` from a log of " + facts.Client + " and from git."
	if d.Branch != "" {
		text += " The conversation was last on the branch " + code(d.Branch, leastMessage) + "."
	}
	return strings.Join(append([]string{text}, facts.Caveats...), " ")
}

func goalText(parentGoal string, turns []turn) (text string) {
	if parentGoal != "" {
		text = leading("As before", message.Ends(inline(parentGoal), 800)) + "\n\n"
	}
	if requests := lastRequests(turns); requests != nil {
		text += protocol.LastRequestsLine + "\n\n" + strings.Join(requests, "")
	}
	return cmp.Or(text, "Not known, as no request was found. Ask the user what the work is for.\n")
}

// plainStart matches a text that can be taken neither for a block of Markdown nor for a label.
var plainStart = message.Pattern(`^([\pL/]([^:：]{60}|[^:：]*$)|\d+$)`)

// leading writes a text for the start of a line, after a label of no meaning if it needs one.
func leading(label, text string) string {
	if plainStart.Matches(text) {
		return text
	}
	return label + ": " + text
}

// list writes the first items that fit in room, and counts the rest.
func list(items []string, room int) (text string) {
	for i, item := range items {
		item = "- " + message.Ends(item, 500) + "\n"
		if len(text)+len(item) > room {
			return text + fmt.Sprintf("- and %d more\n", len(items)-i)
		}
		text += item
	}
	return text
}

// keyFiles lists the uncommitted files, first those that the agent edited last, and then its other edits.
func (d *Digest) keyFiles(changes map[string]string) string {
	const shownNames = 600
	var items, unchanged, outside []string
	name := func(path string) string {
		if strings.Contains(path, "**") { // which could be read as a label, even in code
			return "File " + code(path, 200)
		}
		return code(path, 200)
	}
	for _, file := range d.editedFiles() {
		switch state := changes[file.Path]; {
		case !file.IsInside:
			outside = append(outside, name(file.Path))
		case state == "":
			unchanged = append(unchanged, name(file.Path))
		default:
			items = append(items, name(file.Path)+": edited by the agent; "+state+" in git")
		}
	}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		if d.edited[logs.File{Path: path, IsInside: true}] == 0 {
			items = append(items, name(path)+": "+changes[path]+" in git")
		}
	}

	text := list(items, 1000) + labelled("- Edited by the agent, and not uncommitted: ", unchanged, shownNames) +
		labelled("\nEdited outside this workspace, and not saved here: ", outside, shownNames/2)
	return cmp.Or(text, "No file was edited or is uncommitted.\n")
}

// labelled names, on one line, the first files that fit in room.
func labelled(label string, names []string, room int) string {
	if names == nil {
		return ""
	}
	return label + strings.ReplaceAll(strings.TrimPrefix(list(names, room), "- "), "\n- ", ", ")
}

func checksText(runs []protocol.Check) string {
	items := lists.Map(runs, func(check protocol.Check) string {
		return "Run " + strings.TrimPrefix(flat(render.Check(check)), "the last run ")
	})
	return cmp.Or(titled("The last run of each check, newest first:", list(items, 1700)),
		"No run of tests, a linter or a build was recognised in the log.\n")
}

func (d *Digest) nextSteps(parent Parent) string {
	text := "Stopped at: " + d.Stop.Describe() + "."
	if d.Message != "" {
		text += " The client said: " + code(d.Message, 300)
	}
	text += "\n"

	var jobs, tasks []string
	for _, job := range slices.Backward(d.jobs) {
		jobs = append(jobs, "Started, and not seen to end: "+code(job.Text, 150))
	}
	for _, task := range d.tasks {
		if task.IsOpen() {
			tasks = append(tasks, "Its task “"+inline(task.Text)+"” is "+inline(cmp.Or(task.Status, "pending")))
		}
	}
	steps := lists.Map(parent.OpenSteps, func(step string) string { return "[ ] " + leading("To do", inline(step)) })

	since := message.Count(d.talk.count-d.tasksAfter, "message")
	return text + titled("Jobs:", list(jobs, 500)) +
		titled("The agent's task list, last changed "+since+" ago:", list(tasks, 700)) +
		titled("Open in the handoff before this one. Some may have been done since.", list(steps, 700))
}

func titled(title, items string) string {
	if items == "" {
		return ""
	}
	return "\n" + title + "\n\n" + items
}

// leastStep is the length in bytes below which a step is left out.
const leastStep = 70

// commitLine matches what git prints of a new commit: its branch, its id and its subject.
var commitLine = message.Pattern(`(?m)^\[.+ [0-9a-f]{7,64}\] .*`)

// historyText lists the last commits, pushes and pull requests.
func (d *Digest) historyText() string {
	var items []string
	for _, e := range slices.Backward(d.history) {
		if printed := commitLine().FindString(e.Output); printed != "" {
			items = append(items, "Committed "+code(printed, 2*leastStep))
		} else {
			items = append(items, stepOf(e)(2*leastStep))
		}
	}
	return "What follows is from the log, and may have been undone since.\n" +
		titled("Commits and pushes, newest first:", list(items, 800))
}

// stepsText lists the newest steps that fit, oldest first.
func (d *Digest) stepsText(room int) string {
	const title = "The last steps, oldest first:"
	steps := d.steps
	if d.endsInReply() {
		steps = steps[:len(steps)-1]
	}

	var lines []line
	for i, e := range steps {
		cutTo := stepOf(e)
		// The agent's notes get more than their share, but go at the same age.
		factor := 1
		if e.Kind == logs.Reply || e.Kind == logs.Notice {
			factor = 3
		}
		lines = append(lines, line{weight: math.Pow(float64(len(steps)-i), -0.7), cutTo: func(length int) string {
			if length < leastStep {
				return ""
			}
			return "- " + cutTo(length*factor) + "\n"
		}})
	}
	texts, _ := fit(lines, room-len(title)-len("\n\n\n"))
	return titled(title, strings.Join(texts, ""))
}

// stepOf returns a function that words a step, with its texts cut to about a length.
func stepOf(e logs.Event) func(length int) string {
	const mostOutput = 800
	text := flat(e.Text)
	output := flat(e.Output)
	if e.Kind == logs.Reply || e.Kind == logs.Notice {
		text = markdown(e.Text)
	}

	return func(length int) string {
		switch e.Kind {
		case logs.Request:
			return "The user spoke."
		case logs.Reply:
			return "Said: " + message.Ends(text, length)
		case logs.Notice:
			return "Not the user, but " + inline(e.Subject) + " said: " + message.Ends(text, length)
		case logs.Edit:
			return "Edited " + message.Span(message.Ends(text, 2*length))
		case logs.PullRequest:
			return "Pull request " + message.Span(message.Ends(text, length))
		}
		step := message.Span(message.Ends(text, min(length, mostOutput))) + " (" + e.DescribeOutcome() + ")"
		if output != "" {
			step += " → " + message.Span(message.End(output, min(length, mostOutput)))
		}
		if e.Outcome == logs.Refused {
			return "Did not run " + step
		}
		return "Ran " + step
	}
}

// sanitize makes a log's text safe to show, with no placeholder of the template. Terminal codes go first, as
// they may split a secret. The caller must cut the text only afterwards, so that no half of a secret gets past.
func sanitize(text string) string {
	text, _ = secrets.Redact(message.Plain(text))
	text = strings.ReplaceAll(strings.ReplaceAll(text, "{{fill in:", "{{ fill in:"), "{{填写：", "{{ 填写：")
	return strings.TrimSpace(text)
}

// flat sanitizes a text, and makes one line of it.
func flat(text string) string { return strings.Join(strings.Fields(sanitize(text)), " ") }

// inline writes a person's text, and markdown an agent's, for the middle of a line.
func inline(text string) string { return message.Escape(message.OneLine(sanitize(text))) }

func markdown(text string) string { return message.Tame(flat(text)) }

// code writes a text as a code span of about length bytes.
func code(text string, length int) string { return message.Span(message.Ends(flat(text), length)) }

// line is a line of a body that can be cut. It may be empty if it is given too little.
type line struct {
	// weight is its claim on room, beside the others'.
	weight float64
	cutTo  func(length int) string
}

// fit gives lines the most room in proportion to their weights at which they fit together, or else the least.
func fit(lines []line, room int) (texts []string, size int) {
	const mostRoom = 1 << 20
	try := func(scale int) bool {
		texts = texts[:0]
		size = 0
		for _, l := range lines {
			texts = append(texts, l.cutTo(int(l.weight*float64(scale))))
			size += len(texts[len(texts)-1])
		}
		return size > room
	}
	try(max(sort.Search(mostRoom, try)-1, 0))
	return texts, size
}
