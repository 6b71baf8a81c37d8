package inherit

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A joint is what stands between two pieces of an item.
type joint int

const (
	noJoint  joint = iota
	fullStop       // a full stop or a semicolon, and also the start of the item
	colon          // a colon or a dash
	comma          // a comma or a conjunction
	bracket        // an opening bracket, or any joint inside brackets
)

// A function is what a piece does in its item.
type function int

const (
	rule   function = iota // it starts a clause that can stand alone
	member                 // it is a further member of a list in the clause before it
	reason                 // it explains the clause before it
)

// piece is a stretch of an item between two joints.
type piece struct {
	// span is its place in the item. Separator is the text between it and the piece before.
	span
	text, separator string
	joint           joint
	function        function
}

// splitPieces cuts an item at its joints, and tells what each piece does. It never
// cuts inside a code span.
func splitPieces(text string) []piece {
	pieces := []piece{{joint: fullStop}}
	inCode := false
	depth := 0
	for at := 0; at < len(text); {
		current := &pieces[len(pieces)-1]
		found, length := jointAt(text, at)
		leadsOn := found == comma && current.joint == fullStop && conditionOpeners.start(text[current.start:at])
		if inCode || found == noJoint || at == current.start || leadsOn {
			r, size := utf8.DecodeRuneInString(text[at:])
			inCode = inCode != (r == '`')
			if depth > 0 && !inCode && (r == ')' || r == '）') {
				depth--
			}
			at += size
			continue
		}

		if found == bracket {
			depth++
		} else if depth > 0 {
			found = bracket
		}
		current.end = at
		pieces = append(pieces, piece{span: span{start: at + length}, separator: text[at : at+length], joint: found})
		at += length
	}
	pieces[len(pieces)-1].end = len(text)

	underProhibition := false
	for i := range pieces {
		p := &pieces[i]
		p.text = text[p.start:p.end]
		if i > 0 {
			p.function = p.functionAfter(underProhibition)
		}
		if p.function == rule {
			underProhibition = prohibitions.occurIn(p.text)
		}
	}
	return pieces
}

// jointAt returns the joint that starts at an offset of text, and its length with the
// spaces and the conjunction that belong to it. Nothing at the text's end is a joint.
func jointAt(text string, at int) (found joint, length int) {
	rest := text[at:]
	found, length = punctuationAt(text[:at], rest)
	if conjunction := conjunctionAt(text[:at+length], rest[length:]); conjunction > 0 {
		length += conjunction
		if found == noJoint {
			found = comma
		}
	}
	if found == noJoint || !strings.ContainsFunc(rest[length:], isLetterOrDigit) {
		return noJoint, 0
	}
	return found, length
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func punctuationAt(before, rest string) (found joint, length int) {
	for _, dash := range []string{" — ", " – ", " - ", "——", "—"} {
		if strings.HasPrefix(rest, dash) {
			return colon, len(dash)
		}
	}
	if strings.HasPrefix(rest, " (") {
		return bracket, len(" (")
	}

	r, size := utf8.DecodeRuneInString(rest)
	switch r {
	case '（':
		return bracket, size
	case '.', '!', '?', ';', '。', '！', '？', '；':
		found = fullStop
	case ':', '：':
		found = colon
	case ',', '，', '、':
		found = comma
	default:
		return noJoint, 0
	}

	// A mark of ASCII counts only before a space, as in "a.go" and "1,000" it does not.
	afterQuotes := strings.TrimLeft(rest[size:], `"”'’*`)
	afterSpaces := strings.TrimLeft(afterQuotes, " ")
	isAbbreviation := r == '.' && slices.ContainsFunc(abbreviations, func(a string) bool {
		return strings.HasSuffix(before, a)
	})
	if r < utf8.RuneSelf && (afterSpaces == afterQuotes || isAbbreviation) {
		return noJoint, 0
	}
	return found, len(rest) - len(afterSpaces)
}

// conjunctionAt returns the length of a conjunction at the start of rest, with the
// spaces around it, or 0.
func conjunctionAt(before, rest string) int {
	for _, word := range conjunctions.chinese {
		if strings.HasPrefix(rest, word) {
			return len(word)
		}
	}

	afterSpace, hasSpace := strings.CutPrefix(rest, " ")
	if !hasSpace && !strings.HasSuffix(before, " ") {
		return 0
	}
	for _, word := range conjunctions.english {
		if after, found := strings.CutPrefix(afterSpace, word+" "); found {
			return len(rest) - len(after)
		}
	}
	return 0
}

// functionAfter tells what a piece does. underProhibition says that the clause before it
// forbids something, so that a piece which reads as a demand may be one more thing forbidden.
func (p piece) functionAfter(underProhibition bool) function {
	switch {
	case p.joint == bracket, reasonOpeners.occurIn(p.separator), reasonOpeners.start(p.text):
		return reason
	case p.isRuleByItself():
		return rule
	case pronouns.start(p.text), p.joint == colon:
		return reason
	case p.joint == fullStop, contrasts.occurIn(p.separator):
		return rule
	}

	readsAsClause := weightOf(p.text) >= enoughWeight && !nounOpeners.start(p.text) && !strings.HasPrefix(p.text, "`")
	if readsAsClause && !underProhibition && !strings.Contains(p.separator, "、") {
		return rule
	}
	return member
}

func (p piece) isRuleByItself() bool { return ruleOpeners.start(p.text) || modals.occurIn(p.text) }

// start reports whether a text starts with one of the phrases.
func (p phrases) start(text string) bool {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && r != '`' })
	first, _, _ := strings.Cut(text, " ")
	return slices.Contains(p.english, bareWord(first)) ||
		slices.ContainsFunc(p.chinese, func(word string) bool { return strings.HasPrefix(text, word) })
}

// occurIn reports whether a text has one of the phrases.
func (p phrases) occurIn(text string) bool {
	for field := range strings.FieldsSeq(text) {
		if slices.Contains(p.english, bareWord(field)) {
			return true
		}
	}
	return slices.ContainsFunc(p.chinese, func(word string) bool { return strings.Contains(text, word) })
}

// bareWord keeps only the letters of a word, in lower case. A word in a code span is
// a name, and keeps its mark so that it matches nothing.
func bareWord(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || r == '`' {
			return unicode.ToLower(r)
		}
		return -1
	}, word)
}
