package transcript

import (
	"strings"
	"time"
)

// Stop says how a conversation ends. The hooks' notes store these values.
type Stop string

// The ways to stop. Only the last three are recorded by an [End] event.
const (
	Replied     Stop = "replied"    // with the agent's words
	Unfinished  Stop = "unfinished" // in the middle of a turn
	Limit       Stop = "limit"      // at a rate or usage limit
	Errored     Stop = "error"
	Interrupted Stop = "interrupted"
)

// Ending is the state of a conversation after the events added so far.
type Ending struct {
	// Stop is empty until something has happened.
	Stop Stop
	// Message is what the client said, if the conversation ends with an [End].
	Message string
	// Time is that of the last thing that happened.
	Time time.Time
	// Context and Quota are those of the last [Usage]. A compaction resets Context.
	Context, Quota float64
}

// Add takes the next event into account.
func (n *Ending) Add(e Event) {
	switch e.Kind {
	case Model:
		return
	case Usage:
		n.Context = e.Context
		n.Quota = e.Quota
	case Summary:
		n.Context = 0
	case End:
		n.stopAt(e.Time, e.Stop, strings.Clone(e.Text))
	case Reply:
		n.stopAt(e.Time, Replied, "")
	default:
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

	for _, phrase := range limitPhrases {
		if strings.Contains(text, phrase) {
			return Limit
		}
	}
	return Errored
}
