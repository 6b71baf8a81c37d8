// Package digest keeps a record of a conversation, and writes it as a snapshot's body or as text to
// read. It quotes and interprets nothing, and all text that leaves it is redacted.
package digest

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/client/shell"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/protocol"
)

// How much of a conversation is remembered. Beyond these, the oldest goes.
const (
	maxSteps   = 40
	maxHistory = 8
	maxJobs    = 8
	maxFiles   = 2000
)

// Digest is what is kept of one conversation.
type Digest struct {
	Bearings
	// Model is the last that the log names.
	Model  string
	Checks shell.CheckTracker
	// Requests counts the messages in which the user asked for anything but a handoff or a pickup.
	Requests int
	// Compacted says that the client has put a summary in place of earlier messages.
	Compacted bool

	place *logs.Place
	talk  talk
	// steps are the newest events of the agent's work, history those that changed or sent
	// commits, and jobs those that were left running.
	steps, history, jobs []logs.Event
	// edited has the number of the event that last edited each file, and events counts them.
	edited map[logs.File]int
	events int
	// tasks is the agent's task list, which last changed after so many messages of the user.
	tasks      []logs.Task
	tasksAfter int
	name       string

	answered bool // the agent replied, or used a tool
	worked   bool // the agent ran a command that does more than read or run handoff
}

// New returns an empty digest of a conversation that started in dir.
func New(scope logs.Scope, dir string) *Digest {
	return &Digest{place: logs.NewPlace(scope, dir), edited: map[logs.File]int{}}
}

// Add takes the next event into account.
func (d *Digest) Add(e logs.Event) {
	d.events++
	commands := d.place.Follow(e)
	d.follow(e, commands)

	switch e.Kind {
	case logs.Request, logs.Remark:
		d.addWords(e)
	case logs.Reply:
		d.answered = true
		d.talk.addReply(e.Text)
		d.addStep(e)
	case logs.End:
		if last := len(d.steps) - 1; last >= 0 && e.Stop == logs.Replied {
			d.steps[last].MidTurn = false
		}
	case logs.Notice:
		d.addStep(e)
	case logs.Edit, logs.Command, logs.Call:
		d.addWork(e, commands)
	case logs.PullRequest:
		d.history = slices.DeleteFunc(d.history, func(h logs.Event) bool { return h.Text == e.Text })
		d.history = appendRecent(d.history, e, maxHistory)
	case logs.Summary:
		d.Compacted = true
		d.talk.addSummary(e.Text)
	case logs.Plan:
		d.tasks = e.ApplyTo(d.tasks)
		d.tasksAfter = d.talk.count
	case logs.Title:
		d.name = strings.Clone(e.Text)
	case logs.Model:
		d.Model = e.Text
	}
}

// addWords takes the user's words. A refusal by a rule of the client is none, and its call is a step.
func (d *Digest) addWords(e logs.Event) {
	if e.Occasion == logs.Denial {
		return
	}
	if d.talk.addMessage(e, d.endsInReply()).isRequest {
		d.Requests++
	}

	// The steps show where the user spoke, and the conversation has the words and the reply before them.
	if d.endsInReply() {
		d.steps = d.steps[:len(d.steps)-1]
	}
	if len(d.steps) > 0 {
		d.addStep(logs.Event{Kind: logs.Request})
	}
}

// addStep adds a step. It takes the place of the last if that is the same, or was only a look with some other tool.
func (d *Digest) addStep(e logs.Event) {
	if isLook(e) {
		e.Output = ""
	}
	if at := len(d.steps) - 1; at >= 0 {
		last := d.steps[at]
		isSame := last.Kind == e.Kind && last.Text == e.Text && (last.Outcome == e.Outcome || last.Job != "")
		if isSame || isLook(last) {
			d.steps = d.steps[:at]
		}
	}
	d.steps = appendRecent(d.steps, e, maxSteps)
}

func isLook(e logs.Event) bool {
	return e.Kind == logs.Call && (e.Outcome == logs.Passed || e.Outcome == logs.NoResult)
}

func (d *Digest) endsInReply() bool {
	last := len(d.steps) - 1
	return last >= 0 && d.steps[last].Kind == logs.Reply && !d.steps[last].MidTurn
}

