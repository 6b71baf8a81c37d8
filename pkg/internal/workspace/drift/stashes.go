package drift

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// maxStashes bounds how many of the newest stashes are looked into.
const maxStashes = 30

// autostashName is how messages name the stash that a rebase or a merge makes for itself.
const autostashName = "the autostash"

// stashName returns git's name for a stash, counting from the newest at 0.
func stashName(n int) string { return fmt.Sprintf("stash@{%d}", n) }

// stashes knows what the stashes hold now, and compares them with the handoff's.
type stashes struct {
	facts
	// index is nil until versions is called. isCut says that it leaves older stashes out.
	index versionIndex
	isCut bool
}

// versions covers the autostash and the newest stashes. Only the first call asks git.
func (s *stashes) versions(ctx context.Context) versionIndex {
	if s.index != nil {
		return s.index
	}
	s.index = versionIndex{}
	if autostash := s.status.Operation.Autostash; autostash != "" {
		changed, err := s.view.StashedChanges(ctx, autostash)
		s.reportGitError(err)
		s.index.add(changed, version{stash: autostashName})
	}

	all, err := s.view.Stashes(ctx)
	s.reportGitError(err)
	s.isCut = len(all) > maxStashes
	for n, stash := range lists.First(all, maxStashes) {
		s.index.add(s.changesOf(ctx, stash), version{stash: stashName(n)})
	}
	return s.index
}

// changesOf returns what a stash holds of the working tree, of the index and of
// untracked files. Its index is read only if the stash or the work had edits in the index alone.
func (s *stashes) changesOf(ctx context.Context, stash git.Stash) []git.Change {
	if len(stash.Parents) < 2 {
		return nil // `git stash` did not make this commit
	}
	base, index, untracked := stash.Parents[0], stash.Parents[1], stash.Parents[2:]

	changed := s.diff(ctx, base, stash.ID)
	if len(changed) == 0 || slices.ContainsFunc(s.records.Work, changes.File.OnlyStaged) {
		changed = append(changed, s.diff(ctx, base, index)...)
	}
	if len(untracked) > 0 {
		changed = append(changed, s.diff(ctx, "", untracked[0])...)
	}
	return changed
}

// reportVanishedWork is for work that has no records. It points to the newest stash that was made
// on the base, or else reports the work as lost.
func (s *stashes) reportVanishedWork(ctx context.Context) {
	all, err := s.view.Stashes(ctx)
	s.reportGitError(err)

	for n, stash := range all {
		if len(stash.Parents) > 0 && stash.Parents[0] == s.history.base {
			name := stashName(n)
			s.addForRepo(codes.WorkStashed, Diverged,
				"The tree is now clean, and %s was made on the recorded commit, so the work is probably there.", name).
				WithRemedy("See %s.", s.view.Suggest("stash show -p '%s'", name))
			return
		}
	}
	s.addForRepo(codes.WorkLost, Diverged, "The tree is now clean, with no new edit in HEAD and no stash made on "+
		"the recorded commit. No copy was saved, so `handoff restore` cannot bring it back.")
}

// compare reports each stash that was there at the handoff and has gone.
func (s *stashes) compare(ctx context.Context) {
	if s.view.Err != nil || len(s.then.Stashes) == 0 {
		return
	}
	marks, err := s.view.StashMarks(ctx)
	if err != nil {
		s.reportGitError(err)
		return
	}

	gone := slices.DeleteFunc(slices.Clone(s.then.Stashes), func(then git.StashMark) bool {
		return slices.ContainsFunc(marks, func(now git.StashMark) bool { return now.ID == then.ID })
	})
	for _, stash := range lists.First(gone, maxStashes) {
		s.reportGone(ctx, stash)
	}
	if len(gone) > maxStashes {
		s.addForRepo(codes.StashGone, Unknown, "Older stashes are gone too, and were not looked into: %d more.",
			len(gone)-maxStashes)
	}
}

// reportGone says whether a stash's edits are still to be had. One of another branch is harmless either way.
func (s *stashes) reportGone(ctx context.Context, stash git.StashMark) {
	id := git.Short(stash.ID)
	name := stashName(slices.Index(s.then.Stashes, stash)) + " of the handoff (" + id + ")"
	worst := Diverged
	if stash.OfOtherBranch {
		name += ", which was made on another branch,"
		worst = Compatible
	}
	if s.view.Lacks(ctx, stash.ID) {
		s.addForRepo(codes.StashGone, min(worst, Unknown),
			"The %s is gone, and git no longer has it, so whether it was applied cannot be told.", name)
		return
	}
	header, err := s.view.Header(ctx, stash.ID)
	s.reportGitError(err)

	paths := map[proof][]string{}
	for _, edit := range s.changesOf(ctx, git.Stash{ID: stash.ID, Parents: header.Parents}) {
		kept := s.isEditKept(ctx, edit)
		paths[kept] = append(paths[kept], edit.Path)
	}
	switch {
	case len(paths[failed]) > 0:
		s.addForRepo(codes.StashGone, worst, "The %s is gone, and this working tree lacks its edits to %s.",
			name, message.Codes(paths[failed])).
			WithRemedy("%s brings them back, until git collects it.", s.view.Suggest("stash apply %s", id))
	case len(paths[untried]) > 0:
		s.addForRepo(codes.StashGone, min(worst, Unknown),
			"The %s is gone. Whether its edits are in %s cannot be told.", name, message.Codes(paths[untried])).
			WithRemedy("See %s.", s.view.Suggest("stash show -p %s", id))
	case len(paths[proved]) > 0:
		s.addForRepo(codes.StashGone, Compatible,
			"The %s is gone, but its edits are in the files, in a new commit or in another stash.", name)
	default:
		s.addForRepo(codes.StashGone, Compatible, "The %s is gone; it changed no file of this workspace.", name)
	}
}

// isEditKept proves that the disk, a new commit or another stash has an edit. The proof fails only if the edit
// could still be applied, since a file that conflicts with it may have been edited further.
func (s *stashes) isEditKept(ctx context.Context, edit git.Change) proof {
	isStashed := func(v version) bool { return v.object == edit.To }
	elsewhere := slices.Concat(s.history.versions[edit.Path], s.versions(ctx)[edit.Path])
	now := s.disk.hash(edit.Path, 0)
	now.Cleaned = s.view.Format().LFSPointerID(now.SHA256, now.Size)
	switch {
	case now.Is(edit.To) || slices.ContainsFunc(elsewhere, isStashed):
		return proved
	case now.Is(edit.From):
		return failed
	case now.Kind != changes.Regular || now.Size > maxProofBytes || edit.From.ID == edit.To.ID:
		return untried
	}

	texts, ok := s.contents.readObjects(ctx, edit.From, edit.To)
	current, err := s.disk.Read(edit.Path)
	if !ok || err != nil {
		return untried
	}
	merged, ok := mergeInto(current, texts[edit.From.ID], texts[edit.To.ID])
	if !ok {
		return untried
	}
	return provedIf(bytes.Equal(merged, current))
}
