package transfer

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Withdraw deletes from a remote each ref that this clone has pushed there for a task, and returns the id that
// the REF stands for. An exact id works even if the handoff is no longer here. A ref that has moved since stays.
func Withdraw(ctx context.Context, s *Site, ref, remote string) (id string, err error) {
	defer sayOutcome(ctx, &err, "the handoff was not withdrawn")
	through, err := openCarrier(ctx, s.Checkout, remote, nil)
	if err != nil {
		return "", err
	}
	defer through.scratch.close()

	destinations, err := through.destinations(ctx)
	if err != nil {
		return "", err
	}
	id, pushes, err := pushesOfTask(ctx, s.Store, ref)
	if err != nil {
		return "", err
	}

	removed := 0
	var moved []string
	for _, destination := range destinations {
		for _, gitRef := range slices.Sorted(maps.Keys(pushes)) {
			switch tip := destination.refs[gitRef]; {
			case slices.Contains(pushes[gitRef], tip):
				removed++
				err = errors.Join(err, destination.push(ctx, gitRef, "", "Check that you may delete it there."))
			case tip != "" && strings.HasPrefix(gitRef, branchRefs):
				moved = append(moved, gitRef)
			}
		}
	}

	switch {
	case err != nil:
		return id, err
	case len(moved) > 0:
		return id, message.Refused(codes.BranchExists,
			"%s has commits that this clone did not send, so it stays, with the handoff in its history",
			message.Codes(moved)).
			WithRemedy("`git push %s --delete %s` removes it", message.Arg(through.remote), message.Arg(moved[0]))
	case removed > 0:
		return id, nil
	case slices.ContainsFunc(destinations, func(r *gitRemote) bool { return r.refs[refOf(id)] != "" }):
		return id, message.Refused(codes.IDTaken, "this clone has no record of sending the %s that %s has",
			id, message.Code(remote)).
			WithRemedy("leave it to whoever sent it; if that was you, in another clone or with release 0.2.0 or "+
				"earlier, `git push %s --delete %s` removes it", message.Arg(through.remote), message.Arg(refOf(id)))
	}
	return id, message.NotFound(codes.NotFound, "%s does not have %s", message.Code(remote), id).
		WithRemedy("`handoff receive --list --remote %s` shows what it has", message.Arg(remote))
}

// pushesOfTask returns the id that a REF stands for and, by ref, the commits that this clone has pushed for
// that snapshot, its ancestors and its descendants.
func pushesOfTask(
	ctx context.Context, handoffs *store.Store, ref string,
) (id string, commits map[string][]string, err error) {
	// A handoff that is no longer here is named by the id that it had here, or has on the remote.
	id = ref
	isOfTask := func(push vault.Push) bool { return push.ID == ref || push.Ref == refOf(ref) }
	pushes := handoffs.Records.Pushes()

	if handoffs.Catalog.Find(ref) != nil || !slices.ContainsFunc(pushes, isOfTask) {
		snap, err := handoffs.Refs.ResolveOne(ctx, ref)
		if err != nil && !protocol.ValidID(ref) {
			return "", nil, err
		}
		if err == nil {
			id = snap.ID
			line := handoffs.Lineage.Line(snap)
			isOfTask = func(push vault.Push) bool { return slices.Contains(line, push.ID) }
		}
	}

	commits = map[string][]string{}
	for _, push := range pushes {
		if isOfTask(push) {
			commits[push.Ref] = append(commits[push.Ref], push.Commit)
		}
	}
	return id, commits, handoffs.Records.Err()
}
