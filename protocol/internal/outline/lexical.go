package outline

import (
	"strings"
	"unicode"
)

// IsWordRune reports whether r is a letter or a digit of any script.
func IsWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// IsDigit reports whether r is one of the ASCII digits.
func IsDigit(r rune) bool { return '0' <= r && r <= '9' }

// OnlyOf reports whether every character of text is in chars. It is true of the empty text.
func OnlyOf(text, chars string) bool { return strings.Trim(text, chars) == "" }

// Indentation returns the number of spaces and tabs that line starts with.
func Indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// OneLine collapses each run of white space into one space, and trims both ends.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// IsAbsolutePath reports whether path is absolute on Unix or on Windows,
// whichever system this program runs on.
func IsAbsolutePath(path string) bool {
	if strings.HasPrefix(path, "/") || strings.HasPrefix(path, `\\`) {
		return true
	}

	// What is left is a drive letter, as in C:\ or C:/.
	if path == "" || !IsWordRune(rune(path[0])) {
		return false
	}
	return strings.HasPrefix(path[1:], `:\`) || strings.HasPrefix(path[1:], ":/")
}
