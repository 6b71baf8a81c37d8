package digest

import (
	"context"
	"time"

	"github.com/handoff/handoff/pkg/internal/transcript"
)

// Sequel is what the end of a log shows to have come after some moment.
type Sequel struct {
	transcript.Ending
	// Requests and Edits count real requests and edits of the workspace's files.
	// Writing a handoff is neither. They are complete only if Reached is set.
	Requests, Edits int
	// Reached says that the events read go back to the moment.
	Reached bool
}

// WentOn reports whether the conversation is known to have done more.
func (s Sequel) WentOn() bool { return s.Requests+s.Edits > 0 }

// Since reads as little of the end of a log as shows whether the conversation
// went on in the workspace root after a moment, and no more than maxBytes.
func Since(ctx context.Context, log transcript.Log, root string, moment time.Time, maxBytes int64) (Sequel, error) {
	enough := func(events []transcript.Event) bool {
		s := sequelOf(events, moment, root, log.Dir)
		hasNoTimes := s.Stop != "" && s.Time.IsZero() // so reading more would never tell
		return s.Reached || s.WentOn() || hasNoTimes
	}

	events, err := log.Tail(ctx, maxBytes, enough)
	return sequelOf(events, moment, root, log.Dir), err
}

// sequelOf sums up the last events of a conversation that ran in the folder dir of the workspace root.
func sequelOf(events []transcript.Event, moment time.Time, root, dir string) Sequel {
	var s Sequel
	for _, e := range events {
		s.Add(e)
		if !e.Time.After(moment) {
			s.Reached = s.Reached || !e.Time.IsZero()
			continue
		}

		switch e.Kind {
		case transcript.Request:
			if text, _ := parseRequest(e.Text); text != "" {
				s.Requests++
			}
		case transcript.Edit:
			if _, ok := workFile(root, dir, e.Text); ok {
				s.Edits++
			}
		}
	}
	return s
}
