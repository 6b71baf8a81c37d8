// Package digest boils a conversation's events down to a summary of bounded
// size, and writes that as a snapshot's body or as text to read. It only ever
// selects and quotes, and all text that leaves it is redacted.
package digest

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/transcript"
	"github.com/handoff/handoff/protocol"
)

// How much of a conversation is remembered. Beyond these, the oldest goes.
const (
	maxRequests = 40
	maxCommands = 16
	maxTasks    = 100
	maxFiles    = 1000
	maxPath     = 1024
)

// Digest is what is kept of one conversation.
type Digest struct {
	transcript.Ending
	// Model is the last model that answered.
	Model string
	// Pickups holds the ids of snapshots that came up while the conversation
	// began with a pickup, the likeliest first.
	Pickups []string

	root, dir string

	// requests are all that the user typed and no summary replaced, but for
	// omitted instructions between the first and the rest.
	requests []request
	omitted  int
	serial   int
	summary  string

	files            latest[struct{}]
	failures, checks latest[run]
	tasks            []transcript.Task
	lastWords        string
	// unanswered is the command that the conversation ends with, if it has no result.
	unanswered string

	pickupAsked, asked, answered, worked, edited bool
}

type request struct {
	text   string
	serial int
}

// run is the history of one command line.
type run struct {
	last     transcript.Outcome
	failures int
	// exit and output are those of the latest failure. A check whose line hides
	// its status has the output of its latest run.
	exit   int
	output string
}

// New returns an empty digest of a conversation that ran in the folder dir of
// the workspace root.
func New(root, dir string) *Digest {
	return &Digest{
		root: root, dir: dir,
		files: latest[struct{}]{limit: maxFiles}, failures: latest[run]{limit: maxCommands}, checks: latest[run]{limit: maxCommands},
	}
}

// Add takes the next event.
func (d *Digest) Add(e transcript.Event) {
	d.Ending.Add(e)
	switch e.Kind {
	case transcript.Model:
		d.Model = e.Text
	case transcript.Request:
		d.unanswered = ""
		d.request(e.Text)
	case transcript.Summary:
		d.compact(e)
	case transcript.Reply:
		d.unanswered, d.answered, d.lastWords = "", true, strings.Clone(e.Text)
	case transcript.Edit:
		d.unanswered = ""
		if path, ok := workFile(d.root, d.dir, e.Text); ok {
			d.files.touch(path)
			d.edited = true
		}
	case transcript.Command:
		d.notePickup(e)
		d.command(e)
	case transcript.Call:
		d.notePickup(e)
		d.unanswered, d.answered = "", true
	case transcript.Plan:
		d.plan(e)
	}
}

// Happened reports whether the agent did anything that is worth handing off.
func (d *Digest) Happened() bool { return d.edited || d.worked || d.asked && d.answered }

// Asked reports whether the user made a real request.
func (d *Digest) Asked() bool { return d.asked }

// Recovering reports whether the conversation is waiting for "handoff recover".
// It gives away the caller where the environment names no conversation.
func (d *Digest) Recovering() bool {
	return d.Stop == transcript.Unfinished && runsHandoff(d.unanswered, "recover")
}

// Edited returns the workspace's files that the agent edited, the latest first.
func (d *Digest) Edited() []string { return d.files.keys() }

func (d *Digest) request(text string) {
	d.serial++
	own, pickup := instruction(text)
	if pickup && !d.edited {
		d.pickupAsked = true
		d.addPickups(text, false)
	}
	if own == "" || len(d.requests) > 0 && d.requests[len(d.requests)-1].text == own {
		return
	}
	if len(d.requests) > maxRequests {
		d.requests = slices.Delete(d.requests, 1, 2)
		d.omitted++
	}
	d.asked, d.requests = true, append(d.requests, request{strings.Clone(own), d.serial})
}

func (d *Digest) compact(e transcript.Event) {
	before := len(d.requests)
	d.requests = slices.DeleteFunc(d.requests, func(r request) bool { return d.serial-r.serial >= e.Kept })
	if len(d.requests) < before {
		d.omitted = 0
	}
	d.asked, d.summary = true, strings.Clone(e.Text)
}

