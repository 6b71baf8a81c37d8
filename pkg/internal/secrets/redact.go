package secrets

import "strings"

// maxPasses keeps redaction linear on a text built to uncover one secret a pass.
const maxPasses = 8

// Redact replaces each secret with a marker such as [REDACTED:github-token].
// The matches refer to the text as given. [Find] finds nothing in the result.
func Redact(text string) (string, []Match) {
	matches := Find(text)
	return replaceUntilClean(text, matches, func(kind, _ string) string { return marker(kind) }), matches
}

// RedactLines is [Redact] for diffs: a secret of several lines leaves a marker
// on each, behind the line's +, - or space.
func RedactLines(text string) string {
	return replaceUntilClean(text, Find(text), markEachLine)
}

const markerStart = "[REDACTED:"

func marker(kind string) string { return markerStart + kind + "]" }

// markEachLine returns a marker for each line of a secret. The first line's
// sign stands before the secret, so only those of the others must be kept.
func markEachLine(kind, secret string) string {
	lines := strings.Split(secret, "\n")
	lines[0] = marker(kind)
	for i := 1; i < len(lines); i++ {
		lines[i] = diffSign(lines[i]) + marker(kind)
	}
	return strings.Join(lines, "\n")
}

// diffSign returns the +, - or space that a line of a diff starts with, or "".
// The dashes that start a key's last line are its own, and no sign.
func diffSign(line string) string {
	if hasAnyPrefix(line, "+", "-", " ") && !strings.HasPrefix(line, endKey) {
		return line[:1]
	}
	return ""
}

// replacer returns what takes a secret's place.
type replacer func(kind, secret string) string

// replaceUntilClean replaces the matches, and then any secret that this uncovers:
// where two were run together, the marker of one ends the word of the other.
func replaceUntilClean(text string, matches []Match, replacement replacer) string {
	for pass := 0; len(matches) > 0 && pass < maxPasses; pass++ {
		text = replaceMatches(text, matches, replacement)
		matches = Find(text)
	}
	return text
}

func replaceMatches(text string, matches []Match, replacement replacer) string {
	var out strings.Builder
	out.Grow(len(text))

	done := 0
	for _, m := range matches {
		out.WriteString(text[done:m.Start])
		out.WriteString(replacement(m.Kind, text[m.Start:m.End]))
		done = m.End
	}
	out.WriteString(text[done:])
	return out.String()
}
