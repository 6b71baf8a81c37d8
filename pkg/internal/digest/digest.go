// Package digest boils a conversation's events down to the present state of its task,
// and writes that as a snapshot's body or as text to read. It only ever selects and
// quotes, and all text that leaves it is redacted.
package digest

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/checks"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/shell"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

// How much of a conversation is remembered. Beyond these, the oldest goes.
const (
	maxTasks = 100
	maxFiles = 1000
)

// clientsNotes are parts of the paths where clients have their agents keep notes for themselves.
var clientsNotes = []string{"/.claude/projects/", "/.copilot/session-state/"}

// Digest is what is kept of one conversation.
type Digest struct {
	transcript.Ending
	// Model is the last model that answered.
	Model string
	// Pickups holds the ids of the snapshots that the conversation may have picked
	// up before its first edit, the likeliest first.
	Pickups []string

	place   *place
	history history
	trail   trail
	checks  checks.Tracker
	// files and outside hold, for each edited file in and outside the workspace, when it last was.
	files, outside recentMap[moment]
	// lastEdit is the last of either.
	lastEdit editedFile

	// These are the newest of their kinds.
	summary, recap, title, goal dated
	tasks                       taskList
	tasksAt                     moment

	// lastCommand is the last that did more than read, while its turn goes on.
	lastCommand transcript.Event
	// endsInCommand says that nothing has happened since it was started.
	endsInCommand bool

	askedForPickup bool // the user asked to pick up a handoff
	answered       bool // the agent replied, or ran a command or another tool
	worked         bool // the agent ran a command that does more than read or run handoff
}

// moment is a point in a conversation, by how many requests and commits had been made.
type moment struct{ requests, commits int }

// dated is a text that may have been overtaken since it was written.
type dated struct {
	text string
	at   moment
}

// New returns an empty digest of a conversation that started in dir.
func New(scope transcript.Scope, dir string) *Digest {
	return &Digest{
		place:   newPlace(scope, dir),
		files:   newRecentMap[moment](maxFiles),
		outside: newRecentMap[moment](maxFiles),
	}
}

func (d *Digest) now() moment { return moment{requests: d.history.requests, commits: d.trail.commits} }

// hasMovedOn reports whether so much has happened since a moment that what was pending then
// is unlikely to be now.
func (d *Digest) hasMovedOn(then moment) bool {
	const requests, commits = 3, 2
	return d.history.requests-then.requests >= requests && d.trail.commits-then.commits >= commits
}

// since says what has come after a moment, as in "before 8 more requests and 3 commits".
// It returns "" if nothing has.
func (d *Digest) since(then moment) string {
	var parts []string
	if requests := d.history.requests - then.requests; requests > 0 {
		parts = append(parts, prose.Count(requests, "more request"))
	}
	if commits := d.trail.commits - then.commits; commits > 0 {
		parts = append(parts, prose.Count(commits, "commit"))
	}
	if parts == nil {
		return ""
	}
	return "before " + strings.Join(parts, " and ")
}

// Add takes the next event into account.
func (d *Digest) Add(e transcript.Event) {
	before := d.Ending
	d.Ending.Add(e)

	switch e.Kind {
	case transcript.Request:
		d.lastCommand = transcript.Event{}
		d.addRequest(e, before)
	case transcript.Remark:
		d.addRemark(e)
	case transcript.Reply:
		d.answered = true
		d.endsInCommand = false
		d.history.addReply(e.Text)
	case transcript.Plan:
		d.tasks.apply(e)
		d.tasksAt = d.now()
	case transcript.Edit, transcript.Command, transcript.Call, transcript.Moved:
		d.addStep(e)
	default:
		d.addNote(e)
	}
}

// addNote takes what the client says of the conversation.
func (d *Digest) addNote(e transcript.Event) {
	switch e.Kind {
	case transcript.Model:
		d.Model = e.Text
	case transcript.Summary:
		d.summary = d.dateText(e.Text)
	case transcript.Recap:
		d.recap = d.dateText(e.Text)
	case transcript.Title:
		// A title is logged over and over, which does not make it newer.
		if e.Text != d.title.text {
			d.title = d.dateText(e.Text)
		}
	case transcript.PullRequest:
		d.trail.addPullRequest(e.Text)
	}
}

func (d *Digest) dateText(text string) dated { return dated{text: strings.Clone(text), at: d.now()} }

