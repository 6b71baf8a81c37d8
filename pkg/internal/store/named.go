package store

import (
	"context"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// taskNamed returns the name of the task, of any worktree, that a REF stands for: the REF
// as it is, or else in the form of a task's name. It returns "" if there is no such task.
func (c *Store) taskNamed(ref string) string {
	names := []string{ref}
	if !strings.HasSuffix(ref, ".md") {
		names = append(names, protocol.TaskName(ref))
	}
	for _, name := range names {
		if name != "" && c.newestOfTask(name) != nil {
			return name
		}
	}
	return ""
}

// ofTask keeps the snapshots that have a task's name.
func ofTask(entries []*Entry, task string) []*Entry {
	return keep(entries, func(e *Entry) bool { return e.Task == task })
}

// newestOfTask looks in all worktrees. It returns nil if no snapshot has the name.
func (c *Store) newestOfTask(task string) *Entry {
	for _, e := range c.family().all {
		if e.Task == task && c.isOfThisProject(e) {
			return e
		}
	}
	return nil
}

// liveOfTask returns the live snapshots that have a task's name, newest first: this
// workspace's, and those of the other worktrees.
func (c *Store) liveOfTask(task string) (here, elsewhere []*Entry) {
	return ofTask(c.liveHere(), task), keep(ofTask(c.family().others, task), c.isLiveInThisProject)
}

// headOfTask returns the snapshot that a task's name stands for: a live one, of this
// worktree and branch if there is one, and else the newest. It is nil if there is none.
func (c *Store) headOfTask(ctx context.Context, task string) *Entry {
	here, elsewhere := c.liveOfTask(task)
	if live := slices.Concat(c.preferBranch(ctx, here), elsewhere); len(live) > 0 {
		return live[0]
	}
	return c.newestOfTask(task)
}

// loadTask loads what the name of a known task stands for.
func (c *Store) loadTask(ctx context.Context, task string) (*Snapshot, error) {
	e := c.headOfTask(ctx, task)
	snap, err := c.loadByID(e)
	if err == nil && !c.IsLive(e) {
		snap.Notices.Add(codes.TaskNotLive, "the task %s has no live handoff, so its newest is taken",
			message.Code(task))
	}
	return snap, err
}

// ParentByRef returns the snapshot that a new one continues if its writer gives a REF. It
// returns nil if that stands for no known snapshot.
func (t *Tx) ParentByRef(ctx context.Context, ref string) *Entry {
	snap, err := t.ResolveStored(ctx, ref)
	if err != nil {
		return nil
	}
	// An amended latest.md is delivered under its snapshot's id, and is by now one of its own.
	parent := snap.Entry
	for next := t.Successor(parent); next != nil && isRescueOf(next, parent); next = t.Successor(parent) {
		parent = next
	}
	return parent
}
