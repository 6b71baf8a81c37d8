package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// This file works out where a packed handoff goes, and takes it there.

// route works out where the handoff goes, and which of the carrier's commits must go with it.
func (s *Sending) route(ctx context.Context) error {
	if s.options.Output != "" {
		return s.routeToFile(ctx)
	}
	destinations, err := s.carrier.destinations(ctx)
	if err != nil {
		return err
	}

	if s.options.Branch == "" {
		if err := s.findFreeID(ctx, destinations); err != nil {
			return err
		}
		s.Command = shellLine("handoff", "receive", "--remote", s.options.Remote, s.ID())
	} else if err := s.routeBranch(ctx, destinations); err != nil {
		return err
	}

	s.URLs = lists.Map(destinations, (*gitRemote).shownURL)
	s.pending = lists.Filter(destinations, func(r *gitRemote) bool { return r.refs[s.GitRef] != s.commit })
	s.AlreadySent = len(s.pending) == 0
	for _, destination := range destinations {
		missing, err := destination.missingHistory(ctx, s.payload.base)
		if err != nil {
			return err
		}
		s.repos[0].add(missing)
	}
	return nil
}

func (s *Sending) routeToFile(ctx context.Context) (err error) {
	s.Output = s.site.Location.Abs(s.options.Output)
	name := filepath.Base(s.Output)
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	s.Command = shellLine("handoff", "receive", name)

	if err := s.outputFile().check(); err != nil {
		return err
	}
	s.repos[0].history, err = s.carrier.scratch.unpushedHistory(ctx, s.payload.base)
	return err
}

func (s *Sending) outputFile() outputFile {
	return outputFile{path: s.Output, kind: "a bundle of this handoff", isOurs: func(file io.Reader) bool {
		header, _, err := parseBundleHeader(file)
		return err == nil && header.offer.ID == s.ID()
	}}
}

// firstWithOtherCommit returns a destination that has something else than the handoff under its ref, or nil.
func (s *Sending) firstWithOtherCommit(destinations []*gitRemote) *gitRemote {
	return lists.Find(destinations, func(r *gitRemote) bool { return cmp.Or(r.refs[s.GitRef], s.commit) != s.commit })
}

// adoptCommitOf reports whether the destinations have this very handoff in another sender's commit, and takes that.
// What cannot be fetched counts as another handoff, which costs only a new id.
func (s *Sending) adoptCommitOf(ctx context.Context, holder *gitRemote, destinations []*gitRemote) bool {
	theirs := holder.refs[s.GitRef]
	if holder.fetch(ctx, []string{s.GitRef}) != nil {
		return false
	}
	if isSame, _ := s.carrier.scratch.areSame(ctx, theirs+"^{tree}", s.commit+"^{tree}"); !isSame {
		return false
	}
	s.commit = theirs
	return s.firstWithOtherCommit(destinations) == nil
}

// findFreeID gives the handoff the first id under which no destination has another commit.
func (s *Sending) findFreeID(ctx context.Context, destinations []*gitRemote) (err error) {
	for n := 1; ; n++ {
		if id := numbered(s.snap.ID, n); id != s.ID() {
			s.payload.rename(s.ID(), id)
			if s.commit, err = s.payload.commit(ctx, s.carrier.scratch); err != nil {
				return err
			}
		}
		s.GitRef = refOf(s.ID())
		holder := s.firstWithOtherCommit(destinations)
		if holder == nil || s.adoptCommitOf(ctx, holder, destinations) {
			break
		}

		held := vault.Push{ID: s.snap.ID, Ref: s.GitRef, Commit: holder.refs[s.GitRef]}
		if slices.Contains(s.site.Store.Records.Pushes(), held) {
			return message.Refused(codes.IDTaken, "this clone has sent it to %s already, with other notes or files",
				holder.shownURL()).
				WithRemedy("`handoff send --withdraw --remote %s %s` makes room",
					message.Arg(s.options.Remote), message.Arg(s.snap.ID))
		}
	}

	if s.ID() != s.snap.ID {
		s.site.Warnings.Add(codes.IDChanged, "another handoff has this id on the remote, so it is %s there", s.ID())
	}
	return nil
}

