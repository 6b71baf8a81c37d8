package message

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A text is cut in one of two ways, and an ellipsis shows each cut. [Clip] keeps its start and counts
// characters, for a limit on what is shown. [Slice] keeps any part and counts bytes, for a budget.

// Clip cuts text to limit characters, the last of them an ellipsis.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:max(limit-1, 0)]) + "…"
}

// Line makes text one line of at most limit characters, with no control characters.
func Line(text string, limit int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return Clip(strings.Join(words, " "), limit)
}

// A seam is a place at which a text may end. A greater one is better.
type seam int

const (
	seamNone seam = iota
	seamWord
	seamClause
	seamSentence
)

// Clauses is [Line] for prose. A text that is too long ends at a sentence or a clause, if
// that keeps a third of the room and is outside brackets and code spans. Otherwise it ends at a word.
func Clauses(text string, limit int) string {
	const ellipsis = " …"
	runes := []rune(Line(text, limit+1))
	if len(runes) <= limit {
		return string(runes)
	}

	room := limit - len([]rune(ellipsis))
	end := room
	best := seamNone
	depth := 0
	inCode := false
	for at := 1; at <= room; at++ {
		switch before := runes[at-1]; {
		case before == '`':
			inCode = !inCode
		case strings.ContainsRune("([（", before):
			depth++
		case strings.ContainsRune(")]）", before):
			depth = max(depth-1, 0)
		}

		found := seamBetween(runes[:at], runes[at:room+1])
		if depth > 0 || inCode || at < room/3 {
			found = min(found, seamWord)
		}
		if found != seamNone && found >= best {
			end = at
			best = found
		}
	}
	return strings.TrimRight(string(runes[:end]), " ,;:，、；：") + ellipsis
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
	isAbbreviation := len(left) >= 3 && left[len(left)-3] == '.' // such as "e.g."
	switch {
	case strings.ContainsRune(".!?", before) && unicode.IsUpper(next) && !isAbbreviation:
		return seamSentence
	case strings.ContainsRune(",;:", before), strings.ContainsRune("(—–", next):
		return seamClause
	}
	return seamWord
}

// Slice returns the whole characters between two offsets, which may lie outside the text, and marks each cut.
func Slice(text string, from, to int) string {
	part := strings.ToValidUTF8(text[max(from, 0):min(to, len(text))], "")
	if from > 0 {
		part = "… " + part
	}
	if to < len(text) {
		part += " …"
	}
	return part
}

// End returns the last bytes of a text.
func End(text string, length int) string { return Slice(text, len(text)-length, len(text)) }

// Ends cuts the middle out of a text that is longer than length bytes.
func Ends(text string, length int) string {
	if len(text) <= length+len(" … ") {
		return text
	}
	return strings.TrimSuffix(Slice(text, 0, length*3/5), "…") + End(text, length*2/5)
}
