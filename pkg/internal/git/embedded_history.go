package git

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

func (e *embedded) Distance(ctx context.Context, from, to string) (behind, ahead int, err error) {
	sides, err := with(e, func() ([2][]*object.Commit, error) { return e.exclusive(ctx, from, []string{to}) })
	return len(sides[0]), len(sides[1]), err
}

func (e *embedded) Commits(ctx context.Context, base, tip string) ([]Commit, error) {
	return with(e, func() (commits []Commit, err error) {
		tips := []string{tip}
		if tip == Branches {
			if tips, err = e.branchTips(); err != nil {
				return nil, err
			}
		}
		sides, err := e.exclusive(ctx, base, tips)
		if err != nil {
			return nil, err
		}
		for _, c := range sides[1][:min(len(sides[1]), MaxCommits)] {
			var changes []Change
			switch len(c.ParentHashes) {
			case 0:
				changes, err = e.diffCommits("", c.Hash.String())
			case 1:
				changes, err = e.diffCommits(c.ParentHashes[0].String(), c.Hash.String())
			}
			if err != nil && (!errors.Is(err, plumbing.ErrObjectNotFound) || !e.Shallow()) {
				return nil, err
			}
			subject, _, _ := strings.Cut(strings.TrimSpace(c.Message), "\n\n")
			commits = append(commits, e.commit(c.Hash.String(), strings.ReplaceAll(subject, "\n", " "), changes))
		}
		return commits, nil
	})
}

func (e *embedded) branchTips() (tips []string, err error) {
	refs, err := e.storage.IterReferences()
	if err != nil {
		return nil, err
	}
	err = refs.ForEach(func(ref *plumbing.Reference) error {
		if (ref.Name().IsBranch() || ref.Name().IsRemote()) && ref.Type() == plumbing.HashReference {
			tips = append(tips, ref.Hash().String())
		}
		return nil
	})
	return tips, err
}

// The marks that exclusive paints on the commits that each side reaches.
const (
	left, right, both = 1, 2, 3
)

type painted struct {
	*object.Commit
	marks int
}

// exclusive returns the commits that only base reaches and those that only the
// tips reach, newest first. It walks back by date and stops where the histories
// have joined, so its cost follows the distance and not the whole history.
func (e *embedded) exclusive(ctx context.Context, base string, tips []string) (sides [2][]*object.Commit, err error) {
	boundary, err := e.storage.Shallow()
	if err != nil {
		return sides, err
	}
	seen := map[plumbing.Hash]*painted{}
	var found, queue []*painted // the queue's newest commit is its last
	paint := func(id plumbing.Hash, marks int) error {
		c := seen[id]
		if c == nil {
			commit, err := object.GetCommit(e.storage, id)
			if err != nil {
				return err
			}
			c = &painted{Commit: commit}
			seen[id], found = c, append(found, c)
		}
		if c.marks|marks != c.marks {
			c.marks |= marks
			at, _ := slices.BinarySearchFunc(queue, c, func(a, b *painted) int { return a.Committer.When.Compare(b.Committer.When) })
			queue = slices.Insert(queue, at, c)
		}
		return nil
	}
	for i, id := range append([]string{base}, tips...) {
		if id != "" {
			err = errors.Join(err, paint(plumbing.NewHash(id), min(left+i, right)))
		}
	}
	// A shared commit is still followed while it could lead to one that so far
	// has a single mark: commits of one second have no order by date.
	var oldest time.Time
	for err == nil && len(queue) > 0 {
		c := queue[len(queue)-1]
		joined := !slices.ContainsFunc(queue, func(c *painted) bool { return c.marks != both })
		if joined && (oldest.IsZero() || c.Committer.When.Before(oldest)) {
			break
		}
		if queue = queue[:len(queue)-1]; c.marks != both && (oldest.IsZero() || c.Committer.When.Before(oldest)) {
			oldest = c.Committer.When
		}
		if err = ctx.Err(); !slices.Contains(boundary, c.Hash) {
			for _, parent := range c.ParentHashes {
				err = errors.Join(err, paint(parent, c.marks))
			}
		}
	}
	// If one side holds the other's tip, wrong clocks cannot make it lack more.
	held := func(id string) bool { return id == "" || seen[plumbing.NewHash(id)].marks == both }
	if err != nil {
		return sides, err
	}
	complete := [2]bool{held(base), !slices.ContainsFunc(tips, func(id string) bool { return !held(id) })}
	for _, c := range found {
		if c.marks != both && !complete[c.marks-1] {
			sides[c.marks-1] = append(sides[c.marks-1], c.Commit)
		}
	}
	return sides, nil
}
