// Package digest boils a conversation's events down to a summary of bounded
// size, and writes that as a snapshot's body or as text to read. It only ever
// selects and quotes, and all text that leaves it is redacted.
package digest

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/transcript"
)

// How much of a conversation is remembered. Beyond these, the oldest goes.
const (
	maxRequests = 40 // beside the first, which always stays
	maxCommands = 16
	maxTasks    = 100
	maxFiles    = 1000
)

// Digest is what is kept of one conversation.
type Digest struct {
	transcript.Ending
	// Model is the last model that answered.
	Model string
	// Pickups holds the ids of the snapshots that the conversation may have picked
	// up before its first edit, the likeliest first.
	Pickups []string

	// root is the workspace's root, and dir the folder that the conversation ran in.
	root, dir string

	// requests are those that say something about the task and that no summary
	// replaced, oldest first.
	requests []request
	// omitted counts the requests that were dropped for space after the first of those.
	omitted int
	// userMessages counts all that the user sent, whether or not they are in requests.
	userMessages int
	// summary is that of the last compaction.
	summary string

	// files holds the edited files by their path in the workspace.
	files recentMap[struct{}]
	// checks holds the lines that run tests, a linter or a build, and failures
	// the lines that have failed. A line can be in both.
	checks   recentMap[checkRun]
	failures recentMap[failure]

	tasks     taskList
	lastReply string
	// openCommand is the command that the conversation ends with, if it has no result.
	openCommand string

	askedForPickup bool // the user asked to pick up a handoff
	asked          bool // the user made a real request
	answered       bool // the agent replied, or ran a command or another tool
	worked         bool // the agent ran a command that does more than read or run handoff
	edited         bool // the agent edited a file of the workspace
}

// request is the part of a user's message that says something about the task.
type request struct {
	text string
	// number is the message's place among all that the user sent, from 1.
	number int
}

// checkRun is the last run of a check.
type checkRun struct {
	outcome transcript.Outcome
	// output is kept only if the line passed in a way that hides the check's own status.
	output string
}

// failure is the history of a command line that has failed.
type failure struct {
	count int
	// exit and output are those of the last run that failed.
	exit   int
	output string
	// passedLater is set if the line has passed since then.
	passedLater bool
}

// New returns an empty digest of a conversation that ran in the folder dir of
// the workspace root.
func New(root, dir string) *Digest {
	return &Digest{
		root:     root,
		dir:      dir,
		files:    newRecentMap[struct{}](maxFiles),
		checks:   newRecentMap[checkRun](maxCommands),
		failures: newRecentMap[failure](maxCommands),
	}
}

// Add takes the next event into account.
func (d *Digest) Add(e transcript.Event) {
	d.Ending.Add(e)

	switch e.Kind {
	case transcript.Model:
		d.Model = e.Text
	case transcript.Request:
		d.openCommand = ""
		d.addRequest(e.Text)
	case transcript.Summary:
		d.addSummary(e)
	case transcript.Reply:
		d.openCommand = ""
		d.answered = true
		d.lastReply = strings.Clone(e.Text)
	case transcript.Edit:
		d.openCommand = ""
		d.addEdit(e.Text)
	case transcript.Command:
		d.openCommand = ""
		d.answered = true
		d.findPickup(e)
		d.addCommand(e)
	case transcript.Call:
		d.openCommand = ""
		d.answered = true
		d.findPickup(e)
	case transcript.Plan:
		d.tasks.apply(e)
	}
}

// Happened reports whether the agent did anything that is worth handing off.
func (d *Digest) Happened() bool { return d.edited || d.worked || (d.asked && d.answered) }

// Asked reports whether the user made a real request.
func (d *Digest) Asked() bool { return d.asked }

// Recovering reports whether the conversation is waiting for "handoff recover" to
// end. That shows it to be the caller's own where the environment names no conversation.
func (d *Digest) Recovering() bool {
	return d.Stop == transcript.Unfinished && runsHandoff(d.openCommand, "recover")
}

// Edited returns the workspace's files that the agent edited, the latest first.
func (d *Digest) Edited() []string { return d.files.keys() }

func (d *Digest) addRequest(message string) {
	d.userMessages++
	text, asksForPickup := parseRequest(message)
	if asksForPickup && !d.edited {
		d.askedForPickup = true
		d.addPickup(len(d.Pickups), message)
	}

	repeated := len(d.requests) > 0 && d.requests[len(d.requests)-1].text == text
	if text == "" || repeated {
		return
	}

	if len(d.requests) > maxRequests {
		d.requests = slices.Delete(d.requests, 1, 2)
		d.omitted++
	}
	d.requests = append(d.requests, request{text: strings.Clone(text), number: d.userMessages})
	d.asked = true
}

// addSummary puts a compaction's summary in place of the requests that it replaces.
func (d *Digest) addSummary(e transcript.Event) {
	isReplaced := func(r request) bool {
		laterMessages := d.userMessages - r.number
		return laterMessages >= e.Kept
	}
	if slices.ContainsFunc(d.requests, isReplaced) {
		d.requests = slices.DeleteFunc(d.requests, isReplaced)
		d.omitted = 0
	}

	d.summary = strings.Clone(e.Text)
	d.asked = true
}

// openingRequest returns the request that states the task. It reports false if
// there is none, or if a summary has replaced the conversation's first message.
func (d *Digest) openingRequest() (string, bool) {
	if len(d.requests) == 0 {
		return "", false
	}

	first := d.requests[0]
	if d.summary != "" && first.number != 1 {
		return "", false
	}
	return first.text, true
}

func (d *Digest) addEdit(path string) {
	if rel, ok := workFile(d.root, d.dir, path); ok {
		d.files.touch(rel)
		d.edited = true
	}
}

func (d *Digest) addCommand(e transcript.Event) {
	if e.Outcome == transcript.NoResult {
		d.openCommand = strings.Clone(e.Text)
	}

	purpose := purposeOf(e.Text)
	if purpose == handingOff {
		return
	}
	if purpose != reading {
		d.worked = true
	}
	if purpose == checking {
		d.addCheck(e)
	}

	switch {
	case e.Outcome == transcript.Failed && purpose != reading:
		f := d.failures.touch(e.Text)
		*f = failure{count: f.count + 1, exit: e.Exit, output: strings.Clone(e.Output)}
	case e.Outcome == transcript.Passed:
		if f := d.failures.get(e.Text); f != nil {
			f.passedLater = true
		}
	}
}

func (d *Digest) addCheck(e transcript.Event) {
	run := checkRun{outcome: e.Outcome}
	if e.Outcome == transcript.Passed && hidesStatus(e.Text) {
		run.output = strings.Clone(e.Output)
	}
	*d.checks.touch(e.Text) = run
}
