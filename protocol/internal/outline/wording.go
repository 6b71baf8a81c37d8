package outline

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsWordRune reports whether r is a letter or a digit of any script.
func IsWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Digits are the ASCII digits.
const Digits = "0123456789"

// OnlyOf reports whether every character of text is in chars. It is true of the empty text.
func OnlyOf(text, chars string) bool { return strings.Trim(text, chars) == "" }

// HasAnyPrefix reports whether text starts with one of the prefixes.
func HasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Indentation returns the number of spaces and tabs that line starts with.
func Indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// OneLine collapses each run of white space into one space, and trims both ends.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// IsAbsolutePath reports whether path is absolute on Unix or on Windows,
// whichever system this program runs on.
func IsAbsolutePath(path string) bool {
	hasDrive := path != "" && IsWordRune(rune(path[0])) && HasAnyPrefix(path[1:], `:\`, ":/")
	return hasDrive || HasAnyPrefix(path, "/", `\\`)
}

// saysNothing reports whether text is only a stand-in for an item: nothing at
// all, a word such as "None", or a placeholder of the template.
func saysNothing(text string) bool {
	const maxWordBytes = 32

	word := strings.Trim(text, " .。*_()（）-—–")
	isNone := len(word) <= maxWordBytes && slices.Contains(wordsForNone, strings.ToLower(word))
	return word == "" || isNone || hasPlaceholder(text)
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

// firstRune returns [utf8.RuneError] for the empty text.
func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

// CountLeading returns how many elements match before the first that does not.
func CountLeading[T any](list []T, match func(T) bool) int {
	n := 0
	for n < len(list) && match(list[n]) {
		n++
	}
	return n
}
