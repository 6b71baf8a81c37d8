package handoff

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/travel"
	"github.com/handoff/handoff/protocol"
)

// Offer is a handoff that was sent to a remote.
type Offer struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Created time.Time `json:"created,omitzero"`
	// Known says that this repository has a snapshot of that id.
	Known bool `json:"known"`
	// Problem says why this release cannot receive it, if that shows already.
	Problem string `json:"problem,omitempty"`
}

// Offers lists the handoffs on a remote, newest first. It downloads them to
// find out, and keeps nothing. Progress, if not nil, is shown git's meters.
func (w *Workspace) Offers(ctx context.Context, remote string, progress io.Writer) (_ []Offer, err error) {
	defer explainTravel(&err, "the handoffs cannot be listed")
	v, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	defer v.close()
	dock, err := v.dock(progress)
	if err != nil {
		return nil, err
	}
	defer dock.Close()
	source, err := dock.Source(ctx, remote)
	if err != nil {
		return nil, err
	}
	return v.describeOffers(dock, source, source.Offers())
}

func (v *view) describeOffers(dock *travel.ScratchRepo, source *travel.Remote, offers []travel.Offer) ([]Offer, error) {
	if err := source.Fetch(v.ctx, offers...); err != nil {
		return nil, err
	}
	described := []Offer{}
	for _, offer := range slices.Backward(offers) {
		o := Offer{ID: offer.ID, Known: v.find(offer.ID) != nil}
		if manifest, err := dock.ReadManifest(v.ctx, offer); err != nil {
			o.Problem = err.Error()
		} else {
			o.Title, o.Created = prose.Line(manifest.Title, 120), manifest.Created
		}
		described = append(described, o)
	}
	slices.SortStableFunc(described, func(a, b Offer) int { return b.Created.Compare(a.Created) })
	return described, nil
}

// fetch brings the handoff that ref names, or the newest, into the dock.
func (v *view) fetch(dock *travel.ScratchRepo, remote, ref string) (travel.Offer, error) {
	source, err := dock.Source(v.ctx, remote)
	if err != nil {
		return travel.Offer{}, err
	}
	offers := source.Offers()
	if len(offers) == 0 {
		return travel.Offer{}, fail(NotFound, "no-handoff", "%s has no handoff; `handoff send --remote NAME` puts one there", prose.Code(remote))
	}
	if ref == "" || ref == "latest" {
		described, err := v.describeOffers(dock, source, recent(offers))
		if err != nil {
			return travel.Offer{}, err
		}
		for _, o := range described {
			if o.Problem != "" && len(described) > 1 {
				v.warn("offer-skipped", "", "%s may be newer, but %s", o.ID, o.Problem)
			}
		}
		return travel.Offer{ID: described[0].ID, Commit: source.PayloadCommit(described[0].ID)}, nil
	}
	exact := source.PayloadCommit(ref) != ""
	offers = slices.DeleteFunc(offers, func(o travel.Offer) bool { return o.ID != ref && (exact || !strings.HasPrefix(o.ID, ref)) })
	list := "`handoff receive --list --remote " + prose.Arg(remote) + "` shows the ids"
	if len(offers) == 0 {
		return travel.Offer{}, fail(NotFound, "not-found", "%s has no handoff %s; %s", prose.Code(remote), prose.Code(ref), list)
	} else if len(offers) > 1 {
		return travel.Offer{}, fail(Usage, "ambiguous-ref", "%s is the start of %d ids; %s", prose.Code(ref), len(offers), list)
	}
	return offers[0], source.Fetch(v.ctx, offers[0])
}

// recent keeps those of the sorted offers that may be the newest. An id starts
// with a local time, and no two zones are more than 26 hours apart.
func recent(offers []travel.Offer) []travel.Offer {
	const layout = "060102-1504"
	last, err := time.Parse(layout, offers[len(offers)-1].ID[:len(layout)])
	if err != nil {
		return offers
	}
	since := last.Add(-26 * time.Hour).Format(layout)
	return slices.DeleteFunc(offers, func(o travel.Offer) bool { return o.ID < since })
}

// Withdraw deletes a sent handoff's ref from a remote, and returns its id. An
// exact id works even if the handoff is no longer here.
func (w *Workspace) Withdraw(ctx context.Context, ref, remote string) (id string, err error) {
	defer explainTravel(&err, "the handoff was not withdrawn")
	v, id, err := w.lookAt(ctx, ref)
	if err != nil {
		return "", err
	}
	defer v.close()
	dock, err := v.dock(nil)
	if err != nil {
		return "", err
	}
	defer dock.Close()
	remotes, err := dock.Destinations(ctx, remote)
	if err != nil {
		return "", err
	}
	holds := func(r *travel.Remote) bool { return r.PayloadCommit(id) != "" }
	if !slices.ContainsFunc(remotes, holds) {
		if t, err := v.resolve(id); err == nil {
			id = t.id
		} else if !protocol.ValidID(id) {
			return "", err
		}
	}
	if !slices.ContainsFunc(remotes, holds) {
		return "", fail(NotFound, "not-found", "%s does not have %s; `handoff receive --list --remote %s` shows what it has", prose.Code(remote), id, prose.Arg(remote))
	}
	for _, r := range remotes {
		if holds(r) && err == nil {
			err = r.Push(ctx, travel.Offer{ID: id})
		}
	}
	return id, err
}
