// Package logs finds the conversation logs of agent clients and reads
// each as the same small stream of events. [Clients] names those that are read.
//
// Events hold the log's text as it is: redacting it is the caller's job.
package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Kind says what an [Event] is, and so what its Text holds.
type Kind int

// The kinds of event.
const (
	Request     Kind = iota + 1 // the user's words at the start of a turn
	Remark                      // the user's words within a turn, which a refusal may lack
	Notice                      // words that the agent was sent and no person typed; the Subject is their speaker
	Reply                       // the agent's words
	Summary                     // what a compaction put in place of the messages so far
	Recap                       // the client's few sentences on where things stand
	Title                       // the conversation's name
	Edit                        // the path of a file that the agent changed
	Command                     // a shell command
	Call                        // the name and target of any other tool
	PullRequest                 // the URL of one that the client links to the conversation
	Plan                        // no text: the task list changed
	End                         // the end of a turn, with the client's message if it was cut short
	Moved                       // the folder that the conversation is in from here on
	Branch                      // the git branch that the conversation is on from here on
	Model                       // the name of the model that answers from here on
	Usage                       // no text: a reading of Context or Quota
	Trimmed                     // no text: the client has dropped messages from the model's context
)

// The speakers of a [Notice].
const (
	ByHook  = "a hook"
	ByAgent = "another agent"
)

// Occasion says what led to a [Remark], and so what its Subject holds.
type Occasion int

// The occasions of a remark.
const (
	Queued   Occasion = iota // it was typed while the agent was at work
	Refusal                  // the user refused the tool call that is the Subject
	Denial                   // a rule of the client did so
	Answer                   // the agent asked the question that is the Subject
	Approval                 // the text is a plan that the user approved
	Goal                     // the text is a goal that the user set
	Local                    // the text is a command that the user gave to the client, and not to the agent
)

// Outcome is how a tool call ended.
type Outcome int

// The outcomes of a tool call.
const (
	NoResult Outcome = iota // it was killed, or the client does not say
	Passed
	Failed
	Refused // it was not run
	Running // it was left running, and a later event with its Job may have the result
)

// Event is one thing that happened in a conversation. Its strings may share
// memory with a whole line of the log, so clone those that are kept.
type Event struct {
	Kind Kind
	// Time is zero where the log has no times.
	Time time.Time
	Text string

	// Occasion belongs to a Remark, and Subject to a Remark or a Notice.
	Occasion Occasion
	Subject  string
	// MidTurn marks a Reply that is known not to close its turn.
	MidTurn bool
	// BySubagent marks an Edit or a Command. Nothing else of a subagent is an event.
	BySubagent bool

	// Output is what a Command or Call printed. Exit is 0 if the log has no code.
	Output  string
	Outcome Outcome
	Exit    int
	// Dir is the folder of a Command or an Edit, if that may not be the conversation's.
	Dir string
	// Ended is when the result of a Command or Call was logged.
	Ended time.Time
	// Job is the client's id for a Command or Call that was left running.
	Job string

	// Tasks belong to a Plan. They replace the task list, or with Merge update it by ID.
	Tasks []Task
	Merge bool
	// Stop is the reason of an End.
	Stop Stop
	// Context and Quota belong to a Usage. They are the shares of the model's
	// context and of the user's rate limit that are in use, from 0 to 1. Tokens is
	// what takes up the context, where the log counts that.
	Context, Quota, Tokens float64

	// question is the JSON of what an Answer waits for, and polls the job that a Call asks after.
	question, polls string
}

// isWork reports whether the event is one that counts whichever agent it comes from.
func (e Event) isWork() bool { return e.Kind == Edit || e.Kind == Command }

// Task is an item of the agent's task list. In an update, the fields that do
// not change are empty.
type Task struct{ ID, Text, Status string }

// ApplyTo returns a task list as a Plan has replaced or updated it. Past a limit, the oldest tasks go.
func (e Event) ApplyTo(tasks []Task) []Task {
	const maxTasks = 100
	if !e.Merge {
		tasks = nil
	}
	for _, update := range e.Tasks {
		at := slices.IndexFunc(tasks, func(t Task) bool { return t.ID != "" && t.ID == update.ID })
		if at >= 0 {
			tasks[at].Text = cmp.Or(update.Text, tasks[at].Text)
			tasks[at].Status = cmp.Or(update.Status, tasks[at].Status)
		} else if update.Text != "" {
			tasks = append(tasks[max(len(tasks)+1-maxTasks, 0):], update)
		}
	}
	return tasks
}

// IsOpen reports whether a task is neither done nor given up.
func (t Task) IsOpen() bool {
	return !slices.Contains([]string{"completed", "cancelled", "deleted"}, t.Status)
}

