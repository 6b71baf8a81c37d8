package drift

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
)

// Branches tells what has become of the branches of tasks, whichever is checked out.
type Branches struct {
	view *git.View
	all  []git.Branch
	// trunk is the default branch's name, and trunkTips are its tips here and on the remotes.
	trunk     string
	trunkTips []string
	load      changes.Loader
}

// ReadBranches lists a repository's branches. The loader returns saved content.
func ReadBranches(ctx context.Context, view *git.View, load changes.Loader) (*Branches, error) {
	all, err := view.Branches(ctx)
	names, namesErr := view.Repo.TrunkNames()
	b := &Branches{view: view, all: all, load: load}
	b.trunk = lists.Find(names, func(name string) bool { return len(git.TipsOf(all, name)) > 0 })
	b.trunkTips = git.TipsOf(all, b.trunk)
	return b, cmp.Or(err, namesErr)
}

// IsHere reports whether there is a local branch of this name.
func (b *Branches) IsHere(name string) bool {
	return slices.ContainsFunc(b.all, func(branch git.Branch) bool { return branch.Name == name })
}

// IsGone reports whether a branch exists neither here nor on a remote. One that has no commit yet is not gone.
func (b *Branches) IsGone(name string) bool {
	current, _ := b.view.Repo.Branch()
	return name != current && len(git.TipsOf(b.all, name)) == 0
}

// IsMerged reports whether it is proved that a handoff's branch has commits of its own, and that they and its saved
// work are in the default branch, also by a squash or as later commits of the branch have edited it. The state may
// be nil.
func (b *Branches) IsMerged(
	ctx context.Context, branch string, meta protocol.Meta, state *changes.State,
) (bool, error) {
	if meta.Git.Revision() == "" || branch == b.trunk || git.IsTrunk(branch) {
		return false, nil
	}
	m := &mergeCheck{Branches: b, branch: branch, recorded: meta.Git.Revision()}
	m.asker = asker{view: b.view, onError: func(err error) { m.err = cmp.Or(m.err, err) }}
	m.hadUnknownWork = state == nil && (meta.Git.Dirty == nil || *meta.Git.Dirty)
	if state != nil {
		m.recordedTrunks = state.RepoOf("").Trunks
		m.work, _ = workspace.NewShare(meta.Only, state).Split(state.Work)
	}
	tips := git.TipsOf(b.all, m.branch)
	hasNoCommits := slices.Equal(tips, []string{m.recorded}) && slices.Contains(m.recordedTrunks, m.recorded)
	isOfMember := func(f changes.File) bool { return state.RepoOf(f.Name()).Path != "." }
	if hasNoCommits || slices.ContainsFunc(m.work, isOfMember) {
		return false, nil
	}

	var err error
	if !slices.Contains(tips, m.recorded) {
		m.recorded, err = b.view.Resolve(ctx, m.recorded)
	}
	if errors.Is(err, git.ErrUnknownCommit) {
		return false, nil
	}
	m.onError(err)
	m.made, err = b.view.Repo.CommittedOn(m.branch)
	m.onError(err)
	m.findTip(ctx, tips)
	isMerged := slices.ContainsFunc(b.trunkTips, func(trunk string) bool { return m.isIn(ctx, trunk) })
	return isMerged && m.err == nil, m.err
}

// mergeCheck is one call of [Branches.IsMerged]. It goes on after an error, and keeps the first.
type mergeCheck struct {
	*Branches
	asker
	branch string
	// recorded is the handoff's commit, and tip the branch's last.
	recorded, tip  string
	recordedTrunks []string
	work           []changes.File
	hadUnknownWork bool
	// made are the commits that a reflog shows to be the branch's own.
	made []string
	err  error
}

// findTip takes the local branch, unless a remote's copy is ahead. Of a deleted one it takes the last known commit.
func (m *mergeCheck) findTip(ctx context.Context, tips []string) {
	if len(tips) == 0 {
		tips = slices.Concat([]string{m.recorded}, m.made[max(len(m.made)-1, 0):])
	}
	m.tip = tips[0]
	for _, tip := range tips[1:] {
		if m.forkOf(ctx, tip, m.tip) == m.tip {
			m.tip = tip
		}
	}
}

