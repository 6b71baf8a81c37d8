package handoff

import (
	"errors"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/records"
	"github.com/handoff/handoff/pkg/internal/travel"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
)

// hasNamesake reports whether the id is known here for another text.
func (v *view) hasNamesake(id string, data []byte) bool {
	e := v.find(id)
	if e == nil {
		return false
	}
	known, err := e.Store.Read(id + ".md")
	return err != nil || !sameText(known, data)
}

func (v *view) refuseNamesake(p *travel.Payload) error {
	if !v.hasNamesake(p.ID, p.Snapshots[p.ID]) {
		return nil
	}
	return fail(Refused, "id-taken", "nothing was received: a different snapshot has the id %s here, and is never replaced; have the handoff written and sent anew, or run `handoff delete %s` first",
		p.ID, prose.Arg(p.ID))
}

// admit adds what is missing of a checked parcel. The handoff's own file comes
// after all that it relies on, so it is never seen without them.
func (v *view) admit(dock *travel.ScratchRepo, p *travel.Payload) (added bool, err error) {
	if err := v.refuseNamesake(p); err != nil {
		return false, err
	}
	c, err := v.beginWithRecords()
	if err != nil {
		return false, err
	}
	defer c.end()
	if _, err := c.rescue(); err != nil {
		return false, err
	} else if err := c.refuseNamesake(p); err != nil { // again, now that nobody else writes
		return false, err
	} else if err := dock.KeepCommits(c.ctx, p.ID, p.Base); err != nil {
		return false, err
	} else if err := c.admitAncestors(p); err != nil {
		return false, err
	}
	entry := records.Entry{ID: p.ID, Snapshot: p.Snapshots[p.ID], Data: p.Data}
	if entry.State, err = c.completeState(p); err != nil {
		return false, err
	}
	added, err = c.enter(entry)
	return added, errors.Join(err, c.follow(nil))
}

// admitAncestors archives those that are new here, as they are history and no
// tasks to pick up.
func (c *change) admitAncestors(p *travel.Payload) error {
	unknown := slices.DeleteFunc(slices.Clone(p.Ancestors), func(id string) bool { return c.find(id) != nil })
	if err := c.writer.SetArchived(true, unknown...); err != nil {
		return err
	}
	for _, id := range slices.Backward(p.Ancestors) {
		if c.hasNamesake(id, p.Snapshots[id]) {
			c.warn("id-taken", "", "the ancestor %s differs from the snapshot of that id here, which stays and is inherited from", id)
		} else if _, err := c.enter(records.Entry{ID: id, Snapshot: p.Snapshots[id]}); err != nil {
			return err
		}
	}
	return nil
}

// completeState returns the state to record, or nil if the parcel adds nothing
// to the one that is here. Saved work is only ever added.
func (c *change) completeState(p *travel.Payload) (*work.State, error) {
	var known *work.State
	if p.State != nil {
		known = c.state(p.ID, protocol.Meta{Created: p.State.Created})
	}
	if known == nil {
		// It may have come before as an ancestor, which archived it.
		if c.recs().Archived(p.ID) && (p.State != nil || c.find(p.ID) == nil) {
			return p.State, c.writer.SetArchived(false, p.ID)
		}
		return p.State, nil
	}
	gained := false
	for _, content := range known.Contents() {
		if _, arrived := p.Data[content.SHA256]; arrived {
			_, lost := c.recs().Object(content.SHA256)
			gained, content.Saved = gained || !content.Saved || lost != nil, true
		}
	}
	if !gained {
		return nil, nil
	}
	return known, known.Check()
}

// enter saves a snapshot's records and then its file, as far as they are missing.
func (c *change) enter(entry records.Entry) (added bool, err error) {
	stored := c.store.Entry(entry.ID)
	if entry.Written = time.Now(); stored != nil {
		entry.Written = stored.Written()
	}
	if shelf, copied := c.recs().Find(entry.ID); entry.State != nil || !copied || !shelf.Own {
		added, err = true, c.writer.Save(entry)
	}
	if stored == nil && err == nil {
		_, err = c.put(entry.ID, entry.Snapshot)
	}
	return added || stored == nil, err
}