func (d *Digest) addRequest(e transcript.Event, before transcript.Ending) {
	text, asksForPickup := parseRequest(e.Text)
	if asksForPickup && !d.HasEdits() {
		d.askedForPickup = true
		d.addPickup(len(d.Pickups), e.Text)
	}

	switch {
	case asksForPickup:
		d.history.addPickup(text, before.Stop)
	case text != "":
		d.history.addMessage(text, e.Time, before)
	}
}

func (d *Digest) addRemark(e transcript.Event) {
	if e.Occasion == transcript.Goal {
		d.goal = d.dateText(e.Text)
		return
	}
	if text, _ := parseRequest(e.Text); e.Occasion != transcript.Queued || !isFiller(text) {
		d.history.addRemark(remark{occasion: e.Occasion, subject: e.Subject, text: e.Text})
	}
}

// addStep takes a tool call, of the agent or of a subagent.
func (d *Digest) addStep(e transcript.Event) {
	commands := d.place.follow(e)
	if e.Kind == transcript.Moved {
		return
	}
	d.answered = true
	d.findPickup(e, commands)
	for _, file := range d.place.edits(e, commands) {
		d.addEdit(file)
	}
	addRun(&d.checks, e, commands)
	d.trail.add(e, commands, d.now())

	does := purposeOf(commands)
	d.worked = d.worked || (does == working && e.Outcome != transcript.Refused)
	if e.BySubagent || isLate(e) {
		return
	}
	d.endsInCommand = does != reading
	if d.endsInCommand {
		d.lastCommand = transcript.Event{
			Text: strings.Clone(e.Text), Outcome: e.Outcome, Exit: e.Exit, Output: strings.Clone(e.Output),
		}
	}
}

func (d *Digest) addEdit(file editedFile) {
	d.lastEdit = editedFile{path: strings.Clone(file.path), isInside: file.isInside}
	if file.isInside {
		*d.files.touch(file.path) = d.now()
	} else if !containsAny(file.path, clientsNotes) {
		*d.outside.touch(file.path) = d.now()
	}
	addEdit(&d.checks, d.lastEdit)
}

// Happened reports whether the agent did anything that is worth handing off.
func (d *Digest) Happened() bool { return d.Worked() || (d.Asked() && d.answered) }

// Worked reports whether the agent did more than read and talk.
func (d *Digest) Worked() bool { return d.HasEdits() || d.worked }

// HasEdits reports whether the agent edited a file of the workspace.
func (d *Digest) HasEdits() bool { return len(d.files.entries) > 0 }

// Asked reports whether the user made a real request.
func (d *Digest) Asked() bool {
	return d.history.requests > 0 || d.summary.text != "" || d.goal.text != ""
}

// Requests counts the user's real requests and further words.
func (d *Digest) Requests() int { return d.history.requests }

// Recovering reports whether the conversation is waiting for "handoff recover" to
// end. That shows it to be the caller's own where the environment names no conversation.
func (d *Digest) Recovering() bool {
	return d.Stop == transcript.Unfinished && runsHandoff(shell.Parse(d.openCommand()), "recover")
}

// openCommand returns the command that the conversation ends with, if that has no result.
func (d *Digest) openCommand() string {
	if d.endsInCommand && d.lastCommand.Outcome == transcript.NoResult && d.lastCommand.Output == "" {
		return d.lastCommand.Text
	}
	return ""
}

// Edited returns the workspace's files that the agent edited, the latest first.
func (d *Digest) Edited() []string { return d.files.keys() }

// LastEditOutside returns the file that the agent edited last, if that lies outside the workspace.
func (d *Digest) LastEditOutside() string {
	if d.lastEdit.isInside {
		return ""
	}
	return d.lastEdit.path
}

// Checks returns the last runs of the tests, linters and builds, the newest first.
func (d *Digest) Checks() []checks.Check { return d.checks.Checks() }

// purpose is what a command line is for.
type purpose int

const (
	reading    purpose = iota // reads and searches, for which failing is an answer
	working                   // does anything else
	handingOff                // runs handoff, whatever else it does
)

func purposeOf(commands []shell.Command) purpose {
	switch {
	case slices.ContainsFunc(commands, func(c shell.Command) bool { return c.Program == "handoff" }):
		return handingOff
	case slices.ContainsFunc(commands, func(c shell.Command) bool { return !c.OnlyReads() }):
		return working
	}
	return reading
}

// runsHandoff reports whether a command line runs the named command of handoff.
func runsHandoff(commands []shell.Command, name string) bool {
	return slices.ContainsFunc(commands, func(c shell.Command) bool {
		return c.Program == "handoff" && slices.Contains(c.Args, name)
	})
}