// Dispatch writes the file, or pushes to each address that lacks the handoff. If another sender
// has taken the id meanwhile, it takes the next, and so changes the route.
func (s *Sending) Dispatch(ctx context.Context) (err error) {
	defer sayOutcome(ctx, &err, notSent)
	if s.options.Branch != "" {
		return s.pushBranch(ctx)
	}
	if err := s.site.Store.NoteCarried(ctx, s.snap, s.Carried); err != nil {
		s.site.Warnings.Add(codes.RecordsUnsaved, "what stays here may be stashed when the task comes back: %v", err)
	}
	if s.Output != "" {
		bundle, err := os.Open(s.carrier.scratch.path(bundleFile))
		if err != nil {
			return err
		}
		defer bundle.Close()
		return s.outputFile().write(bundle)
	}

	const remedy = "If the host takes only branches, add `--branch NAME`. Or use a file: `handoff send --output FILE`."
	for {
		tried := s.ID()
		err := s.push(ctx, nil, message.Advicef(remedy))
		if !errors.Is(err, codes.PushRejected) || s.route(ctx) != nil || s.ID() == tried {
			return err
		}
	}
}

// push sends the commit to the pending addresses. onBranch are the snapshots that it has, if it is a branch's.
func (s *Sending) push(ctx context.Context, onBranch []string, remedy string) error {
	if len(s.pending) == 0 {
		return nil
	}
	// The record comes first, so that a push which is cut short can be withdrawn too.
	record := vault.Push{ID: s.snap.ID, Ref: s.GitRef, Commit: s.commit}
	if err := s.site.Store.AddPush(ctx, record, onBranch); err != nil {
		s.site.Warnings.Add(codes.RecordsUnsaved, "this send is not on record, so --withdraw cannot undo it: %v", err)
	}

	for _, destination := range s.pending {
		if err := destination.uploadLFS(ctx, s.lfsSums); err != nil {
			return err
		}
		if err := s.keepBranchCommit(ctx); err != nil {
			return err
		}
		if err := destination.push(ctx, s.GitRef, s.commit, remedy); err != nil {
			return err
		}
	}
	return nil
}

// routeBranch makes the branch's commit. If the remote has the branch, that must end in a commit which this clone
// has sent or received for the task. The new one then has that in its history, so that the push only adds.
func (s *Sending) routeBranch(ctx context.Context, destinations []*gitRemote) (err error) {
	scratch := s.carrier.scratch
	commit := s.branchCommit
	commit.parents = []string{s.payload.base}
	line := s.site.Store.Lineage.Line(s.snap)
	for _, destination := range destinations {
		tip := destination.refs[s.GitRef]
		if tip == "" {
			continue
		}
		pushes := lists.Filter(s.site.Store.Records.Pushes(), func(push vault.Push) bool {
			return push.Ref == s.GitRef && push.Commit == tip && slices.Contains(line, push.ID)
		})
		// Whoever has checked out a branch that was sent has received it too.
		if len(pushes) == 0 && !slices.ContainsFunc(line, s.cameOnBranch) {
			return s.branchIsTaken("ends in a commit that this clone has neither sent nor received for this task")
		}
		if err := destination.fetch(ctx, []string{s.GitRef}); err != nil {
			return err
		}

		isSame, err := scratch.areSame(ctx, tip+"^{tree}", commit.tree)
		isHeld := false
		if err == nil && s.payload.base != "" {
			isHeld, err = scratch.isAncestor(ctx, tip, s.payload.base)
		}
		switch {
		case err != nil:
			return err
		case isSame:
			s.commit = tip
		case isHeld:
		case !slices.ContainsFunc(pushes, func(push vault.Push) bool { return !push.Received }):
			return s.branchIsTaken("has commits that this handoff lacks, and sending it would undo them")
		default:
			commit.parents = lists.AppendNew(commit.parents, tip)
		}
	}
	if s.commit == "" {
		s.commit, err = scratch.writeCommit(ctx, commit)
	}
	return err
}

// cameOnBranch reports whether a snapshot's fingerprints say that it was sent to this branch.
func (s *Sending) cameOnBranch(id string) bool {
	catalog := s.site.Store.Catalog
	e := catalog.Find(id)
	return e != nil && orEmpty(catalog.State(id, protocol.Meta{Created: e.Created()})).SentTo == s.options.Branch
}

func (s *Sending) branchIsTaken(why string) error {
	return message.Refused(codes.BranchExists, "the branch %s on %s %s",
		message.Code(s.options.Branch), message.Code(s.options.Remote), why).
		WithRemedy("give --branch a new name, or first take that one back with `%s`", s.Return)
}
