package inherit

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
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

// firstWordBytes returns the length of the first word with its space, or 0 if there is none.
func (w words) firstWordBytes() int { return strings.IndexByte(string(w), ' ') + 1 }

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
