package transcript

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
	pending []pendingCall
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
}

// exited returns the result of a command that ended with the given exit code.
func exited(code int, output string) result {
	if code != 0 {
		return result{outcome: Failed, exit: code, output: output}
	}
	return result{outcome: Passed, output: output}
}

// setTime sets the time of the next events, from RFC 3339 or Unix milliseconds.
// Anything else leaves the time as it is.
func (s *stream) setTime(stamp gjson.Result) {
	if stamp.Type == gjson.Number {
		s.now = time.UnixMilli(stamp.Int())
		return
	}
	if t, err := time.Parse(time.RFC3339, stamp.Str); err == nil {
		s.now = t
	}
}

// setModel emits a Model event if the name is a new one.
func (s *stream) setModel(name string) {
	if name == "" || name == s.model {
		return
	}
	s.model = strings.Clone(name)
	s.emit(Event{Kind: Model, Text: s.model})
}

func (s *stream) emit(e Event) {
	if e.Time.IsZero() {
		e.Time = s.now
	}
	s.yield(e)
}

// emitText emits a Request, Reply or Summary, unless the text is blank. A request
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
		events[i].Text = strings.Clone(events[i].Text)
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

// emitCall emits the events of a tool call with its result. An Edit or a Plan
// that failed changed no file and no task, so it becomes a failed Call.
func (s *stream) emitCall(events []Event, r result) {
	for _, e := range events {
		switch {
		case e.Kind == Command || e.Kind == Call:
			e.Outcome = r.outcome
			e.Exit = r.exit
			e.Output = r.output
		case r.outcome == Failed:
			text := strings.TrimSpace("rejected change " + e.Text)
			e = Event{Kind: Call, Time: e.Time, Text: text, Outcome: Failed, Output: r.output}
		}
		s.emit(e)
	}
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
