package store

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// largeRecords is the size from which the user is told what the records hold.
const largeRecords = 1 << 30

// RecordsSize returns how many bytes the records take.
func (c *Store) RecordsSize() int64 { return c.records.Size() }

// WarnIfRecordsLarge says, past 1 GiB, what holds the space and how to free it.
func (c *Store) WarnIfRecordsLarge() {
	bulk := c.records.Bulk()
	if bulk.SavedWork+bulk.Backups <= largeRecords {
		return
	}

	var holders, remedies []string
	if bulk.SavedWork > 0 {
		holders = append(holders, mebibytes(bulk.SavedWork)+" of saved work"+c.largestTasks())
		remedies = append(remedies, fmt.Sprintf(
			"`handoff done TASK` lets it go after %d days, and `handoff delete ID` at once", KeptDays))
	}
	if bulk.Backups > 0 {
		holders = append(holders, mebibytes(bulk.Backups)+" of files that forced restores replaced")
		remedies = append(remedies, "remove what you no longer need from "+bulk.BackupFolder)
	}
	c.warnings.Add(codes.RecordsLarge, "the records hold %s", strings.Join(holders, ", and ")).
		WithRemedy("%s", strings.Join(remedies, "; "))
}

// largestTasks names the tasks that have the most saved work, for the end of a clause.
func (c *Store) largestTasks() string {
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
		parts = append(parts, message.Code(task)+" "+mebibytes(sizes[task]))
	}
	return " (the largest tasks: " + strings.Join(parts, ", ") + ")"
}

// savedBytesByTask counts content that several snapshots share once for each task.
func (c *Store) savedBytesByTask() map[string]int64 {
	type holding struct{ task, sum string }
	counted := map[holding]bool{}
	sizes := map[string]int64{}
	for _, id := range c.records.SavedIDs() {
		e := c.soundEntry(id)
		state := c.stateOf(id)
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
