package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/records"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol/codes"
)

// largeRecords is the size from which the user is told what the records hold.
const largeRecords = 1 << 30

// prune applies the rule of retention. A failure is only a warning.
func (t *Tx) prune() {
	children := sync.OnceValue(func() map[string][]*store.Entry { return childrenOf(t.family().all) })
	needsWork := func(id string) bool {
		if t.Status(id) == StatusOpen {
			return true
		}
		e := t.soundEntry(id)
		if e == nil {
			return !t.records.Archived(id)
		}
		return t.IsLive(e) || (t.Successor(e) != nil && t.wentOnElsewhere(e, children()))
	}

	if err := t.writer.Prune(needsWork); err != nil {
		t.warnings.Add(codes.RecordsUnpruned, "old saved work could not be cleared: %v", err)
	}
}

// wentOnElsewhere reports whether a snapshot is the last that some live task has in its
// worktree. Its work may then still lie there, and be in no later snapshot.
func (c *Catalog) wentOnElsewhere(e *store.Entry, children map[string][]*store.Entry) bool {
	seen := map[string]bool{}
	for queue := slices.Clone(children[e.ID]); len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if seen[next.ID] || next.Workspace == e.Workspace {
			continue
		}
		if c.IsLive(next) {
			return true
		}
		seen[next.ID] = true
		queue = append(queue, children[next.ID]...)
	}
	return false
}

// RecordsSize returns how many bytes the records take.
func (c *Catalog) RecordsSize() int64 { return c.records.Size() }

// WarnIfRecordsLarge says, past 1 GiB, what holds the space and how to free it.
func (c *Catalog) WarnIfRecordsLarge() {
	bulk := c.records.Bulk()
	if bulk.SavedWork+bulk.Backups <= largeRecords {
		return
	}

	var holders, remedies []string
	if bulk.SavedWork > 0 {
		holders = append(holders, mebibytes(bulk.SavedWork)+" of saved work"+c.largestTasks())
		remedies = append(remedies, fmt.Sprintf(
			"`handoff done TASK` frees all but the %d newest, and `handoff delete ID` any", records.Kept))
	}
	if bulk.Backups > 0 {
		holders = append(holders, mebibytes(bulk.Backups)+" of files that forced restores replaced")
		remedies = append(remedies, "remove what you no longer need from "+bulk.BackupFolder)
	}
	c.warnings.Add(codes.RecordsLarge, "the records hold %s", strings.Join(holders, ", and ")).
		WithRemedy("%s", strings.Join(remedies, "; "))
}

// largestTasks names the tasks that have the most saved work, for the end of a clause.
func (c *Catalog) largestTasks() string {
	const most = 3
	sizes := c.savedBytesByTask()
	tasks := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int {
		return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b))
	})
	if len(tasks) == 0 {
		return ""
	}

	var parts []string
	for _, task := range tasks[:min(len(tasks), most)] {
		parts = append(parts, prose.Code(task)+" "+mebibytes(sizes[task]))
	}
	return " (the largest tasks: " + strings.Join(parts, ", ") + ")"
}

// savedBytesByTask counts content that several snapshots share once for each task.
func (c *Catalog) savedBytesByTask() map[string]int64 {
	type holding struct{ task, sum string }
	counted := map[holding]bool{}
	sizes := map[string]int64{}
	for _, id := range c.records.SavedIDs() {
		e := c.soundEntry(id)
		state, _ := c.records.State(id)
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