// addWork takes a tool call, of the agent or of a subagent.
func (d *Digest) addWork(e logs.Event, commands []shell.Command) {
	d.answered = true
	e.Output = strings.Clone(e.Output)
	if file, ok := d.place.Edited(e); ok {
		d.addEdit(file, e)
		e.Text = file.Path
	}
	if len(commands) > 1 && commands[0].Program == "cd" && strings.HasPrefix(e.Text, commands[0].Text) {
		// The workspace's own path would take the room of the command.
		e.Text = strings.TrimPrefix("cd "+message.Arg(commands[1].Dir)+e.Text[len(commands[0].Text):], "cd . && ")
	}
	if !e.BySubagent {
		d.addStep(e)
	}
	if e.Job != "" {
		d.jobs = slices.DeleteFunc(d.jobs, func(job logs.Event) bool { return job.Job == e.Job })
	}

	switch {
	case e.Outcome == logs.Refused:
		return
	case e.Outcome == logs.Running:
		d.jobs = appendRecent(d.jobs, e, maxJobs)
	case slices.ContainsFunc(commands, shell.Command.ChangesHistory):
		d.history = appendRecent(d.history, e, maxHistory)
	}
	d.worked = d.worked || isWork(commands)
	d.Checks.Add(runOf(e, commands, d.events))
}

func runOf(e logs.Event, commands []shell.Command, step int) shell.Run {
	run := shell.Run{Commands: commands, Status: protocol.CheckUnknown, Exit: e.Exit, Output: e.Output, Step: step}
	run.Started = e.Time
	run.Ended = e.Ended
	run.IsLate = e.Job != "" && e.Outcome != logs.Running
	switch e.Outcome {
	case logs.Passed:
		run.Status = protocol.CheckPassed
	case logs.Failed:
		run.Status = protocol.CheckFailed
	case logs.Running:
		run.Output = "" // which may yet end in a failure
	}
	return run
}

func (d *Digest) addEdit(file logs.File, e logs.Event) {
	if len(d.edited) == maxFiles {
		middle := slices.Sorted(maps.Values(d.edited))[maxFiles/2]
		maps.DeleteFunc(d.edited, func(_ logs.File, event int) bool { return event < middle })
	}
	d.edited[file] = d.events
	if file.IsInside {
		d.Checks.Edit(e.Time)
	}
}

// appendRecent adds an event, whose output is a copy already, to a list of at most limit.
func appendRecent(list []logs.Event, e logs.Event, limit int) []logs.Event {
	for _, text := range []*string{&e.Text, &e.Subject, &e.Dir, &e.Job} {
		*text = strings.Clone(*text)
	}
	return append(list[max(len(list)+1-limit, 0):], e)
}

// Happened reports whether the agent did anything that is worth handing off.
func (d *Digest) Happened() bool { return d.Worked() || (d.Asked() && d.answered) }

// Worked reports whether the agent did more than read and talk.
func (d *Digest) Worked() bool { return d.worked || len(d.EditedAfter(0)) > 0 }

// Asked reports whether there was a request.
func (d *Digest) Asked() bool { return d.Requests > 0 || d.talk.summary != "" }

// Recovering reports whether the conversation is waiting for "handoff recover" to
// end. That shows it to be the caller's own where the environment names no conversation.
func (d *Digest) Recovering() bool {
	if d.Stop != logs.Unfinished || len(d.steps) == 0 {
		return false
	}
	last := d.steps[len(d.steps)-1]
	isOpen := last.Kind == logs.Command && last.Outcome == logs.NoResult && last.Output == ""
	return isOpen && runsHandoff(shell.Parse(last.Text), "recover")
}