// notePickup looks for the snapshot that a tool delivered before the first edit.
func (d *Digest) notePickup(e transcript.Event) {
	switch {
	case d.edited, e.Outcome == transcript.Failed:
	case runsHandoff(e.Text, "pickup"), e.Kind == transcript.Call && strings.Contains(e.Text, "off_load"):
		d.addPickups(e.Text+"\n"+e.Output, true)
	case d.pickupAsked && strings.Contains(e.Text, ".md") && strings.Contains(filepath.ToSlash(e.Text), protocol.StoreDir):
		d.addPickups(e.Text+"\n"+e.Output, false) // an agent without the command reads the file
	}
}

func (d *Digest) addPickups(text string, delivered bool) {
	const keep = 8
	id := snapshotID().FindString(text)
	if id == "" || len(id) > maxPath || len(d.Pickups) == keep {
		return
	}
	at := len(d.Pickups)
	if delivered {
		at = 0
	}
	d.Pickups = slices.Insert(d.Pickups, at, strings.Clone(id))
}

func (d *Digest) command(e transcript.Event) {
	d.answered, d.unanswered = true, ""
	if e.Outcome == transcript.NoResult {
		d.unanswered = strings.Clone(e.Text)
	}
	use := useOf(e.Text)
	if use == handingOff {
		return
	}
	d.worked = d.worked || use != looking
	if use == checking {
		r := d.checks.touch(e.Text)
		if *r = (run{last: e.Outcome}); e.Outcome == transcript.Passed && hidesStatus(e.Text) {
			r.output = strings.Clone(e.Output)
		}
	}
	switch {
	case e.Outcome == transcript.Failed && use != looking:
		r := d.failures.touch(e.Text)
		*r = run{last: e.Outcome, failures: r.failures + 1, exit: e.Exit, output: strings.Clone(e.Output)}
	case e.Outcome == transcript.Passed:
		if r := d.failures.get(e.Text); r != nil {
			r.last = e.Outcome
		}
	}
}

func (d *Digest) plan(e transcript.Event) {
	if !e.Merge {
		d.tasks = d.tasks[:0]
	}
	for _, t := range e.Tasks {
		i := slices.IndexFunc(d.tasks, func(old transcript.Task) bool { return old.ID == t.ID && t.ID != "" })
		switch {
		case i >= 0 && t.Status == "deleted":
			d.tasks = slices.Delete(d.tasks, i, i+1)
		case i >= 0:
			d.tasks[i].Text, d.tasks[i].Status = cmp.Or(t.Text, d.tasks[i].Text), cmp.Or(t.Status, d.tasks[i].Status)
		case t.Text != "":
			if len(d.tasks) == maxTasks {
				oldest := max(slices.IndexFunc(d.tasks, func(old transcript.Task) bool { return old.Status == "completed" }), 0)
				d.tasks = slices.Delete(d.tasks, oldest, oldest+1)
			}
			d.tasks = append(d.tasks, t)
		}
	}
}

// workFile returns a path of the log relative to the workspace, unless it lies
// outside that or inside the store or .git.
func workFile(root, dir, path string) (string, bool) {
	if path == "" || len(path) > maxPath {
		return "", false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(cmp.Or(dir, root), path)
	}
	rel, err := filepath.Rel(root, path)
	if err != nil || !filepath.IsLocal(rel) {
		// The client may know the workspace by a path that holds a link.
		resolved, linkErr := filepath.EvalSymlinks(filepath.Dir(path))
		if rel, err = filepath.Rel(root, filepath.Join(resolved, filepath.Base(path))); linkErr != nil || err != nil || !filepath.IsLocal(rel) {
			return "", false
		}
	}
	rel = filepath.ToSlash(rel)
	return rel, rel != "." && !strings.HasPrefix(rel, protocol.StoreDir+"/") && !strings.HasPrefix(rel, ".git/")
}
