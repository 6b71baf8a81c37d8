package git

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/handoff/handoff/pkg/internal/lists"
)

func (e embedded) Distance(ctx context.Context, from, to string) (behind, ahead int, err error) {
	walk, err := withStorage(e, func(s *storage) (*historyWalk, error) { return s.walk(ctx, from, to) })
	if err != nil {
		return 0, 0, err
	}
	return len(walk.only(baseSide)), len(walk.only(tipSide)), nil
}

func (e embedded) MergeBase(ctx context.Context, a, b string) (string, error) {
	walk, err := withStorage(e, func(s *storage) (*historyWalk, error) { return s.walk(ctx, a, b) })
	if err != nil {
		return "", err
	}
	return walk.newestShared(), nil
}

func (e embedded) Branches(context.Context) ([]Branch, error) {
	return withStorage(e, (*storage).branches)
}

func (s *storage) branches() ([]Branch, error) {
	refs, err := s.refs.Refs()
	refs = lists.Filter(refs, func(ref *plumbing.Reference) bool {
		return (ref.Name().IsBranch() || ref.Name().IsRemote()) && ref.Type() == plumbing.HashReference
	})
	slices.SortFunc(refs, func(a, b *plumbing.Reference) int { return cmp.Compare(a.Name(), b.Name()) })

	branches := lists.Map(refs, func(ref *plumbing.Reference) Branch {
		return Branch{Name: ref.Name().Short(), Tip: ref.Hash().String()}
	})
	return branches, err
}

func (e embedded) Commits(ctx context.Context, base, tip string) ([]Commit, error) {
	return withStorage(e, func(s *storage) (commits []Commit, err error) {
		walk, err := s.walk(ctx, base, tip)
		if err != nil {
			return nil, err
		}

		all := walk.only(tipSide)
		for _, commit := range lists.First(all, MaxCommits) {
			changes, err := s.changesOf(commit.Commit)
			isCutOff := isNotFound(err) && len(walk.cutOff) > 0
			if err != nil && !isCutOff {
				return nil, err
			}
			// As in git, the subject is the message's first paragraph as one line.
			paragraph, _, _ := strings.Cut(strings.TrimSpace(commit.Message), "\n\n")
			subject := strings.ReplaceAll(paragraph, "\n", " ")
			commits = append(commits, e.newCommit(commit.Hash.String(), subject, commit.parents, changes))
		}
		return commits, nil
	})
}

// changesOf returns what a commit changed, which is nothing for a merge.
func (s *storage) changesOf(commit *object.Commit) ([]Change, error) {
	switch parents := parentsOf(commit); len(parents) {
	case 0:
		return s.diffCommits("", commit.Hash.String())
	case 1:
		return s.diffCommits(parents[0], commit.Hash.String())
	}
	return nil, nil
}

// sides is a set of the two histories that a walk compares.
type sides int

const (
	baseSide sides = 1 << iota
	tipSide
	bothSides = baseSide | tipSide
)

// walkedCommit is a commit and the sides that are so far known to reach it.
type walkedCommit struct {
	*object.Commit
	// parents is empty where a shallow clone has cut them off.
	parents []string
	reach   sides
}

func isUnshared(c *walkedCommit) bool { return c.reach != bothSides }

func byDate(a, b *walkedCommit) int { return a.Committer.When.Compare(b.Committer.When) }

// historyWalk goes back through two histories at once, and passes the reach of each commit on to its
// parents. It stops where they have joined, so its cost follows their distance and not their length.
// go-git's own log and merge base read a whole history, and fail at the end of a shallow clone.
type historyWalk struct {
	*storage
	// starts are the commits at which each side starts.
	starts map[sides][]string
	// cutOff are the commits whose parents a shallow clone lacks.
	cutOff []string
	// byID and met hold the same commits; met is in the order they were met.
	byID map[string]*walkedCommit
	met  []*walkedCommit
	// queue holds the commits whose reach is still to be passed on, with the newest last.
	queue []*walkedCommit
}

// walk compares the history of base with that of tip, which may be [AllBranches].
func (s *storage) walk(ctx context.Context, base, tip string) (*historyWalk, error) {
	tips := strings.Fields(tip) // none for the empty commit
	if tip == AllBranches {
		branches, err := s.branches()
		if err != nil {
			return nil, err
		}
		tips = lists.Map(branches, func(branch Branch) string { return branch.Tip })
	}
	cutOff, err := s.ShallowCommits()
	if err != nil {
		return nil, err
	}

	starts := map[sides][]string{baseSide: strings.Fields(base), tipSide: tips}
	w := &historyWalk{storage: s, starts: starts, cutOff: cutOff, byID: map[string]*walkedCommit{}}
	if err := errors.Join(w.mark(starts[baseSide], baseSide), w.mark(tips, tipSide)); err != nil {
		return nil, err
	}
	return w, w.run(ctx)
}

// run works through the queue, newest first, until the histories have joined.
//
// It is not enough that only shared commits are queued. Commits of one second have
// no order by date, so a shared one may still lead to one that has passed for
// unshared. The walk goes on until the queue is older than all of those.
func (w *historyWalk) run(ctx context.Context) error {
	var oldestUnshared *walkedCommit
	for len(w.queue) > 0 {
		next := w.queue[len(w.queue)-1]
		olderThanUnshared := oldestUnshared == nil || byDate(next, oldestUnshared) < 0
		if olderThanUnshared && !slices.ContainsFunc(w.queue, isUnshared) {
			return nil
		}

		w.queue = w.queue[:len(w.queue)-1]
		if olderThanUnshared && isUnshared(next) {
			oldestUnshared = next
		}
		if err := cmp.Or(ctx.Err(), w.mark(next.parents, next.reach)); err != nil {
			return err
		}
	}
	return nil
}

// mark records that some sides reach these commits, and queues each for which that is news.
func (w *historyWalk) mark(ids []string, from sides) error {
	for _, id := range ids {
		c := w.byID[id]
		if c == nil {
			commit, err := w.commit(id)
			if err != nil {
				return err
			}
			c = &walkedCommit{Commit: commit}
			if !slices.Contains(w.cutOff, id) {
				c.parents = parentsOf(commit)
			}
			w.byID[id] = c
			w.met = append(w.met, c)
		}

		if c.reach&from != from {
			c.reach |= from
			at, _ := slices.BinarySearchFunc(w.queue, c, byDate)
			w.queue = slices.Insert(w.queue, at, c)
		}
	}
	return nil
}

// only returns the commits that just one side has, newest first.
func (w *historyWalk) only(side sides) []*walkedCommit {
	// Wrong clocks can end the walk before a shared commit has heard from both
	// sides. A side whose start the other one reaches has nothing of its own, though.
	if !slices.ContainsFunc(w.starts[side], func(id string) bool { return isUnshared(w.byID[id]) }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(w.met), func(c *walkedCommit) bool { return c.reach != side })
}

// newestShared returns a shared commit that is the parent of no other, or "" if there is none.
func (w *historyWalk) newestShared() string {
	isParent := map[plumbing.Hash]bool{}
	shared := slices.DeleteFunc(slices.Clone(w.met), isUnshared)
	for _, c := range shared {
		for _, parent := range c.ParentHashes {
			isParent[parent] = true
		}
	}

	shared = slices.DeleteFunc(shared, func(c *walkedCommit) bool { return isParent[c.Hash] })
	if len(shared) == 0 {
		return ""
	}
	return slices.MaxFunc(shared, byDate).Hash.String()
}
