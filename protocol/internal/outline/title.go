package outline

import (
	"slices"
	"strings"
	"unicode"
)

// titleOf returns the title that a body's first heading gives, without a leading
// "Handoff:". It returns "" if the heading names no work.
func titleOf(heading string) string {
	if l, ok := cutLabel(heading); ok && slices.Contains(titleLabels, fold(l.name)) {
		heading = l.rest
	}
	if hasPlaceholder(heading) || isGenericTitle(heading) {
		return ""
	}
	return heading
}

// isGenericTitle reports whether a title would fit any handoff, as "Session
// Summary, 9 March" does.
func isGenericTitle(title string) bool {
	if len(title) > maxNameBytes || namesTicket(title) {
		return false
	}

	// Chinese has no spaces, so its words are first replaced by English ones.
	for _, word := range chineseGenericTitleCore {
		title = strings.ReplaceAll(title, word, " notes ")
	}
	for _, word := range chineseGenericTitleFiller {
		title = strings.ReplaceAll(title, word, " ")
	}

	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) })
	isCore := func(word string) bool { return slices.Contains(genericTitleCore, word) }
	namesWork := func(word string) bool { return !isCore(word) && !slices.Contains(genericTitleFiller, word) }
	return len(words) == 0 || slices.ContainsFunc(words, isCore) && !slices.ContainsFunc(words, namesWork)
}

// namesTicket tells "#1234" from the counter in "Handoff #2".
func namesTicket(title string) bool {
	const minDigits = 3

	_, after, _ := strings.Cut(title, "#")
	digits := len(after) - len(strings.TrimLeftFunc(after, IsDigit))
	return digits >= minDigits
}
