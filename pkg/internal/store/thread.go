package store

import (
	"slices"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// Ancestors follows the parents, nearest first. One that is missing, damaged or
// met before ends the chain with a warning.
func (l *Lineage) Ancestors(snap *Snapshot) (chain []*Entry) {
	seen := map[string]bool{snap.ID: true}
	child := snap.ID
	for id := snap.ParentID(); id != ""; {
		if seen[id] {
			l.Warnings.Add(codes.ParentCircular,
				"the parent of %s is %s, which comes after it; the chain ends there", child, id)
			return chain
		}
		parent := l.soundEntry(id)
		if parent == nil {
			l.Warnings.Add(codes.ParentMissing,
				"the parent of %s, %s, is missing or damaged; nothing is inherited from it or before it",
				child, message.Code(message.Line(id, 100)))
			return chain
		}

		chain = append(chain, parent)
		seen[id] = true
		child = id
		id = parent.ParentID()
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
		for _, relative := range descend(snap.Entry, childrenOf(l.family().all)) {
			ids = append(ids, relative.ID)
		}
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
		slices.SortFunc(children[next.ID], Newest)
		for _, child := range children[next.ID] {
			stack = append(stack, Relative{Entry: child, Depth: next.Depth + 1})
		}
	}
	return tree
}
