package outline

import (
	"strings"

	"github.com/handoff/handoff/protocol/internal/lexical"
)

// role says what an item is. An item has its role from its label, or else from
// the topic of its section.
type role uint8

const (
	noRole role = iota
	decisionRole
	deadEndRole
	constraintRole
	stopRole // says where the work stopped
)

// maxPrefixBytes bounds the headings that are repeated before each item.
const maxPrefixBytes = 240

// sectionItems returns the items that have the wanted role, among the blocks of
// a section with the topic t. Each is read far from its section, so it is one
// line that includes its sub-headings, its sub-items and its code.
func sectionItems(t topic, blocks []block, want role) []string {
	items := findItems(blocks, want, t.itemRole)

	// Away from its heading, "a mobile app" would read as a demand.
	if t.outOfScope && want == t.itemRole {
		for i, item := range items {
			items[i] = "Out of scope: " + item
		}
	}
	return items
}

// findItems returns the items that have the wanted role. A block whose label
// gives it no role has defaultRole.
func findItems(blocks []block, want, defaultRole role) []string {
	var items []string
	var groups groupStack

	for len(blocks) > 0 {
		b := blocks[0]
		blocks = blocks[1:]

		if b.kind == rowHeading {
			groups = groups.above(b.level)
		}
		isWanted := b.role == want || b.role == noRole && defaultRole == want
		if !isWanted {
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
			for _, item := range findItems(children, want, want) {
				items = append(items, prefix+item)
			}
		case !isEmptyItem(b, children):
			items = append(items, lexical.OneLine(prefix+joinItem(b, children)))
		}
	}
	return items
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

	if _, known := exactTopic(heading); known {
		return true
	}
	isOneWord := len(heading) < longWordBytes && !strings.ContainsAny(heading, " `")
	return isOneWord && !isProhibition(heading)
}

// joinItem puts an item and its children on one line. What is nested under a
// sub-item goes in brackets, so that a "Never" there does not reach the next one.
func joinItem(item block, children []block) string {
	var line strings.Builder
	line.WriteString(item.content)
	previous := item.content
	openBrackets := 0

	for i, child := range children {
		brackets := openBrackets
		if !child.isAttachedCode() {
			subItemDepth := max(item.depth+1, children[0].depth)
			brackets = max(0, child.depth-subItemDepth)
		}

		if brackets < openBrackets {
			previous = strings.Repeat(")", openBrackets-brackets)
			line.WriteString(previous)
		}
		switch {
		case brackets > openBrackets:
			line.WriteString(" " + strings.Repeat("(", brackets-openBrackets))
		case endsInColon(previous), endsSentence(previous):
			line.WriteString(" ")
		case i == 0, child.isAttachedCode():
			line.WriteString(": ")
		default:
			line.WriteString("; ")
		}

		line.WriteString(child.text)
		previous = child.text
		openBrackets = brackets
	}
	return line.String() + strings.Repeat(")", openBrackets)
}
