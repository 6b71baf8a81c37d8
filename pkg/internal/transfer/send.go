package transfer

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

const notSent = "the handoff was not sent"

// Sending is a handoff that is packed and checked, and has not left yet. Its [packer] has the rest of the result.
type Sending struct {
	// Ancestors are the snapshots that travel with it, nearest first.
	Ancestors []string
	// Bytes is the size of all of it, packed.
	Bytes int64

	// Unless it goes to a file, it goes as GitRef to a remote's URLs.
	URLs   []string
	GitRef string
	// AlreadySent says that the remote has all of it.
	AlreadySent bool
	// Command is the shell line to run on the other side.
	Command string
	// Sender is the git identity that the other side is told, if there is one.
	Sender string
	// Prompt is for whoever gets a branch, and Return the shell line that takes that back.
	Prompt, Return string

	*packer
	// commit is what leaves: the payload's commit, or the branch's.
	commit string
	// branchCommit is the latter as far as it is known before the remote is asked.
	branchCommit newCommit
	// repos are those whose commits travel. The first is the carrier.
	repos []*sentRepo
	// pending are the remote's addresses that lack the handoff.
	pending []*gitRemote
	// lfsSums name the LFS content to upload.
	lfsSums []string
}

// PrepareSend does all of a send but the sending. A secret in anything that would
// leave refuses it. The caller closes the result.
func PrepareSend(
	ctx context.Context, s *Site, snap *store.Snapshot, compare Comparer, options SendOptions,
) (_ *Sending, err error) {
	defer sayOutcome(ctx, &err, notSent)
	through, err := openCarrier(ctx, s.Checkout, options.Remote, options.Progress)
	if err != nil {
		return nil, err
	}

	sending := &Sending{packer: newPacker(s, snap, options, through), repos: []*sentRepo{{scratch: through.scratch}}}
	if err := sending.prepare(ctx, compare); err != nil {
		sending.Close()
		return nil, err
	}
	return sending, nil
}

// ID returns the id that the handoff travels under.
func (s *Sending) ID() string { return s.payload.ID }

// Commits lists those that travel, newest first within each repository.
func (s *Sending) Commits() (commits []protocol.Commit) {
	for _, repo := range s.repos {
		commits = append(commits, repo.commits...)
	}
	return commits
}

// Close removes the temporary files.
func (s *Sending) Close() { s.carrier.scratch.close() }

func (s *Sending) prepare(ctx context.Context, compare Comparer) (err error) {
	if err := s.pack(ctx, compare); err != nil {
		return err
	}
	if err := s.route(ctx); err != nil {
		return err
	}
	if !s.AlreadySent {
		if err := s.refuseSecrets(ctx); err != nil {
			return err
		}
		if err := s.planLFS(ctx); err != nil {
			return err
		}
	}
	if s.Sender, err = s.carrier.scratch.authorOf(ctx, s.commit); err != nil {
		return err
	}
	s.Bytes, err = s.carrier.scratch.buildBundle(ctx, Offer{ID: s.ID(), commit: s.commit}, s.repos[0].prerequisites)
	return err
}

// pack gathers what leaves, and commits it in the scratch repository.
func (s *Sending) pack(ctx context.Context, compare Comparer) error {
	chain, err := s.packNotes()
	if err != nil {
		return err
	}
	if err := s.packBase(ctx); err != nil {
		return err
	}
	if err := s.compareWithPresent(ctx, compare); err != nil {
		return err
	}
	if err := s.packWork(ctx); err != nil {
		return err
	}
	for _, repo := range s.work.repos() {
		if repo.Operation != "" {
			s.site.Warnings.Add(codes.WorkLeftBehind,
				"a %s was under way; its files travel as they were, but not its other commits or its remaining steps",
				repo.Operation).
				WithRemedy("finish it or give it up, and write a new handoff")
		}
	}

	if s.options.Branch != "" {
		s.warnOfRecovered(s.snap)
		return s.packBranch(ctx, chain)
	}
	s.warnOfRecovered(chain...)
	if err := s.packMembers(ctx); err != nil {
		return err
	}
	s.Work = workIn(s.work.state)
	s.commit, err = s.payload.commit(ctx, s.carrier.scratch)
	return err
}

// packNotes adds the snapshot and its ancestors, and returns them in that order.
func (s *Sending) packNotes() ([]*store.Snapshot, error) {
	if err := s.snap.RequireStored(); err != nil {
		return nil, err
	}
	own, err := s.site.Store.Texts.Load(s.snap.Entry)
	if err != nil {
		return nil, err
	}
	if !store.IsSameSnapshot(own.Snapshot, s.snap.Snapshot) {
		return nil, message.Refused(codes.SnapshotDamaged, "%s is not a snapshot that can be sent", s.snap.Path).
			WithRemedy("`handoff verify` says why")
	}
	s.payload.Title = cmp.Or(s.snap.Meta.Title, s.snap.Entry.Title)
	s.payload.snapshots[s.snap.ID] = s.snap.Data

	chain := []*store.Snapshot{s.snap}
	for _, e := range s.site.Store.Lineage.Ancestors(s.snap) {
		ancestor, err := s.site.Store.Texts.Load(e)
		if err != nil {
			return nil, err
		}
		chain = append(chain, ancestor)
		s.Ancestors = append(s.Ancestors, e.ID)
		s.payload.snapshots[e.ID] = ancestor.Data
	}
	s.payload.Ancestors = s.Ancestors
	return chain, nil
}

