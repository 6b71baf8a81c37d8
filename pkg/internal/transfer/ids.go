package transfer

import (
	"slices"
	"strconv"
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

// renameArrivals gives each snapshot of the payload the id that it has here already or, if
// another handoff has its id, a free one.
func (r *receiving) renameArrivals() error {
	for _, id := range r.payload.IDs() {
		local, err := r.target.Store.Texts.IDOfArrival(id, r.payload.Snapshots[id])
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
		if r.target.Store.Catalog.Find(free) == nil && !slices.Contains(r.payload.IDs(), free) {
			return free
		}
	}
}
