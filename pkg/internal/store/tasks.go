package store

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Tasks chooses among the live snapshots: by a name, by the user's branch and folder, or by a conversation.
type Tasks struct {
	*Config
	records *Records
	catalog *Catalog
	texts   *Texts
	lineage *Lineage
	// returned is nil until [Tasks.ReturnedOn] needs it.
	returned map[string][]string
}

// ReturnedOn lists the branches from which a snapshot was received. Its task is of those too.
func (t *Tasks) ReturnedOn(id string) []string {
	if t.returned == nil {
		t.returned = map[string][]string{}
		for _, push := range t.records.Pushes() {
			if push.Received {
				t.returned[push.ID] = append(t.returned[push.ID], strings.TrimPrefix(push.Ref, "refs/heads/"))
			}
		}
	}
	return t.returned[id]
}

// branchOf returns the current branch if a snapshot is of that, and else the one that it was written on.
func (t *Tasks) branchOf(e *Entry, current string) string {
	if e.Branch != current && slices.Contains(t.ReturnedOn(e.ID), current) {
		return current
	}
	return e.Branch
}

// named returns the name of the task, of any worktree, that a REF stands for: the REF
// as it is, or else in the form of a task's name. It returns "" if there is no such task.
func (t *Tasks) named(ref string) string {
	names := []string{ref}
	if !strings.HasSuffix(ref, ".md") {
		names = append(names, protocol.TaskName(ref))
	}
	return lists.Find(names, func(name string) bool { return name != "" && t.newestOf(name) != nil })
}

// newestOf looks in all worktrees. It returns nil if no snapshot has the name.
func (t *Tasks) newestOf(task string) *Entry {
	isOfTask := func(e *Entry) bool { return e.Task == task && t.lineage.isOfThisProject(e) }
	return lists.Find(t.lineage.family().all, isOfTask)
}

// liveOf returns the live snapshots that have a task's name, newest first: this
// workspace's, and those of the other worktrees.
func (t *Tasks) liveOf(task string) (here, elsewhere []*Entry) {
	others := ofTask(t.lineage.family().others, task)
	return ofTask(t.lineage.liveHere(), task), lists.Filter(others, t.lineage.isLiveInThisProject)
}

// headOf returns the snapshot that a task's name stands for: a live one, of this
// worktree and branch if there is one, and else the newest. It is nil if there is none.
func (t *Tasks) headOf(ctx context.Context, task string) *Entry {
	here, elsewhere := t.liveOf(task)
	if live := slices.Concat(t.preferBranch(ctx, here), elsewhere); len(live) > 0 {
		return live[0]
	}
	return t.newestOf(task)
}

func ofTask(entries []*Entry, task string) []*Entry {
	return lists.Filter(entries, func(e *Entry) bool { return e.Task == task })
}

// maxKeysRead bounds the snapshots whose key files are read to choose among them.
const maxKeysRead = 50

// fitting returns this workspace's live snapshots that suit the user's place best,
// newest first: those of the current branch and, among them, of the current subfolder.
func (t *Tasks) fitting(ctx context.Context) []*Entry {
	return t.preferSubfolder(t.preferBranch(ctx, t.lineage.liveHere()))
}

// preferBranch drops the snapshots of other branches, if there is one of the current branch.
func (t *Tasks) preferBranch(ctx context.Context, entries []*Entry) []*Entry {
	if len(entries) < 2 {
		return entries
	}
	current := t.branch(ctx)
	if !slices.ContainsFunc(entries, func(e *Entry) bool { return t.branchOf(e, current) == current }) {
		return entries
	}
	return lists.Filter(entries, func(e *Entry) bool { return !branchesDiffer(t.branchOf(e, current), current) })
}

// branch is the current one, or "" if that is not known. Commands that only read then take the
// newest handoff, and their comparison reports what is wrong with git.
func (t *Tasks) branch(ctx context.Context) string {
	branch, _ := t.Checkout.Branch(ctx)
	return branch
}

// branchesDiffer is false if either branch is not known.
func branchesDiffer(a, b string) bool { return a != b && a != "" && b != "" }

// subfolder returns the folder of the workspace that the user is in, or "" for its top.
func (t *Tasks) subfolder() string {
	folder, inside := t.Location.Relative(t.Location.Start)
	if !inside || folder == "." {
		return ""
	}
	return folder
}

