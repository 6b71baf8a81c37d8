package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/protocol"
)

const (
	// cutNoticeLength is the room that is kept for saying what was cut.
	cutNoticeLength = 700
	// maxItems is more items than could ever fit. It keeps the work on a huge body small.
	maxItems = maxDeliveryLength / 20
	cutMark  = "[…]\n"
)

// vitalSections get their room first, together with the lists. The others share what
// is left. The empty name stands for all text under headings that are not known.
var (
	vitalSections = []protocol.SectionName{
		protocol.SectionGoal, protocol.SectionConstraints, protocol.SectionOpenQuestions, protocol.SectionNextSteps,
	}
	otherSections = []protocol.SectionName{
		protocol.SectionKeyFiles, protocol.SectionCompleted, protocol.SectionDecisions,
		protocol.SectionVerification, "",
	}
)

// notesText is the part of a delivery that may be cut.
type notesText struct {
	body  string
	lists []list
}

// list is one list of inherited items, with its heading. The name is for saying that it was cut.
type list struct{ name, text string }

func (n notesText) listsText() string {
	var b strings.Builder
	for _, l := range n.lists {
		b.WriteString(l.text)
	}
	return b.String()
}

func (n notesText) length() int { return length(n.body) + length(n.listsText()) }

// A claim asks for room. Sharing sets granted, which is never more than wanted.
type claim struct{ wanted, granted int }

// cutTo fits the notes into room characters, and ends the body by saying what was cut.
func (n notesText) cutTo(room int) notesText {
	outline := protocol.ParseOutline(n.body)
	items := endangeredItems(outline)

	itemsClaim := &claim{wanted: length(itemsText(items))}
	vital := []*claim{itemsClaim}
	listClaims := make([]*claim, len(n.lists))
	for i, l := range n.lists {
		listClaims[i] = &claim{wanted: length(l.text)}
	}
	sections := sectionClaims(outline)
	vital = slices.Concat(vital, listClaims, claimsOf(sections, vitalSections))
	left := share(vital, room-cutNoticeLength)
	share(claimsOf(sections, otherSections), left)

	var c cutter
	body := c.sections(outline, sections)
	items = slices.DeleteFunc(items[:min(len(items), maxItems)], func(i item) bool {
		return strings.Contains(body, i.text)
	})
	if text := c.keep("dead ends", itemsText(items), itemsClaim.granted); text != "" {
		body += "\nFrom the parts that were cut:\n" + text
	}
	lists := slices.Clone(n.lists)
	for i, l := range lists {
		lists[i].text = c.keep(l.name, l.text, listClaims[i].granted)
	}
	return notesText{body: body + c.notice(), lists: lists}
}

// item is a dead end or a constraint of the body.
type item struct{ label, text string }

// endangeredItems lists the items that stand in a section that is cut early. Those
// that are cut there get a list of their own.
func endangeredItems(outline *protocol.Outline) (items []item) {
	for _, text := range outline.DeadEnds {
		items = append(items, item{label: "Dead end", text: text})
	}

	var underConstraints string
	for _, section := range outline.Sections {
		if section.Name == protocol.SectionConstraints && len(underConstraints) < maxDeliveryLength {
			underConstraints += section.Text
		}
	}
	for _, text := range outline.Constraints[:min(len(outline.Constraints), maxItems)] {
		if !strings.Contains(underConstraints, text) {
			items = append(items, item{label: "Constraint", text: text})
		}
	}
	return items
}

func itemsText(items []item) string {
	var b strings.Builder
	for _, i := range items {
		b.WriteString("- " + i.label + ": " + i.text + "\n")
	}
	return b.String()
}

// sectionClaims returns one claim for all the sections of each name.
func sectionClaims(outline *protocol.Outline) map[protocol.SectionName]*claim {
	claims := map[protocol.SectionName]*claim{}
	for _, name := range slices.Concat(vitalSections, otherSections) {
		claims[name] = &claim{}
	}
	for _, section := range outline.Sections {
		claims[section.Name].wanted += length(withNewline(section.Text))
	}
	return claims
}

func claimsOf(sections map[protocol.SectionName]*claim, names []protocol.SectionName) (claims []*claim) {
	for _, name := range names {
		claims = append(claims, sections[name])
	}
	return claims
}

// share grants room evenly, and gives what one claim does not want to the others.
// It returns the room that is left.
func share(claims []*claim, room int) (left int) {
	left = max(room, 0)
	smallestFirst := slices.Clone(claims)
	slices.SortStableFunc(smallestFirst, func(a, b *claim) int { return a.wanted - b.wanted })
	for served, c := range smallestFirst {
		c.granted = min(c.wanted, left/(len(claims)-served))
		left -= c.granted
	}
	return left
}

// cutter remembers the names of the parts that it has cut.
type cutter struct{ cut []string }

// sections returns the body, with each section cut to what is left of its name's room.
func (c *cutter) sections(outline *protocol.Outline, claims map[protocol.SectionName]*claim) string {
	var body strings.Builder
	for _, section := range outline.Sections {
		room := claims[section.Name]
		whole := withNewline(section.Text)
		kept := c.keep(cmp.Or(section.Heading, "the text"), whole, room.granted)
		body.WriteString(kept)

		room.granted -= length(kept)
		if kept != whole {
			room.granted = 0
		}
	}
	return body.String()
}

// keep returns at most limit characters from the start of a part's text, in whole
// lines where that loses little.
func (c *cutter) keep(name, text string, limit int) string {
	if length(text) <= limit {
		return text
	}
	c.cut = append(c.cut, prose.Line(name, 40))

	limit -= length(cutMark)
	if limit <= 0 {
		return ""
	}
	start := []rune(text[:min(len(text), utf8.UTFMax*limit)])
	kept := string(start[:limit])
	if lineEnd := strings.LastIndexByte(kept, '\n'); lineEnd > len(kept)/2 {
		kept = kept[:lineEnd+1]
	}
	return kept + cutMark
}

func (c *cutter) notice() string {
	return fmt.Sprintf("\n[Cut to fit %d characters: %s. `handoff pickup --full` prints everything.]\n",
		maxDeliveryLength, prose.Codes(c.cut))
}
