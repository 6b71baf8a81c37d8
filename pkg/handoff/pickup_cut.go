package handoff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/protocol"
)

// shorten fits the body and the inherited lists into room characters. The goal,
// constraints, dead ends, open questions and next steps are served first.
func (d *Delivery) shorten(inherited []string, room int) (string, []string) {
	const noteLength = 700
	outline := protocol.ParseOutline(d.Body)
	vital := []protocol.SectionName{protocol.SectionGoal, protocol.SectionConstraints, protocol.SectionOpenQuestions, protocol.SectionNextSteps}
	rest := []protocol.SectionName{protocol.SectionKeyFiles, protocol.SectionCompleted, protocol.SectionDecisions, protocol.SectionVerification, ""}
	sizes, stated := map[protocol.SectionName]int{}, ""
	for _, s := range outline.Sections {
		if sizes[s.Name] += length(withNewline(s.Text)); s.Name == protocol.SectionConstraints && len(stated) < maxTextLength {
			stated += s.Text
		}
	}
	// Items that stand in a section that may be cut get a place of their own.
	var items []string
	for _, text := range outline.DeadEnds {
		items = append(items, "- Dead end: "+text+"\n")
	}
	for _, text := range outline.Constraints[:min(len(outline.Constraints), maxTextLength/20)] {
		if !strings.Contains(stated, text) {
			items = append(items, "- Constraint: "+text+"\n")
		}
	}

	wants := []int{length(strings.Join(items, "")), length(inherited[0]), length(inherited[1]), length(inherited[2])}
	for _, name := range vital {
		wants = append(wants, sizes[name])
	}
	shares, room := divide(wants, room-noteLength)
	var restWants []int
	for _, name := range rest {
		restWants = append(restWants, sizes[name])
	}
	restShares, _ := divide(restWants, room)
	allowance := map[protocol.SectionName]int{}
	for i, name := range slices.Concat(vital, rest) {
		allowance[name] = slices.Concat(shares[4:], restShares)[i]
	}

	var body strings.Builder
	var cut []string
	for _, s := range outline.Sections {
		text, whole := head(withNewline(s.Text), allowance[s.Name])
		if allowance[s.Name] -= length(text); !whole {
			cut, allowance[s.Name] = append(cut, prose.Line(cmp.Or(s.Heading, "the text"), 40)), 0
		}
		body.WriteString(text)
	}
	kept := body.String()
	items = slices.DeleteFunc(items[:min(len(items), maxTextLength/20)], func(item string) bool {
		_, text, _ := strings.Cut(strings.TrimSpace(item), ": ")
		return strings.Contains(kept, text)
	})
	lists := append([]string{strings.Join(items, "")}, inherited...)
	for i, name := range []string{"dead ends", "the first goal", "earlier constraints", "earlier dead ends"} {
		var whole bool
		if lists[i], whole = head(lists[i], shares[i]); !whole {
			cut = append(cut, name)
		}
	}
	if lists[0] != "" {
		lists[0] = "\nFrom the parts that were cut:\n" + lists[0]
	}
	note := fmt.Sprintf("\n[Cut to fit %d characters: %s. `handoff pickup --full` prints everything.]\n", maxTextLength, prose.Codes(cut))
	return kept + lists[0] + note, lists[1:]
}

// divide shares room out evenly; what one does not want goes to the others.
func divide(wants []int, room int) (shares []int, left int) {
	order := make([]int, len(wants))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return wants[a] - wants[b] })
	shares, left = make([]int, len(wants)), max(room, 0)
	for served, i := range order {
		shares[i] = min(wants[i], left/(len(wants)-served))
		left -= shares[i]
	}
	return shares, left
}

// head returns at most limit characters from the start of text, in whole lines
// where that loses little.
func head(text string, limit int) (kept string, whole bool) {
	const mark = "[…]\n"
	if len(text) <= limit || (len(text) <= utf8.UTFMax*limit && length(text) <= limit) {
		return text, true
	}
	if limit -= length(mark); limit <= 0 {
		return "", false
	}
	runes := []rune(text[:min(len(text), utf8.UTFMax*limit)])
	kept = string(runes[:limit])
	if at := strings.LastIndexByte(kept, '\n'); at > len(kept)/2 {
		kept = kept[:at+1]
	}
	return kept + mark, false
}
