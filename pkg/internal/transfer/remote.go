package transfer

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/travel"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Offer is a handoff on a remote, as its manifest describes it.
type Offer struct {
	travel.Offer
	Title   string
	Created time.Time
	// Problem says why its manifest cannot be read. Title and Created are then empty.
	Problem string
}

// Offers lists the handoffs on a remote, newest first. It downloads them to find out,
// and keeps nothing.
func Offers(ctx context.Context, s *Site, remote string, progress io.Writer) (_ []Offer, err error) {
	defer sayOutcome(ctx, &err, "the handoffs cannot be listed")
	scratch, through, err := openScratch(ctx, s.Checkout, remote, progress)
	if err != nil {
		return nil, err
	}
	defer scratch.Close()

	source, err := scratch.Source(ctx, through.remote)
	if err != nil {
		return nil, err
	}
	return fetchAndDescribe(ctx, scratch, source, source.Offers())
}

// fetchAndDescribe takes offers that are sorted by id, and returns them newest first.
func fetchAndDescribe(
	ctx context.Context, scratch *travel.ScratchRepo, source *travel.Remote, offers []travel.Offer,
) (described []Offer, err error) {
	if err := source.Fetch(ctx, offers...); err != nil {
		return nil, err
	}
	for _, offer := range slices.Backward(offers) {
		manifest, err := scratch.ReadManifest(ctx, offer)
		if err != nil {
			described = append(described, Offer{Offer: offer, Problem: err.Error()})
			continue
		}
		title := prose.Line(manifest.Title, protocol.MaxTitleLength)
		described = append(described, Offer{Offer: offer, Title: title, Created: manifest.Created})
	}
	slices.SortStableFunc(described, func(a, b Offer) int { return b.Created.Compare(a.Created) })
	return described, ctx.Err()
}

// fetch brings the handoff that ref names, or the newest, from a remote.
func (r *receiving) fetch(ctx context.Context, remote, ref string) (travel.Offer, error) {
	source, err := r.scratch.Source(ctx, r.carrier.remote)
	if err != nil {
		return travel.Offer{}, err
	}
	if len(source.Offers()) == 0 {
		return travel.Offer{}, problem.NotFound(codes.NoHandoff, "%s has no handoff", prose.Code(remote)).
			WithRemedy("`handoff send --remote NAME` puts one there")
	}
	if ref == "" || ref == catalog.LatestRef {
		return r.fetchNewest(ctx, source)
	}

	offer, err := findOffer(source, remote, ref)
	if err != nil {
		return travel.Offer{}, err
	}
	return offer, source.Fetch(ctx, offer)
}

func (r *receiving) fetchNewest(ctx context.Context, source *travel.Remote) (travel.Offer, error) {
	described, err := fetchAndDescribe(ctx, r.scratch, source, mayBeNewest(source.Offers()))
	if err != nil {
		return travel.Offer{}, err
	}
	for _, offer := range described {
		if offer.Problem != "" && len(described) > 1 {
			r.site.Warnings.Add(codes.OfferSkipped, "%s may be newer, but %s", offer.ID, offer.Problem)
		}
	}
	return described[0].Offer, nil
}

// mayBeNewest keeps those of the sorted offers that may be the newest. An id starts
// with a local time, and no two zones are more than 26 hours apart.
func mayBeNewest(offers []travel.Offer) []travel.Offer {
	const layout = "060102-1504"
	last, err := time.Parse(layout, offers[len(offers)-1].ID[:len(layout)])
	if err != nil {
		return offers
	}
	since := last.Add(-26 * time.Hour).Format(layout)
	return slices.DeleteFunc(offers, func(o travel.Offer) bool { return o.ID < since })
}

// findOffer returns the offer that has this id, or else the only one whose id starts so.
func findOffer(source *travel.Remote, remote, ref string) (travel.Offer, error) {
	if commit := source.PayloadCommit(ref); commit != "" {
		return travel.Offer{ID: ref, Commit: commit}, nil
	}
	matches := slices.DeleteFunc(source.Offers(), func(o travel.Offer) bool { return !strings.HasPrefix(o.ID, ref) })
	if len(matches) == 1 {
		return matches[0], nil
	}

	err := problem.NotFound(codes.NotFound, "%s has no handoff %s", prose.Code(remote), prose.Code(ref))
	if len(matches) > 1 {
		err = problem.Usage(codes.AmbiguousRef, "%s is the start of %d ids", prose.Code(ref), len(matches))
	}
	return travel.Offer{}, err.WithRemedy("`handoff receive --list --remote %s` shows the ids", prose.Arg(remote))
}

func holding(destinations []*travel.Remote, id string) []*travel.Remote {
	lacks := func(r *travel.Remote) bool { return r.PayloadCommit(id) == "" }
	return slices.DeleteFunc(slices.Clone(destinations), lacks)
}
