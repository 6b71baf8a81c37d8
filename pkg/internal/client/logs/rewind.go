package logs

import (
	"iter"
	"slices"

	"github.com/tidwall/gjson"
)

// A rewindFinder is given a log's lines from the last to the first, and calls
// drop for each range of bytes that the user took back. Going backward, it needs
// to remember only the one record that it is looking for, however many the log holds.
// It returns how many of the dropped records it knows to be a second writer's instead.
type rewindFinder func(lines iter.Seq[line], drop func(from, to int64)) (forked int)

// rangeSet is a set of byte ranges of a log. It divides the log into cells of cellSize
// bytes, and has one bit for each.
// A log can hold millions of ranges: BenchmarkRecover/tiny-rewound peaks at about
// 45 MB with this set, and at 125 MB, above its target, with a list of ranges.
type rangeSet []uint64

const (
	// cellSize is in bytes. No record that yields an event is shorter, so each
	// starts in a cell of its own.
	cellSize     = 16
	cellsPerWord = 64
)

// add marks the bytes in [from, to). Both ends are rounded down to a cell.
func (s *rangeSet) add(from, to int64) {
	words := int(to/cellSize/cellsPerWord) + 1
	if len(*s) < words {
		*s = append(*s, make([]uint64, words-len(*s))...)
	}

	for cell := from / cellSize; cell < to/cellSize; cell++ {
		(*s)[cell/cellsPerWord] |= 1 << (cell % cellsPerWord)
	}
}

// contains reports false for a line that is shorter than a cell, as the mark may be the next line's.
func (s rangeSet) contains(l line) bool {
	cell := l.start / cellSize
	word := cell / cellsPerWord
	return l.end-l.start >= cellSize && word < int64(len(s)) && s[word]&(1<<(cell%cellsPerWord)) != 0
}

// node is a record of a log in which each record names the one before it, so
// that a rewind starts a new branch of a tree.
type node struct {
	// id is empty for a record that is no part of the tree.
	id, parent string
	// root is set if the conversation starts here.
	root bool
	// leaf is set if the conversation can end here, whether or not it does.
	leaf bool
	// request is set if the record holds the user's words.
	request bool
	// result is set if it holds a tool's result, with which no rewind goes on.
	result bool
}

// follows reports whether n continues from an earlier record. A node with
// neither root nor parent follows whatever was written before it.
func (n node) follows(earlier node) bool {
	return !n.root && (n.parent == "" || n.parent == earlier.id)
}

// treeRewindFinder returns the rewindFinder for a log of nodes, which follows
// parents from the last leaf. What lies between a record and its parent was
// rewound if it holds a request; otherwise it is a sibling branch that a client
// writes when it runs two tools at once, and is kept.
// When a parent cannot be found, everything earlier is
// kept, because dropping it could lose the conversation.
func treeRewindFinder(parse func(rec gjson.Result) node) rewindFinder {
	return func(lines iter.Seq[line], drop func(from, to int64)) int {
		var (
			// child is the earliest record so far of the branch that is kept. Before the
			// leaf is found it is zero, and so follows any record.
			child      node
			childStart int64
			foundLeaf  bool
			// passedRequest is set if a request lies between the current line and child.
			passedRequest bool
			// firstStart is the offset of the earliest node so far.
			firstStart int64
			forks      forkCounter
		)

		for l := range lines {
			// Most lines are the parent that is looked for. BenchmarkRecover needs only the others to be validated.
			n := parse(gjson.Parse(l.text))
			if n.id == "" || n.id != child.parent {
				if _, ok := l.record(); !ok {
					if !passedRequest {
						child.parent = "" // the unreadable line may have been the parent
					}
					continue
				}
			}

			if n.id == "" || (!foundLeaf && !n.leaf) {
				continue
			}
			firstStart = l.start
			if !child.follows(n) {
				passedRequest = passedRequest || n.request
				forks.passOver(n)
				continue
			}

			isRewound := passedRequest && !child.result
			if isRewound {
				drop(l.end, childStart)
			}
			forks.keep(n, isRewound)
			child = n
			childStart = l.start
			foundLeaf = true
			passedRequest = false
		}

		if child.root && passedRequest {
			drop(firstStart, childStart)
		}
		return forks.forked
	}
}

// maxSideBranches bounds the branches that a [forkCounter] follows at once.
const maxSideBranches = 64

// forkCounter counts what a second writer has added to a log of nodes. It is given them from the last to the first.
//
// What the user takes back is one stretch of the log, between two neighbours of the branch that is kept. A
// branch that has a node of the kept one between two of its own was written at the same time, and so by
// another. A second writer that has ended before the first goes on leaves the same log as a rewind.
type forkCounter struct {
	// branches are those whose start is yet to be found, oldest first.
	branches []sideBranch
	forked   int
}

// sideBranch is what has been seen of a branch beside the one that is kept.
type sideBranch struct {
	// parent is the id of the node before its earliest so far.
	parent string
	// dropped counts its messages that are left out, and undecided those since the last kept node.
	dropped, undecided        int
	hasRequest, isInterleaved bool
}

// passOver takes a node that is not on the branch that is kept.
func (c *forkCounter) passOver(n node) {
	branch := sideBranch{parent: n.parent, hasRequest: n.request}
	if n.leaf {
		branch.undecided = 1
	}
	for _, later := range c.takeChildren(n) {
		branch.dropped += later.dropped
		branch.undecided += later.undecided
		branch.hasRequest = branch.hasRequest || later.hasRequest
		branch.isInterleaved = branch.isInterleaved || later.isInterleaved
	}

	if len(c.branches) == maxSideBranches {
		c.branches = slices.Delete(c.branches, 0, 1)
	}
	c.branches = append(c.branches, branch)
}

// keep takes a node of the branch that is kept, and whether the nodes since the last such are left out.
func (c *forkCounter) keep(n node, areDropped bool) {
	for i := range c.branches {
		branch := &c.branches[i]
		if areDropped {
			branch.dropped += branch.undecided
		}
		branch.undecided = 0
		branch.isInterleaved = branch.isInterleaved || branch.parent != n.id
	}

	for _, branch := range c.takeChildren(n) {
		if branch.isInterleaved && branch.hasRequest {
			c.forked += branch.dropped
		}
	}
}

// takeChildren removes and returns the branches that go on from a node.
func (c *forkCounter) takeChildren(n node) (children []sideBranch) {
	c.branches = slices.DeleteFunc(c.branches, func(branch sideBranch) bool {
		if branch.parent == n.id {
			children = append(children, branch)
		}
		return branch.parent == n.id
	})
	return children
}
