package logs

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// maxPending bounds the tool calls that wait for their results.
const maxPending = 64

// stream is what readers write events to. It gives each event its time, and
// holds back the events of each tool call until the call's result is known.
type stream struct {
	yield   func(Event)
	now     time.Time
	model   string
	dir     string
	branch  string
	pending []pendingCall
	// jobs are the calls that were left running, oldest first.
	jobs []Event
	// inSubagent is set while a subagent's record is read.
	inSubagent bool
	// hookReason is what a hook has said, and the client is about to log in the user's name.
	hookReason string
}

// pendingCall is a tool call whose result has not been read yet.
type pendingCall struct {
	id     string
	events []Event
}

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

// running returns the result of a call that goes on as a job.
func running(job, output string) result { return result{outcome: Running, job: job, output: output} }

// setTime sets the time of the next events, unless the stamp holds none.
func (s *stream) setTime(stamp gjson.Result) {
	if t := timeOf(stamp); !t.IsZero() {
		s.now = t
	}
}

// timeOf reads RFC 3339 or Unix milliseconds. It returns zero for anything else.
func timeOf(stamp gjson.Result) time.Time {
	if stamp.Type == gjson.Number {
		return time.UnixMilli(stamp.Int())
	}
	t, _ := time.Parse(time.RFC3339, stamp.Str)
	return t
}

// setModel emits a Model event if the name is a new one.
func (s *stream) setModel(name string) {
	if name == "" || name == s.model {
		return
	}
	s.model = strings.Clone(name)
	s.emit(Event{Kind: Model, Text: s.model})
}

// setDir emits a Moved event if the folder is a new one.
func (s *stream) setDir(dir string) {
	if dir == "" || dir == s.dir {
		return
	}
	s.dir = strings.Clone(dir)
	s.emit(Event{Kind: Moved, Text: s.dir})
}

// setBranch emits a Branch event if the name is a new one. Clients log "HEAD" where there is no branch.
func (s *stream) setBranch(name string) {
	if name == "" || name == "HEAD" || name == s.branch {
		return
	}
	s.branch = strings.Clone(name)
	s.emit(Event{Kind: Branch, Text: s.branch})
}

func (s *stream) emit(e Event) {
	if e.Time.IsZero() {
		e.Time = s.now
	}
	e.BySubagent = e.BySubagent || s.inSubagent
	if !e.BySubagent || e.isWork() {
		s.yield(e)
	}
}

// asSubagent calls read for a subagent's record that lies among the conversation's own.
func (s *stream) asSubagent(read func()) {
	s.inSubagent = true
	read()
	s.inSubagent = false
}

// emitText emits an event that is only a text, unless that is blank. A request
// starts a new turn, so calls that still wait get no result.
func (s *stream) emitText(kind Kind, text string) {
	text = strings.TrimSpace(text)
	if text == "" {
		return
	}

	if kind == Request {
		s.abandonCalls()
	}
	s.emit(Event{Kind: kind, Text: text})
}

// emitReply emits the agent's words, unless they are blank.
func (s *stream) emitReply(text string, midTurn bool) {
	if text = strings.TrimSpace(text); text != "" {
		s.emit(Event{Kind: Reply, Text: text, MidTurn: midTurn})
	}
}

// emitRemark emits the user's words, unless they are blank.
func (s *stream) emitRemark(occasion Occasion, text string) {
	if text = strings.TrimSpace(text); text != "" {
		s.emit(Event{Kind: Remark, Occasion: occasion, Text: text})
	}
}

// endTurn emits an End, after the calls that still wait.
func (s *stream) endTurn(stop Stop, message string) {
	s.abandonCalls()
	s.emit(Event{Kind: End, Stop: stop, Text: strings.TrimSpace(message)})
}

// startCall holds back the events of a tool call whose result comes in a later record.
func (s *stream) startCall(id string, events []Event) {
	if len(s.pending) == maxPending {
		s.abandonOldestCall()
	}

	for i := range events {
		events[i].Time = s.now
		events[i].BySubagent = s.inSubagent
		events[i].Text = strings.Clone(events[i].Text)
		events[i].Dir = strings.Clone(events[i].Dir)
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
		if strings.Contains(e.Text, "checkout") || strings.Contains(e.Text, "switch") {
			s.branch = "" // so that the next record which names the branch confirms it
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

func (r result) fill(e Event) Event {
	e.Outcome = r.outcome
	e.Exit = r.exit
	e.Output = r.output
	return e
}

// abandonCalls emits all waiting calls without a result.
func (s *stream) abandonCalls() {
	for len(s.pending) > 0 {
		s.abandonOldestCall()
	}
}

func (s *stream) abandonOldestCall() { s.finishCall(s.pending[0].id, result{}) }

// discardCalls forgets all waiting calls, and emits nothing for them.
func (s *stream) discardCalls() { s.pending = nil }
