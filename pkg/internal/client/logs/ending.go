package logs

import (
	"slices"
	"strings"
	"time"
)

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
	// Context and Quota are those of the last [Usage]. A compaction resets Context.
	Context, Quota float64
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
	case e.Kind == Summary:
		n.Context = 0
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
