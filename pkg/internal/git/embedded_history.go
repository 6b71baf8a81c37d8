package git

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
)

func (e *embedded) Distance(ctx context.Context, from, to string) (behind, ahead int, err error) {
	diverged, err := withStorage(e, func() (divergence, error) {
		return e.compareHistories(ctx, hashesOf(from), hashesOf(to))
	})
	return len(diverged.onlyBase), len(diverged.onlyTips), err
}

func (e *embedded) MergeBase(ctx context.Context, a, b string) (string, error) {
	diverged, err := withStorage(e, func() (divergence, error) {
		return e.compareHistories(ctx, hashesOf(a), hashesOf(b))
	})
	return diverged.newestShared, err
}

func (e *embedded) Branches(context.Context) ([]Branch, error) { return withStorage(e, e.readBranches) }

func (e *embedded) readBranches() ([]Branch, error) {
	refs, err := e.storage.IterReferences()
	if err != nil {
		return nil, err
	}

	var found []*plumbing.Reference
	err = refs.ForEach(func(ref *plumbing.Reference) error {
		isBranch := ref.Name().IsBranch() || ref.Name().IsRemote()
		if isBranch && ref.Type() == plumbing.HashReference {
			found = append(found, ref)
		}
		return nil
	})
	slices.SortFunc(found, func(a, b *plumbing.Reference) int { return cmp.Compare(a.Name(), b.Name()) })

	var branches []Branch
	for _, ref := range found {
		branches = append(branches, Branch{Name: ref.Name().Short(), Tip: ref.Hash().String()})
	}
	return branches, err
}

func (e *embedded) Commits(ctx context.Context, base, tip string) ([]Commit, error) {
	return withStorage(e, func() ([]Commit, error) {
		tips, err := e.expandTip(tip)
		if err != nil {
			return nil, err
		}
		diverged, err := e.compareHistories(ctx, hashesOf(base), tips)
		if err != nil {
			return nil, err
		}

		cutOff, err := e.storage.Shallow()
		if err != nil {
			return nil, err
		}

		var commits []Commit
		newest := diverged.onlyTips[:min(len(diverged.onlyTips), MaxCommits)]
		for _, commit := range newest {
			changes, err := e.changesOf(commit)
			if err != nil {
				return nil, err
			}
			described := e.newCommit(commit.Hash.String(), subjectOf(commit), changes)
			for _, parent := range commit.ParentHashes {
				if !slices.Contains(cutOff, commit.Hash) {
					described.Parents = append(described.Parents, parent.String())
				}
			}
			commits = append(commits, described)
		}
		return commits, nil
	})
}

// hashesOf returns a commit as a list of one, or no list for the empty commit.
func hashesOf(commit string) []plumbing.Hash {
	if commit == "" {
		return nil
	}
	return []plumbing.Hash{plumbing.NewHash(commit)}
}

// expandTip returns the commits that the tip given to Commits stands for.
func (e *embedded) expandTip(tip string) ([]plumbing.Hash, error) {
	if tip != AllBranches {
		return hashesOf(tip), nil
	}
	branches, err := e.readBranches()

	var tips []plumbing.Hash
	for _, branch := range branches {
		tips = append(tips, plumbing.NewHash(branch.Tip))
	}
	return tips, err
}

// changesOf returns what a commit changed. It returns nothing for a merge, and
// for a commit whose parent a shallow clone has cut off.
func (e *embedded) changesOf(commit *object.Commit) ([]Change, error) {
	if len(commit.ParentHashes) > 1 {
		return nil, nil
	}
	parent := ""
	if len(commit.ParentHashes) == 1 {
		parent = commit.ParentHashes[0].String()
	}

	changes, err := e.diffCommits(parent, commit.Hash.String())
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		if cutOff, shallowErr := e.ShallowCommits(); len(cutOff) > 0 || shallowErr != nil {
			return nil, shallowErr
		}
	}
	return changes, err
}

// subjectOf returns the first paragraph of a commit's message as one line, as git does.
func subjectOf(commit *object.Commit) string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(commit.Message), "\n\n")
	return strings.ReplaceAll(paragraph, "\n", " ")
}

// divergence holds the commits that two histories do not share, newest first.
type divergence struct {
	onlyBase, onlyTips []*object.Commit
	// newestShared is a commit of both that no other such commit descends from, or "" if they share none.
	newestShared string
}

// reach says from which of the two sides a commit can be reached.
type reach struct{ fromBase, fromTips bool }

// visitedCommit is a commit and the sides that are so far known to reach it.
type visitedCommit struct {
	commit *object.Commit
	reach  reach
}

func (v *visitedCommit) date() time.Time { return v.commit.Committer.When }

// shared reports whether both sides reach the commit.
func (v *visitedCommit) shared() bool { return v.reach.fromBase && v.reach.fromTips }

