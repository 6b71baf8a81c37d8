package protocol

import (
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file's bytes into valid UTF-8 text with \n line ends. The
// bytes are UTF-8, or UTF-16 behind a byte order mark.
func Decode(data []byte) string {
	// Neither transformer fails: what cannot be decoded becomes U+FFFD.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	text := strings.ToValidUTF8(string(decoded), "\uFFFD")

	text = strings.ReplaceAll(text, "\r\n", "\n")
	return strings.ReplaceAll(text, "\r", "\n")
}

// CleanBody prepares text that an agent gave as a snapshot's body. It decodes
// it, and removes a Markdown fence around the whole, handoff frontmatter and
// outer blank lines; any other text is kept. The body ends in one newline, or
// is empty. Line is the line of data on which it starts.
func CleanBody(data []byte) (body string, line int) {
	text := wholeFile(Decode(data)).withoutFence()
	if front, rest, ok := text.cutFrontmatter(); ok && isHandoffFrontmatter(front) {
		text = rest.withoutFence()
	}

	text = text.trimmed()
	if text.text == "" {
		return "", 1
	}
	return text.text + "\n", text.line
}

// isHandoffFrontmatter reports whether front is surely a handoff's, so that it
// can be dropped without losing any prose.
func isHandoffFrontmatter(front passage) bool {
	if len(front.text) > MaxFrontmatterBytes {
		return false
	}
	entries, badLine := readEntries(front)
	if badLine != 0 || len(entries) == 0 {
		return false
	}
	if hasEntry(entries, "handoff_version") {
		return !isForeign(entries)
	}

	// Between two rules, "# Title" and "Task: ship it" are valid YAML too. So
	// without a version, there must be no comment, and each key must be exact.
	hasComment := strings.Contains("\n"+front.text, "\n#")
	hasOtherKey := slices.ContainsFunc(entries, func(e entry) bool { return !slices.Contains(fieldOrder, e.key) })
	return !hasComment && !hasOtherKey
}

// withFinalNewline ends a text that is not empty with a newline, if it lacks one.
func withFinalNewline(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
