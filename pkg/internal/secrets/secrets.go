// Package secrets finds credentials in text and replaces them with markers.
//
// A hit destroys text or refuses an action, so a false one costs as much as a
// miss: hashes, ids, placeholders, references to variables and code are left
// alone. The text is scanned in linear time.
//
// A secret gives itself away either by its own form, as a vendor's token or a
// private key does, or by its context. The vendors' forms come from the rules of
// gitleaks. Most contexts are a name, for which there is one rule: find the name,
// walk to the literals near it, and judge each by how closely it is tied to the
// name. For the rest, a matcher takes the whole text and a position in it, and
// returns the zero [Match] if it finds nothing there.
package secrets

import (
	"cmp"
	"slices"
	"strings"
)

// Match is one secret. It never holds the secret's value.
type Match struct {
	// Kind is a name in kebab case, such as "github-token".
	Kind string
	// Line is where the secret starts, from 1.
	Line int
	// Start and End are byte offsets into the text.
	Start, End int
}

func (m Match) found() bool { return m.Kind != "" }

// Find returns the secrets in text, in order and not overlapping.
func Find(text string) []Match { return inOrder(text, findUnordered(text)) }

// findUnordered returns matches that may overlap, without their line numbers. Those with the most exact kind
// come first.
func findUnordered(text string) []Match {
	clean := removeNoise(text)
	matches := slices.Concat(findVendorSecrets(clean.text), scan(clean), findNamedSecrets(clean))
	for i, m := range matches {
		matches[i] = Match{Kind: m.Kind, Start: clean.inOriginal(m.Start), End: clean.inOriginal(m.End-1) + 1}
	}
	return matches
}

// inOrder sorts matches, joins those that overlap under the kind of the first, and numbers their lines.
func inOrder(text string, matches []Match) (ordered []Match) {
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })

	previous := Match{Line: 1}
	for _, m := range matches {
		if m.Start < previous.End {
			previous.End = max(previous.End, m.End)
			ordered[len(ordered)-1] = previous
			continue
		}
		m.Line = previous.Line + strings.Count(text[previous.Start:m.Start], "\n")
		ordered = append(ordered, m)
		previous = m
	}
	return ordered
}

// maxPasses keeps redaction linear on a text built to uncover one secret a pass.
const maxPasses = 8

// Redact replaces each secret with a marker such as [REDACTED:github-token].
// The matches refer to the text as given. [Find] finds nothing in the result.
func Redact(text string) (string, []Match) {
	matches := Find(text)
	return replaceUntilClean(text, matches, func(marker, _ string) string { return marker }), matches
}

// RedactLines is [Redact] for diffs: a secret of several lines leaves a marker
// on each, behind the line's +, - or space.
func RedactLines(text string) string { return replaceUntilClean(text, Find(text), markEachLine) }

const markerStart = "[REDACTED:"

// markEachLine returns a marker for each line of a secret. The first line's sign stands before the
// secret, so only those of the others must be kept. The dashes that start a key's last line are no sign.
func markEachLine(marker, secret string) string {
	lines := strings.Split(secret, "\n")
	for i, line := range lines {
		lines[i] = marker
		if i > 0 && !strings.HasPrefix(line, endKey) {
			lines[i] = prefixAmong(line, []string{"+", "-", " "}) + marker
		}
	}
	return strings.Join(lines, "\n")
}

// replaceUntilClean replaces the matches, and then any secret that this uncovers:
// where two were run together, the marker of one ends the word of the other.
func replaceUntilClean(text string, matches []Match, replacement func(marker, secret string) string) string {
	for pass := 0; len(matches) > 0 && pass < maxPasses; pass++ {
		var out strings.Builder
		done := 0
		for _, m := range matches {
			out.WriteString(text[done:m.Start])
			out.WriteString(replacement(markerStart+m.Kind+"]", text[m.Start:m.End]))
			done = m.End
		}
		text = out.String() + text[done:]
		matches = Find(text)
	}
	return text
}
