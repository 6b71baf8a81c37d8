package outline

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxNameBytes bounds how much of a line can be a name or a label.
const maxNameBytes = 120

// fold reduces a heading or a label to the form in which names are compared: lower-case
// words with one space between them, without apostrophes and accents, with "and" for
// "&", and without the emoji and the numbering before the first word.
func fold(name string) string {
	name = withoutAccents(withoutNumbering(name[:min(len(name), maxNameBytes)]))

	folded := make([]byte, 0, len(name))
	needsSpace := false
	for _, r := range name {
		if r == '\'' || r == '’' {
			continue
		}

		switch {
		case r == '&':
			folded = append(folded, " and"...)
			needsSpace = true
		case !IsWordRune(r):
			needsSpace = len(folded) > 0
		default:
			if needsSpace {
				folded = append(folded, ' ')
			}
			folded = utf8.AppendRune(folded, unicode.ToLower(r))
			needsSpace = false
		}
	}
	return string(folded)
}

// withoutAccents leaves the marks of other scripts than the European ones, such as those of kana.
func withoutAccents(text string) string {
	dropAccent := func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' {
			return -1
		}
		return r
	}
	return norm.NFC.String(strings.Map(dropAccent, norm.NFD.String(text)))
}

// addNames gives each name a meaning in a table: as it is folded, and as it is typed without umlauts.
func addNames[T any](table map[string]T, names []string, meaning T) {
	withoutUmlauts := strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "ß", "ss")
	for _, name := range names {
		table[fold(name)] = meaning
		table[fold(withoutUmlauts.Replace(name))] = meaning
	}
}

// withoutNumbering removes what stands before the first word of a name, such as
// "🎯", "2." or "IV.".
func withoutNumbering(name string) string {
	// The emoji ℹ is a letter to Unicode.
	name = strings.TrimLeftFunc(name, func(r rune) bool { return !unicode.IsLetter(r) || r == 'ℹ' })

	rest := strings.TrimLeft(name, letterNumerals)
	next, _ := utf8.DecodeRuneInString(rest)
	if rest != name && strings.ContainsRune(numberingEnds, next) {
		return rest
	}
	return name
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// isExplanation reports whether a label adds to what stands before it, as "Why:" does.
func isExplanation(name string) bool { return slices.Contains(explanationLabels, fold(name)) }

// saysNothing reports whether text is only a stand-in for an item: nothing at
// all, a word such as "None", or a placeholder of the template.
func saysNothing(text string) bool {
	if hasPlaceholder(text) {
		return true
	}
	text = strings.Trim(text, " .。*_()（）-—–")
	return text == "" || slices.Contains(wordsForNone, strings.ToLower(text))
}

// endsInColon looks past the marks of emphasis, so it is true of "**Never:**".
func endsInColon(text string) bool { return hasColonSuffix(strings.TrimRight(text, "*_")) }

func hasColonSuffix(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

// endsSentence reports whether text ends in a full stop or the like, past the
// marks of emphasis.
func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, "*_"))
	return strings.ContainsRune(".!?;。！？；", last)
}

// isBold reports whether the whole of text is one stretch of bold.
func isBold(text string) bool {
	rest, opened := strings.CutPrefix(text, boldMark)
	return opened && strings.Index(rest, boldMark) == len(rest)-len(boldMark)
}

func isASCII(r rune) bool { return r < utf8.RuneSelf }
