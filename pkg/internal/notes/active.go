package notes

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/digest"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

// Active returns the notes of the conversations that went on after since, each
// with how and when it ends now, the latest first. It looks at the end of each
// log that has changed, because some clients run no hook at a limit.
func Active(ctx context.Context, notes []Note, since time.Time) []Note {
	var active []Note
	for _, n := range notes {
		if sequel, ok := n.readSequel(ctx, since); ok {
			nothingAskedOrEdited := sequel.Reached && !sequel.WentOn()
			if nothingAskedOrEdited {
				continue
			}
			n.update(sequel.Ending)
		}

		if n.Stop != "" && n.At.After(since) {
			active = append(active, n)
		}
	}

	slices.SortStableFunc(active, func(a, b Note) int { return b.At.Compare(a.At) })
	return active
}

// readSequel returns what the end of the note's log shows to have come after
// since. It reports false if the log has not changed, cannot be read or shows nothing.
func (n Note) readSequel(ctx context.Context, since time.Time) (digest.Sequel, bool) {
	info, err := os.Stat(n.Log)
	if err != nil || !info.ModTime().After(since) {
		return digest.Sequel{}, false
	}

	log := transcript.Log{Client: n.Client, Path: n.Log}
	sequel, err := digest.Since(ctx, log, n.Workspace, since, transcript.ShortTail)
	if err != nil || sequel.Stop == "" {
		return digest.Sequel{}, false
	}

	if sequel.Time.IsZero() {
		sequel.Time = info.ModTime()
	}
	return sequel, true
}

// update takes over the ending that the log shows. A hook may know of a limit
// that the log does not show, so a noted limit stands unless the log went on after it.
func (n *Note) update(ending transcript.Ending) {
	logWentOn := ending.Time.After(n.At.Add(time.Second))
	if n.Stop == transcript.Limit && !logWentOn {
		return
	}
	n.Stop = ending.Stop
	n.At = ending.Time
}

// WrittenAt returns a moment by which a snapshot had been written, given its
// created field and its file's modification time. The field is rounded down to a
// second or is a model's guess, so the file's time is the better one, unless
// that is so much later that the file must have been copied.
func WrittenAt(created, modified time.Time) time.Time {
	const (
		copiedAfter = 15 * time.Minute
		// fileClockLag is how far the clock of file times may be behind.
		fileClockLag = 10 * time.Millisecond
	)

	if modified.Sub(created) < copiedAfter {
		return modified.Add(fileClockLag)
	}
	return created.Add(time.Second)
}
