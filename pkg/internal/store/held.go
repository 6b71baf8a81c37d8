package store

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// This file finds the task that a new snapshot continues, if its writer names no parent.

// maxPossibleParents bounds the newest tasks that are looked at for one that was picked up.
const maxPossibleParents = 50

// Holder is a conversation, as far as it is known.
type Holder struct {
	// ID is the client's for it.
	ID string
	// Logged lists the snapshots that its log shows it to have picked up or written, the latest first.
	Logged []string
}

// HeldBy returns the live snapshot of the task that a conversation last picked up or wrote, or nil.
// Of the last in the log and the one in the records, the one that was used later counts.
func (c *Store) HeldBy(holder Holder) *Entry {
	ids := holder.Logged
	if holder.ID != "" {
		// The records miss a call that does not name its conversation, and the log one that it has yet to note.
		recorded := c.records.Held(holder.ID)
		if len(ids) == 0 || c.lastUsed(recorded).After(c.lastUsed(ids[0])) {
			ids = slices.Concat([]string{recorded}, ids)
		} else {
			ids = slices.Concat(ids, []string{recorded})
		}
	}

	for _, id := range ids {
		if live := c.LiveOf(id); live != nil {
			return live
		}
	}
	return nil
}

// lastUsed returns when a snapshot was last picked up, or else written. It is zero for an unknown one.
func (c *Store) lastUsed(id string) time.Time {
	e := c.soundEntry(id)
	if e == nil {
		return time.Time{}
	}
	if pickups := c.Pickups(id); len(pickups) > 0 {
		return pickups[len(pickups)-1].At
	}
	return e.Written()
}

// LiveOf returns the live snapshot of the task that a snapshot belongs to, or nil if there is none.
func (c *Store) LiveOf(id string) *Entry {
	e := c.soundEntry(id)
	if e == nil {
		return nil
	}
	if e = c.family().newestLine(e); c.isLiveInThisProject(e) {
		return e
	}
	return nil
}

// Hold notes that a conversation has written a snapshot. If that fails, its log may still tell.
func (t *Tx) Hold(conversation, id string) {
	if t.writer != nil {
		_ = t.writer.Hold(conversation, id)
	}
}

// ParentInTask returns the snapshot that a new one with a task's given name continues. It returns nil
// if the task is new, or was finished.
func (t *Tx) ParentInTask(ctx context.Context, task string) *Entry {
	e := t.headOfTask(ctx, task)
	if e == nil || !t.isUnarchived(e) {
		return nil
	}
	t.warnIfOfOtherBranch(ctx, e)
	return e
}

// ParentByDefault returns the snapshot that a new one with no name continues, or nil: that of the task
// which its conversation holds, or else of this branch's task with its title. If those are two, it warns,
// and the title counts if its task was picked up too.
func (t *Tx) ParentByDefault(ctx context.Context, holder Holder, title string) *Entry {
	held := t.HeldBy(holder)
	titled := t.withTitle(ctx, title)
	if held == nil || held == titled {
		return titled
	}

	parent := held
	if other := titled; other != nil && !hasTitle(held, title) {
		if t.records.Loaded(titled.ID) {
			parent, other = titled, held
		}
		t.warnings.Add(codes.ParentPossible, "this conversation holds %s, and %s has this title; %s is continued",
			held.ID, titled.ID, parent.ID).
			WithRemedy("if that is wrong, delete this handoff, and write it again with --parent %s",
				message.Arg(other.ID))
	}
	t.warnIfOfOtherBranch(ctx, parent)
	return parent
}

func (t *Tx) warnIfOfOtherBranch(ctx context.Context, parent *Entry) {
	if now := t.branch(ctx); branchesDiffer(parent.Branch, now) {
		t.warnings.Add(codes.OtherBranch, "this continues the task %s, but %s",
			message.Code(parent.Task), writtenOnOtherBranch(parent.ID, parent.Branch, now)).
			WithRemedy("if the work is unrelated, delete this handoff, and write it again with --no-parent")
	}
}

// withTitle returns this workspace's newest live snapshot whose task a title names, and that is of this
// branch, or nil. With no branch, any is.
func (t *Tx) withTitle(ctx context.Context, title string) *Entry {
	for _, e := range t.liveHere() {
		if !hasTitle(e, title) {
			continue
		}
		if now := t.branch(ctx); now == git.Detached || !branchesDiffer(e.Branch, now) {
			return e
		}
	}
	return nil
}

// hasTitle reports whether a title names a snapshot's task. As a name is short and has no signs, two
// titles that give the same one must also agree in what it leaves out.
func hasTitle(e *Entry, title string) bool {
	if e.Task == "" || e.Task != protocol.TaskName(title) {
		return false
	}
	isGap := func(r rune) bool { return r != '#' && (unicode.IsSpace(r) || unicode.IsPunct(r)) }
	words := func(title string) []string { return strings.FieldsFunc(strings.ToLower(title), isGap) }
	return e.Task != protocol.TaskName(e.Title) || slices.Equal(words(e.Title), words(title))
}

// PossibleParent returns a task that fits here, and that was picked up or has a name. It
// returns nil if there is none.
func (t *Tx) PossibleParent(ctx context.Context, task string) *Entry {
	// If git cannot tell the branch, the write has warned of that.
	fitting, _ := t.TasksThatFit(ctx)
	for _, e := range fitting[:min(len(fitting), maxPossibleParents)] {
		if (task != "" && e.Task == task) || t.records.Loaded(e.ID) {
			return e
		}
	}
	return nil
}
