package inherit

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/handoff/handoff/protocol"
)

// words is a text as a quotation is compared with it: its words in lower case, each followed by
// one space, without emphasis, punctuation and the labels that say where the text came from.
type words string

func wordsOf(text string) words {
	text = norm.NFC.String(strings.ToLower(withoutLabels(text)))

	var out strings.Builder
	for text != "" {
		length, isWord := nextWord(text)
		if isWord {
			out.WriteString(strings.Map(dropApostrophe, text[:length]))
			out.WriteByte(' ')
		}
		text = text[length:]
	}
	return words(out.String())
}

// contains reports whether w has all the words of part in a row.
func (w words) contains(part words) bool { return strings.Contains(" "+string(w), " "+string(part)) }

// shortRuns returns each single word, and each two in a row.
func (w words) shortRuns() (runs []words) {
	each := strings.Fields(string(w))
	for n, word := range each {
		runs = append(runs, words(word+" "))
		if n > 0 {
			runs = append(runs, words(each[n-1]+" "+word+" "))
		}
	}
	return runs
}

// nextWord returns the length of the word that text starts with, or else of its first
// character. A sign such as < or + changes what a rule says, so it is a word by itself.
func nextWord(text string) (length int, isWord bool) {
	first, length := utf8.DecodeRuneInString(text)
	if isUnspaced(first) || (first != '~' && unicode.In(first, unicode.Sm, unicode.Sc)) {
		return length, true
	}
	if !inWord(first) {
		return length, false
	}

	previous := first
	for length < len(text) {
		r, size := utf8.DecodeRuneInString(text[length:])
		next, _ := utf8.DecodeRuneInString(text[length+size:])
		isDecimalPoint := r == '.' && unicode.IsDigit(previous) && unicode.IsDigit(next)
		if !inWord(r) && !isApostrophe(previous, r, next) && !isDecimalPoint {
			break
		}
		previous = r
		length += size
	}
	return length, true
}

func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) && !isUnspaced(r)
}

// isUnspaced reports whether a character is of a script that has no spaces between words.
func isUnspaced(r rune) bool {
	return r >= utf8.RuneSelf &&
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer)
}

// isApostrophe tells an apostrophe, which stands inside a word, from a quotation mark.
func isApostrophe(previous, r, next rune) bool {
	return dropApostrophe(r) < 0 && inWord(previous) && inWord(next)
}

func dropApostrophe(r rune) rune {
	if r == '\'' || r == '’' {
		return -1
	}
	return r
}

const closingPunctuation = " .;!。；！"

// identity returns the form in which two items are the same one. It drops only what
// copying an item changes: letter case, spacing, emphasis, the bullet, quotation marks
// around it, the closing punctuation, and labels that say where it came from.
func identity(text string) string {
	text = strings.Map(plainRune, strings.ToLower(text))
	text = strings.TrimPrefix(strings.Join(strings.Fields(text), " "), "- ")
	text = withoutLabels(Unquoted(withoutLabels(text)))
	return strings.TrimRight(text, closingPunctuation)
}

func plainRune(r rune) rune {
	switch r {
	case '*', '`':
		return -1
	case '’':
		return '\''
	}
	return r
}

// brackets are those that a label may stand in.
var brackets = []struct{ open, close string }{{"(", ")"}, {"[", "]"}, {"（", "）"}}

// withoutLabels drops a label from the start and from the end of a text, such as
// "Inherited:", "(inherited)" or the "(from ID)" that a delivery shows.
func withoutLabels(text string) string {
	text = strings.TrimSpace(text)
	if label, rest, found := strings.Cut(text, ": "); found && isLabel(label) {
		text = rest
	}

	for _, pair := range brackets {
		if inside, opens := strings.CutPrefix(text, pair.open); opens {
			if label, rest, found := strings.Cut(inside, pair.close); found && isLabel(label) {
				text = strings.TrimSpace(rest)
			}
		}
		inside, closes := strings.CutSuffix(strings.TrimRight(text, closingPunctuation+"*_"), pair.close)
		start := strings.LastIndex(inside, pair.open)
		if closes && start >= 0 && isLabel(inside[start+len(pair.open):]) {
			text = strings.TrimRight(inside[:start], " *_")
		}
	}
	return text
}

// originLabels say no more than that an item was handed down. A snapshot's id may follow each.
var originLabels = []string{"inherited", "inherited from", "from", "carried over", "unchanged", "继承", "沿用"}

// isLabel reports whether a text is one of [originLabels].
func isLabel(text string) bool {
	const maxLabelBytes = 300
	if len(text) > maxLabelBytes {
		return false
	}

	fields := strings.Fields(strings.Map(plainRune, strings.ToLower(text)))
	return slices.Contains(originLabels, strings.Join(slices.DeleteFunc(fields, protocol.ValidID), " "))
}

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

		switch {
		case r == opening && opensInner(r, previous, next, at):
			depth++
		case strings.ContainsRune(closers, r) && !isApostrophe(previous, r, next):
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
