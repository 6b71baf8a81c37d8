package inherit

import (
	"slices"

	"github.com/handoff/handoff/protocol"
)

const (
	// maxNestedBytes bounds the items whose sub-items can be lifted.
	maxNestedBytes = 16 << 10
	// maxLeadBytes bounds the text above a sub-item that may be quoted with it.
	maxLeadBytes = 240
)

// piece is an item or a sub-item, in one of the ways to quote it whole.
type piece struct {
	words words
	// path has the sub-item's place at each level. It is empty for the item itself.
	path []int
}

// pieces returns an item and its sub-items, each with and without what it stands under.
// The first is the item as it is listed.
func pieces(i protocol.Item) []piece {
	line := i.String()
	all := []piece{{words: wordsOf(line)}}

	headings := i.Headings
	if headings != "" {
		i.Headings = ""
		all = append(all, piece{words: wordsOf(i.String())})
	}
	if len(line) > maxNestedBytes {
		return all
	}
	return append(all, subPieces(i, headings, nil)...)
}

// subPieces returns the pieces under the parent, which is at the given path and stands under above.
func subPieces(parent protocol.Item, above string, parentPath []int) (all []piece) {
	lead := above + parent.Text + ": "
	for n, subItem := range parent.SubItems {
		path := append(slices.Clone(parentPath), n)
		line := subItem.String()
		all = append(all, piece{words: wordsOf(line), path: path})
		if len(lead) <= maxLeadBytes {
			all = append(all, piece{words: wordsOf(lead + line), path: path})
		}
		all = append(all, subPieces(subItem, lead, path)...)
	}
	return all
}

// without returns an item without the piece at a path, and whether any of it stands.
func without(i protocol.Item, path []int) (rest protocol.Item, stands bool) {
	if len(path) == 0 {
		return protocol.Item{}, false
	}
	subItems := slices.Clone(i.SubItems)
	n := path[0]
	if subItems[n], stands = without(subItems[n], path[1:]); !stands {
		subItems = slices.Delete(subItems, n, n+1)
	}
	return i.WithSubItems(subItems)
}

// only returns an item with no other sub-items than those on the way to the piece at a path.
func only(i protocol.Item, path []int) protocol.Item {
	if len(path) > 0 {
		i.SubItems = []protocol.Item{only(i.SubItems[path[0]], path[1:])}
	}
	return i
}