// EditedAfter returns the workspace's files that the agent edited after a step, the latest first.
func (d *Digest) EditedAfter(step int) (paths []string) {
	for _, file := range d.editedFiles() {
		if file.IsInside && d.edited[file] > step {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// LastEditOutside returns the file that the agent edited last, if that lies outside the workspace.
func (d *Digest) LastEditOutside() string {
	if files := d.editedFiles(); len(files) > 0 && !files[0].IsInside {
		return files[0].Path
	}
	return ""
}

func (d *Digest) editedFiles() []logs.File {
	return slices.SortedFunc(maps.Keys(d.edited), func(a, b logs.File) int { return d.edited[b] - d.edited[a] })
}

const (
	// maxHeld bounds [Bearings.Held].
	maxHeld     = 8
	pickupSkill = "dbk-pickup"
	idPattern   = `\d{6}-\d{4}-[\pL\pM\pN_-]{1,200}`
)

var (
	anyID = message.Pattern(`\b(` + idPattern + `)`)
	// ownID matches where an output or a snapshot names its own subject, and not some other handoff.
	ownID = message.Pattern(`(?m)(?:^Handoff |^Saved |^snapshot: '?|"id\\?": ?\\?")(` + idPattern + `)`)
	// skillCall matches a message that calls one of the two skills with at most a name.
	skillCall = message.Pattern(`^[/$]([\w-]+:)?dbk-(handoff|pickup)( +\S+)?$`)
)

// ownWords returns a message with a few words in place of a pasted prompt, and reports whether it
// has more than that or the call of a skill.
func ownWords(message string) (text string, isRequest bool) {
	for _, prompt := range render.PromptFrames() {
		before, rest, _ := strings.Cut(message, prompt.FirstWords)
		if _, after, ok := strings.Cut(rest, prompt.LastWords); ok {
			// The CLI draws lines around the prompt, which may be pasted with it.
			lines := slices.Collect(strings.Lines(before + "\n" + after))
			lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, "──") })
			own := strings.TrimSpace(strings.Join(lines, ""))
			return strings.TrimSpace("(the prompt of a handoff) " + own), own != ""
		}
	}
	return message, message != "" && !skillCall.Matches(message)
}

// Bearings says where a conversation stands, after the events so far.
type Bearings struct {
	logs.Ending
	// Branch is the last that the log names, at the time BranchAt. Some clients name it only at the
	// start, so it is empty if a command may have switched it since.
	Branch   string
	BranchAt time.Time
	// Held lists the ids of the snapshots that it picked up or wrote, the latest first.
	Held []string
	// askedForPickup says that the user asked to pick up a handoff.
	askedForPickup bool
}

func (b *Bearings) follow(e logs.Event, commands []shell.Command) {
	b.Add(e)
	b.findHeld(e, commands)
	if e.Kind == logs.Branch {
		b.Branch = strings.Clone(e.Text)
		b.BranchAt = e.Time
	} else if e.Outcome != logs.Refused && slices.ContainsFunc(commands, shell.Command.MaySwitchBranch) {
		b.Branch = ""
	}
}

// findHeld notes a snapshot that the user has asked to pick up, or that the agent has loaded or written.
func (b *Bearings) findHeld(e logs.Event, commands []shell.Command) {
	isTool := func(suffix string) bool { return e.Kind == logs.Call && strings.Contains(e.Text, suffix) }
	switch {
	case e.Kind == logs.Request && strings.Contains(e.Text, pickupSkill):
		b.askedForPickup = true
		b.hold(anyID(), e.Text)
	case e.BySubagent, e.Outcome == logs.Failed, e.Outcome == logs.Refused:
	case e.Kind == logs.Edit:
		b.askedForPickup = false
	case isTool("off_load"), isTool("off_create"), runsHandoff(commands, "write"):
		b.hold(ownID(), e.Output)
	case runsHandoff(commands, "pickup") && !runsHandoff(commands, "--peek"),
		// An agent that has neither the command nor the tool reads the file.
		b.askedForPickup && len(b.Held) == 0 && strings.Contains(fsutil.Slashed(e.Text), protocol.StoreDir):
		b.hold(anyID(), e.Text)
		b.hold(ownID(), e.Output)
	}
}

func (b *Bearings) hold(id *regexp.Regexp, text string) {
	if match := id.FindStringSubmatch(text); match != nil {
		b.Held = slices.Insert(lists.First(b.Held, maxHeld-1), 0, strings.Clone(match[1]))
	}
}

// runsHandoff reports whether a command line runs handoff with an argument or, if that is empty, at all.
func runsHandoff(commands []shell.Command, arg string) bool {
	return slices.ContainsFunc(commands, func(c shell.Command) bool {
		return c.Program == "handoff" && (arg == "" || slices.Contains(c.Args, arg))
	})
}

// isWork reports whether a command line does more than read, and is not there to run handoff.
func isWork(commands []shell.Command) bool {
	mayChange := func(c shell.Command) bool { return !c.OnlyReads() }
	return slices.ContainsFunc(commands, mayChange) && !runsHandoff(commands, "")
}
