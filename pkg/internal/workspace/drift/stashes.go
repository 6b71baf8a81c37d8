package drift

import (
	"bytes"
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// compareStashes reports each stash that was there at the handoff and has gone. The files must have been compared.
func (c *comparison) compareStashes(ctx context.Context) {
	if c.gitErr != nil || c.state == nil || c.state.Git == nil || len(c.state.Git.Stashes) == 0 {
		return
	}
	marks, err := c.view.StashMarks(ctx)
	if err != nil {
		c.reportGitError(err)
		return
	}

	gone := slices.DeleteFunc(slices.Clone(c.state.Git.Stashes), func(then git.StashMark) bool {
		return slices.ContainsFunc(marks, func(now git.StashMark) bool { return now.ID == then.ID })
	})
	for _, stash := range gone[:min(len(gone), maxStashes)] {
		c.reportStashGone(ctx, stash)
	}
	if len(gone) > maxStashes {
		c.addForRepo(codes.StashGone, Unknown, "Older stashes are gone too, and were not looked into: %d more.",
			len(gone)-maxStashes)
	}
}

// reportStashGone says whether a stash's edits are still to be had. One of another branch is harmless either way.
func (c *comparison) reportStashGone(ctx context.Context, stash git.StashMark) {
	id := git.Short(stash.ID)
	name := stashName(slices.Index(c.state.Git.Stashes, stash)) + " of the handoff (" + id + ")"
	worst := Diverged
	if stash.OfOtherBranch {
		name += ", which was made on another branch,"
		worst = Compatible
	}
	if c.view.Lacks(ctx, stash.ID) {
		c.addForRepo(codes.StashGone, min(worst, Unknown),
			"The %s is gone, and git no longer has it, so whether it was applied cannot be told.", name)
		return
	}
	header, err := c.view.Header(ctx, stash.ID)
	c.reportGitError(err)

	paths := map[proof][]string{}
	for _, edit := range c.stashChanges(ctx, git.Stash{ID: stash.ID, Parents: header.Parents}) {
		kept := c.isStashedEditKept(ctx, edit)
		paths[kept] = append(paths[kept], edit.Path)
	}
	switch {
	case len(paths[failed]) > 0:
		c.addForRepo(codes.StashGone, worst, "The %s is gone, and this working tree lacks its edits to %s.",
			name, message.Codes(paths[failed])).
			WithRemedy("%s brings them back, until git collects it.", c.view.Suggest("stash apply %s", id))
	case len(paths[untried]) > 0:
		c.addForRepo(codes.StashGone, min(worst, Unknown),
			"The %s is gone. Whether its edits are in %s cannot be told.", name, message.Codes(paths[untried])).
			WithRemedy("See %s.", c.view.Suggest("stash show -p %s", id))
	case len(paths[proved]) > 0:
		c.addForRepo(codes.StashGone, Compatible,
			"The %s is gone, but its edits are in the files, in a new commit or in another stash.", name)
	default:
		c.addForRepo(codes.StashGone, Compatible, "The %s is gone; it changed no file of this workspace.", name)
	}
}

// isStashedEditKept proves that the disk, a new commit or another stash has an edit. The proof fails only if the edit
// could still be applied, since a file that conflicts with it may have been edited further.
func (c *comparison) isStashedEditKept(ctx context.Context, edit git.Change) proof {
	isStashed := func(v version) bool { return v.object == edit.To }
	elsewhere := slices.Concat(c.versionsInNewCommits()[edit.Path], c.versionsInStashes(ctx)[edit.Path])
	now := c.fingerprint(edit.Path, 0)
	now.Cleaned = c.view.Format().LFSPointerID(now.SHA256, now.Size)
	switch {
	case now.Is(edit.To) || slices.ContainsFunc(elsewhere, isStashed):
		return proved
	case now.Is(edit.From):
		return failed
	case now.Kind != changes.Regular || now.Size > maxProofBytes || edit.From.ID == edit.To.ID:
		return untried
	}

	texts, ok := c.readObjects(ctx, edit.From, edit.To)
	current, err := c.Tree.Read(edit.Path)
	if !ok || err != nil {
		return untried
	}
	merged, ok := patch.Merge(patch.AsCheckedOut(texts[0], current), current, patch.AsCheckedOut(texts[1], current))
	if !ok {
		return untried
	}
	return provedIf(bytes.Equal(merged, current))
}
