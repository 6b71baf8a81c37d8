package logs

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/client"
)

// stream is what readers write events to. It gives each event its time, and
// holds back the events of each tool call until the call's result is known.
type stream struct {
	yield func(Event)
	now   time.Time
	// current has the text of the last Model, Moved and Branch.
	current map[Kind]string
	pending []pendingCall
	// jobs are the calls that were left running, oldest first.
	jobs []Event
	// inSubagent is set by a reader for the rest of a subagent's record that lies among the conversation's own.
	inSubagent bool
	// hookReason is what a hook has said, and the client is about to log in the user's name.
	hookReason string
}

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

// set emits a Model, Moved or Branch event if its text is a new one. Clients log "HEAD" where there is no branch.
func (s *stream) set(kind Kind, text string) {
	if text != "" && text != s.current[kind] && (kind != Branch || text != "HEAD") {
		s.current[kind] = strings.Clone(text)
		s.emit(Event{Kind: kind, Text: s.current[kind]})
	}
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

// emitWords emits an event whose text is all that it says, unless that is blank. A request
// starts a new turn, so calls that still wait get no result.
func (s *stream) emitWords(e Event) {
	if e.Text = strings.TrimSpace(e.Text); e.Text == "" {
		return
	}
	// Some clients log a hook's words as the user's, with no mark.
	if e.Kind == Request && strings.HasPrefix(e.Text, client.HookPreface) {
		e = Event{Kind: Notice, Subject: ByHook, Text: e.Text}
	}
	if e.Kind == Request {
		s.abandonCalls()
	}
	s.emit(e)
}

func (s *stream) emitText(kind Kind, text string) { s.emitWords(Event{Kind: kind, Text: text}) }

func (s *stream) emitReply(text string, midTurn bool) {
	s.emitWords(Event{Kind: Reply, Text: text, MidTurn: midTurn})
}

func (s *stream) emitRemark(occasion Occasion, text string) {
	s.emitWords(Event{Kind: Remark, Occasion: occasion, Text: text})
}

func (s *stream) emitNotice(speaker, text string) {
	s.emitWords(Event{Kind: Notice, Subject: speaker, Text: text})
}

// emitUsage emits the share of the context that some tokens take, if its size is known.
func (s *stream) emitUsage(tokens, contextSize float64) {
	if contextSize > 0 {
		s.emit(Event{Kind: Usage, Context: tokens / contextSize, Tokens: tokens})
	}
}

// endTurn emits an End, after the calls that still wait.
func (s *stream) endTurn(stop Stop, message string) {
	s.abandonCalls()
	s.emit(Event{Kind: End, Stop: stop, Text: strings.TrimSpace(message)})
}

// failTurn ends a turn with an error. Its message and its codes tell whether that is a limit.
func (s *stream) failTurn(message string, codes ...string) {
	s.endTurn(Classify(append(codes, message)...), message)
}

// expectFromHook notes the reason of a hook, for a client that goes on to log it as a message of the user's.
func (s *stream) expectFromHook(reason string) {
	s.hookReason = strings.Clone(strings.TrimSpace(reason))
}

// emitIfFromHook emits a message as a notice if it is the expected reason, and reports whether it was.
func (s *stream) emitIfFromHook(message string) bool {
	if s.hookReason == "" || strings.TrimSpace(message) != s.hookReason {
		return false
	}
	s.hookReason = ""
	s.emitNotice(ByHook, message)
	return true
}
