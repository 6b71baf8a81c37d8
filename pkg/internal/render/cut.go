package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

const (
	// cutNotice takes what was cut and the snapshot's path. cutNoticeLength is the room that is kept for it.
	cutNotice = "\n[Cut to fit: %s. Read the rest in %s, and earlier handoffs' in the files beside it. " +
		"`handoff pickup --full` prints everything.]\n"
	cutNoticeLength = 500
	// maxItems is more items than could ever fit. It keeps the work on a huge body small.
	maxItems = client.MaxResultBytes / 20
	cutMark  = "[…]\n"
)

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
	// Some items stand in a section that is cut early. Those that are cut there get a list of their own.
	stray := strayConstraints(outline)
	forStray := &claim{rank: rankConstraints, wanted: len(lacking("", "Constraint", stray))}
	forDeadEnds := &claim{rank: rankVital, wanted: len(lacking("", "Dead end", outline.DeadEnds))}
	lists, forLists := inheritedLists(&n.Inherited)
	forSections, sectionsByName := sectionClaims(outline)
	claims := slices.Concat([]*claim{forStray, forDeadEnds}, forLists, forSections)
	share(claims, room-cutNoticeLength-len(n.Path+message.Program())-len(unreadText(n.Inherited)))

	var c cutter
	body := c.sections(outline, sectionsByName)
	missing := c.keep("constraints", lacking(body, "Constraint", stray), forStray.granted)
	missing += c.keep("dead ends", lacking(body, "Dead end", outline.DeadEnds), forDeadEnds.granted)
	if missing != "" {
		body += "\nFrom the parts that were cut:\n" + missing
	}
	earlier := n.Inherited.Constraints
	cut := slices.Concat(c.cut, cutLists(lists))

	ownWereCut := c.cutConstraints || lacking(body, "Constraint", stray) != ""
	leftOut := constraintsLeftOut(ownWereCut, earlier, n.Inherited.Constraints)
	n.Body = body + message.Advicef(cutNotice, leftOut+message.Codes(cut), message.Line(n.Path, maxPathLength))
	return n
}

// constraintsLeftOut starts the notice with the constraints that a cut does not give whole. Of the
// earlier ones, kept are the newest. It returns "" if there is none.
func constraintsLeftOut(own bool, earlier, kept []protocol.Note) string {
	var parts []string
	if own {
		parts = append(parts, "some constraints of this handoff")
	}

	lost := earlier[:len(earlier)-len(kept)]
	if len(kept) > 0 && kept[0] != earlier[len(lost)] {
		lost = earlier[:len(lost)+1]
	}
	ids := lists.Map(lost, func(note protocol.Note) string { return note.ID })
	if len(lost) > 0 {
		parts = append(parts, message.Count(len(lost), "constraint")+" from "+message.Codes(slices.Compact(ids)))
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, ", and ") + ". They still hold, so read them before you act. All that was cut: "
}

// lacking lists the items that a body does not have, each after the label.
func lacking(body, label string, items []string) string {
	var b strings.Builder
	for _, item := range lists.First(items, maxItems) {
		if !strings.Contains(body, item) {
			b.WriteString("- " + label + ": " + item + "\n")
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
	return lists.Filter(lists.First(outline.Constraints, maxItems), func(text string) bool {
		return !strings.Contains(underConstraints, text)
	})
}

// sectionRank says how soon a section of the body gets its room.
func sectionRank(name protocol.SectionName) rank {
	switch name {
	case protocol.SectionConstraints:
		return rankConstraints
	case protocol.SectionGoal, protocol.SectionOpenQuestions, protocol.SectionNextSteps:
		return rankVital
	}
	return rankOther
}

// sectionClaims returns one claim for all the sections of each name. The empty name stands
// for all text under headings that are not known.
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

// reservedRoom is what constraints leave for all else, so that the goal and the next
// step are never cut away whole.
const reservedRoom = 2000

// rank says how soon a part of a text is given its room.
type rank int

const (
	rankConstraints rank = iota
	rankVital
	rankOther
)

// A claim asks for room. Sharing sets granted, which is never more than wanted.
type claim struct {
	rank            rank
	wanted, granted int
}

// share grants room to one rank after another.
func share(claims []*claim, room int) {
	var byRank [rankOther + 1][]*claim
	wantedByRest := 0
	for _, c := range claims {
		byRank[c.rank] = append(byRank[c.rank], c)
		if c.rank != rankConstraints {
			wantedByRest += c.wanted
		}
	}

	reserved := min(wantedByRest, reservedRoom, max(room, 0)/2)
	left := shareEvenly(byRank[rankConstraints], room-reserved)
	left = shareEvenly(byRank[rankVital], min(left+reserved, room))
	shareEvenly(byRank[rankOther], left)
}

// shareEvenly gives what one claim does not want to the others. It returns the room
// that is left.
func shareEvenly(claims []*claim, room int) (left int) {
	left = max(room, 0)
	slices.SortStableFunc(claims, func(a, b *claim) int { return a.wanted - b.wanted })
	for served, c := range claims {
		c.granted = min(c.wanted, left/(len(claims)-served))
		left -= c.granted
	}
	return left
}
