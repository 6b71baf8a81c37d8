package notes

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/digest"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

// Active returns those of the conversations that went on after a moment, each
// with how and when it ends now, the latest first. It looks at the end of each
// log that has changed, because some clients run no hook at a limit.
func Active(ctx context.Context, noted []Note, since time.Time) (active []Note) {
	for _, n := range noted {
		if n.refresh(ctx, since) && n.Stop != "" && n.At.After(since) {
			active = append(active, n)
		}
	}
	slices.SortStableFunc(active, func(a, b Note) int { return b.At.Compare(a.At) })
	return active
}

// refresh brings the note up to date with its log. It reports false if the log
// shows that nothing was asked or edited after since.
func (n *Note) refresh(ctx context.Context, since time.Time) bool {
	info, err := os.Stat(n.Log)
	if err != nil || !info.ModTime().After(since) {
		return true
	}
	s, err := digest.Since(ctx, transcript.Log{Client: n.Client, Path: n.Log}, n.Workspace, since, transcript.ShortTail)
	if err != nil || s.Stop == "" {
		return true
	}
	if s.Time.IsZero() {
		s.Time = info.ModTime()
	}
	// A hook may know of a limit that the log does not show, unless the log went on.
	if n.Stop != transcript.Limit || s.Time.After(n.At.Add(time.Second)) {
		n.Stop, n.At = s.Stop, s.Time
	}
	return s.WentOn() || !s.Reached
}

// WrittenAt returns a moment by which a snapshot had been written. Its created
// is rounded down or a model's guess, so the file's own time is the better one,
// unless that is so much later that the file was copied.
func WrittenAt(created, modified time.Time) time.Time {
	const tick = 10 * time.Millisecond // by which the clock of file times may lag
	if modified.Sub(created) < 15*time.Minute {
		return modified.Add(tick)
	}
	return created.Add(time.Second)
}
