package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol/codes"
)

// Deletion is a set of snapshots that may be deleted from this workspace.
type Deletion struct {
	Entries []*Entry
	// all says that an amended latest.md goes too.
	all bool
}

// PlanDeletion finds the snapshots that have exactly these ids or, for no ids, all
// of this workspace. It refuses one whose file is in another worktree.
func (c *Catalog) PlanDeletion(ids []string) (*Deletion, error) {
	listing, err := c.List()
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		entries := slices.Concat(listing.Entries, listing.Damaged, c.onlyInVault(listing, ""))
		return &Deletion{Entries: entries, all: true}, nil
	}

	deletion := &Deletion{}
	for _, id := range lists.SortedSet(ids) {
		e := c.Find(id)
		if e == nil {
			return nil, message.NotFound(codes.NotFound,
				"no handoff has the exact id %s, and nothing was deleted. `%s list` shows the ids:%s",
				message.Code(id), message.Program(), candidates(listing.Entries))
		}
		if !c.InStore(e) && !c.records.hasOwnCopy(id) {
			if root, ok := c.otherWorktreeWith(id); ok {
				return nil, message.Refused(codes.OtherWorktree, "%s belongs to another worktree", id).
					WithRemedy("run `handoff delete -C %s %s`", message.Arg(root), message.Arg(id))
			}
		}
		deletion.Entries = append(deletion.Entries, e)
	}
	return deletion, nil
}

func (c *Catalog) otherWorktreeWith(id string) (root string, found bool) {
	for _, sibling := range c.siblingStores() {
		if sibling.Has(id + ".md") {
			root, _ = workspace.RootOf(sibling.Path(""))
			return root, true
		}
	}
	return "", false
}

// Delete removes snapshots with all their records, and the refs that keep their commits.
// The vault's copies go last, so that a delete that was cut short can be repeated.
func (s *Store) Delete(ctx context.Context, d *Deletion) error {
	t, err := s.BeginWithRecords(ctx)
	if err != nil {
		return err
	}
	defer t.End()

	ids := IDs(d.Entries)
	for _, id := range ids {
		if err := t.writer.CanDelete(id); err != nil {
			return message.Environment(codes.IO, "%s was not deleted, nor any other: %w", id, err).
				WithRemedy("run this where the repository can be written")
		}
	}

	// latest.md moves on before the files go, or the next write would rescue a deleted snapshot from it.
	if d.all {
		t.dropAmendedLatest()
	} else if _, err := t.saveAmendedLatest(); err != nil {
		return s.Catalog.writeError(err)
	}
	if err := t.updateLatest(d.Entries); err != nil {
		return s.Catalog.writeError(err)
	}
	if err := t.releaseCommits(ctx, ids, git.KeptWritten, git.KeptReceived); err != nil {
		return message.Environment(codes.GitUnavailable,
			"nothing was deleted, as the ref that keeps a handoff's commits cannot be removed: %w", err)
	}
	if err := t.removeFiles(ids); err != nil {
		return s.Catalog.writeError(err)
	}
	if err := t.writer.Delete(ids); err != nil {
		return recordsError(err)
	}
	for _, id := range ids {
		if root, ok := s.Catalog.otherWorktreeWith(id); ok {
			s.Warnings.Add(codes.OtherWorktree, "another worktree still has the notes of %s", id).
				WithRemedy("`handoff delete -C %s %s` removes them", message.Arg(root), message.Arg(id))
		}
	}
	return nil
}

// removeFiles removes all that the store has of the snapshots, the index included.
func (t *Tx) removeFiles(ids []string) error {
	state, err := t.Catalog.Folder.makeState()
	if err != nil {
		return err
	}
	defer state.Close()

	for _, id := range ids {
		err = errors.Join(err, state.RemoveAll(stagedFolder(id)), state.RemoveAll(asideFolder(id)))
		companions := lists.Filter([]string{FingerprintsName(id), id + doneEnding}, t.Catalog.Folder.Has)
		err = errors.Join(err, t.Catalog.Folder.remove(id+".md"), t.Catalog.Folder.remove(companions...))
	}
	err = errors.Join(err, t.Catalog.Folder.sync())

	// A temporary file may be a half-written index.
	names, listErr := fsutil.Names(state, ".")
	for _, name := range names {
		if name == indexFile || fsutil.IsTemp(name) {
			err = errors.Join(err, state.RemoveAll(name))
		}
	}
	return errors.Join(err, listErr)
}

// KeptDays is how long the work of an archived snapshot is kept at least.
const KeptDays = 30

// KeptOthers is how many snapshots keep their work though nothing needs it. The model test lowers it, so
// that it hides no fault of the rule.
var KeptOthers = 20

// prune lets go of the saved work and the commits that are no longer kept. A failure is only a warning.
func (t *Tx) prune(ctx context.Context) {
	r := retention{parts: t.parts}
	saved, withCommits := t.writer.Prunable()
	expiredWork := r.expired(saved)
	keepsWork := lists.Set(saved)
	for _, id := range expiredWork {
		keepsWork[id] = false
	}
	expiredCommits := slices.DeleteFunc(r.expired(withCommits), func(id string) bool { return keepsWork[id] })
	// What could not be read may be the reason to keep something.
	if t.Records.Err() != nil {
		return
	}

	err := t.releaseCommits(ctx, expiredCommits, git.KeptWritten)
	if err == nil {
		err = t.writer.Prune(expiredWork, expiredCommits)
	}
	if err != nil {
		t.Warnings.Add(codes.RecordsUnpruned, "old saved work could not be cleared: %v", err)
	}
}

