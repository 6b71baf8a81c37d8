package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

const (
	// cutNoticeLength is the room that is kept for saying what was cut.
	cutNoticeLength = 500
	// maxItems is more items than could ever fit. It keeps the work on a huge body small.
	maxItems = client.MaxResultBytes / 20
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

// Notes is the part of a delivery that may be cut.
type Notes struct {
	Body      string
	Inherited protocol.Inherited
	// Path is the snapshot's file.
	Path string
}

func (n Notes) listsText() string {
	return listsText(deliveryPreface, n.Inherited) + unreadText(n.Inherited)
}

// CutTo fits the notes into about room bytes, unless they fit as they are. The goal and the
// constraints then come first, and the body ends by saying what was cut.
func (n Notes) CutTo(room int) Notes {
	if len(n.Body)+len(n.listsText()) <= room {
		return n
	}
	outline := protocol.ParseOutline(n.Body)
	constraints := newEndangered("constraints", "Constraint", strayConstraints(outline), rankConstraints)
	deadEnds := newEndangered("dead ends", "Dead end", outline.DeadEnds, rankVital)
	lists := inheritedLists(&n.Inherited)
	forLists := listClaims(lists)
	forSections, sectionsByName := sectionClaims(outline)
	claims := slices.Concat([]*claim{constraints.claim, deadEnds.claim}, forLists, forSections)
	share(claims, room-cutNoticeLength-len(n.Path)-len(unreadText(n.Inherited)))

	var c cutter
	earlier := n.Inherited.Constraints
	body := c.sections(outline, sectionsByName)
	if text := c.missingItems(constraints, body) + c.missingItems(deadEnds, body); text != "" {
		body += "\nFrom the parts that were cut:\n" + text
	}
	c.lists(lists, forLists)

	ownWereCut := c.cutConstraints || len(constraints.textWithout(body)) > 0
	n.Body = body + c.notice(constraintsLeftOut(ownWereCut, earlier, n.Inherited.Constraints), n.Path)
	return n
}

// constraintsLeftOut names the constraints that a cut does not give whole. Of the earlier ones,
// kept are the newest. It returns "" if there is none.
func constraintsLeftOut(own bool, earlier, kept []protocol.Note) string {
	var parts, ids []string
	if own {
		parts = append(parts, "some constraints of this handoff")
	}

	lost := earlier[:len(earlier)-len(kept)]
	if len(kept) > 0 && kept[0] != earlier[len(lost)] {
		lost = earlier[:len(lost)+1]
	}
	for _, note := range lost {
		ids = append(ids, note.ID)
	}
	if len(lost) > 0 {
		parts = append(parts, message.Count(len(lost), "constraint")+" from "+message.Codes(slices.Compact(ids)))
	}
	return strings.Join(parts, ", and ")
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
	e.claim = &claim{rank: rank, wanted: len(e.textWithout(""))}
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
		if section.Name == protocol.SectionConstraints && len(underConstraints) < client.MaxResultBytes {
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
		claims = append(claims, &claim{rank: l.rank, wanted: len(l.text())})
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
		byName[section.Name].wanted += len(withNewline(section.Text))
	}
	return claims, byName
}

// cutter remembers the names of the parts that it has cut.
type cutter struct {
	cut []string
	// cutConstraints is set once a section of constraints has been cut.
	cutConstraints bool
}

// sections returns the body, with each section cut to what is left of its name's room. The goal
// and the constraints move up to follow the title.
func (c *cutter) sections(outline *protocol.Outline, claims map[protocol.SectionName]*claim) string {
	var top, rest strings.Builder
	for i, section := range outline.Sections {
		room := claims[section.Name]
		whole := withNewline(section.Text)
		kept := c.keep(cmp.Or(section.Heading, "the text"), whole, room.granted)
		room.granted -= len(kept)
		if kept != whole {
			room.granted = 0
			c.cutConstraints = c.cutConstraints || section.Name == protocol.SectionConstraints
		}

		isTitle := i == 0 && section.Name == "" && strings.Count(strings.TrimSpace(whole), "\n") == 0
		if isTitle || section.Name == protocol.SectionGoal || section.Name == protocol.SectionConstraints {
			top.WriteString(kept)
		} else {
			rest.WriteString(kept)
		}
	}
	return top.String() + rest.String()
}

// missingItems lists the endangered items that the body, as it was cut, does not have.
func (c *cutter) missingItems(e endangered, body string) string {
	return c.keep(e.name, e.textWithout(body), e.claim.granted)
}

// lists cuts each list to its claim by dropping its oldest items.
func (c *cutter) lists(lists []list, claims []*claim) {
	for i, l := range lists {
		if claims[i].granted < claims[i].wanted {
			c.cut = append(c.cut, l.name)
			l.cutTo(claims[i].granted)
		}
	}
}

// keep returns at most limit bytes from the start of a part's text, in whole
// lines where that loses little.
func (c *cutter) keep(name, text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	c.cut = append(c.cut, message.Line(name, 40))

	limit -= len(cutMark)
	if limit <= 0 {
		return ""
	}
	kept := firstBytes(text, limit)
	if lineEnd := strings.LastIndexByte(kept, '\n'); lineEnd > len(kept)/2 {
		kept = kept[:lineEnd+1]
	}
	return kept + cutMark
}

// firstBytes returns the whole characters within a text's first limit bytes.
func firstBytes(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// notice says what was cut, and first of all which constraints.
func (c *cutter) notice(constraints, path string) string {
	if constraints != "" {
		constraints += ". They still hold, so read them before you act. All that was cut: "
	}
	return fmt.Sprintf("\n[Cut to fit: %s%s. Read the rest in %s, and earlier handoffs' in the files beside it. "+
		"`handoff pickup --full` prints everything.]\n",
		constraints, message.Codes(c.cut), message.Line(path, maxPathLength))
}
