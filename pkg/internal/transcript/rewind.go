package transcript

import "iter"

// A rewinder sees a log's lines from the last to the first and names the byte
// ranges that the user took back. Going backward, it needs to remember only the
// one record that it is looking for, however many the log holds.
type rewinder func(lines iter.Seq[line], drop func(from, to int64))

// cell is the grain of [dropped]. No record that yields an event is shorter.
const cell = 16

// dropped is a set of byte ranges, as one bit for each cell of the log.
type dropped []uint64

func (d *dropped) add(from, to int64) {
	if words := int(to/cell/64) + 1; len(*d) < words {
		*d = append(*d, make([]uint64, words-len(*d))...)
	}
	for i := from / cell; i < to/cell; i++ {
		(*d)[i/64] |= 1 << (i % 64)
	}
}

func (d dropped) has(l line) bool {
	i := l.start / cell
	return i/64 < int64(len(d)) && d[i/64]&(1<<(i%64)) != 0
}

// node is a record of a log in which each record names the one before it.
type node struct {
	id, parent string
	// root is set if the conversation starts here. A node with neither root
	// nor parent follows whatever was written before it.
	root bool
	// leaf is set if the conversation can end here, and request if it holds
	// the user's words.
	leaf, request bool
}

// treeRewinder follows parents from the last leaf. What lies between a record
// and its parent was rewound if it holds a request; otherwise it is the other
// half of tool calls that ran side by side. When a parent cannot be found,
// everything earlier is kept, because dropping it could lose the conversation.
func treeRewinder(parse func(line) (n node, ok bool)) rewinder {
	return func(lines iter.Seq[line], drop func(from, to int64)) {
		var child node
		var childStart int64
		started, request := false, false
		for l := range lines {
			n, ok := parse(l)
			switch {
			case !ok:
				if !request {
					child.parent = "" // this may have been the parent
				}
			case n.id == "", !started && !n.leaf:
			case child.root, child.parent != "" && child.parent != n.id:
				request = request || n.request
			default:
				if request {
					drop(l.end, childStart)
				}
				child, childStart, started, request = n, l.start, true, false
			}
		}
		if child.root && request {
			drop(0, childStart)
		}
	}
}
