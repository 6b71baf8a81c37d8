package digest

import (
	"context"
	"os"
	"slices"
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

// Activity is a note of a conversation that went on, with how and when it ends now.
type Activity struct {
	logs.Note
	// Worked says that it did more than read and talk, and OnlyTalked that it did not.
	// If its log does not tell, neither is set.
	Worked, OnlyTalked bool
}

// Death says how the conversation has died, as in "ended at a rate or usage limit", or returns ""
// if it has not. Other than at a limit, that takes work. A turn that has only just fallen
// silent is taken to be under way.
func (a Activity) Death(now time.Time) string {
	const silence = 2 * time.Minute

	switch {
	case a.Stop == logs.Limit:
		return "ended at a rate or usage limit"
	case a.Stop == logs.Errored && a.Worked:
		return "ended with an error in the middle of its work"
	case a.Stop == logs.Unfinished && a.Worked && now.Sub(a.At) > silence:
		return "fell silent in the middle of its work"
	}
	return ""
}

// Active returns the conversations that went on after since, the latest first. It looks
// at the end of each log that has changed, because some clients run no hook at a limit.
func Active(ctx context.Context, notes []logs.Note, since time.Time) []Activity {
	var active []Activity
	for _, n := range notes {
		a := Activity{Note: n}
		if sequel, ok := readSequel(ctx, n, since); ok {
			// The turn that wrote a handoff may itself have ended at a limit.
			if sequel.HasEarlier && !sequel.WentOn() {
				continue
			}
			// A hook may know of a limit that the log does not show, so that stands unless the log went on after it.
			if n.Stop != logs.Limit || sequel.Time.After(n.At.Add(time.Second)) {
				a.Stop = sequel.Stop
				a.At = sequel.Time
			}
			a.Worked = sequel.Worked()
			a.OnlyTalked = sequel.Reached && !sequel.Worked()
		}

		if a.Stop != "" && a.At.After(since) {
			active = append(active, a)
		}
	}

	slices.SortStableFunc(active, func(a, b Activity) int { return b.At.Compare(a.At) })
	return active
}

// readSequel returns what the end of the note's log shows to have come after
// since. It reports false if the log has not changed, cannot be read or shows nothing.
func readSequel(ctx context.Context, n logs.Note, since time.Time) (Sequel, bool) {
	info, err := os.Stat(n.Log)
	if err != nil || !info.ModTime().After(since) {
		return Sequel{}, false
	}

	log := logs.Log{Client: n.Client, Path: n.Log}
	sequel, err := Since(ctx, log, logs.Scope{Root: n.Workspace}, since, logs.ShortTail)
	if err != nil || sequel.Stop == "" {
		return Sequel{}, false
	}

	if sequel.Time.IsZero() {
		sequel.Time = info.ModTime()
	}
	return sequel, true
}
