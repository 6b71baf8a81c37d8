package inherit

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// closingMarks returns the marks that close a quotation which r opens, or "" if r opens none.
func closingMarks(r rune) string {
	switch r {
	case '"':
		return `"”`
	case '“':
		return `”"`
	case '„':
		return "“”"
	case '«':
		return "»"
	case '「':
		return "」"
	case '『':
		return "』"
	case '\'', '‘':
		return "'’"
	}
	return ""
}

// maxUnclosed is how many marks that nothing closes are passed over. Each costs a pass
// through the text.
const maxUnclosed = 4

// cutOpeningQuotation returns the quotation that opens at a text's first character, without its marks, and
// what follows it. It passes over any quotation inside that.
func cutOpeningQuotation(text string) (quotation, after string, found bool) {
	opening, length := utf8.DecodeRuneInString(text)
	closers := closingMarks(opening)
	if closers == "" {
		return "", "", false
	}

	inside := text[length:]
	depth := 0
	previous := opening
	for at, r := range inside {
		rest := inside[min(at+utf8.RuneLen(r), len(inside)):]
		next, _ := utf8.DecodeRuneInString(rest)
		isApostrophe := dropApostrophe(r) < 0 && inWord(previous) && inWord(next)

		switch {
		case r == opening && opensInner(r, previous, next, at):
			depth++
		case strings.ContainsRune(closers, r) && !isApostrophe:
			if depth == 0 {
				return inside[:at], rest, true
			}
			depth--
		}
		previous = r
	}
	return "", "", false
}

// opensInner reports whether a second opening mark begins a quotation of its own. A
// straight mark also closes, so it must stand where a word begins.
func opensInner(mark, previous, next rune, at int) bool {
	if mark != '"' && mark != '\'' {
		return true
	}
	startsWord := at == 0 || previous == '(' || unicode.IsSpace(previous)
	return startsWord && !unicode.IsSpace(next) && !strings.ContainsRune(":;,.)", next) && next != utf8.RuneError
}

// maxQuotations bounds the quotations that are read of one item, as each may cost a
// pass through it.
const maxQuotations = 16

// quotations returns the quotations of a text, without their marks, and without those inside another.
func quotations(text string) (found []string) {
	previous, unclosed := ' ', 0
	for text != "" && len(found) < maxQuotations && unclosed < maxUnclosed {
		r, length := utf8.DecodeRuneInString(text)
		// A mark in the middle of a word is an apostrophe, or stands for inches.
		if closingMarks(r) != "" && !inWord(previous) {
			if quotation, after, isClosed := cutOpeningQuotation(text); isClosed {
				found = append(found, quotation)
				text, previous, unclosed = after, ' ', 0
				continue
			}
			unclosed++
		}
		text, previous = text[length:], r
	}
	return found
}

// joiners may stand between the quotations of one lift, with or without a comma.
var joiners = []string{"", "and", "&", "和"}

// cutLeadingQuotations returns the quotations that a text starts with, and what follows the last.
func cutLeadingQuotations(text string) (leading []string, after string) {
	quotation, rest, found := cutOpeningQuotation(strings.TrimLeft(text, "*_"))
	for found && len(leading) < maxQuotations {
		leading = append(leading, quotation)
		after = rest

		next := strings.IndexFunc(after, func(r rune) bool { return closingMarks(r) != "" })
		if next < 0 || !slices.Contains(joiners, strings.Trim(withoutLabels(after[:next]), " *_,，、")) {
			break
		}
		quotation, rest, found = cutOpeningQuotation(after[next:])
	}
	return leading, after
}

// Unquoted returns a text without the quotation marks around the whole of it.
func Unquoted(text string) string {
	quotation, after, found := cutOpeningQuotation(text)
	if !found || strings.Trim(after, closingPunctuation) != "" {
		return text
	}
	return quotation
}
