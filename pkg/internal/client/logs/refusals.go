package logs

import "strings"

// userRefusals and ruleRefusals start the results of calls that the user, or a rule
// of the client, kept from running.
var (
	userRefusals = []string{
		"The user doesn't want to", "The user rejected", "Error: The user rejected", "User rejected", "user rejected",
		"rejected by user", "exec command rejected by user", "patch rejected by user",
		"[Operation Cancelled] Reason: User d", "User did not allow tool call",
		"This tool call was rejected by the user",
	}
	ruleRefusals = []string{
		"Permission to use ", "Permission for this action", "Claude requested permissions",
		"This command requires approval", "This Bash command contains multiple operations",
		"The user has specified a rule", "Denied by ", "Permission denied and could not request",
		"Tool execution denied by policy",
	}
)

// feedbackMarkers precede the words that the user typed with a refusal.
var feedbackMarkers = []string{"the user said:\n", "with the following feedback: ", "User feedback: "}

// refusedByUser returns the result of a call that the user kept from running, with any words of theirs.
func refusedByUser(words string) result {
	return result{outcome: Refused, output: "The user rejected it; the user said:\n" + words}
}

// refusalIn returns the remark that a result amounts to, if it is a refusal.
func refusalIn(r result) (remark Event, ok bool) {
	hasRun := r.outcome == Passed || r.outcome == Running || r.exit != 0
	switch {
	case hasRun:
		return Event{}, false
	case hasAnyPrefix(r.output, userRefusals):
		return Event{Kind: Remark, Occasion: Refusal, Text: feedbackIn(r.output)}, true
	case r.outcome == Refused, hasAnyPrefix(r.output, ruleRefusals):
		return Event{Kind: Remark, Occasion: Denial}, true
	}
	return Event{}, false
}

func feedbackIn(output string) string {
	for _, marker := range feedbackMarkers {
		_, words, found := strings.Cut(output, marker)
		// Claude Code puts words of its own here when the user would rather talk than choose an answer.
		if found && !strings.HasPrefix(words, "The user wants to clarify") {
			words, _, _ = strings.Cut(words, "\n\nNote: The user's next message")
			return strings.TrimSpace(words)
		}
	}
	return ""
}

// emitRefused emits a call that was not run, and then its refusal. A question that
// the user passed over without a word leaves nothing, and an edit that a rule blocked has failed.
func (s *stream) emitRefused(events []Event, refusal Event, output string) {
	for _, e := range events {
		switch {
		case e.Kind == Command:
			e.Outcome = Refused
			s.emit(e)
		case e.Kind == Edit && refusal.Occasion == Denial:
			s.emit(failedChange(e, output))
		}
	}

	call := events[len(events)-1]
	switch {
	case call.Kind == Edit:
		refusal.Subject = "edit " + call.Text
	case call.Kind == Command, call.Kind == Call:
		refusal.Subject = call.Text
	case call.Occasion == Approval:
		refusal.Subject = "the agent's plan"
	default:
		s.emitRemark(Queued, refusal.Text)
		return
	}
	refusal.BySubagent = call.BySubagent
	s.emit(refusal)
}
