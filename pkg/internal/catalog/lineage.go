package catalog

import (
	"slices"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol/codes"
)

// longChain is the length from which ancestors are looked up in the listing. For a
// shorter chain, reading each file costs less than indexing a large listing.
const longChain = 8

// Ancestors follows the parents, nearest first. One that is missing, damaged or
// met before ends the chain with a warning.
func (c *Catalog) Ancestors(snap *Snapshot) (chain []*store.Entry) {
	var listed map[string]*store.Entry
	seen := map[string]bool{snap.ID: true}
	child := snap.ID
	for id := snap.ParentID(); id != ""; {
		if seen[id] {
			c.warnings.Add(codes.ParentCircular,
				"the parent of %s is %s, which comes after it; the chain ends there", child, id)
			return chain
		}
		if len(chain) == longChain && c.listing != nil {
			listed = byID(c.listing.Entries)
		}
		parent := listed[id]
		if parent == nil {
			parent = c.Find(id)
		}
		if parent == nil || parent.Damaged() {
			c.warnings.Add(codes.ParentMissing,
				"the parent of %s, %s, is missing or damaged; nothing is inherited from it or before it",
				child, prose.Code(prose.Line(id, 100)))
			return chain
		}

		chain = append(chain, parent)
		seen[id] = true
		child = id
		id = parent.ParentID()
	}
	return chain
}

// Relative is a snapshot of a thread, with its distance from the thread's first one.
type Relative struct {
	*store.Entry
	Depth int
}

// Thread returns a stored snapshot's lineage across all worktrees: the root first,
// each entry before its children, and those oldest first. Without ancestors the
// root is the snapshot itself; without descendants no fork is included.
func (c *Catalog) Thread(snap *Snapshot, ancestors, descendants bool) ([]Relative, error) {
	if err := snap.RequireStored(); err != nil {
		return nil, err
	}
	listing, err := c.List()
	if err != nil {
		return nil, err
	}

	family := []*store.Entry{snap.Entry}
	if ancestors {
		family = append(family, c.Ancestors(snap)...)
	}
	root := family[len(family)-1]
	if descendants {
		family = slices.Concat(family, listing.Entries, c.inOtherWorktrees(listing.Entries))
	}
	return descend(root, family), nil
}

// descend walks the tree below root depth first, and visits no id twice.
func descend(root *store.Entry, family []*store.Entry) (tree []Relative) {
	children := map[string][]*store.Entry{}
	for _, e := range family {
		children[e.ParentID()] = append(children[e.ParentID()], e)
	}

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
		slices.SortFunc(children[next.ID], store.Newest)
		for _, child := range children[next.ID] {
			stack = append(stack, Relative{Entry: child, Depth: next.Depth + 1})
		}
	}
	return tree
}
