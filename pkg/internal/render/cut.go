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

// sectionRank says how soon a section of the body gets its room. The empty name stands
// for all text under headings that are not known.
func sectionRank(name protocol.SectionName) rank {
	switch name {
	case protocol.SectionConstraints:
		return rankConstraints
	case protocol.SectionGoal, protocol.SectionOpenQuestions, protocol.SectionNextSteps:
		return rankVital
	default:
		return rankOther
	}
}

// notesText is the part of a delivery that may be cut.
type notesText struct {
	body  string
	lists []list
}

func (n notesText) listsText() string { return listsText(deliveryPreface, n.lists) }

func (n notesText) length() int { return length(n.body) + length(n.listsText()) }

// cutTo fits the notes into room characters, and ends the body by saying what was cut.
func (n notesText) cutTo(room int) notesText {
	outline := protocol.ParseOutline(n.body)
	constraints := newEndangered("constraints", "Constraint", strayConstraints(outline), rankConstraints)
	deadEnds := newEndangered("dead ends", "Dead end", outline.DeadEnds, rankVital)
	forLists := listClaims(n.lists)
	forSections, sectionsByName := sectionClaims(outline)
	claims := slices.Concat([]*claim{constraints.claim, deadEnds.claim}, forLists, forSections)
	share(claims, room-cutNoticeLength-length(deliveryPreface))

	var c cutter
	body := c.sections(outline, sectionsByName)
	if text := c.missingItems(constraints, body) + c.missingItems(deadEnds, body); text != "" {
		body += "\nFrom the parts that were cut:\n" + text
	}
	lists := c.lists(n.lists, forLists)
	return notesText{body: body + c.notice(), lists: lists}
}

// endangered are items of the body that stand in a section that is cut early. Those
// that are cut there get a list of their own.
type endangered struct {
	name, label string
	items       []string
	claim       *claim
}

func newEndangered(name, label string, items []string, rank rank) endangered {
	e := endangered{name: name, label: label, items: items[:min(len(items), maxItems)]}
	e.claim = &claim{rank: rank, wanted: length(e.textWithout(""))}
	return e
}

// textWithout lists the items that a body does not have.
func (e endangered) textWithout(body string) string {
	var b strings.Builder
	for _, item := range e.items {
		if !strings.Contains(body, item) {
			b.WriteString("- " + e.label + ": " + item + "\n")
		}
	}
	return b.String()
}

// strayConstraints lists the constraints that stand outside their own section.
func strayConstraints(outline *protocol.Outline) (items []string) {
	var underConstraints string
	for _, section := range outline.Sections {
		if section.Name == protocol.SectionConstraints && len(underConstraints) < maxDeliveryLength {
			underConstraints += section.Text
		}
	}
	for _, text := range outline.Constraints[:min(len(outline.Constraints), maxItems)] {
		if !strings.Contains(underConstraints, text) {
			items = append(items, text)
		}
	}
	return items
}

func listClaims(lists []list) (claims []*claim) {
	for _, l := range lists {
		claims = append(claims, &claim{rank: l.rank, wanted: length(l.text())})
	}
	return claims
}

// sectionClaims returns one claim for all the sections of each name.
func sectionClaims(outline *protocol.Outline) (claims []*claim, byName map[protocol.SectionName]*claim) {
	byName = map[protocol.SectionName]*claim{}
	for _, section := range outline.Sections {
		if byName[section.Name] == nil {
			byName[section.Name] = &claim{rank: sectionRank(section.Name)}
			claims = append(claims, byName[section.Name])
		}
		byName[section.Name].wanted += length(withNewline(section.Text))
	}
	return claims, byName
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

// missingItems lists the endangered items that the body, as it was cut, does not have.
func (c *cutter) missingItems(e endangered, body string) string {
	return c.keep(e.name, e.textWithout(body), e.claim.granted)
}

// lists returns the lists, each cut to its claim by dropping its oldest items.
func (c *cutter) lists(lists []list, claims []*claim) []list {
	lists = slices.Clone(lists)
	for i, l := range lists {
		if claims[i].granted < claims[i].wanted {
			c.cut = append(c.cut, l.name)
			lists[i] = l.newest(claims[i].granted)
		}
	}
	return lists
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
