package handoff

import (
	"context"
	"time"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/records"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

const (
	staleAfter = 7 * 24 * time.Hour
	maxOthers  = 5
)

// PickupOptions describe a pickup.
type PickupOptions struct {
	// Agent is who picks up.
	Agent Agent
}

// Delivery is all that the next agent needs.
type Delivery struct {
	Snapshot
	// Sections names the known sections that the body has.
	Sections []protocol.SectionName `json:"sections"`
	// KeyFiles are paths relative to the workspace, with forward slashes.
	KeyFiles  []string  `json:"key_files"`
	Drift     Drift     `json:"drift"`
	Inherited Inherited `json:"inherited"`
	// Others are up to five open handoffs of other tasks, one for each.
	Others []Entry `json:"others"`
}

// Pickup delivers a snapshot, or any Markdown file that ref names, with what
// has changed since and what it inherits. It records the pickup where it can,
// and changes nothing in the working tree.
func (w *Workspace) Pickup(ctx context.Context, ref string, opts PickupOptions) (*Delivery, error) {
	v, t, err := w.open(ctx, ref, true)
	if err != nil {
		return nil, err
	}
	defer v.close()
	listing, err := v.list()
	if err != nil {
		return nil, err
	}
	outline := protocol.ParseOutline(t.Body)
	d := &Delivery{Sections: outline.Names(), Inherited: v.inherit(t, outline), Others: v.others(t, listing)}
	v.warnOfReading(t)
	v.warnOfAge(t)
	v.warnOfNewer(t, listing)
	v.warnOfConversations(t, listing)
	v.markLoaded(t, opts.Agent)
	report, _ := v.compare(t, outline)
	d.Drift, d.KeyFiles = driftOf(report), append([]string{}, report.Keys...)
	d.Snapshot = v.snapshot(t)
	return d, nil
}

// warnOfReading passes on what was wrong with the file.
func (v *view) warnOfReading(t *target) {
	for _, f := range t.Findings[:min(len(t.Findings), maxListed)] {
		if f.Severity != protocol.SeverityInfo {
			v.warnAt(f.Code, t.path, f.Line, "%s", f.Message)
		}
	}
}

func (v *view) warnOfAge(t *target) {
	switch age := time.Since(t.Meta.Created); {
	case t.Meta.Created.IsZero():
	case age > staleAfter:
		v.warn("stale", "", "this handoff was written %s; check that it is still wanted", prose.Age(age))
	case age < -store.ClockSlack:
		v.warnFuture(t.path)
	}
}

func (v *view) warnFuture(path string) {
	v.warn("created-future", path, "created lies in the future, so the file's own time orders it")
}

// warnOfNewer names later snapshots that could not be delivered in its place.
func (v *view) warnOfNewer(t *target, listing *store.Listing) {
	if t.entry == nil {
		return
	}
	for _, e := range listing.Damaged[:min(len(listing.Damaged), maxOthers)] {
		if e.ID != t.id && store.Newest(e, t.entry) < 0 && !v.recs().Archived(e.ID) {
			v.warn("snapshot-damaged", pathOf(e), "it is newer than %s, but %s; `handoff pickup %s` delivers it as text", t.id, e.Problem, prose.Arg(e.ID))
		}
	}
	if v.writtenLast(t.entry) {
		return
	}
	// An id starts with the local time of writing, which is within a day of UTC.
	since := t.entry.Rank().Add(-24 * time.Hour).UTC().Format("060102-1504")
	for _, e := range v.missing(since) {
		if store.Newest(e, t.entry) < 0 && v.statusOf(e.ID) == StatusOpen {
			v.warn("snapshot-missing", "", "%s is open and newer, but its file is missing; `handoff pickup %s` loads the vault's copy", e.ID, prose.Arg(e.ID))
		}
	}
}

func (v *view) others(t *target, listing *store.Listing) []Entry {
	others, tasks := []Entry{}, map[string]bool{t.Meta.Task: true}
	for _, e := range listing.Entries {
		if len(others) == maxOthers {
			break
		}
		if !tasks[e.Task] && e.ID != t.id && v.statusOf(e.ID) == StatusOpen {
			others, tasks[e.Task] = append(others, v.entry(e)), true
		}
	}
	return others
}

// markLoaded records the pickup, and a copy of a snapshot that was written
// without the tool. A read-only workspace still gets its delivery.
func (v *view) markLoaded(t *target, by Agent) {
	if t.entry == nil {
		return
	}
	by, _ = v.identify(by)
	field := func(text string) string {
		text, _ = secrets.Redact(text)
		return prose.Line(text, 200)
	}
	writer, err := v.recs().Begin(v.ctx)
	if err == nil {
		defer writer.End()
		if !t.entry.Store.Has(t.id + ".md") {
			return // it was deleted meanwhile
		}
		err = writer.AddPickup(t.id, records.Pickup{Agent: field(by.Name), Version: field(by.Version), Model: field(by.Model), At: time.Now()})
	}
	if _, copied := v.recs().Find(t.id); err == nil && !copied && t.path == pathOf(t.entry) && t.entry.Store == v.store && t.entry.Problem == "" {
		err = writer.Save(records.Entry{ID: t.id, Snapshot: t.data, Written: t.entry.Written()})
	}
	if err != nil {
		v.warn("pickup-unrecorded", "", "this pickup could not be recorded, so the status stays as it was: %v", err)
	}
}

// sender describes who wrote a snapshot.
func sender(meta protocol.Meta) string {
	who := prose.Line(meta.SourceAgent, 100)
	if who == "" || who == agent.Unknown {
		who = "an unknown agent"
	}
	if meta.SourceModel != "" {
		who += " (" + prose.Line(meta.SourceModel, 100) + ")"
	}
	return who
}
