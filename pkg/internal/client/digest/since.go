package digest

import (
	"cmp"
	"context"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/logs"
)

// closingLooks is how many tool calls that only read may still belong to writing a handoff.
const closingLooks = 2

// Sequel is what the end of a log shows to have come after some moment.
type Sequel struct {
	Bearings
	// Requests counts the user's messages, Commands those that do more than read, and Looks all other tool calls
	// but edits. Writing a handoff is none of them. Edited lists the workspace's files, once for each edit.
	// They are complete only if Reached is set.
	Requests, Commands, Looks int
	Edited                    []string
	// Began is the time of the first of those commands.
	Began time.Time
	// Reached says that the events read go back to the moment, or to the log's start.
	// HasEarlier says the first.
	Reached, HasEarlier bool
	// beforePickup counts the requests that came before it first took a handoff.
	beforePickup int
}

// WentOn reports whether the conversation that wrote a handoff is known to have done more.
func (s Sequel) WentOn() bool { return s.Requests > 0 || s.Worked() || s.Looks > closingLooks }

// WentOnFromPickup reports whether a conversation did more than pick a handoff up, and read.
func (s Sequel) WentOnFromPickup() bool { return s.Requests > s.beforePickup || s.Worked() }

// Worked reports whether the agent is known to have done more than read and talk.
func (s Sequel) Worked() bool { return len(s.Edited)+s.Commands > 0 }

// HasEdits reports whether the agent edited a file of the workspace with a tool for that.
func (s Sequel) HasEdits() bool { return len(s.Edited) > 0 }

// Since reads the end of a log back to a moment, or until enough accepts what it shows. It reads no more
// than maxBytes.
func Since(
	ctx context.Context, log logs.Log, scope logs.Scope, moment time.Time, maxBytes int64, enough func(Sequel) bool,
) (Sequel, error) {
	events, isWhole, err := log.Tail(ctx, maxBytes, func(events []logs.Event) bool {
		s := sequelOf(events, moment, logs.NewPlace(scope, log.Dir))
		hasNoTimes := s.Stop != "" && s.Time.IsZero() // so reading more would never tell
		return s.Reached || hasNoTimes || enough(s)
	})
	s := sequelOf(events, moment, logs.NewPlace(scope, log.Dir))
	s.Reached = s.Reached || (isWhole && !s.Time.IsZero())
	return s, err
}

// sequelOf sums up the last events of a conversation.
func sequelOf(events []logs.Event, moment time.Time, at *logs.Place) Sequel {
	var s Sequel
	for _, e := range events {
		commands := at.Follow(e)
		heldNothing := len(s.Held) == 0
		s.follow(e, commands)
		if !e.Time.After(moment) {
			s.HasEarlier = s.HasEarlier || !e.Time.IsZero()
			continue
		}

		_, isRequest := ownWords(e.Text)
		switch file, _ := at.Edited(e); {
		case isRequest && (e.Kind == logs.Request || e.Kind == logs.Remark):
			s.Requests++
		case file.IsInside:
			s.Edited = append(s.Edited, file.Path)
		case isWork(commands):
			s.Commands++
			s.Began = cmp.Or(s.Began, e.Time)
		case (e.Kind == logs.Command || e.Kind == logs.Call) && !runsHandoff(commands, ""):
			s.Looks++
		}
		if heldNothing && len(s.Held) > 0 && e.Kind != logs.Request {
			s.beforePickup = s.Requests
		}
	}
	s.Reached = s.HasEarlier
	return s
}
