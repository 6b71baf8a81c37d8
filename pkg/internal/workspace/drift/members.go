package drift

import (
	"cmp"
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// errMemberGone stands in for git's error where a recorded member is not there.
var errMemberGone = errors.New("the repository is not there")

// MemberPaths lists the folders of a handoff's members: from its records, which may be nil,
// or else from its frontmatter.
func MemberPaths(meta protocol.Meta, state *changes.State) (paths []string) {
	if state != nil {
		return state.MemberPaths()
	}
	for _, repo := range meta.Repos[:min(len(meta.Repos), changes.MaxMembers)] {
		if changes.Safe(repo.Path) {
			paths = append(paths, repo.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// repoOf returns the folder of the recorded repository that a path lies in, or ".".
func (w *workspaceComparison) repoOf(path string) string {
	for _, member := range slices.Backward(w.members) {
		if path != member && fsutil.Within(path, member) {
			return member
		}
	}
	return "."
}

// split returns a comparison for the workspace's own repository, and one for each recorded member.
func (w *workspaceComparison) split() []*comparison {
	own := w.Survey.Own
	wasPlain := w.State != nil && w.State.IsOfPlainFolder()
	if w.Survey.IsPlain && !wasPlain {
		own = &git.View{Path: ".", Err: git.ErrNoRepository}
	}

	parts := []*comparison{w.newComparison(own, w.Meta.Git)}
	for _, path := range w.members {
		view := cmp.Or(w.Survey.Member(path), &git.View{Path: path, Err: errMemberGone})
		parts = append(parts, w.newComparison(view, Described(w.Meta, view)))
	}
	return parts
}

// Described returns what a frontmatter records of a repository, or nil.
func Described(meta protocol.Meta, view *git.View) *protocol.Git {
	if view.IsOwn() {
		return meta.Git
	}
	at := slices.IndexFunc(meta.Repos, func(r protocol.Repo) bool { return r.Path == view.Path })
	if at < 0 {
		return nil
	}
	return meta.Repos[at].Git()
}

// stateOf returns the part of the records that is about one repository, as if that were
// the workspace's only one.
func (w *workspaceComparison) stateOf(repo string) *changes.State {
	if w.State == nil {
		return nil
	}
	filesIn := func(files []changes.File) []changes.File {
		if len(w.members) == 0 {
			return files
		}
		return slices.DeleteFunc(slices.Clone(files), func(f changes.File) bool { return w.repoOf(f.Name()) != repo })
	}

	part := &changes.State{Work: filesIn(w.State.Work), KeyFiles: filesIn(w.State.KeyFiles)}
	if w.State.CoversWork() {
		part.Git = new(w.State.RepoOf(repo + "/").Head)
	}
	return part
}

// reportMemberGone reports a recorded member in whose folder there is no repository.
func (c *comparison) reportMemberGone() {
	path := c.view.Path
	switch {
	case c.Survey.IsSubmodule(path) && c.Tree.IsFolder(path):
		c.addForRepo(codes.GitUnavailable, Unknown, "The submodule is not checked out, so it cannot be compared.").
			WithRemedy("Run `git submodule update --init --recursive`.")
	case c.MovedTo != "" && c.isIdleAndIgnored():
	case c.MovedTo != "" || c.state == nil:
		c.addForRepo(codes.GitUnavailable, Unknown, "This workspace lacks the repository, so it cannot be compared.").
			WithRemedy("Clone it there.")
	default:
		c.addForRepo(codes.WorkLost, Diverged, "The repository is gone, with any commit that was only there.")
	}
}

// isIdleAndIgnored reports whether a member is one that git ignores, with no work and no key file in it.
// No other clone or worktree is expected to have that.
func (c *comparison) isIdleAndIgnored() bool {
	return c.state != nil && c.State.RepoOf(c.view.Path+"/").Ignored && len(c.state.Work)+len(c.state.KeyFiles) == 0
}

// reportNewMembers reports the repositories that the handoff does not record.
func (w *workspaceComparison) reportNewMembers() {
	for _, member := range w.Survey.Members {
		path := member.Path
		_, isWork := w.workOutcomes[path]
		if isWork || slices.Contains(w.members, path) || w.hasFinding(path) {
			continue
		}

		// One that git ignores is missing from older records, and from those that were sent.
		switch {
		case w.isThorough() && !member.IsIgnored:
			w.add(codes.OtherFilesChanged, Compatible, "%s is a repository that was not there at the handoff.",
				message.Code(path)).In(path)
		case w.Survey.IsDirty(member):
			w.add(codes.WorkUnverified, Unknown,
				"%s is a repository with uncommitted changes, of which the handoff has no record.", message.Code(path)).
				In(path).WithRemedy("Check it with `git status` there.")
		case w.isThorough():
			w.add(codes.OtherFilesChanged, Compatible, "%s is a repository of which the handoff has no record.",
				message.Code(path)).In(path)
		}
	}
}
