package logs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// result is what a log says about the end of a tool call. The zero value says nothing.
type result struct {
	outcome Outcome
	exit    int
	output  string
	// job is the id of a call whose outcome is Running.
	job string
}

// exited returns the result of a command that ended with the given exit code.
func exited(code int, output string) result {
	if code != 0 {
		return result{outcome: Failed, exit: code, output: output}
	}
	return result{outcome: Passed, output: output}
}

// failedIf returns the result of a call of which the log tells at most that it has failed.
func failedIf(hasFailed bool, output string) result {
	if hasFailed {
		return result{outcome: Failed, output: output}
	}
	return result{output: output}
}

// orExit returns the result that an exit code gives in place of r, if the log has one.
func (r result) orExit(code gjson.Result) result {
	if code.Type == gjson.Number {
		return exited(int(code.Int()), r.output)
	}
	return r
}

// running returns the result of a call that goes on as a job.
func running(job, output string) result { return result{outcome: Running, job: job, output: output} }

// exitedAfter returns the result that the exit code after the first marker in text gives.
// Without one, the result has only the output.
func exitedAfter(text, marker, output string) (result, bool) {
	code, err := strconv.Atoi(wordAfter(text, marker))
	if err != nil {
		return result{output: output}, false
	}
	return exited(code, output), true
}

func (r result) fill(e Event) Event {
	e.Outcome = r.outcome
	e.Exit = r.exit
	e.Output = r.output
	return e
}

// userRefusals and ruleRefusals start the results of calls that the user, or a rule
// of the client, kept from running.
var (
	userRefusals = []string{
		"The user doesn't want to", "The user rejected", "Error: The user rejected", "User rejected", "user rejected",
		"rejected by user", "exec command rejected by user", "patch rejected by user",
		"[Operation Cancelled] Reason: User d", "User did not allow tool call",
		"This tool call was rejected by the user", "The user declined this tool call",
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

// maxPending bounds the tool calls that wait for their results.
const maxPending = 64

// pendingCall is a tool call whose result has not been read yet.
type pendingCall struct {
	id     string
	events []Event
}

// readAgentBlocks emits the words of the agent's message, and starts its calls with the events that eventsOf gives.
func (s *stream) readAgentBlocks(content gjson.Result, eventsOf func(name string, input gjson.Result) []Event) {
	s.emitReply(contentText(content), content.Get(`#(type=="tool_use")`).Exists())
	for call := range blocksOfType(content, "tool_use") {
		s.startCall(call.Get("id").Str, eventsOf(call.Get("name").Str, call.Get("input")))
	}
}

// startCall holds back the events of a tool call whose result comes in a later record.
func (s *stream) startCall(id string, events []Event) {
	if len(s.pending) == maxPending {
		s.finishCall(s.pending[0].id, result{})
	}

	for i := range events {
		events[i].Time = s.now
		events[i].BySubagent = s.inSubagent
		detach(&events[i].Text, &events[i].Dir)
	}
	s.pending = append(s.pending, pendingCall{id: strings.Clone(id), events: events})
}

// takeCall removes a waiting call and returns its events, or nil if there is no such call.
func (s *stream) takeCall(id string) []Event {
	i := slices.IndexFunc(s.pending, func(p pendingCall) bool { return p.id == id })
	if i < 0 {
		return nil
	}

	events := s.pending[i].events
	s.pending = slices.Delete(s.pending, i, i+1)
	return events
}

// finishCall emits the events of a waiting call with its result.
func (s *stream) finishCall(id string, r result) { s.emitCall(s.takeCall(id), r) }

// abandonCalls emits all waiting calls without a result.
func (s *stream) abandonCalls() {
	for len(s.pending) > 0 {
		s.finishCall(s.pending[0].id, result{})
	}
}

// emitCall emits the events of a tool call with its result.
func (s *stream) emitCall(events []Event, r result) {
	if len(events) == 0 {
		return
	}
	if refusal, ok := refusalIn(r); ok {
		s.emitRefused(events, refusal, r.output)
		return
	}
	for _, e := range events {
		s.emitWithResult(e, r)
	}
}

// emitWithResult emits one event of a call. An Edit or a Plan that failed changed no
// file and no task, so it becomes a failed Call.
func (s *stream) emitWithResult(e Event, r result) {
	switch {
	case e.polls != "":
		s.updateJob(e.polls, r)
	case e.Kind == Remark:
		if remark, ok := userResponse(e, r); ok {
			remark.Time = s.now
			s.emit(remark)
		}
	case e.Kind == Command || e.Kind == Call:
		e = r.fill(e)
		e.Ended = s.now
		if containsAny(e.Text, "checkout", "switch") {
			delete(s.current, Branch) // so that the next record which names the branch confirms it
		}
		if r.outcome == Running {
			e.Job = r.job
			s.startJob(e)
		}
		s.emit(e)
	case r.outcome == Failed:
		s.emit(failedChange(e, r.output))
	default:
		s.emit(e)
	}
}

// failedChange returns the Call that stands for an Edit or a Plan that was not made.
func failedChange(e Event, failure string) Event {
	text := "edit " + e.Text
	if e.Kind == Plan {
		text = "edit the task list"
	}
	return Event{Kind: Call, Time: e.Time, Text: text, Outcome: Failed, Output: failure, BySubagent: e.BySubagent}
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

const (
	// maxJobs bounds the calls that were left running, and are followed so that a late
	// result is given to its command. Beyond it, the oldest is forgotten.
	maxJobs = 64
	// maxJobOutput is how much of the end of a job's output is kept while it runs.
	maxJobOutput = 8 << 10
)

func (s *stream) startJob(e Event) {
	if len(s.jobs) == maxJobs {
		s.jobs = slices.Delete(s.jobs, 0, 1)
	}
	detach(&e.Job, &e.Text, &e.Dir)
	e.Output = endOfOutput(e.Output)
	s.jobs = append(s.jobs, e)
}

// updateJob takes the result of a call that asked after a job, whose output goes on
// from the job's so far.
func (s *stream) updateJob(id string, r result) {
	at := s.findJob(id)
	if at < 0 {
		return
	}
	r.output = s.jobs[at].Output + r.output
	if r.outcome == Running {
		s.jobs[at].Output = endOfOutput(r.output)
		return
	}
	s.finishJob(id, r)
}

// finishJob emits a job's call again, with its result. It reports false if there is no such job.
func (s *stream) finishJob(id string, r result) bool {
	at := s.findJob(id)
	if at < 0 {
		return false
	}
	job := r.fill(s.jobs[at])
	job.Time = s.now
	s.jobs = slices.Delete(s.jobs, at, at+1)
	s.emit(job)
	return true
}

func (s *stream) findJob(id string) int {
	return slices.IndexFunc(s.jobs, func(job Event) bool { return job.Job == id && id != "" })
}

// endOfOutput returns a copy of the last lines of an output. It leaves out a key
// block that has lost its start, as redaction would not recognise that.
func endOfOutput(output string) string {
	if len(output) <= maxJobOutput {
		return strings.Clone(output)
	}
	_, end, _ := strings.Cut(output[len(output)-maxJobOutput:], "\n")
	if before, after, ok := strings.Cut(end, keyEnd); ok && !strings.Contains(before, keyBegin) {
		_, end, _ = strings.Cut(after, "\n")
	}
	return strings.Clone(end)
}