// preferSubfolder drops the snapshots whose key files all lie elsewhere, if there is one
// that has a key file in the user's subfolder.
func (t *Tasks) preferSubfolder(entries []*Entry) []*Entry {
	folder := t.subfolder()
	if folder == "" || len(entries) < 2 {
		return entries
	}
	overlaps := func(key string) bool {
		return key != "." && (fsutil.Within(key, folder) || fsutil.Within(folder, key))
	}

	var kept []*Entry
	anyIsHere := false
	for _, e := range lists.First(entries, maxKeysRead) {
		keys := t.keysOf(e)
		isHere := slices.ContainsFunc(keys, overlaps)
		if isHere || len(keys) == 0 {
			kept = append(kept, e)
		}
		anyIsHere = anyIsHere || isHere
	}
	if !anyIsHere {
		return entries
	}
	return kept
}

// keysOf returns a snapshot's share and its key files: as they were resolved or, without
// records, as they are written.
func (t *Tasks) keysOf(e *Entry) []string {
	snap, err := t.texts.Load(e)
	if err != nil {
		return nil
	}
	keys := snap.Meta.Only
	if state := t.records.stateOf(e.ID); state != nil {
		return append(keys, state.KeyPaths()...)
	}
	for _, ref := range protocol.ParseOutline(snap.Body).KeyFiles {
		keys = append(keys, filepath.ToSlash(filepath.Clean(ref.Path)))
	}
	return keys
}

// Waiting returns the newest snapshot of those [Tasks.ThatFit] that suit the user's subfolder, or nil.
func (t *Tasks) Waiting(ctx context.Context) (*Entry, error) {
	fitting, err := t.ThatFit(ctx)
	if len(fitting) == 0 {
		return nil, err
	}
	return t.preferSubfolder(fitting)[0], nil
}

// ThatFit lists, newest first, this workspace's live snapshots that are of the current branch. Failing
// that, it lists those of the branch that this was just made from, and then those that tell none. With
// no branch, all fit.
func (t *Tasks) ThatFit(ctx context.Context) ([]*Entry, error) {
	if _, err := t.catalog.List(); err != nil {
		return nil, err
	}
	live := t.lineage.liveHere()
	if len(live) == 0 {
		return nil, nil
	}
	branch, err := t.Checkout.Branch(ctx)
	if err == nil && (branch == "" || branch == git.Detached) {
		return live, nil
	}
	if err == nil && len(t.ofBranch(live, branch)) == 0 {
		branch, err = t.Checkout.View().Repo.MadeFrom(branch)
	}
	if err != nil {
		return nil, message.Environment(codes.GitUnavailable, "git cannot tell which task is this branch's: %w", err).
			WithRemedy("give the task's name or id")
	}
	if fitting := t.ofBranch(live, branch); len(fitting) > 0 {
		return fitting, nil
	}
	return t.ofBranch(live, ""), nil
}

func (t *Tasks) ofBranch(entries []*Entry, branch string) []*Entry {
	return lists.Filter(entries, func(e *Entry) bool { return t.branchOf(e, branch) == branch })
}

func (t *Tasks) only(ctx context.Context) (*Entry, error) {
	fitting, err := t.ThatFit(ctx)
	switch {
	case err != nil:
		return nil, err
	case len(fitting) == 1:
		return fitting[0], nil
	case len(fitting) > 1:
		return nil, severalTasks(fitting, "fit here")
	case len(t.lineage.liveHere()) == 0:
		return nil, t.lineage.noHandoff(t.catalog.listing)
	}
	return nil, message.Refused(codes.OtherBranch, "no live task is of this branch. Those of other branches are:%s",
		taskList(t.lineage.liveHere())).
		WithRemedy("Give the name or the id of the one that you mean.")
}

// severalTasks takes the words that complete the sentence "2 live tasks ...".
func severalTasks(live []*Entry, what string) error {
	return message.Refused(codes.SeveralTasks, "%d live tasks %s, so none was taken:%s",
		len(live), what, taskList(live)).
		WithRemedy("Give the name or the id of the one that you mean.")
}

// taskList is [candidates] with each task's name and branch.
func taskList(entries []*Entry) string {
	lines := lists.Map(entries, describe)
	for i, e := range entries {
		if e.Branch != "" {
			lines[i] += ", on " + branchName(e.Branch)
		}
	}
	return message.Indented(lines)
}

func writtenOnOtherBranch(id, then, now string) string {
	return fmt.Sprintf("%s was written on %s, and this is %s", id, branchName(then), branchName(now))
}

func branchName(branch string) string {
	if branch == git.Detached {
		return "a detached HEAD"
	}
	return "the branch " + shown(branch)
}

// describe names a snapshot with its task.
func describe(e *Entry) string { return fmt.Sprintf("%s (task %s)", e.ID, shown(e.Task)) }

// shown returns a name from a snapshot, which may be of any length, for a message.
func shown(name string) string {
	const maxLength = 100
	return message.Code(message.Line(name, maxLength))
}
