package outline

import "strings"

// role says what an item is. An item has its role from its label, or else from
// the topic of its section.
type role uint8

const (
	noRole role = iota
	decisionRole
	deadEndRole
	constraintRole
	questionRole
	liftRole   // ends an item of an earlier handoff
	answerRole // ends a question of an earlier handoff
	stopRole   // says where the work stopped
)

// maxPrefixBytes bounds the headings that are repeated before each item.
const maxPrefixBytes = 240

// sectionItems returns the items that have the wanted role, among the blocks of
// a section with the topic t.
func sectionItems(t topic, blocks []block, want role) []Item {
	items := findItems(blocks, want, t.itemRole)

	// Away from its heading, "a mobile app" would read as a demand.
	if t.outOfScope && want == t.itemRole {
		for i := range items {
			items[i].Headings = "Out of scope: " + items[i].Headings
		}
	}
	return items
}

// findItems returns the items that have the wanted role. A block whose label
// gives it no role has defaultRole.
func findItems(blocks []block, want, defaultRole role) []Item {
	var items []Item
	var groups groupStack

	for len(blocks) > 0 {
		b := blocks[0]
		blocks = blocks[1:]

		if b.kind == rowHeading {
			groups = groups.above(b.level)
		}
		isWanted := b.role == want || b.role == noRole && defaultRole == want
		if !isWanted {
			if hidesChildren(b, want) {
				blocks = blocks[len(childrenOf(b, blocks, b.role)):]
			}
			continue
		}

		prefix := groups.prefix()
		if headsGroup(b, blocks) && len(prefix)+len(b.text) <= maxPrefixBytes {
			groups = groups.with(b)
			continue
		}

		children := childrenOf(b, blocks, want)
		blocks = blocks[len(children):]
		switch {
		case b.isLabelAlone():
			// The label gives its role to each item under it.
			for _, child := range findItems(children, want, want) {
				child.Headings = prefix + child.Headings
				items = append(items, child)
			}
		case b.isLift() && !hasPlaceholder(b.text), !isEmptyItem(b, children) && !isSettled(b, want):
			item := newItem(b.content, children)
			item.Headings = prefix
			items = append(items, item)
		}
	}
	return items
}

// hidesChildren reports whether what stands under b, which has another role than
// the wanted one, is passed over with it. The reason under a dead end is no decision.
// But what stands under an item among constraints may be a rule, and is kept.
func hidesChildren(b block, want role) bool {
	if b.role == noRole {
		return false
	}
	headsLifts := b.isLabelAlone() && b.isLift()
	return headsLifts || want == decisionRole || want == questionRole
}

// isSettled reports whether b leaves nothing to pass on as a decision or a question:
// it starts by saying that there is none, or is a question that has been ticked off.
func isSettled(b block, want role) bool {
	if want != decisionRole && want != questionRole {
		return false
	}
	opening := b.content
	if end := strings.IndexAny(opening, ".;:。；：—"); end > 0 {
		opening = opening[:end]
	}
	isTickedOff := want == questionRole && b.checkBox == checked
	return isTickedOff || saysNothing(opening)
}

// group is a sub-heading, such as "### Never", that stands before each item under it.
type group struct {
	level int
	// prefix is the text of this heading and of those above it, as "Git: Never: ".
	prefix string
}

// groupStack holds the groups that an item is in, outermost first.
type groupStack []group

// prefix returns what stands before an item of the innermost group.
func (s groupStack) prefix() string {
	if len(s) == 0 {
		return ""
	}
	return s[len(s)-1].prefix
}

// above returns the groups that a heading of the given level does not end.
func (s groupStack) above(level int) groupStack {
	for len(s) > 0 && s[len(s)-1].level >= level {
		s = s[:len(s)-1]
	}
	return s
}

// with returns the stack with a group for the heading added.
func (s groupStack) with(heading block) groupStack {
	name := strings.TrimRight(strings.ReplaceAll(heading.text, boldMark, ""), ":： ")
	return append(s, group{level: heading.level, prefix: s.prefix() + name + ": "})
}

// headsGroup reports whether b is a heading that has no role of its own, and has
// some of the following blocks under it.
func headsGroup(b block, following []block) bool {
	if b.kind != rowHeading || b.role != noRole || len(following) == 0 {
		return false
	}
	next := following[0]
	return next.kind != rowHeading || next.level > b.level
}

// isEmptyItem reports whether b and its children only say that there is no item.
func isEmptyItem(b block, children []block) bool {
	// A list item without text may still have sub-items.
	if b.content == "" {
		return len(children) == 0
	}
	if saysNothing(b.content) {
		return true
	}

	switch len(children) {
	case 0:
		return b.kind == rowHeading && b.role == noRole && isGroupName(b.content)
	case 1:
		return endsInColon(b.content) && saysNothing(children[0].text)
	}
	return false
}

// isGroupName tells a heading that only names a group, as "Security" does, from
// one that is an item in itself, as "No new dependencies" is.
func isGroupName(heading string) bool {
	const longWordBytes = 20

	if _, _, known := exactTopic(heading); known {
		return true
	}
	// A script without spaces may have a whole sentence in one run of letters.
	endsWord := func(r rune) bool { return r == ' ' || r == '`' || !isASCII(r) }
	return len(heading) < longWordBytes && !strings.ContainsFunc(heading, endsWord)
}
