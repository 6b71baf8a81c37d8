package outline

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/protocol/internal/lexical"
)

// maxNameBytes bounds how much of a line can be a name or a label.
const maxNameBytes = 120

// fold reduces a heading or a label to the form in which the vocabulary lists
// it: lower-case words with one space between them, without apostrophes, with
// "and" for "&", and without the emoji and the numbering before the first word.
func fold(name string) string {
	name = withoutNumbering(name[:min(len(name), maxNameBytes)])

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
		case !lexical.IsWordRune(r):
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

// wordSet is a set of words, any one of which gives a text a meaning.
type wordSet struct {
	// english words must match a whole word of the folded text.
	english []string
	// chinese words match anywhere, since no spaces set them apart.
	chinese []string
}

// occursIn reports whether text has one of the words.
func (s wordSet) occursIn(text string) bool {
	for word := range strings.FieldsSeq(fold(text)) {
		if slices.Contains(s.english, word) {
			return true
		}
	}
	return containsAny(text, s.chinese)
}

// phraseSet is the set of all phrases that have at least one core word, and no
// other words than filler.
type phraseSet struct {
	core   []string
	filler []string
}

// has reports whether a phrase of lower-case words is in the set.
func (s phraseSet) has(phrase string) bool {
	hasCore := false
	for word := range strings.FieldsSeq(phrase) {
		switch {
		case slices.Contains(s.core, word):
			hasCore = true
		case !slices.Contains(s.filler, word):
			return false
		}
	}
	return hasCore
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// isProhibition reports whether a heading or a label forbids what is under it,
// as "Never" does.
func isProhibition(name string) bool { return prohibitionWords.occursIn(name) }

// isDirective reports whether a heading or a label either forbids or demands
// what is under it.
func isDirective(name string) bool { return isProhibition(name) || demandWords.occursIn(name) }

// isExplanation reports whether a label adds to what stands before it, as "Why:" does.
func isExplanation(name string) bool {
	name = fold(name)
	firstWord, _, _ := strings.Cut(name, " ")
	return slices.Contains(explanationLabels, name) || slices.Contains(explanationFirstWords, firstWord)
}

// changesSubject reports whether a label begins remarks of its own, as "Notes:"
// does, and so is never that of a group within a section.
func changesSubject(name string) bool { return remarkLabels.has(fold(name)) }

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
