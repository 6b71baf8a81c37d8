package transfer

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Offer is a handoff on a remote, as its manifest describes it.
type Offer struct {
	remoteOffer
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
	ctx context.Context, scratch *scratchRepo, source *gitRemote, offers []remoteOffer,
) (described []Offer, err error) {
	if err := source.Fetch(ctx, offers...); err != nil {
		return nil, err
	}
	for _, offer := range slices.Backward(offers) {
		manifest, err := scratch.ReadManifest(ctx, offer)
		if err != nil {
			described = append(described, Offer{remoteOffer: offer, Problem: err.Error()})
			continue
		}
		title := message.Line(manifest.Title, protocol.MaxTitleLength)
		described = append(described, Offer{remoteOffer: offer, Title: title, Created: manifest.Created})
	}
	slices.SortStableFunc(described, func(a, b Offer) int { return b.Created.Compare(a.Created) })
	return described, ctx.Err()
}

// fetch brings the handoff that ref names, or the newest, from a remote.
func (r *receiving) fetch(ctx context.Context, remote, ref string) (remoteOffer, error) {
	source, err := r.scratch.Source(ctx, r.carrier.remote)
	if err != nil {
		return remoteOffer{}, err
	}
	if len(source.Offers()) == 0 {
		return remoteOffer{}, message.NotFound(codes.NoHandoff, "%s has no handoff", message.Code(remote)).
			WithRemedy("`handoff send --remote NAME` puts one there")
	}
	if ref == "" || ref == store.LatestRef {
		return r.fetchNewest(ctx, source)
	}

	offer, err := findOffer(source, remote, ref)
	if err != nil {
		return remoteOffer{}, err
	}
	return offer, source.Fetch(ctx, offer)
}

func (r *receiving) fetchNewest(ctx context.Context, source *gitRemote) (remoteOffer, error) {
	described, err := fetchAndDescribe(ctx, r.scratch, source, mayBeNewest(source.Offers()))
	if err != nil {
		return remoteOffer{}, err
	}
	for _, offer := range described {
		if offer.Problem != "" && len(described) > 1 {
			r.site.Warnings.Add(codes.OfferSkipped, "%s may be newer, but %s", offer.ID, offer.Problem)
		}
	}
	return described[0].remoteOffer, nil
}

// mayBeNewest keeps those of the sorted offers that may be the newest. An id starts
// with a local time, and no two zones are more than 26 hours apart.
func mayBeNewest(offers []remoteOffer) []remoteOffer {
	const layout = "060102-1504"
	last, err := time.Parse(layout, offers[len(offers)-1].ID[:len(layout)])
	if err != nil {
		return offers
	}
	since := last.Add(-26 * time.Hour).Format(layout)
	return slices.DeleteFunc(offers, func(o remoteOffer) bool { return o.ID < since })
}

// findOffer returns the offer that has this id, or else the only one whose id starts so.
func findOffer(source *gitRemote, remote, ref string) (remoteOffer, error) {
	if commit := source.PayloadCommit(ref); commit != "" {
		return remoteOffer{ID: ref, Commit: commit}, nil
	}
	matches := slices.DeleteFunc(source.Offers(), func(o remoteOffer) bool { return !strings.HasPrefix(o.ID, ref) })
	if len(matches) == 1 {
		return matches[0], nil
	}

	err := message.NotFound(codes.NotFound, "%s has no handoff %s", message.Code(remote), message.Code(ref))
	if len(matches) > 1 {
		err = message.Usage(codes.AmbiguousRef, "%s is the start of %d ids", message.Code(ref), len(matches))
	}
	return remoteOffer{}, err.WithRemedy("`handoff receive --list --remote %s` shows the ids", message.Arg(remote))
}

func holding(destinations []*gitRemote, id string) []*gitRemote {
	lacks := func(r *gitRemote) bool { return r.PayloadCommit(id) == "" }
	return slices.DeleteFunc(slices.Clone(destinations), lacks)
}
