package logs

import "slices"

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
