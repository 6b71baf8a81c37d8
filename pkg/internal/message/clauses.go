package message

import (
	"strings"
	"unicode"
)

// A seam is a place at which a text may end. A greater one is better.
type seam int

const (
	seamNone seam = iota
	seamWord
	seamClause
	seamSentence
)

// Clauses is [Line] for prose. A text that is too long ends at a sentence or a clause, if
// that keeps a third of the room, and otherwise at a word. An ellipsis shows the cut.
func Clauses(text string, limit int) string {
	const ellipsis = " …"
	runes := []rune(Line(text, limit+1))
	if len(runes) <= limit {
		return string(runes)
	}

	room := limit - len([]rune(ellipsis))
	end := room
	best := seamNone
	for at, found := range seams(runes[:room+1]) {
		if at < room/3 {
			found = min(found, seamWord)
		}
		if found != seamNone && found >= best {
			end = at
			best = found
		}
	}
	return strings.TrimRight(string(runes[:end]), " ,;:，、；：") + ellipsis
}

// seams grades the place before each character. Inside brackets and code spans, there
// are only words.
func seams(text []rune) []seam {
	grades := make([]seam, len(text))
	depth := 0
	inCode := false
	for at := 1; at < len(text); at++ {
		before := text[at-1]
		switch {
		case before == '`':
			inCode = !inCode
		case strings.ContainsRune("([（", before):
			depth++
		case strings.ContainsRune(")]）", before):
			depth = max(depth-1, 0)
		}

		grades[at] = seamBetween(text[:at], text[at:])
		if depth > 0 || inCode {
			grades[at] = min(grades[at], seamWord)
		}
	}
	return grades
}

func seamBetween(left, right []rune) seam {
	before := left[len(left)-1]
	switch {
	case strings.ContainsRune("。！？", before):
		return seamSentence
	case strings.ContainsRune("，；：", before), right[0] == '（':
		return seamClause
	case right[0] != ' ':
		return seamNone
	}

	next := ' '
	if len(right) > 1 {
		next = right[1]
	}
	switch {
	case strings.ContainsRune(".!?", before) && unicode.IsUpper(next) && !endsInInitial(left):
		return seamSentence
	case strings.ContainsRune(",;:", before), strings.ContainsRune("(—–", next):
		return seamClause
	}
	return seamWord
}

// endsInInitial reports whether the closing point is that of an abbreviation such as "e.g.".
func endsInInitial(text []rune) bool { return len(text) >= 3 && text[len(text)-3] == '.' }
