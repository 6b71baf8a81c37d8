package protocol

import "time"

// This file has the facts that go with a snapshot, and that are not in its file.

// Commit is a commit of a workspace.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	// Repo is the folder of the repository that has it, unless that is the workspace's own.
	Repo string `json:"repo,omitempty"`
}

// Check is the last run of a test runner, a linter or a build. Its texts are redacted.
type Check struct {
	// Command starts with a cd if it ran in another folder than the workspace's top.
	Command string `json:"command"`
	// Result is [CheckPassed], [CheckFailed] or, if the log does not show, [CheckUnknown].
	Result string `json:"result"`
	// Summary is the output's line of counts, and for a failure the line that explains it.
	Summary string `json:"summary"`
	// EditsAfter counts the files that were edited afterwards.
	EditsAfter int `json:"edits_after"`
	// Measured says that the count comes from the files' times. Otherwise it has only the edits in the log.
	Measured bool `json:"measured"`
}

// The results of a check.
const (
	CheckPassed  = "passed"
	CheckFailed  = "failed"
	CheckUnknown = "unknown"
)

// The limits of a snapshot's checks.
const (
	MaxChecks    = 12
	MaxCheckText = 240 // in characters, of a command and of a summary
)

// Inherited is what a snapshot's ancestors say, that still stands, and that it does not
// say itself. Each list is oldest first.
type Inherited struct {
	// Goal is the first goal of the chain; it is nil if that is the snapshot's own.
	Goal          *Note  `json:"goal"`
	Constraints   []Note `json:"constraints"`
	DeadEnds      []Note `json:"dead_ends"`
	Decisions     []Note `json:"decisions"`
	OpenQuestions []Note `json:"open_questions"`
	// Lifted are the items that the snapshot itself has ended. They are in no other list.
	Lifted []Lifted `json:"lifted"`
	// Unread tells of notes that were not understood, and what to do about them: the snapshot's
	// own, or its parent's. Only a pickup sets it.
	Unread []Note `json:"unread,omitempty"`
}

// Note is an item of an ancestor's body.
type Note struct {
	Text string `json:"text"`
	// ID is the snapshot that first said it.
	ID string `json:"id"`
	// LiftedInPart has the words of the lifts that quote a part of it, and so have not ended it.
	LiftedInPart string `json:"lifted_in_part,omitempty"`
}

// Lifted is an item or a sub-item that no longer holds.
type Lifted struct {
	Text string `json:"text"`
	// ID is the snapshot that first said it.
	ID string `json:"id"`
	// Why is the reason that the lift gives. It may be empty.
	Why string `json:"why"`
}

// GoalText returns the text of Goal, or "" if that is nil.
func (i Inherited) GoalText() string {
	if i.Goal == nil {
		return ""
	}
	return i.Goal.Text
}

// FileDiff is the change to one file.
type FileDiff struct {
	Path string `json:"path"`
	// Change is "added", "deleted" or "modified".
	Change string `json:"change"`
	// Added and Removed count lines. They are zero where Note says why the
	// lines are not shown, as for a binary file.
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Note    string `json:"note,omitempty"`
	// Patch is a unified diff in git's style, with secrets replaced by a marker.
	Patch string `json:"patch"`
}

// Turn is a message or a tool call, redacted, and cut if it is long.
type Turn struct {
	Time time.Time `json:"time,omitzero"`
	// Role is user, agent, notice, summary, edit, command, tool, tasks or stop.
	Role string `json:"role"`
	Text string `json:"text"`
}