// packBase finds the recorded commit. Notes can travel without it, but work cannot.
func (s *Sending) packBase(ctx context.Context) (err error) {
	revision := s.snap.Meta.Git.Revision()
	if s.payload.state != nil {
		revision = s.payload.state.RepoOf("").Commit
	}
	if revision == "" {
		return nil
	}

	s.payload.base, err = s.carrier.scratch.resolveCommit(ctx, revision)
	if errors.Is(err, codes.BaseMissing) && s.payload.state == nil {
		s.site.Warnings.Add(codes.CommitUnknown,
			"this clone lacks the recorded commit %s, so no commits travel", git.Short(revision))
		return nil
	}
	return err
}

// packMembers adds the members' unpushed commits, and warns of the members that stay behind.
func (s *Sending) packMembers(ctx context.Context) error {
	var unnamed []string
	excluded := s.work.membersAt(s.options.Exclude...)
	for _, member := range s.work.members() {
		path := string(member.Path)
		if slices.Contains(excluded, path) {
			continue
		}

		sent, err := s.findUnpushed(ctx, member)
		switch mayLeave := s.work.mayLeave(member.Path); {
		case mayLeave && sent != nil:
			err = s.packMember(ctx, member, sent)
		case !mayLeave && (sent != nil || len(s.work.workOf(member.Path)) > 0):
			unnamed = append(unnamed, path)
		}
		if err != nil {
			return message.From(ctx, err).After("in " + message.Code(path))
		}
	}

	if len(unnamed) > 0 {
		s.site.Warnings.Add(codes.MemberLeftBehind,
			"the work and the unpushed commits of %s stay here, as a submodule or nested repository "+
				"may have other readers than that remote", message.Codes(unnamed)).
			WithRemedy("if its readers may see them, add --member %s", message.Arg(unnamed[0]))
	}
	return nil
}

// packMember adds a bundle of a member's commits to the payload.
func (s *Sending) packMember(ctx context.Context, member changes.Member, sent *sentRepo) error {
	size, err := sent.scratch.buildBundle(ctx, Offer{ID: s.ID(), commit: member.Commit}, sent.prerequisites)
	if err != nil {
		return err
	}
	if size > maxStateBytes {
		const cause = "its unpushed commits are past the limit of %d MiB"
		return message.Refused(codes.TooLarge, cause, maxStateBytes/mebibyte).
			WithRemedy("push them, or leave the repository behind with --exclude")
	}

	s.repos = append(s.repos, sent)
	s.payload.Repos = append(s.payload.Repos, member.Path)
	s.payload.bundles[member.Path], err = os.ReadFile(sent.scratch.path(bundleFile))
	return err
}

// refuseSecrets searches the notes, the work and the commits of each repository.
func (s *Sending) refuseSecrets(ctx context.Context) error {
	leaks, err := s.carrier.scratch.leaksInPayload(s.payload)
	if err != nil {
		return err
	}
	for _, repo := range s.repos {
		found, err := repo.scratch.leaksInCommits(ctx, repo.ids())
		if err != nil {
			return err
		}
		for _, leak := range found {
			if leak.path != "" && repo.path != "" {
				leak.path = s.site.fromTop(repo.path + "/" + leak.path)
			}
			leaks = append(leaks, leak)
		}
	}
	return s.work.refuse(leaks)
}

// planLFS notes which LFS content of the carrier's commits is to be uploaded. It warns
// of the rest, and of all in members, as only their pointers travel.
func (s *Sending) planLFS(ctx context.Context) error {
	var behind []string
	for _, repo := range s.repos {
		commits := repo.ids()
		if s.options.Branch != "" {
			commits = append([]string{s.commit}, commits...)
		}
		files, err := repo.scratch.lfsFiles(ctx, commits)
		if err != nil {
			return err
		}

		canUpload := len(files) > 0 && s.Output == "" && repo.path == ""
		if canUpload {
			if canUpload, err = repo.scratch.userCommand("lfs", "version").Ask(ctx); err != nil {
				return err
			}
		}
		for _, f := range files {
			if canUpload && f.isHere {
				s.lfsSums = append(s.lfsSums, f.sum)
			} else {
				behind = append(behind, path.Join(repo.path, f.path))
			}
		}
	}

	if len(behind) > 0 {
		s.site.Warnings.Add(codes.LFSLeftBehind,
			"the LFS content of %s does not travel, so the other side cannot check those commits out whole",
			message.Codes(lists.SortedSet(behind))).
			WithRemedy("upload it with `git lfs push REMOTE BRANCH`, in the repository that has it")
	}
	return nil
}
