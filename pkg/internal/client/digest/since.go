package digest

import (
	"context"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/logs"
)

// closingLooks is how many tool calls that only read may still belong to writing a handoff.
const closingLooks = 2

// Sequel is what the end of a log shows to have come after some moment.
type Sequel struct {
	logs.Ending
	// Requests counts the user's messages, Edits those of the workspace's files, Commands those
	// that do more than read, and Looks all other tool calls. Writing a handoff is none of them.
	// They are complete only if Reached is set.
	Requests, Edits, Commands, Looks int
	// Reached says that the events read go back to the moment, or to the log's start.
	// HasEarlier says the first.
	Reached, HasEarlier bool
}

// WentOn reports whether the conversation is known to have done more.
func (s Sequel) WentOn() bool { return s.Requests > 0 || s.Worked() || s.Looks > closingLooks }

// Worked reports whether the agent is known to have done more than read and talk.
func (s Sequel) Worked() bool { return s.Edits+s.Commands > 0 }

// Since reads as little of the end of a log as shows whether the agent went on working
// after a moment, and no more than maxBytes.
func Since(
	ctx context.Context, log logs.Log, scope logs.Scope, moment time.Time, maxBytes int64,
) (Sequel, error) {
	enough := func(events []logs.Event) bool {
		s := sequelOf(events, moment, logs.NewPlace(scope, log.Dir))
		hasNoTimes := s.Stop != "" && s.Time.IsZero() // so reading more would never tell
		return s.Reached || s.Edits > 0 || hasNoTimes
	}

	events, isWhole, err := log.Tail(ctx, maxBytes, enough)
	s := sequelOf(events, moment, logs.NewPlace(scope, log.Dir))
	s.HasEarlier = s.Reached
	s.Reached = s.Reached || (isWhole && !s.Time.IsZero())
	return s, err
}

// sequelOf sums up the last events of a conversation.
func sequelOf(events []logs.Event, moment time.Time, at *logs.Place) Sequel {
	var s Sequel
	for _, e := range events {
		s.Add(e)
		commands := at.Follow(e)
		if !e.Time.After(moment) {
			s.Reached = s.Reached || !e.Time.IsZero()
			continue
		}

		_, isRequest := ownWords(e.Text)
		switch file, _ := at.Edited(e); {
		case isRequest && (e.Kind == logs.Request || e.Kind == logs.Remark):
			s.Requests++
		case file.IsInside:
			s.Edits++
		case isWork(commands):
			s.Commands++
		case (e.Kind == logs.Command || e.Kind == logs.Call) && !runsHandoff(commands, ""):
			s.Looks++
		}
	}
	return s
}
