package store

import (
	"errors"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// checkedFile, in the .state folder, holds the time up to which changes have been dealt with.
const checkedFile = "edits-checked"

// ForEachChanged calls handle for each snapshot of the store's listing whose file has
// changed since the last call. If handle fails, the next call gets the same ones again.
// The caller must hold a lock that keeps other calls out.
func (s *Folder) ForEachChanged(listing *Listing, handle func(*Entry) error) (err error) {
	since := s.checkedUpTo()
	if since.After(listing.scanned) {
		// The clock has stepped back, so new changes are dated before the old ones.
		since = time.Time{}
	}

	upTo := since
	for _, e := range listing.Entries {
		changed := e.stamp.last()
		if e.Folder != s || !changed.After(since) {
			continue
		}
		err = errors.Join(err, handle(e))
		if e.stamp.settled(listing.scanned) && changed.After(upTo) {
			upTo = changed
		}
	}

	if err == nil && !upTo.Equal(since) {
		s.setCheckedUpTo(upTo)
	}
	return err
}

// checkedUpTo returns the zero time if none is known.
func (s *Folder) checkedUpTo() time.Time {
	const maxTimeBytes = 64
	state, err := s.OpenState()
	if err != nil {
		return time.Time{}
	}
	defer state.Close()

	data, _ := fsutil.ReadFile(state, checkedFile, maxTimeBytes)
	at, _ := time.Parse(time.RFC3339Nano, string(data))
	return at
}

// setCheckedUpTo does what it can, and syncs nothing. Without the time, all snapshots
// count as changed once more.
func (s *Folder) setCheckedUpTo(at time.Time) {
	state, err := s.OpenState()
	if err != nil {
		return
	}
	defer state.Close()
	_ = state.WriteFile(checkedFile, []byte(at.UTC().Format(time.RFC3339Nano)), 0o600)
	fsutil.GiveBack(state, checkedFile)
}