// DescribeOutcome says in a word or two how a Command or a Call ended.
func (e Event) DescribeOutcome() string {
	switch {
	case e.Outcome == Refused:
		return "refused"
	case e.Outcome == Running:
		return "left running"
	case e.Outcome == NoResult:
		return "no result"
	case e.Outcome == Failed && e.Exit == 0:
		return "failed"
	case e.Kind == Call && e.Outcome == Passed:
		return "done"
	}
	return fmt.Sprintf("exit %d", e.Exit)
}

// Describe says what the user did, given the remark's subject. It is empty for words that were only queued.
func (o Occasion) Describe(subject string) string {
	switch o {
	case Refusal:
		return "refusing: " + subject
	case Answer:
		return "answering: " + subject
	case Approval:
		return "approving this plan"
	case Goal:
		return "setting this goal"
	case Local:
		return "to the client"
	}
	return ""
}

// Stop says how a conversation ends. The hooks' notes store these values.
type Stop string

// The ways to stop.
const (
	Replied     Stop = "replied"    // with the agent's words
	Unfinished  Stop = "unfinished" // in the middle of a turn
	Limit       Stop = "limit"      // at a rate or usage limit
	Errored     Stop = "error"
	Interrupted Stop = "interrupted"
)

// CutShort reports whether a conversation that stops so has died, or else is still at work.
func (s Stop) CutShort() bool { return s == Limit || s == Errored || s == Unfinished }

// Ending is the state of a conversation after the events added so far.
type Ending struct {
	// Stop is empty until something has happened.
	Stop Stop
	// Message is what the client said, if the conversation ends with an [End].
	Message string
	// Time is that of the last thing that happened.
	Time time.Time
	// Dir is the folder that the conversation last moved to, if any.
	Dir string
	// Context, Quota and Tokens are those of the last [Usage]. A compaction resets all but the quota.
	Context, Quota, Tokens float64
	// Trimmed is the time of the last event of that kind.
	Trimmed time.Time
}

// Add takes the next event into account. What only reaches the log while the agent
// is idle, such as a job's result, leaves the conversation stopped as it was.
func (n *Ending) Add(e Event) {
	isLateResult := e.Job != "" && e.Outcome != Running
	isUndelivered := e.Kind == Remark && (e.Occasion == Queued || e.Occasion == Goal || e.Occasion == Local)
	switch {
	case e.BySubagent, slices.Contains([]Kind{Model, Branch, Title, Recap, PullRequest}, e.Kind):
	case e.Kind == Moved:
		n.Dir = e.Text
	case e.Kind == Usage:
		n.Context = e.Context
		n.Quota = e.Quota
		n.Tokens = e.Tokens
	case e.Kind == Summary:
		n.Context = 0
		n.Tokens = 0
	case e.Kind == Trimmed:
		n.Trimmed = e.Time
	case e.Kind == End:
		n.stopAt(e.Time, e.Stop, strings.Clone(e.Text))
	case e.Kind == Reply && !e.MidTurn:
		n.stopAt(e.Time, Replied, "")
	case n.Stop == "" || (!isLateResult && !isUndelivered):
		n.stopAt(e.Time, Unfinished, "")
	}
}

func (n *Ending) stopAt(when time.Time, stop Stop, message string) {
	n.Stop = stop
	n.Message = message
	if !when.IsZero() {
		n.Time = when
	}
}

func endingOf(events []Event) Ending {
	var ending Ending
	for _, e := range events {
		ending.Add(e)
	}
	return ending
}

// limitPhrases mark an error as a rate or usage limit. They are in lower case,
// with spaces in place of punctuation.
var limitPhrases = []string{
	" 429 ", "rate limit", "ratelimit", "usage limit", "quota", "too many requests", "resource exhausted",
	"hit your limit", "billing error", "credit balance",
}

// Classify returns [Limit] if one of a client's error codes and messages tells
// of a rate or usage limit, and [Errored] if none does.
func Classify(clues ...string) Stop {
	punctuationToSpaces := strings.NewReplacer("_", " ", "(", " ", ")", " ", ":", " ")
	text := strings.ToLower(strings.Join(clues, " "))
	text = " " + punctuationToSpaces.Replace(text) + " "

	if containsAny(text, limitPhrases...) {
		return Limit
	}
	return Errored
}

// Describe says how a conversation stopped, in words that can follow "Stopped at".
func (s Stop) Describe() string {
	switch s {
	case Limit:
		return "a rate or usage limit"
	case Errored:
		return "an error"
	case Interrupted:
		return "an interruption by the user"
	case Replied:
		return "a reply from the agent"
	case Unfinished:
		return "the middle of a turn, for a reason that the log does not give"
	}
	return "an unknown point"
}
