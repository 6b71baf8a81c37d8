package transfer

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/travel"
)

// An id is a minute and a task, so two people can choose the same. Whoever comes second to a
// remote or a store gets a number after it, as a second snapshot in one store does.

// numbered returns the nth id for snapshots that have the same one, counted from 1.
func numbered(id string, n int) string {
	if n == 1 {
		return id
	}
	return id + "-" + strconv.Itoa(n)
}

// idOnRemote returns the id under which a destination has this snapshot. If none has it,
// it returns the first id that is free at all of them, and false.
func idOnRemote(ctx context.Context, destinations []*travel.Remote, snap *catalog.Snapshot) (string, bool, error) {
	isNumbered := func(id string) bool {
		number, ok := strings.CutPrefix(id, snap.ID+"-")
		_, err := strconv.Atoi(number)
		return id == snap.ID || (ok && err == nil)
	}
	for _, destination := range destinations {
		for _, offer := range destination.Offers() {
			if !isNumbered(offer.ID) {
				continue
			}
			held, err := destination.Snapshot(ctx, offer)
			if err != nil {
				return "", false, err
			}
			if held != nil && held.Meta.Created.Equal(snap.Meta.Created) && held.Body == snap.Body {
				return offer.ID, true, nil
			}
		}
	}

	n := 1
	for len(holding(destinations, numbered(snap.ID, n))) > 0 {
		n++
	}
	return numbered(snap.ID, n), false, nil
}

// renameArrivals gives each snapshot of the payload the id that it has here already or, if
// another handoff has its id, a free one.
func (r *receiving) renameArrivals() error {
	for _, id := range r.payload.IDs() {
		local, err := r.target.Catalog.IDOfArrival(id, r.payload.Snapshots[id])
		if err != nil {
			return err
		}
		if local == "" {
			local = r.freeID(id)
		}
		if local != id && !slices.Contains(r.payload.IDs(), local) {
			r.payload.Rename(id, local)
		}
	}
	return nil
}

func (r *receiving) freeID(id string) string {
	for n := 2; ; n++ {
		free := numbered(id, n)
		if r.target.Catalog.Find(free) == nil && !slices.Contains(r.payload.IDs(), free) {
			return free
		}
	}
}
