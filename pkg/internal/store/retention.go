package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/protocol/codes"
)

// KeptDays is how long the work of an archived snapshot is kept at least.
const KeptDays = 30

// KeptOthers is how many snapshots keep their work though nothing needs it. The model test lowers it, so
// that it hides no fault of the rule.
var KeptOthers = 20

// prune lets go of the saved work and the commits that are no longer kept. A failure is only a warning.
func (t *Tx) prune(ctx context.Context) {
	r := retention{Store: t.Store}
	saved, held := t.writer.Prunable()
	expiredWork := r.expired(saved)
	keepsWork := map[string]bool{}
	for _, id := range saved {
		keepsWork[id] = true
	}
	for _, id := range expiredWork {
		keepsWork[id] = false
	}
	expiredCommits := slices.DeleteFunc(r.expired(held), func(id string) bool { return keepsWork[id] })
	// What could not be read may be the reason to keep something.
	if t.RecordsErr() != nil {
		return
	}

	err := t.releaseCommits(ctx, expiredCommits, git.KeptWritten)
	if err == nil {
		err = t.writer.Prune(expiredWork, expiredCommits)
	}
	if err != nil {
		t.warnings.Add(codes.RecordsUnpruned, "old saved work could not be cleared: %v", err)
	}
}

// releaseCommits deletes the refs that some keepers have for snapshots, in each repository that those record.
func (t *Tx) releaseCommits(ctx context.Context, ids []string, keepers ...git.Keeper) (err error) {
	idsByRepo := map[string][]string{}
	for _, id := range ids {
		repos := []string{"."}
		if state := t.stateOf(id); state != nil {
			repos = append(repos, state.MemberPaths()...)
		}
		for _, repo := range repos {
			idsByRepo[repo] = append(idsByRepo[repo], id)
		}
	}
	for repo, ids := range idsByRepo {
		err = errors.Join(err, t.config.Repository.ReleaseCommits(ctx, repo, ids, keepers...))
	}
	return err
}

// retention decides whose work is kept.
type retention struct {
	*Store
	// children is nil until it is needed.
	children map[string][]*Entry
}

// expired returns the snapshots whose work nothing needs, apart from the [KeptOthers] newest of those.
func (r *retention) expired(ids []string) []string {
	if len(ids) <= KeptOthers {
		return nil
	}
	ids = slices.DeleteFunc(slices.Clone(ids), r.needsWork)
	rank := func(id string) time.Time {
		if e := r.soundEntry(id); e != nil {
			return e.Rank()
		}
		return time.Time{}
	}
	slices.SortFunc(ids, func(a, b string) int { return rank(b).Compare(rank(a)) })
	return ids[min(len(ids), KeptOthers):]
}

func (r *retention) needsWork(id string) bool {
	if r.Status(id) == StatusOpen || r.wasJustArchived(id) {
		return true
	}
	e := r.soundEntry(id)
	if e == nil {
		return !r.records.Archived(id)
	}
	if r.children == nil {
		r.children = childrenOf(r.family().all)
	}
	return r.endsLiveTask(e) || slices.ContainsFunc(r.children[id], r.reliesOnParent) || r.wentOnElsewhere(e)
}

func (r *retention) wasJustArchived(id string) bool {
	return r.records.Archived(id) && r.config.Now().Sub(r.records.ArchivedAt(id)) < KeptDays*24*time.Hour
}

// endsLiveTask reports whether a snapshot is live, or was set aside so that one before it is live again.
func (r *retention) endsLiveTask(e *Entry) bool {
	seen := map[string]bool{}
	for ; e != nil && !seen[e.ID]; e = r.parentOf(e) {
		if r.isUnarchived(e) {
			return r.IsLive(e)
		}
		seen[e.ID] = true
	}
	return false
}

// stands reports whether a snapshot is of a task that is live, or that was just set aside.
func (r *retention) stands(e *Entry) bool {
	isRecent := func(later Relative) bool { return r.wasJustArchived(later.ID) }
	return r.isUnarchived(e) || r.Successor(e) != nil || slices.ContainsFunc(descend(e, r.children), isRecent)
}

// reliesOnParent reports whether a snapshot stands, and is not known to hold all of its parent's work.
func (r *retention) reliesOnParent(e *Entry) bool {
	return (r.records.LacksAny(e.ID) || !r.records.HasState(e.ID)) && r.stands(e)
}

// wentOnElsewhere reports whether a snapshot is the last that a task which stands has in its
// worktree. Its work may then still lie there, and be in no later snapshot.
func (r *retention) wentOnElsewhere(e *Entry) bool {
	seen := map[string]bool{}
	for queue := slices.Clone(r.children[e.ID]); len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if seen[next.ID] || next.Workspace == e.Workspace {
			continue
		}
		if r.Successor(next) == nil && r.stands(next) {
			return true
		}
		seen[next.ID] = true
		queue = append(queue, r.children[next.ID]...)
	}
	return false
}
