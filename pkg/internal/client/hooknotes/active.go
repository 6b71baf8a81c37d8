package hooknotes

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/logs"
)

// Activity is a note of a conversation that went on, with how and when it ends now.
type Activity struct {
	Note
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
func Active(ctx context.Context, notes []Note, since time.Time) []Activity {
	var active []Activity
	for _, n := range notes {
		a := Activity{Note: n}
		if sequel, ok := n.readSequel(ctx, since); ok {
			// The turn that wrote a handoff may itself have ended at a limit.
			if sequel.HasEarlier && !sequel.WentOn() {
				continue
			}
			a.update(sequel.Ending)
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
func (n Note) readSequel(ctx context.Context, since time.Time) (digest.Sequel, bool) {
	info, err := os.Stat(n.Log)
	if err != nil || !info.ModTime().After(since) {
		return digest.Sequel{}, false
	}

	log := logs.Log{Client: n.Client, Path: n.Log}
	sequel, err := digest.Since(ctx, log, logs.Scope{Root: n.Workspace}, since, logs.ShortTail)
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
func (n *Note) update(ending logs.Ending) {
	logWentOn := ending.Time.After(n.At.Add(time.Second))
	if n.Stop == logs.Limit && !logWentOn {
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