// releaseCommits deletes the refs that some keepers have for snapshots, in each repository that those record.
func (t *Tx) releaseCommits(ctx context.Context, ids []string, keepers ...git.Keeper) (err error) {
	idsByRepo := map[string][]string{}
	for _, id := range ids {
		repos := []string{"."}
		if state := t.Records.stateOf(id); state != nil {
			repos = append(repos, state.MemberPaths()...)
		}
		for _, repo := range repos {
			idsByRepo[repo] = append(idsByRepo[repo], id)
		}
	}
	for repo, ids := range idsByRepo {
		err = errors.Join(err, t.Checkout.ReleaseCommits(ctx, repo, ids, keepers...))
	}
	return err
}

// retention decides whose work is kept.
type retention struct{ parts }

// expired returns the snapshots whose work nothing needs, apart from the [KeptOthers] newest of those.
func (r retention) expired(ids []string) []string {
	if len(ids) <= KeptOthers {
		return nil
	}
	ids = slices.DeleteFunc(slices.Clone(ids), r.needsWork)
	rank := func(id string) time.Time {
		if e := r.Lineage.soundEntry(id); e != nil {
			return e.Rank
		}
		return time.Time{}
	}
	slices.SortFunc(ids, func(a, b string) int { return rank(b).Compare(rank(a)) })
	return ids[min(len(ids), KeptOthers):]
}

func (r retention) needsWork(id string) bool {
	if r.Records.Status(id) == StatusOpen || r.wasJustArchived(id) {
		return true
	}
	e := r.Lineage.soundEntry(id)
	if e == nil {
		return !r.Records.Archived(id)
	}
	// It ends a live task if it is live, or was set aside so that one before it is live again.
	if last := r.Lineage.nearest(e, r.Records.isUnarchived); last != nil && r.Lineage.IsLive(last) {
		return true
	}
	return slices.ContainsFunc(r.Lineage.family().children()[id], r.reliesOnParent) || r.wentOnElsewhere(e)
}

func (r retention) wasJustArchived(id string) bool {
	return r.Records.Archived(id) && r.Now().Sub(r.Records.ArchivedAt(id)) < KeptDays*24*time.Hour
}

// stands reports whether a snapshot is of a task that is live, or that was just set aside.
func (r retention) stands(e *Entry) bool {
	isRecent := func(later *Entry) bool { return r.wasJustArchived(later.ID) }
	return r.Records.isUnarchived(e) || r.Lineage.Successor(e) != nil ||
		slices.ContainsFunc(r.Lineage.withDescendants(e), isRecent)
}

// reliesOnParent reports whether a snapshot stands, and is not known to hold all of its parent's work.
func (r retention) reliesOnParent(e *Entry) bool {
	return (r.Records.LacksAny(e.ID) || !r.Records.HasState(e.ID)) && r.stands(e)
}

// wentOnElsewhere reports whether a snapshot is the last that a task which stands has in its
// worktree. Its work may then still lie there, and be in no later snapshot.
func (r retention) wentOnElsewhere(e *Entry) bool {
	children := r.Lineage.family().children()
	seen := map[string]bool{}
	for queue := slices.Clone(children[e.ID]); len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if seen[next.ID] || next.Workspace == e.Workspace {
			continue
		}
		if r.Lineage.Successor(next) == nil && r.stands(next) {
			return true
		}
		seen[next.ID] = true
		queue = append(queue, children[next.ID]...)
	}
	return false
}

// largeRecords is the size from which the user is told what the records hold.
const largeRecords = 1 << 30

// WarnIfRecordsLarge says, past 1 GiB, what holds the space and how to free it.
func (t *Tasks) WarnIfRecordsLarge() {
	bulk := t.records.Bulk()
	if bulk.SavedWork+bulk.Backups <= largeRecords {
		return
	}

	var holders, remedies []string
	if bulk.SavedWork > 0 {
		holders = append(holders, mebibytes(bulk.SavedWork)+" of saved work"+t.largestTasks())
		remedies = append(remedies, message.Advicef(
			"`handoff done TASK` lets it go after %d days, and `handoff delete ID` at once", KeptDays))
	}
	if bulk.Backups > 0 {
		holders = append(holders, mebibytes(bulk.Backups)+" of files that forced restores replaced")
		remedies = append(remedies, "remove what you no longer need from "+bulk.BackupFolder)
	}
	t.Warnings.Add(codes.RecordsLarge, "the records hold %s", strings.Join(holders, ", and ")).
		WithRemedy("%s", strings.Join(remedies, "; "))
}

// largestTasks names the tasks that have the most saved work, for the end of a clause.
func (t *Tasks) largestTasks() string {
	const most = 3
	sizes := t.savedBytesByTask()
	tasks := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int {
		return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b))
	})
	if len(tasks) == 0 {
		return ""
	}

	parts := lists.Map(lists.First(tasks, most), func(task string) string {
		return message.Code(task) + " " + mebibytes(sizes[task])
	})
	return " (the largest tasks: " + strings.Join(parts, ", ") + ")"
}

// savedBytesByTask counts content that several snapshots share once for each task.
func (t *Tasks) savedBytesByTask() map[string]int64 {
	type holding struct{ task, sum string }
	counted := map[holding]bool{}
	sizes := map[string]int64{}
	for _, id := range t.records.SavedIDs() {
		e := t.lineage.soundEntry(id)
		state := t.records.stateOf(id)
		if e == nil || state == nil {
			continue
		}
		for _, content := range state.Contents() {
			if held := (holding{task: e.Task, sum: content.SHA256}); content.Saved && !counted[held] {
				counted[held] = true
				sizes[e.Task] += content.Size
			}
		}
	}
	return sizes
}

func mebibytes(size int64) string { return fmt.Sprintf("%d MiB", (size+1<<20-1)>>20) }
