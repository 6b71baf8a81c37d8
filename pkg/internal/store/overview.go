package store

import (
	"context"
	"errors"

	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// LatestAndCurrent returns what the REF "latest" stands for, and the id of what the empty
// REF does. They are nil and empty if the workspace has no handoff to pick up.
func (c *Store) LatestAndCurrent(ctx context.Context) (latest *Snapshot, currentID string, err error) {
	latest, err = c.latest()
	if errors.Is(err, codes.NoHandoff) {
		return nil, "", nil
	}
	if err != nil {
		return nil, "", err
	}
	if better, _ := c.betterThan(ctx, latest); better != nil {
		return latest, better.ID, nil
	}
	return latest, latest.ID, nil
}

// NextSteps returns the next step of each snapshot, or "" if it has none or cannot be
// read. That of the latest, which may be nil, comes from its text as it was amended.
func (c *Store) NextSteps(entries []*Entry, latest *Snapshot) ([]string, error) {
	listing, err := c.List()
	if err != nil {
		return nil, err
	}
	steps := NextSteps(listing, entries)
	for i, e := range entries {
		if latest != nil && latest.ID == e.ID {
			steps[i] = protocol.ParseOutline(latest.Body).NextStep
		}
	}
	return steps, nil
}

// Waiting returns the newest of the live snapshots that fit best that nobody has picked
// up. It returns nil if there is none.
func (c *Store) Waiting(ctx context.Context) (*Entry, error) {
	if _, err := c.List(); err != nil {
		return nil, err
	}
	// Snapshots that were written by hand seldom name a parent. Of several with one
	// task's name, the older ones do not wait once the newest was picked up.
	pickedUp := map[string]bool{}
	for _, e := range c.fitting(ctx) {
		if !pickedUp[e.Task] && c.Status(e.ID) == StatusOpen {
			return e, nil
		}
		pickedUp[e.Task] = true
	}
	return nil, nil
}
