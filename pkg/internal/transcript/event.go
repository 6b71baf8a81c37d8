// Package transcript finds the conversation logs of agent clients and reads
// each as the same small stream of events. README.md lists the formats.
//
// Events hold the log's text as it is: redacting it is the caller's job.
package transcript

import (
	"strings"
	"time"
)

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

// Stop says how a conversation ends.
type Stop string

// The ways to stop. Only the last three are recorded by an [End] event.
const (
	Replied     Stop = "replied"    // with the agent's words
	Unfinished  Stop = "unfinished" // in the middle of a turn
	Limit       Stop = "limit"      // at a rate or usage limit
	Errored     Stop = "error"
	Interrupted Stop = "interrupted"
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
	// Tasks replace the task list, or with Merge update it by ID.
	Tasks []Task
	Merge bool
	// Kept counts the latest requests that a Summary does not replace.
	Kept int
	// Stop is the reason of an End.
	Stop Stop
	// Context and Quota are the shares in use, from 0 to 1.
	Context, Quota float64
}

// Task is an item of the agent's task list. An update leaves out what stays.
type Task struct{ ID, Text, Status string }

// Ending is the state of a conversation after the events added so far.
type Ending struct {
	// Stop is empty until something has happened.
	Stop    Stop
	Message string
	// Time is that of the last thing that happened.
	Time           time.Time
	Context, Quota float64
}

// Add takes the next event into account.
func (n *Ending) Add(e Event) {
	switch e.Kind {
	case Model:
		return
	case Usage:
		n.Context, n.Quota = e.Context, e.Quota
		return
	case Summary:
		n.Context = 0
		return
	case End:
		n.Stop, n.Message = e.Stop, strings.Clone(e.Text)
	case Reply:
		n.Stop, n.Message = Replied, ""
	default:
		n.Stop, n.Message = Unfinished, ""
	}
	if !e.Time.IsZero() {
		n.Time = e.Time
	}
}

// Classify tells a limit from another error by a client's codes and messages.
func Classify(clues ...string) Stop {
	text := " " + strings.NewReplacer("_", " ", "(", " ", ")", " ", ":", " ").Replace(strings.ToLower(strings.Join(clues, " "))) + " "
	for _, clue := range []string{
		" 429 ", "rate limit", "ratelimit", "usage limit", "quota", "too many requests", "resource exhausted",
		"hit your limit", "billing error", "credit balance",
	} {
		if strings.Contains(text, clue) {
			return Limit
		}
	}
	return Errored
}
