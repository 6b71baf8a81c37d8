package outline

// parent is the first block of an item, with what its punctuation says about the
// blocks that follow it.
type parent struct {
	block
	// want is the role of the items that are being collected.
	want role
	// announces is set if the text is not whole without what follows: it is
	// empty, ends in a colon, or is all bold.
	announces bool
	// leadsList is set if a list after the text is part of the item.
	leadsList bool
	// leadsSiblings is set on a list item whose sub-items were not indented, as
	// in "- Do not:" followed by "- push".
	leadsSiblings bool
}

// childrenOf returns those of the following blocks, from the first on, that are
// part of the item that b begins.
func childrenOf(b block, following []block, want role) []block {
	if len(following) == 0 {
		return nil
	}

	p := newParent(b, following[0], want)
	for n, next := range following {
		if !p.owns(next, following[:n]) {
			return following[:n]
		}
	}
	return following
}

// newParent reads the punctuation of b, after which comes the block next.
func newParent(b, next block, want role) parent {
	p := parent{block: b, want: want}
	p.announces = b.content == "" || endsInColon(b.content) || isBold(b.content)
	p.leadsList = p.announces || introducesList(b, want)

	nextIsSibling := b.startsItem && next.startsItem && next.depth == b.depth
	p.leadsSiblings = nextIsSibling && endsInColon(b.content)
	return p
}

// introducesList reports whether a paragraph without a label or a colon leads into a list.
// It does if it breaks off. Among constraints it always does, as it may say "Avoid these."
func introducesList(b block, want role) bool {
	if b.kind != rowProse || b.role != noRole || saysNothing(b.content) {
		return false
	}
	return want == constraintRole || !endsSentence(b.content)
}

// owns reports whether b is part of the item. Children holds the blocks between
// the parent and b, all of which are.
func (p *parent) owns(b block, children []block) bool {
	switch {
	case b.kind == rowHeading, p.isEndedByLabel(b):
		return false
	case p.kind == rowHeading, b.isAttachedCode():
		return true
	case p.depth > 0:
		return p.ownsWithinList(b)
	}

	// A parent outside any list owns at most one list, one table or one paragraph.
	isFirst := len(children) == 0
	switch {
	case b.depth > 0:
		return p.leadsList && (isFirst || children[len(children)-1].depth > 0)
	case b.kind == rowTable:
		return p.announces && p.kind != rowTable && (isFirst || children[len(children)-1].kind == rowTable)
	}
	isPlainParagraph := b.role == noRole && !endsInColon(b.text) && !isBold(b.text)
	return p.announces && isFirst && isPlainParagraph
}

// isEndedByLabel reports whether the label of b makes it the start of another item.
func (p *parent) isEndedByLabel(b block) bool {
	if b.role == noRole {
		return false
	}
	// A label alone heads the items after it, up to the next label alone.
	if p.content == "" {
		return b.isLabelAlone()
	}

	// A sub-item stays with its parent if it has the same role, or if it tells
	// what was decided in consequence.
	isSubItem := p.depth > 0 && b.depth > p.depth
	isRelated := b.role == p.want || b.role == decisionRole
	return !isSubItem || !isRelated
}

// ownsWithinList is [parent.owns] for a parent that is in a list.
func (p *parent) ownsWithinList(b block) bool {
	if b.depth != p.depth {
		return b.depth > p.depth
	}
	if p.content == "" {
		return false
	}

	isFurtherParagraph := !b.startsItem
	return isFurtherParagraph || p.leadsSiblings && !endsInColon(b.text)
}
