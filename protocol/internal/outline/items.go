package outline

import (
	"strings"
)

// Item is a list item, a paragraph or a table row, with what stands under it.
type Item struct {
	// Headings are those that it is under, as "Git: Never: ". A sub-item has none.
	Headings string
	// Text is its own Markdown, with its code, and without its bullet and label.
	Text     string
	SubItems []Item
}

// String returns the item on one line, after its headings.
func (i Item) String() string {
	line := i.Text
	if len(i.SubItems) > 0 {
		line += separatorAfter(i.Text, ": ") + joinSubItems(i.SubItems)
	}
	return OneLine(i.Headings + line)
}

// WithSubItems returns the item with other sub-items. Nothing stands of one that
// ends in a colon and has lost them all.
func (i Item) WithSubItems(subItems []Item) (_ Item, stands bool) {
	lostAll := len(i.SubItems) > 0 && len(subItems) == 0
	i.SubItems = subItems
	return i, !lostAll || !endsInColon(i.Text)
}

// joinSubItems puts what is nested under a sub-item in brackets, so that a "Never"
// there does not reach the next one.
func joinSubItems(items []Item) string {
	var line strings.Builder
	separator := ""
	for _, i := range items {
		text := i.Text
		if len(i.SubItems) > 0 {
			text += " (" + joinSubItems(i.SubItems) + ")"
		}
		line.WriteString(separator + text)
		separator = separatorAfter(text, "; ")
	}
	return line.String()
}

// separatorAfter returns a space if text ends in punctuation of its own, and else the given separator.
func separatorAfter(text, separator string) string {
	if text == "" || endsInColon(text) || endsSentence(text) {
		return " "
	}
	return separator
}

// newItem makes an item of a text and the blocks under it. Code is part of the text before it.
func newItem(text string, children []block) Item {
	var own strings.Builder
	own.WriteString(text)
	for len(children) > 0 && children[0].isAttachedCode() {
		own.WriteString(separatorAfter(text, ": ") + children[0].text)
		text = children[0].text
		children = children[1:]
	}

	item := Item{Text: own.String()}
	for len(children) > 0 {
		first := children[0]
		end := 1 + CountLeading(children[1:], func(b block) bool { return b.depth > first.depth || b.isAttachedCode() })
		item.SubItems = append(item.SubItems, newItem(first.text, children[1:end]))
		children = children[end:]
	}
	return item
}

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

// Items holds the items of a body, by their roles.
//
// A further list needs a [role], a field here and a line in [Body.Items]. Its
// labels go in [roleOf]. If a section holds such items without a label, its
// topics in [topicOf] get the role as their itemRole.
type Items struct {
	Constraints, DeadEnds, Decisions, OpenQuestions []Item
	Lifts                                           []Lift
}

// Items returns the items of all sections.
func (b *Body) Items() (all Items) {
	for _, s := range b.Sections {
		all.DeadEnds = append(all.DeadEnds, all.unstruck(s.items(deadEndRole), deadEndRole)...)
		all.Constraints = append(all.Constraints, all.unstruck(s.items(constraintRole), constraintRole)...)
		all.Decisions = append(all.Decisions, all.unstruck(s.items(decisionRole), decisionRole)...)
		all.OpenQuestions = append(all.OpenQuestions, all.unstruck(s.items(questionRole), questionRole)...)
		all.addLifts(s.items(liftRole), false)
		all.addLifts(s.items(answerRole), true)
	}
	return all
}

// items returns the section's items that have the wanted role.
func (s Section) items(want role) []Item {
	items := findItems(s.blocks, want, s.itemRole)

	// Away from its heading, "a mobile app" would read as a demand.
	if s.outOfScope && want == s.itemRole {
		for i := range items {
			items[i].Headings = "Out of scope: " + items[i].Headings
		}
	}
	return items
}

// findItems returns the items that have the wanted role. A block whose label
// gives it no role has defaultRole.
func findItems(blocks []block, want, defaultRole role) (items []Item) {
	// Sub-headings stand before each item under them, as "Git: Never: ".
	var prefixes headingStack[string]

	for len(blocks) > 0 {
		b := blocks[0]
		blocks = blocks[1:]

		if b.kind == rowHeading {
			prefixes.end(b.level)
		}
		isWanted := b.role == want || b.role == noRole && defaultRole == want
		if !isWanted {
			// The reason under a dead end is no decision, and is passed over with it.
			// But what stands under an item among constraints may be a rule, and is kept.
			headsLifts := b.isLabelAlone() && b.isLift()
			if b.role != noRole && (headsLifts || want == decisionRole || want == questionRole) {
				blocks = blocks[len(childrenOf(b, blocks, b.role)):]
			}
			continue
		}

		prefix := prefixes.innermost()
		if headsGroup(b, blocks) && len(prefix)+len(b.text) <= maxPrefixBytes {
			name := strings.TrimRight(strings.ReplaceAll(b.text, boldMark, ""), ":： ")
			prefixes.begin(b.level, prefix+name+": ")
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
	isTickedOff := want == questionRole && b.isDone
	return isTickedOff || saysNothing(opening)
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
	switch {
	case b.content == "": // A list item without text may still have sub-items.
		return len(children) == 0
	case saysNothing(b.content):
		return true
	case len(children) == 0:
		return b.kind == rowHeading && b.role == noRole && isGroupName(b.content)
	}
	return len(children) == 1 && endsInColon(b.content) && saysNothing(children[0].text)
}

// isGroupName tells a heading that only names a group, as "Security" does, from
// one that is an item in itself, as "No new dependencies" is.
func isGroupName(heading string) bool {
	const longWordBytes = 20

	t, _ := exactTopic(heading)
	// A script without spaces may have a whole sentence in one run of letters.
	endsWord := func(r rune) bool { return r == ' ' || r == '`' || !isASCII(r) }
	return t.isKnown() || len(heading) < longWordBytes && !strings.ContainsFunc(heading, endsWord)
}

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
	p := parent{block: b, want: want}
	p.announces = b.content == "" || endsInColon(b.content) || isBold(b.content)

	// A paragraph without a label or a colon leads into a list if it breaks off.
	// Among constraints it always does, as it may say "Avoid these."
	isParagraph := b.kind == rowProse && b.role == noRole && !saysNothing(b.content)
	p.leadsList = p.announces || isParagraph && (want == constraintRole || !endsSentence(b.content))

	nextIsSibling := len(following) > 0 && b.startsItem && following[0].startsItem && following[0].depth == b.depth
	p.leadsSiblings = nextIsSibling && endsInColon(b.content)

	for n, next := range following {
		if !p.owns(next, following[:n]) {
			return following[:n]
		}
	}
	return following
}

// owns reports whether b is part of the item. Children holds the blocks between
// the parent and b, all of which are.
func (p *parent) owns(b block, children []block) bool {
	switch {
	case b.kind == rowHeading, p.isEndedByLabel(b):
		return false
	case p.kind == rowHeading, b.isAttachedCode():
		return true
	case p.depth > 0 && b.depth == p.depth:
		isFurtherParagraph := !b.startsItem
		return p.content != "" && (isFurtherParagraph || p.leadsSiblings && !endsInColon(b.text))
	case p.depth > 0:
		return b.depth > p.depth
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
