package transfer

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// The starts of the refs that hold payloads, on a remote and in a bundle, and of those that are branches.
const (
	sentRefs   = "refs/handoff/"
	branchRefs = "refs/heads/"
)

// DefaultRemote is the remote that is received from if neither a file nor another is named.
const DefaultRemote = "origin"

// refOf returns the ref that a handoff is sent under.
func refOf(id string) string { return sentRefs + git.EscapeID(id) }

// idOfRef undoes [refOf]. It reports false for a ref that refOf makes of no valid id.
func idOfRef(ref string) (string, bool) {
	id, err := url.PathUnescape(strings.TrimPrefix(ref, sentRefs))
	return id, err == nil && protocol.ValidID(id) && refOf(id) == ref
}

// Offer is a handoff on a remote or in a bundle.
type Offer struct {
	ID string
	// Title and Created are from its manifest. If that cannot be read, Problem says why.
	Title   string
	Created time.Time
	Problem string

	// commit holds the payload.
	commit string
}

// Offers lists the handoffs on a remote, newest first. It downloads them to find out, and keeps nothing.
func Offers(ctx context.Context, s *Site, remote string, progress io.Writer) (_ []Offer, err error) {
	defer sayOutcome(ctx, &err, "the handoffs cannot be listed")
	through, err := openCarrier(ctx, s.Checkout, remote, progress)
	if err != nil {
		return nil, err
	}
	defer through.scratch.close()

	source, err := through.source(ctx)
	if err != nil {
		return nil, err
	}
	return source.describe(ctx, source.offers())
}

// offers lists the remote's handoffs, sorted by their refs.
func (r *gitRemote) offers() (offers []Offer) {
	for _, ref := range slices.Sorted(maps.Keys(r.refs)) {
		if id, ok := idOfRef(ref); ok {
			offers = append(offers, Offer{ID: id, commit: r.refs[ref]})
		}
	}
	return offers
}

// fetchOffers brings payloads and their history into the scratch repository. Given one
// offer, it fails unless that commit has arrived. Among several, a bad one does not
// fail the others, and shows only when it is read.
func (r *gitRemote) fetchOffers(ctx context.Context, offers ...Offer) error {
	refs := lists.Map(offers, func(offer Offer) string { return refOf(offer.ID) })
	if err := r.fetch(ctx, refs); err != nil || len(offers) != 1 {
		return err
	}

	present, err := r.scratch.presentCommits(ctx, []string{offers[0].commit})
	if err == nil && !present[offers[0].commit] {
		return damaged("%s is not a commit, or was replaced meanwhile", refs[0])
	}
	return err
}

// describe fetches offers that are sorted by id, reads their manifests, and returns them newest first.
func (r *gitRemote) describe(ctx context.Context, offers []Offer) (described []Offer, err error) {
	if err := r.fetchOffers(ctx, offers...); err != nil {
		return nil, err
	}
	for _, offer := range slices.Backward(offers) {
		if m, err := readManifest(ctx, r.scratch, offer); err != nil {
			offer.Problem = err.Error()
		} else {
			offer.Title = message.Line(m.Title, protocol.MaxTitleLength)
			offer.Created = m.Created
		}
		described = append(described, offer)
	}
	slices.SortStableFunc(described, func(a, b Offer) int { return b.Created.Compare(a.Created) })
	return described, ctx.Err()
}

// fetch brings the handoff that ref names, or the newest, from the remote.
func (r *receiving) fetch(ctx context.Context, ref string) (Offer, error) {
	source, err := r.carrier.source(ctx)
	if err != nil {
		return Offer{}, err
	}
	offers := source.offers()
	if len(offers) == 0 {
		return Offer{}, message.NotFound(codes.NoHandoff, "%s has no handoff", message.Code(r.source.Remote)).
			WithRemedy("`handoff send --remote NAME` puts one there")
	}
	if ref != "" && ref != store.LatestRef {
		offer, err := findOffer(offers, r.source.Remote, ref)
		if err != nil {
			return Offer{}, err
		}
		return offer, source.fetchOffers(ctx, offer)
	}

	if offers, err = source.describe(ctx, mayBeNewest(offers)); err != nil {
		return Offer{}, err
	}
	for _, offer := range offers {
		if offer.Problem != "" && len(offers) > 1 {
			r.site.Warnings.Add(codes.OfferSkipped, "%s may be newer, but %s", offer.ID, offer.Problem)
		}
	}
	return offers[0], nil
}

// mayBeNewest keeps those of the sorted offers that may be the newest. An id starts
// with a local time, and no two zones are more than 26 hours apart.
func mayBeNewest(offers []Offer) []Offer {
	const layout = "060102-1504"
	last, err := time.Parse(layout, offers[len(offers)-1].ID[:len(layout)])
	if err != nil {
		return offers
	}
	since := last.Add(-26 * time.Hour).Format(layout)
	return lists.Filter(offers, func(o Offer) bool { return o.ID >= since })
}