func (m *mergeCheck) isIn(ctx context.Context, trunk string) bool {
	fork := m.forkOf(ctx, trunk, m.tip)
	if !m.hasCommit(ctx, trunk, fork, m.tip) {
		return false
	}
	// The branch may have been rebased, or reset.
	isOnBranch := m.forkOf(ctx, m.tip, m.recorded) == m.recorded
	if !isOnBranch && !m.hasCommit(ctx, trunk, m.forkOf(ctx, trunk, m.recorded), m.recorded) {
		return false
	}

	// The branch's own commits are those that the trunk lacks, or lacked before the merge.
	before := fork
	if fork == m.tip {
		for _, commit := range m.commits(ctx, m.tip, trunk) {
			if slices.Index(commit.Parents, m.tip) > 0 {
				before = commit.Parents[0]
			}
		}
	}
	own := lists.Map(m.commits(ctx, before, m.tip), func(commit git.Commit) string { return commit.ID })
	later := lists.Filter(m.commits(ctx, m.recorded, m.tip), func(commit git.Commit) bool {
		return slices.Contains(own, commit.ID) || slices.Contains(m.made, commit.ID)
	})
	hadIt := func(then string) bool { return cmp.Or(m.forkOf(ctx, then, m.recorded), m.recorded) == m.recorded }
	hasOwn := len(own)+len(later) > 0 || (len(m.recordedTrunks) > 0 && !slices.ContainsFunc(m.recordedTrunks, hadIt))
	if (!hasOwn && (len(m.work) == 0 || !m.IsGone(m.branch))) || (m.hadUnknownWork && len(later) == 0) {
		return false
	}

	edited := indexCommits(later)
	left := lists.Filter(m.work, func(f changes.File) bool { return !f.Hidden && len(edited[f.Name()]) == 0 })
	edits := lists.Map(left, func(f changes.File) git.Change { return git.Change{Path: f.Name(), From: f.Base} })
	return m.eachIsIn(ctx, trunk, m.recorded, edits, func(i int, versions []git.Object) bool {
		if slices.ContainsFunc(versions, left[i].Is) {
			return true
		}
		saved, err := m.load(left[i].SHA256)
		return err == nil && m.anyHasEdit(ctx, versions, left[i].Base, func() []byte { return saved })
	})
}

// hasCommit reports whether a trunk holds a commit, or has got all that it changed since their fork, as by a squash.
func (m *mergeCheck) hasCommit(ctx context.Context, trunk, fork, commit string) bool {
	if fork == commit || fork == "" || fork == trunk {
		return fork == commit
	}
	edits := m.diff(ctx, fork, commit)
	return len(edits) > 0 && m.eachIsIn(ctx, trunk, fork, edits, func(i int, versions []git.Object) bool {
		edit := edits[i]
		readEdited := func() []byte { return m.blobs(ctx, edit.To)[edit.To.ID] }
		return slices.Contains(versions, edit.To) ||
			(edit.To.ID != edit.From.ID && m.anyHasEdit(ctx, versions, edit.From, readEdited))
	})
}

// eachIsIn reports whether, for each edit, accept takes the version that a trunk has, or those that it has had since
// a commit. It reads the latter only if it must, as BenchmarkMergedTasks needs. An edit that was reverted is not in.
func (m *mergeCheck) eachIsIn(
	ctx context.Context, trunk, since string, edits []git.Change, accept func(i int, versions []git.Object) bool,
) bool {
	if len(edits) == 0 {
		return true
	}
	paths := lists.Map(edits, func(edit git.Change) string { return edit.Path })
	now := m.tree(ctx, trunk, paths...)
	earlier := sync.OnceValue(func() versionIndex { return indexCommits(m.commits(ctx, since, trunk)) })
	for i, path := range paths {
		if accept(i, []git.Object{now[path]}) {
			continue
		}
		if now[path] == edits[i].From {
			return false
		}
		objects := lists.Map(earlier()[path], func(v version) git.Object { return v.object })
		if !accept(i, objects[max(len(objects)-maxVersions, 0):]) {
			return false
		}
	}
	return true
}

// anyHasEdit reports whether merging an edit into one of some versions changes nothing. The edited text is nil if
// it is not known.
func (m *mergeCheck) anyHasEdit(
	ctx context.Context, versions []git.Object, base git.Object, readEdited func() []byte,
) bool {
	versions = lists.Filter(versions, func(v git.Object) bool { return v.ID != "" && v.ID != base.ID })
	if len(versions) == 0 {
		return false
	}
	edited := readEdited()
	texts := m.blobs(ctx, append(versions, base)...)
	before, found := texts[base.ID]
	return edited != nil && found && slices.ContainsFunc(versions, func(v git.Object) bool {
		text, found := texts[v.ID]
		merged, ok := mergeInto(edited, before, text)
		return found && ok && bytes.Equal(merged, patch.AsCheckedOut(text, edited))
	})
}
