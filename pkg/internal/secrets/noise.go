package secrets

import (
	"slices"
	"strings"
)

// colourStarts begin a terminal's colour code: as it is, and as JSON and source code write it.
var colourStarts = []string{"\x1b[", `\u001b[`, `\u001B[`, `\x1b[`, `\033[`}

// cleanText is a text without the noise that could hide a secret: colour codes, and the zero
// bytes of UTF-16 that no byte order mark announces.
type cleanText struct {
	text string
	// cuts are in order.
	cuts []cut
	// isBinary says that other zero bytes are left.
	isBinary bool
}

// cut says that, before a position in the clean text, so many bytes were removed in all.
type cut struct{ position, removed int32 }

func removeNoise(text string) cleanText {
	if !strings.Contains(text, "\x00") && !containsAny(text, colourStarts...) {
		return cleanText{text: text}
	}

	var kept strings.Builder
	var cuts []cut
	for i := 0; i < len(text); {
		n := noiseLength(text, i)
		if n == 0 {
			kept.WriteByte(text[i])
			i++
			continue
		}
		i += n
		cuts = append(cuts, cut{position: int32(kept.Len()), removed: int32(i - kept.Len())})
	}
	return cleanText{text: kept.String(), cuts: cuts, isBinary: strings.Contains(kept.String(), "\x00")}
}

// noiseLength returns the length of the noise that starts at i, or 0.
func noiseLength(text string, i int) int {
	if text[i] == 0 && isPaddingAt(text, i) {
		return 1
	}
	if !isOneOf(text[i], "\x1b\\") || !hasAnyPrefix(text[i:], colourStarts...) {
		return 0
	}

	parameters := i + strings.IndexByte(text[i:], '[') + 1
	end := nearRunEnd(text, parameters, func(c byte) bool { return isDigit(c) || c == ';' })
	if end == len(text) || !isLetter(text[end]) {
		return 0
	}
	return end + 1 - i
}

// isPaddingAt reports whether the zero byte at i is one of a row that alternates with characters.
// Any other, such as the end of a string in a program, parts two words.
func isPaddingAt(text string, i int) bool {
	follows := i >= 2 && text[i-2] == 0 && text[i-1] != 0
	leads := i+2 < len(text) && text[i+2] == 0 && text[i+1] != 0
	return follows || leads
}

// inOriginal returns the position in the original of the byte at i in the clean text.
func (c cleanText) inOriginal(i int) int {
	later, _ := slices.BinarySearchFunc(c.cuts, i+1, func(c cut, at int) int { return int(c.position) - at })
	if later == 0 {
		return i
	}
	return i + int(c.cuts[later-1].removed)
}

// escapeLength returns the length of the escape that s starts with, or 0. It
// knows \n, \r and \t from JSON, and the likes of %3D from URLs. They end in a
// letter or a digit, yet a new word begins after them.
func escapeLength(s string) int {
	if len(s) >= len(`\n`) && isBackslash(s[0]) && isOneOf(s[1], "nrt") {
		return len(`\n`)
	}
	if len(s) >= len("%3D") && s[0] == '%' && isDigit(s[1]) && isOneOf(s[2], hexDigits) {
		return len("%3D")
	}
	return 0
}

// blankEscapes replaces the likes of \n and %3D with as many blanks, as a new word begins after them.
func blankEscapes(s string) string {
	blanked := []byte(s)
	for i := range len(s) {
		for n := range escapeLength(s[i:]) {
			blanked[i+n] = ' '
		}
	}
	return string(blanked)
}
