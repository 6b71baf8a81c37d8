package store

import (
	"slices"

	"github.com/handoff/handoff/protocol"
)

// maxLiveRead bounds the live snapshots that are read to find a member among their repositories.
const maxLiveRead = 50

// HasLive reports whether this workspace has a live snapshot, or a store that cannot be read.
func (c *Store) HasLive() bool {
	_, err := c.List()
	return err != nil || len(c.liveHere()) > 0
}

// RecordsMember reports whether a live snapshot of this workspace has a repository at this path.
func (c *Store) RecordsMember(path string) bool {
	if _, err := c.List(); err != nil {
		return false
	}
	live := c.liveHere()
	return slices.ContainsFunc(live[:min(len(live), maxLiveRead)], func(e *Entry) bool {
		snap, _, err := e.Load()
		return err == nil && slices.ContainsFunc(snap.Meta.Repos, func(r protocol.Repo) bool { return r.Path == path })
	})
}
