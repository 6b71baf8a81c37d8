package main

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// The formats in which [escape] writes a character's number.
const (
	textEscape = `\x%02x`
	jsonEscape = `\u%04x`
)

// escape rewrites, with format, each character that is not safe to show.
func escape(text, format string) string {
	if !strings.ContainsFunc(text, needsEscape) {
		return text
	}

	var b strings.Builder
	for _, r := range text {
		if needsEscape(r) {
			fmt.Fprintf(&b, format, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// needsEscape reports whether a terminal would obey the character, or reorder text after it.
func needsEscape(r rune) bool {
	if r == '\n' || r == '\t' {
		return false
	}
	isBidiOverride := r >= '\u202a' && r <= '\u202e'
	isBidiIsolate := r >= '\u2066' && r <= '\u2069'
	return unicode.IsControl(r) || isBidiOverride || isBidiIsolate
}

// oneLine replaces newlines and tabs with spaces.
func oneLine(text string) string { return strings.NewReplacer("\n", " ", "\t", " ").Replace(text) }

// cellText returns text on one line and already escaped, so that its width can be measured.
func cellText(text string) string { return escape(oneLine(text), textEscape) }

// displayWidth returns how many of a terminal's columns the text takes.
func displayWidth(text string) int { return runewidth.StringWidth(text) }

// pad adds spaces to text until it takes width columns.
func pad(text string, width int) string { return runewidth.FillRight(text, width) }

// clip cuts text to width columns. A width of 0 means no limit.
func clip(text string, width int) string {
	if width == 0 {
		return text
	}
	return runewidth.Truncate(text, width, "…")
}

// count returns a number with its noun, as in "1 file" or "2 files".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// kibibytes returns a size in whole KiB, rounded up.
func kibibytes(size int64) string { return fmt.Sprintf("%d KiB", (size+1023)/1024) }

// age returns how long ago a time was, in a few characters, as in "5m" or "3d".
func age(t time.Time) string {
	const day = 24 * time.Hour

	if t.IsZero() {
		return "?"
	}
	elapsed := time.Since(t)
	switch {
	case elapsed < time.Minute:
		return "now"
	case elapsed < time.Hour:
		return fmt.Sprintf("%dm", elapsed/time.Minute)
	case elapsed < 2*day:
		return fmt.Sprintf("%dh", elapsed/time.Hour)
	default:
		return fmt.Sprintf("%dd", elapsed/day)
	}
}