// findOffer returns the offer that has this id, or else the only one whose id starts so.
func findOffer(offers []Offer, remote, ref string) (Offer, error) {
	matches := lists.Filter(offers, func(o Offer) bool { return strings.HasPrefix(o.ID, ref) })
	for _, match := range matches {
		if match.ID == ref || len(matches) == 1 {
			return match, nil
		}
	}

	err := message.NotFound(codes.NotFound, "%s has no handoff %s", message.Code(remote), message.Code(ref))
	if len(matches) > 1 {
		err = message.Usage(codes.AmbiguousRef, "%s is the start of %d ids", message.Code(ref), len(matches))
	}
	return Offer{}, err.WithRemedy("`handoff receive --list --remote %s` shows the ids", message.Arg(remote))
}

// Withdraw deletes from a remote each ref that this clone has pushed there for a task, and returns the id that
// the REF stands for. An exact id works even if the handoff is no longer here. A ref that has moved since stays.
func Withdraw(ctx context.Context, s *Site, ref, remote string) (id string, err error) {
	outcome := "the handoff was not withdrawn"
	defer func() { sayOutcome(ctx, &err, outcome) }()
	through, err := openCarrier(ctx, s.Checkout, remote, nil)
	if err != nil {
		return "", err
	}
	defer through.scratch.close()

	destinations, err := through.destinations(ctx)
	if err != nil {
		return "", err
	}
	pushes := s.Store.Records.Pushes()
	id, commits, err := pushesOfTask(ctx, s.Store, pushes, ref)
	if err != nil {
		return "", err
	}

	removed := 0
	var moved, unrecorded []string
	for _, destination := range destinations {
		for _, gitRef := range slices.Sorted(maps.Keys(commits)) {
			switch tip := destination.refs[gitRef]; {
			case slices.Contains(commits[gitRef], tip):
				removed++
				err = errors.Join(err, destination.push(ctx, gitRef, "", "Check that you may delete it there."))
			case tip != "" && strings.HasPrefix(gitRef, branchRefs):
				moved = append(moved, gitRef)
			case tip != "":
				unrecorded = append(unrecorded, gitRef)
			}
		}
	}
	if removed > 0 && err == nil {
		outcome = "only " + message.Count(removed, "ref") + " of the task could be withdrawn"
		unrecorded = slices.DeleteFunc(unrecorded, func(gitRef string) bool { return wasTaken(gitRef, pushes) })
	}

	switch {
	case err != nil:
		return id, err
	case len(moved) > 0:
		return id, message.Refused(codes.BranchExists,
			"%s has commits that this clone did not send, so it stays, with the handoff in its history",
			message.Codes(moved)).
			WithRemedy("`git push %s --delete %s` removes it", message.Arg(through.remote), message.Arg(moved[0]))
	case len(unrecorded) > 0:
		return id, message.Refused(codes.IDTaken, "%s keeps %s, which this clone has no record of sending",
			message.Code(remote), message.Codes(unrecorded)).
			WithRemedy("leave it to whoever sent it; if that was you, in another clone or with release 0.2.0 or "+
				"earlier, `git push %s --delete %s` removes it",
				message.Arg(through.remote), message.Arg(unrecorded[0]))
	case removed > 0:
		return id, nil
	}
	return id, message.NotFound(codes.NotFound, "%s does not have %s", message.Code(remote), id).
		WithRemedy("`handoff receive --list --remote %s` shows what it has", message.Arg(remote))
}

// wasTaken reports whether the handoff that a ref names had to be sent under another id, so that the ref
// is someone else's.
func wasTaken(gitRef string, pushes []vault.Push) bool {
	return slices.ContainsFunc(pushes, func(push vault.Push) bool {
		return refOf(push.ID) == gitRef && strings.HasPrefix(push.Ref, sentRefs) && push.Ref != gitRef
	})
}

// pushesOfTask returns the id that a REF stands for and, by ref, the commits that this clone has pushed for
// that snapshot, its ancestors and its descendants. A ref with no commit is one to look for all the same.
func pushesOfTask(
	ctx context.Context, handoffs *store.Store, pushes []vault.Push, ref string,
) (id string, commits map[string][]string, err error) {
	// A handoff that is no longer here is named by the id that it had here, or has on the remote.
	id = ref
	var writtenHere []string
	isOfTask := func(push vault.Push) bool { return push.ID == ref || push.Ref == refOf(ref) }

	if handoffs.Catalog.Find(ref) != nil || !slices.ContainsFunc(pushes, isOfTask) {
		snap, err := handoffs.Refs.ResolveOne(ctx, ref)
		if err != nil && !protocol.ValidID(ref) {
			return "", nil, err
		}
		if err == nil {
			id = snap.ID
			line := handoffs.Lineage.Line(snap)
			isOfTask = func(push vault.Push) bool { return slices.Contains(line, push.ID) }
			writtenHere = lists.Filter(line, func(step string) bool {
				e := handoffs.Catalog.Find(step)
				return e != nil && handoffs.Records.WasWrittenHere(e.Workspace)
			})
		}
	}

	commits = map[string][]string{}
	for _, step := range append(writtenHere, id) {
		commits[refOf(step)] = nil // It may have been sent with no record.
	}
	for _, push := range pushes {
		if isOfTask(push) && !push.Received {
			commits[push.Ref] = append(commits[push.Ref], push.Commit)
		}
	}
	return id, commits, handoffs.Records.Err()
}
