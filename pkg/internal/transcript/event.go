// Package transcript finds the conversation logs of agent clients and reads
// each as the same small stream of events. README.md lists the formats.
//
// Events hold the log's text as it is: redacting it is the caller's job.
package transcript

import "time"

// Kind says what an [Event] is, and so what its Text holds.
type Kind int

// The kinds of event.
const (
	Request Kind = iota + 1 // the user's words
	Reply                   // the agent's words
	Summary                 // what a compaction put in place of the messages so far
	Edit                    // the path of a file that the agent changed
	Command                 // a shell command
	Call                    // the name and target of any other tool
	Plan                    // no text: the task list changed
	End                     // the client's message on why a turn was cut short
	Model                   // the name of the model that answers from here on
	Usage                   // no text: a reading of Context or Quota
)

// Outcome is how a command ended.
type Outcome int

// The outcomes of a command.
const (
	NoResult Outcome = iota // it was killed, refused or left running, or the client does not say
	Passed
	Failed
)

// Event is one thing that happened in a conversation. Its strings may share
// memory with a whole line of the log, so clone those that are kept.
type Event struct {
	Kind Kind
	// Time is zero where the log has no times.
	Time time.Time
	Text string

	// Output is what a Command or Call printed.
	Output string
	// Outcome and Exit belong to a Command. Exit is 0 if the log has no code.
	Outcome Outcome
	Exit    int
	// Tasks belong to a Plan. They replace the task list, or with Merge update it by ID.
	Tasks []Task
	Merge bool
	// Kept counts the latest requests that a Summary does not replace.
	Kept int
	// Stop is the reason of an End.
	Stop Stop
	// Context and Quota belong to a Usage. They are the shares of the model's
	// context and of the user's rate limit that are in use, from 0 to 1.
	Context, Quota float64
}

// Task is an item of the agent's task list. In an update, the fields that do
// not change are empty.
type Task struct{ ID, Text, Status string }