// historyWalk goes back through two histories at once, and passes the reach of
// each commit on to its parents.
type historyWalk struct {
	objects storer.EncodedObjectStorer
	// cutOff are the commits whose parents a shallow clone lacks.
	cutOff []plumbing.Hash
	// byID and visited hold the same commits; visited is in the order they were met.
	byID    map[plumbing.Hash]*visitedCommit
	visited []*visitedCommit
	// queue holds the commits whose reach is still to be passed on, with the newest last.
	queue []*visitedCommit
}

// compareHistories returns the commits that only base reaches and those that only
// the tips reach. It walks back by date and stops where the histories have joined,
// so its cost follows their distance and not their whole length.
func (e *embedded) compareHistories(ctx context.Context, base, tips []plumbing.Hash) (divergence, error) {
	cutOff, err := e.storage.Shallow()
	if err != nil {
		return divergence{}, err
	}
	w := &historyWalk{objects: e.storage, cutOff: cutOff, byID: map[plumbing.Hash]*visitedCommit{}}

	baseErr := w.markAll(base, reach{fromBase: true})
	tipsErr := w.markAll(tips, reach{fromTips: true})
	if err := errors.Join(baseErr, tipsErr); err != nil {
		return divergence{}, err
	}
	if err := w.run(ctx); err != nil {
		return divergence{}, err
	}

	// Wrong clocks can end the walk before a shared commit has heard from both
	// sides. A side whose start the other one reaches has nothing of its own, though.
	baseIsContained := w.allShared(base)
	tipsAreContained := w.allShared(tips)

	result := divergence{newestShared: w.newestShared()}
	for _, v := range w.visited {
		if v.shared() {
			continue
		}
		if v.reach.fromBase && !baseIsContained {
			result.onlyBase = append(result.onlyBase, v.commit)
		}
		if v.reach.fromTips && !tipsAreContained {
			result.onlyTips = append(result.onlyTips, v.commit)
		}
	}
	return result, nil
}

// run works through the queue, newest first, until the histories have joined.
//
// It is not enough that only shared commits are queued. Commits of one second have
// no order by date, so a shared one may still lead to one that has passed for
// unshared. The walk goes on until the queue is older than all of those.
func (w *historyWalk) run(ctx context.Context) error {
	var oldestUnshared time.Time
	for len(w.queue) > 0 {
		next := w.queue[len(w.queue)-1]
		olderThanUnshared := oldestUnshared.IsZero() || next.date().Before(oldestUnshared)
		if olderThanUnshared && w.queueIsShared() {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}

		w.queue = w.queue[:len(w.queue)-1]
		if olderThanUnshared && !next.shared() {
			oldestUnshared = next.date()
		}
		if slices.Contains(w.cutOff, next.commit.Hash) {
			continue
		}
		if err := w.markAll(next.commit.ParentHashes, next.reach); err != nil {
			return err
		}
	}
	return nil
}

func (w *historyWalk) markAll(ids []plumbing.Hash, from reach) error {
	var errs []error
	for _, id := range ids {
		errs = append(errs, w.mark(id, from))
	}
	return errors.Join(errs...)
}

// mark records that some sides reach a commit, and queues the commit if that is news.
func (w *historyWalk) mark(id plumbing.Hash, from reach) error {
	v := w.byID[id]
	if v == nil {
		commit, err := object.GetCommit(w.objects, id)
		if err != nil {
			return err
		}
		v = &visitedCommit{commit: commit}
		w.byID[id] = v
		w.visited = append(w.visited, v)
	}

	combined := reach{
		fromBase: v.reach.fromBase || from.fromBase,
		fromTips: v.reach.fromTips || from.fromTips,
	}
	if combined == v.reach {
		return nil
	}
	v.reach = combined

	at, _ := slices.BinarySearchFunc(w.queue, v, func(a, b *visitedCommit) int { return a.date().Compare(b.date()) })
	w.queue = slices.Insert(w.queue, at, v)
	return nil
}

// newestShared returns a shared commit that is the parent of no other, or "" if there is none.
func (w *historyWalk) newestShared() string {
	isParent := map[plumbing.Hash]bool{}
	shared := slices.DeleteFunc(slices.Clone(w.visited), func(v *visitedCommit) bool { return !v.shared() })
	for _, v := range shared {
		for _, parent := range v.commit.ParentHashes {
			isParent[parent] = true
		}
	}

	shared = slices.DeleteFunc(shared, func(v *visitedCommit) bool { return isParent[v.commit.Hash] })
	if len(shared) == 0 {
		return ""
	}
	newest := slices.MaxFunc(shared, func(a, b *visitedCommit) int { return a.date().Compare(b.date()) })
	return newest.commit.Hash.String()
}

// queueIsShared reports whether both sides reach every queued commit.
func (w *historyWalk) queueIsShared() bool {
	return !slices.ContainsFunc(w.queue, func(v *visitedCommit) bool { return !v.shared() })
}

// allShared reports whether both sides reach all of these commits, which must have been marked.
func (w *historyWalk) allShared(ids []plumbing.Hash) bool {
	return !slices.ContainsFunc(ids, func(id plumbing.Hash) bool { return !w.byID[id].shared() })
}
