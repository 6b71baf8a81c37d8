package transfer

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// packBranch commits the work and the notes on top of the recorded commit. A branch is of one
// repository: the workspace's own or, in a plain folder, the member whose remote is used.
func (s *Sending) packBranch(ctx context.Context) error {
	if err := s.scratch.CheckBranchName(ctx, s.options.Branch); err != nil {
		return err
	}
	files, err := s.branchWork(ctx)
	if err != nil {
		return err
	}
	s.warnOfLeftBehind("the branch")

	notes, own, err := s.branchNotes(ctx)
	if err != nil {
		return err
	}
	files = append(files, notes...)

	snapshotPath := s.storePath(s.snap.ID + ".md")
	text := render.BranchMessage(s.snap.ID, s.withoutPaths(s.payload.Title), snapshotPath, s.leftBehind)
	s.offer.Commit, err = s.scratch.CommitFiles(ctx, s.payload.Base, files, s.payload.Created, text)

	s.Command = "handoff pickup " + message.Arg(snapshotPath)
	s.Prompt = render.Prompt{
		Meta:       own.Meta,
		Outline:    protocol.ParseOutline(own.Body),
		ChainGoal:  s.withoutPaths(s.site.Store.Lineage.Goal(s.snap, protocol.ParseOutline(s.snap.Body))),
		Path:       snapshotPath,
		Branch:     s.options.Branch,
		LeftBehind: s.sortedWork().LeftBehind,
	}.Text()
	return err
}

// branchWork returns the work of the branch's repository, and leaves that of the others behind.
func (s *Sending) branchWork(ctx context.Context) (files []packedFile, err error) {
	if s.payload.State == nil {
		return nil, nil
	}
	own := s.payload.State.RepoOf(s.carrier.member + "/")
	if string(own.Path) != s.carrier.folder() {
		return nil, message.NotFound(codes.NotFound, "the handoff does not record the repository %s",
			message.Code(s.carrier.member)).
			WithRemedy("write a new handoff")
	}
	s.payload.Base = own.Commit

	survey := s.site.Checkout.Survey(ctx)
	for _, repo := range s.repos() {
		if repo.Path == own.Path {
			continue
		}
		s.leaveWorkOf(repo, "it lies in another repository")
		if repo.Path == "." {
			continue
		}
		sent, err := s.findUnpushed(ctx, repo)
		if err != nil {
			return nil, err
		}

		name := string(repo.Path)
		isOwnSubmodule := survey.IsSubmodule(name) && s.payload.State.RepoOf(name).Path == own.Path
		switch {
		case sent != nil:
			s.leave(name, "the submodule or nested repository has commits that were not pushed")
		case isOwnSubmodule && repo.Commit != "":
			link := packedFile{Path: s.inRepo(own, name), Mode: git.Submodule, Data: []byte(repo.Commit)}
			files = append(files, link)
		}
	}
	return append(files, s.filesOf(own)...), nil
}

func (s *Sending) pushBranch(ctx context.Context) error {
	if err := s.push(ctx); err != nil {
		return err
	}
	status := s.site.Checkout.Survey(ctx).Own.State
	if status == nil || !status.Settings.Enabled("core.sparsecheckout", false) {
		return nil
	}
	if err := s.site.Store.MakeRoomForBranch(ctx, s.payload.IDs()); err != nil {
		s.site.Warnings.Add(codes.IO, "on that branch, git will show the notes here as changed: %v", err)
	}
	return nil
}

// routeToBranch refuses a branch that a destination has with any other commit.
func (s *Sending) routeToBranch(ctx context.Context) error {
	s.GitRef = branchRef(s.options.Branch)
	isTaken := func(r *gitRemote) bool {
		return r.BranchTip(s.options.Branch) != "" && r.BranchTip(s.options.Branch) != s.offer.Commit
	}
	if slices.ContainsFunc(s.destinations, isTaken) {
		return message.Refused(codes.BranchExists, "%s has a branch %s, which is never moved",
			message.Code(s.options.Remote), message.Code(s.options.Branch)).
			WithRemedy("give --branch a new name")
	}
	return s.findPending(ctx, func(r *gitRemote) bool { return r.BranchTip(s.options.Branch) != "" })
}
