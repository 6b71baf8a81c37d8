package logs

import "fmt"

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
