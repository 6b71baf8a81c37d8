package handoff

import (
	"context"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/store"
)

// Direction says which part of a lineage to return.
type Direction string

// The directions. The empty one is Both.
const (
	Ancestors   Direction = "ancestors"   // from the root down to the handoff
	Descendants Direction = "descendants" // the handoff and all that continue it
	Both        Direction = "both"        // the whole tree, forks included
)

// Thread returns a handoff's lineage across all worktrees: the root first, each
// entry before its children, and those oldest first.
func (w *Workspace) Thread(ctx context.Context, ref string, direction Direction) (*Listing, error) {
	if !slices.Contains([]Direction{"", Ancestors, Descendants, Both}, direction) {
		return nil, fail(Usage, "usage", "the direction %s is not known; use ancestors, descendants or both", prose.Code(string(direction)))
	}
	v, t, err := w.open(ctx, ref, false)
	if err != nil {
		return nil, err
	}
	defer v.close()
	if t.entry == nil {
		return nil, notStored(t)
	}
	listing, err := v.list()
	if err != nil {
		return nil, err
	}
	line := []*store.Entry{t.entry}
	if direction != Descendants {
		line = append(line, v.ancestors(t)...)
	}
	family := line
	if direction != Ancestors {
		family = slices.Concat(line, listing.Entries, v.elsewhere(listing.Entries))
	}
	entries, depths := descend(line[len(line)-1], family)
	result := v.result(entries)
	for i := range result.Entries {
		result.Entries[i].Depth, result.Entries[i].Current = depths[i], entries[i].ID == t.id
	}
	return result, nil
}

func notStored(t *target) error {
	return fail(NotFound, "not-found", "%s is not a snapshot of this workspace's store; `handoff list` shows those", t.path)
}

// descend walks the tree below root depth first, and visits no id twice.
func descend(root *store.Entry, family []*store.Entry) (entries []*store.Entry, depths []int) {
	children := map[string][]*store.Entry{}
	for _, e := range family {
		parent := strings.TrimSuffix(e.Parent, ".md")
		children[parent] = append(children[parent], e)
	}
	type node struct {
		*store.Entry
		depth int
	}
	seen := map[string]bool{}
	for stack := []node{{root, 0}}; len(stack) > 0; {
		n := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; seen[n.ID] {
			continue
		}
		entries, depths, seen[n.ID] = append(entries, n.Entry), append(depths, n.depth), true
		slices.SortFunc(children[n.ID], store.Newest) // the stack reverses them
		for _, child := range children[n.ID] {
			stack = append(stack, node{child, n.depth + 1})
		}
	}
	return entries, depths
}
