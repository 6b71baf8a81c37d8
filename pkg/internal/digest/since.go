package digest

import (
	"context"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/transcript"
)

// Sequel is what the end of a log shows to have come after some moment.
type Sequel struct {
	transcript.Ending
	// Requests and Edits count real requests and edits of the workspace's files.
	// Writing a handoff is neither. They may stop short of all that there are.
	Requests, Edits int
	// Reached says that the events read go back to the moment.
	Reached bool
}

// WentOn reports whether the conversation is known to have done more.
func (s Sequel) WentOn() bool { return s.Requests+s.Edits > 0 }

// Since reads as little of the end of a log as shows whether the conversation
// went on after a moment, and no more than most bytes.
func Since(ctx context.Context, log transcript.Log, root string, moment time.Time, most int64) (Sequel, error) {
	events, err := log.Tail(ctx, most, func(events []transcript.Event) bool {
		s := sequel(events, moment, root, log.Dir)
		return s.Reached || s.WentOn() || s.Stop != "" && s.Time.IsZero() // a log without times will never tell
	})
	return sequel(events, moment, root, log.Dir), err
}

func sequel(events []transcript.Event, moment time.Time, root, dir string) (s Sequel) {
	s.Reached = slices.ContainsFunc(events, func(e transcript.Event) bool { return !e.Time.IsZero() && !e.Time.After(moment) })
	for _, e := range events {
		if s.Add(e); !e.Time.After(moment) {
			continue
		}
		switch e.Kind {
		case transcript.Request:
			if own, _ := instruction(e.Text); own != "" {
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
