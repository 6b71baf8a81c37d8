package drift

import (
	"context"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
)

// asker asks git about one repository. It hands each error, or nil, to onError, and goes on with what it has.
type asker struct {
	view    *git.View
	onError func(error)
}

// diff compares two commits, of which "" is the empty one.
func (a asker) diff(ctx context.Context, from, to string) []git.Change {
	changed, err := a.view.Diff(ctx, from, to)
	a.onError(err)
	return changed
}

// commits is [git.Reader.Commits].
func (a asker) commits(ctx context.Context, base, tip string) []git.Commit {
	if base == tip {
		return nil
	}
	commits, err := a.view.Commits(ctx, base, tip)
	a.onError(err)
	return commits
}

// tree is [git.Reader.Tree].
func (a asker) tree(ctx context.Context, commit string, paths ...string) map[string]git.Object {
	objects, err := a.view.Tree(ctx, commit, paths)
	a.onError(err)
	return objects
}

// forkOf returns the newest commit that two share, or "" if there is none or this clone lacks the first.
func (a asker) forkOf(ctx context.Context, commit, other string) string {
	if commit == "" || commit == other {
		return commit
	}
	fork, err := a.view.MergeBase(ctx, commit, other)
	if err != nil && !a.view.Lacks(ctx, commit) {
		a.onError(err)
	}
	return fork
}

// blobs returns the content of files by their ids, that of an absent one as nil. It leaves out those that git
// lacks, or that are past maxProofBytes.
func (a asker) blobs(ctx context.Context, objects ...git.Object) map[string][]byte {
	isFile := func(o git.Object) bool { return o.ID != "" && o.Mode != git.Submodule }
	ids := lists.Map(lists.Filter(objects, isFile), func(o git.Object) string { return o.ID })
	texts := map[string][]byte{"": nil}
	a.onError(a.view.Blobs(ctx, ids, maxProofBytes, func(id string, data []byte) { texts[id] = data }))
	return texts
}
