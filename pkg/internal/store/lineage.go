package store

import (
	"slices"
	"sync"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/inherit"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Lineage knows which snapshot continues which, in all worktrees, and so which are live.
type Lineage struct {
	*Config
	records *Records
	catalog *Catalog
	texts   *Texts
	// kin is nil until it is needed, and again once it may be out of date.
	kin *family
}

// family is the snapshots of all worktrees, and which of them continues which.
type family struct {
	// own are this workspace's, others those of the other worktrees, and all are both. Each
	// list is newest first, and no caller may change it.
	own, others, all []*Entry
	// byID also has the ancestors whose files are gone, and of which the vault has a copy.
	byID map[string]*Entry
	// successors holds, by a superseded snapshot's id, its nearest unarchived descendant.
	successors map[string]*Entry
	// live are those of own that are live.
	live []*Entry
	// children is [childrenOf] for all.
	children func() map[string][]*Entry
}

// family treats a store that cannot be read as empty. [Catalog.List] says why it cannot.
func (l *Lineage) family() *family {
	if l.kin != nil {
		return l.kin
	}
	f := &family{successors: map[string]*Entry{}}
	if listing, err := l.catalog.List(); err == nil {
		f.own = listing.Entries
	}
	f.byID = byID(f.own)
	f.others = l.catalog.scanOtherWorktrees(f.byID)
	f.all = f.own
	if len(f.others) > 0 {
		f.all = sorted(slices.Concat(f.own, f.others))
	}
	f.children = sync.OnceValue(func() map[string][]*Entry { return childrenOf(f.all) })
	l.kin = f

	for _, e := range f.all {
		if e.Parent != "" && l.records.isUnarchived(e) {
			l.supersedeAncestors(e)
		}
	}
	f.live = lists.Filter(f.own, l.IsLive)
	return f
}

// supersedeAncestors makes an unarchived snapshot the successor of the ancestors that
// have none yet. A link that would close a circle does not count, so that every circle
// has a live snapshot.
func (l *Lineage) supersedeAncestors(e *Entry) {
	f := l.kin
	if f.successors[e.ID] != nil {
		// The walk from its successor has gone on through it.
		return
	}
	successor := e
	for parent := l.parentOf(e); parent != nil && f.successors[parent.ID] == nil; parent = l.parentOf(parent) {
		if parent.ID == e.ID {
			return
		}
		f.successors[parent.ID] = successor
		if l.records.isUnarchived(parent) {
			successor = parent
		}
	}
}

// parentOf returns nil if a snapshot has no parent, or that is missing or damaged.
func (l *Lineage) parentOf(e *Entry) *Entry { return l.soundEntry(e.ParentID()) }

// soundEntry is [Catalog.Find] for a snapshot that is not damaged. It reads no file twice.
func (l *Lineage) soundEntry(id string) *Entry {
	known := l.family().byID
	if _, searched := known[id]; !searched && id != "" {
		known[id] = nil
		if e := l.catalog.Find(id); e.isSound() {
			known[id] = e
		}
	}
	return known[id]
}

// newestLine follows the successors from a snapshot, and returns the last one.
func (f *family) newestLine(e *Entry) *Entry {
	for f.successors[e.ID] != nil {
		e = f.successors[e.ID]
	}
	return e
}

// Successor returns the nearest unarchived descendant of a snapshot, in any worktree. It
// is nil unless the snapshot is superseded.
func (l *Lineage) Successor(e *Entry) *Entry { return l.family().successors[e.ID] }

// IsLive reports whether a snapshot is neither archived nor superseded. A live snapshot,
// with its ancestors, is a task.
func (l *Lineage) IsLive(e *Entry) bool { return l.Successor(e) == nil && l.records.isUnarchived(e) }

// liveHere lists this workspace's live snapshots, newest first. The caller must not change them.
func (l *Lineage) liveHere() []*Entry { return l.family().live }

// Live lists the live snapshots of all worktrees: this one's first, and each part newest first.
func (l *Lineage) Live() ([]*Entry, error) {
	if _, err := l.catalog.List(); err != nil {
		return nil, err
	}
	return slices.Concat(l.liveHere(), lists.Filter(l.family().others, l.isLiveInThisProject)), nil
}

func (l *Lineage) isLiveInThisProject(e *Entry) bool { return l.IsLive(e) && l.isOfThisProject(e) }

// IDsInOtherWorktrees returns the ids of the snapshots that only other worktrees have.
func (l *Lineage) IDsInOtherWorktrees() map[string]bool {
	return lists.Set(IDs(l.family().others))
}

// isOfThisProject is false for a snapshot that shares only the vault with this
// workspace, as it was written in another folder of the repository.
func (l *Lineage) isOfThisProject(e *Entry) bool {
	if l.catalog.InStore(e) {
		return true
	}
	state := l.records.stateOf(e.ID)
	return state == nil || state.Git == nil || state.Folder == l.Checkout.Folder()
}

// withAncestors returns the snapshots and all their ancestors, each once.
func (l *Lineage) withAncestors(entries ...*Entry) (found []*Entry) {
	seen := map[string]bool{}
	for _, e := range entries {
		for ; e != nil && !seen[e.ID]; e = l.parentOf(e) {
			seen[e.ID] = true
			found = append(found, e)
		}
	}
	return found
}

// withDescendants returns a snapshot and all that continue it, each once.
func (l *Lineage) withDescendants(e *Entry) []*Entry {
	return lists.Map(descend(e, l.family().children()), func(relative Relative) *Entry { return relative.Entry })
}

// nearest walks from a snapshot, which may be nil, up its ancestors. It returns the first that is accepted, or nil.
func (l *Lineage) nearest(e *Entry, accept func(*Entry) bool) *Entry {
	for seen := map[string]bool{}; e != nil && !seen[e.ID]; e = l.parentOf(e) {
		if accept(e) {
			return e
		}
		seen[e.ID] = true
	}
	return nil
}

// childrenOf returns, by the parent's id, the children among some snapshots, in their order.
func childrenOf(entries []*Entry) map[string][]*Entry {
	children := map[string][]*Entry{}
	for _, e := range entries {
		if e.Parent != "" {
			children[e.ParentID()] = append(children[e.ParentID()], e)
		}
	}
	return children
}

// LiveOf returns the live snapshot of the task that a snapshot belongs to, or nil if there is none.
func (l *Lineage) LiveOf(id string) *Entry {
	e := l.soundEntry(id)
	if e == nil {
		return nil
	}
	if e = l.family().newestLine(e); l.isLiveInThisProject(e) {
		return e
	}
	return nil
}

// OtherTasks lists this workspace's live snapshots, newest first, without the given one and
// the one that it has led to.
func (l *Lineage) OtherTasks(snap *Snapshot) []*Entry {
	own := snap.ID
	if snap.Entry != nil {
		own = l.family().newestLine(snap.Entry).ID
	}
	return lists.Filter(l.liveHere(), func(e *Entry) bool { return e.ID != own })
}

// maxLiveRead bounds the live snapshots that are read to find a member among their repositories.
const maxLiveRead = 50

// HasLive reports whether this workspace has a live snapshot, or a store that cannot be read.
func (l *Lineage) HasLive() bool {
	_, err := l.catalog.List()
	return err != nil || len(l.liveHere()) > 0
}

// RecordsMember reports whether a live snapshot of this workspace has a repository at this path.
func (l *Lineage) RecordsMember(path string) bool {
	live := l.liveHere()
	return slices.ContainsFunc(lists.First(live, maxLiveRead), func(e *Entry) bool {
		snap, _, err := e.load()
		return err == nil && slices.ContainsFunc(snap.Meta.Repos, func(r protocol.Repo) bool { return r.Path == path })
	})
}

// Ancestors follows the parents, nearest first. One that is missing, damaged or
// met before ends the chain with a warning.
func (l *Lineage) Ancestors(snap *Snapshot) (chain []*Entry) {
	seen := map[string]bool{snap.ID: true}
	for child, id := snap.ID, snap.ParentID(); id != ""; {
		if seen[id] {
			l.Warnings.Add(codes.ParentCircular,
				"the parent of %s is %s, which comes after it; the chain ends there", child, id)
			return chain
		}
		parent := l.soundEntry(id)
		if parent == nil {
			l.Warnings.Add(codes.ParentMissing,
				"the parent of %s, %s, is missing or damaged; nothing is inherited from it or before it",
				child, shown(id))
			return chain
		}

		chain = append(chain, parent)
		seen[id] = true
		child, id = id, parent.ParentID()
	}
	return chain
}

// Parent returns a snapshot's parent, or nil if it has none that can be read.
func (l *Lineage) Parent(snap *Snapshot) *Snapshot {
	e := l.soundEntry(snap.ParentID())
	if e == nil {
		return nil
	}
	parent, _ := l.texts.Load(e)
	return parent
}

// Line returns the ids of a snapshot's ancestors, of itself and of its descendants.
func (l *Lineage) Line(snap *Snapshot) []string {
	ids := IDs(l.Ancestors(snap))
	if snap.Entry != nil {
		ids = append(ids, IDs(l.withDescendants(snap.Entry))...)
	}
	return ids
}

// Relative is a snapshot of a thread, with its distance from the thread's first one.
type Relative struct {
	*Entry
	Depth int
}

// Thread returns a stored snapshot's lineage across all worktrees: the root first,
// each entry before its children, and those oldest first. Without ancestors the
// root is the snapshot itself; without descendants no fork is included.
func (l *Lineage) Thread(snap *Snapshot, ancestors, descendants bool) ([]Relative, error) {
	if err := snap.RequireStored(); err != nil {
		return nil, err
	}
	if _, err := l.catalog.List(); err != nil {
		return nil, err
	}

	relatives := []*Entry{snap.Entry}
	if ancestors {
		relatives = append(relatives, l.Ancestors(snap)...)
	}
	root := relatives[len(relatives)-1]
	if descendants {
		relatives = append(relatives, l.family().all...)
	}
	return descend(root, childrenOf(relatives)), nil
}

// descend walks the tree below root depth first, and visits no id twice.
func descend(root *Entry, children map[string][]*Entry) (tree []Relative) {
	seen := map[string]bool{}
	stack := []Relative{{Entry: root}}
	for len(stack) > 0 {
		next := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[next.ID] {
			continue
		}
		seen[next.ID] = true
		tree = append(tree, next)

		// The newest child is pushed first, so that the oldest is visited first.
		for _, child := range sorted(children[next.ID]) {
			stack = append(stack, Relative{Entry: child, Depth: next.Depth + 1})
		}
	}
	return tree
}

// maxLiftLength bounds how much of a lift a warning repeats.
const maxLiftLength = 120

// Inherited returns what a snapshot, whose body has the given outline, inherits from its
// ancestors. It warns of each of its lifts that ends nothing.
func (l *Lineage) Inherited(snap *Snapshot, outline *protocol.Outline) protocol.Inherited {
	inherited, allUnmatched := l.inherited(snap, outline)
	for _, unmatched := range message.FirstFew(allUnmatched) {
		l.Warnings.Add(codes.LiftedUnmatched, "the lift %s ends nothing, because %s",
			message.Code(message.Line(unmatched.Lift, maxLiftLength)), unmatched.Reason).
			WithRemedy("to end an item, quote it whole, as it is inherited, right after the label; " +
				"state what still holds of it as a new rule")
	}
	return inherited
}

// Goal returns a snapshot's own goal or, if it states none, that of its chain. It may be empty.
func (l *Lineage) Goal(snap *Snapshot, outline *protocol.Outline) string {
	if outline.Goal != "" {
		return outline.Goal
	}
	inherited, _ := l.inherited(snap, outline)
	return inherited.GoalText()
}

func (l *Lineage) inherited(snap *Snapshot, outline *protocol.Outline) (protocol.Inherited, []inherit.Unmatched) {
	var ancestors []*Snapshot
	for _, e := range slices.Backward(l.Ancestors(snap)) {
		if ancestor, err := l.texts.Load(e); err == nil {
			ancestors = append(ancestors, ancestor)
		} else {
			l.Warnings.Add(codes.ParentMissing, "nothing is inherited from %s: %v", e.ID, err)
		}
	}
	steps := fsutil.Parallel(len(ancestors), func(i int) inherit.Step {
		stated := protocol.ParseOutline(ancestors[i].Body)
		if ancestors[i].IsRecovered() {
			stated.Goal = "" // which is its parent's or, in release 0.2.0, a guess
		}
		return inherit.NewStep(ancestors[i].ID, stated)
	})

	body := snap.Body
	if snap.IsRecovered() {
		body = "" // whose quotations hide no inherited item
	}
	return inherit.From(steps, inherit.NewStep(snap.ID, outline), body)
}

// Unread tells whoever picks a snapshot up of the notes that may hold rules which are not passed
// on: its own, and those of the last ancestor that an agent wrote, if they are not understood. It also
// tells of the constraints of a recovered one, which only an amendment gives it.
func (l *Lineage) Unread(snap *Snapshot, outline *protocol.Outline) (notes []protocol.Note) {
	if !outline.Understood() {
		notes = append(notes, protocol.Note{ID: snap.ID, Text: "These notes lack most of the usual sections, " +
			"so a rule in them may not be passed on. Restate any under Constraints in your own handoff."})
	}

	if snap.IsRecovered() && len(outline.Constraints) > 0 {
		notes = append(notes, protocol.Note{ID: snap.ID,
			Text: "The user added this record's Constraints after its conversation, so they overrule that."})
	}

	e := l.nearest(l.soundEntry(snap.ParentID()), func(e *Entry) bool { return e.ID == snap.ID || !e.IsRecovered() })
	if e == nil || e.ID == snap.ID {
		return notes
	}

	// [Lineage.Inherited] warns of an ancestor that cannot be read.
	if parent, err := l.texts.Load(e); err == nil && !protocol.ParseOutline(parent.Body).Understood() {
		notes = append(notes, protocol.Note{ID: parent.ID, Text: "The notes before these lack most of the usual " +
			"sections, so a rule in them may not have been passed on. Read " + message.Code(parent.Path) + "."})
	}
	return notes
}
