package transcript

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// maxPending bounds the tool calls that wait for their results.
const maxPending = 64

// stream is what readers write events to. It stamps them, and holds back each
// tool call until its result is known.
type stream struct {
	yield   func(Event)
	now     time.Time
	model   string
	pending []pendingCall
}

type pendingCall struct {
	id     string
	events []Event
}

// result is what a log says about the end of a tool call.
type result struct {
	outcome Outcome
	exit    int
	output  string
}

// exited is the result of a command that ended with the given exit code.
func exited(code int, output string) result {
	if code != 0 {
		return result{Failed, code, output}
	}
	return result{Passed, 0, output}
}

// at sets the time of the next events, from RFC 3339 or Unix milliseconds.
func (s *stream) at(stamp gjson.Result) {
	if stamp.Type == gjson.Number {
		s.now = time.UnixMilli(stamp.Int())
	} else if t, err := time.Parse(time.RFC3339, stamp.Str); err == nil {
		s.now = t
	}
}

func (s *stream) emit(e Event) {
	if e.Time.IsZero() {
		e.Time = s.now
	}
	s.yield(e)
}

// say emits a Request, Reply or Summary, unless it has no words.
func (s *stream) say(kind Kind, text string) {
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	if kind == Request {
		s.flush()
	}
	s.emit(Event{Kind: kind, Text: text})
}

func (s *stream) end(stop Stop, message string) {
	s.flush()
	s.emit(Event{Kind: End, Stop: stop, Text: strings.TrimSpace(message)})
}

func (s *stream) useModel(name string) {
	if name != "" && name != s.model {
		s.model = strings.Clone(name)
		s.emit(Event{Kind: Model, Text: s.model})
	}
}

// start notes a tool call whose result comes in a later record.
func (s *stream) start(id string, events []Event) {
	if len(s.pending) == maxPending {
		s.finish(s.pending[0].id, result{})
	}
	for i := range events {
		events[i].Time, events[i].Text = s.now, strings.Clone(events[i].Text)
	}
	s.pending = append(s.pending, pendingCall{strings.Clone(id), events})
}

// take removes a waiting call and returns its events.
func (s *stream) take(id string) []Event {
	i := slices.IndexFunc(s.pending, func(p pendingCall) bool { return p.id == id })
	if i < 0 {
		return nil
	}
	events := s.pending[i].events
	s.pending = slices.Delete(s.pending, i, i+1)
	return events
}

func (s *stream) finish(id string, r result) { s.complete(s.take(id), r) }

// complete emits the events of a call, now that its result is known.
func (s *stream) complete(events []Event, r result) {
	for _, e := range events {
		switch {
		case e.Kind == Command || e.Kind == Call:
			e.Outcome, e.Exit, e.Output = r.outcome, r.exit, r.output
		case r.outcome == Failed: // it changed no file and no task
			e = Event{Kind: Call, Time: e.Time, Text: strings.TrimSpace("rejected change " + e.Text), Outcome: Failed, Output: r.output}
		}
		s.emit(e)
	}
}

// flush gives up on the results of all waiting calls.
func (s *stream) flush() {
	for len(s.pending) > 0 {
		s.finish(s.pending[0].id, result{})
	}
}
