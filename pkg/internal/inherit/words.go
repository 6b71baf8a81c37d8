package inherit

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// enoughWeight is that of three words, or of six characters in a script without spaces.
const (
	wordWeight   = 2
	enoughWeight = 3 * wordWeight
)

// words is a text as a quotation is compared with it: without letter case, spacing,
// emphasis and punctuation, but with the places where its words start and end.
type words struct {
	// letters are all the words in lower case, with nothing between them.
	letters string
	// ends has the offset in letters at which each word ends, and spans each word's
	// place in the original text.
	ends  []int
	spans []span
	// weight measures the text's length in any script.
	weight int
}

// span is a range of bytes.
type span struct{ start, end int }

func (s span) overlaps(other span) bool { return s.start < other.end && other.start < s.end }

func wordsOf(text string) *words {
	w := &words{weight: weightOf(text)}
	var letters strings.Builder
	for at := 0; at < len(text); {
		length, isWord := nextWord(text[at:])
		if isWord {
			word := strings.Map(dropApostrophe, strings.ToLower(text[at:at+length]))
			letters.WriteString(norm.NFC.String(word))
			w.ends = append(w.ends, letters.Len())
			w.spans = append(w.spans, span{start: at, end: at + length})
		}
		at += length
	}
	w.letters = letters.String()
	return w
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
		isApostrophe := dropApostrophe(r) < 0 && inWord(next)
		isDecimalPoint := r == '.' && unicode.IsDigit(previous) && unicode.IsDigit(next)
		if !inWord(r) && !isApostrophe && !isDecimalPoint {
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

func dropApostrophe(r rune) rune {
	if r == '\'' || r == '’' {
		return -1
	}
	return r
}

// weightOf takes for a word what stands between spaces, so that a path is one word.
func weightOf(text string) (weight int) {
	for field := range strings.FieldsSeq(text) {
		if strings.ContainsFunc(field, inWord) {
			weight += wordWeight
		}
		for _, r := range field {
			if isUnspaced(r) {
				weight++
			}
		}
	}
	return weight
}

func (w *words) longEnough() bool { return w.weight >= enoughWeight }

// maxMisplaced bounds how often a search may find the letters in the middle of a word.
// Only a text that repeats itself endlessly comes near it.
const maxMisplaced = 64

// find returns each place of the original text that has the quotation's words, and
// starts and ends between two words.
func (w *words) find(quotation *words) (places []span) {
	if quotation.letters == "" {
		return nil
	}
	from := 0
	for misplaced := 0; misplaced < maxMisplaced; {
		at := strings.Index(w.letters[from:], quotation.letters)
		if at < 0 {
			break
		}
		start := from + at
		from = start + 1

		before, startsWord := slices.BinarySearch(w.ends, start)
		last, endsWord := slices.BinarySearch(w.ends, start+len(quotation.letters))
		if !endsWord || (start > 0 && !startsWord) {
			misplaced++
			continue
		}
		first := 0
		if start > 0 {
			first = before + 1
		}
		places = append(places, span{start: w.spans[first].start, end: w.spans[last].end})
		from = start + len(quotation.letters)
	}
	return places
}
