// Package secrets finds credentials in text and replaces them with markers.
//
// A hit destroys text or refuses an action, so a false one costs as much as a
// miss: hashes, ids, placeholders, references to variables and code are left
// alone. The text is scanned with no set-up, in linear time.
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
		matches[i] = clean.inOriginal(m)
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

// scan returns the secrets that a matcher finds, without their line numbers.
func scan(clean cleanText) (matches []Match) {
	text := clean.text
	for i := 0; i < len(text); {
		m, next := matchAt(text, i)
		// An address with no scheme has too little form to be told from the bytes of a picture or a sound.
		if m.found() && (!clean.isBinary || text[i] != '@') {
			// A token has a more exact kind than its context gives it.
			if token := matchToken(text, m.Start); token.found() {
				matches = append(matches, token)
			}
			matches = append(matches, m)
		}

		// What lies between a context and its secret may be a secret too, as the
		// user before the password of a URL may.
		if i = next; m.Start <= next {
			i = max(next, m.End)
		}
	}
	return matches
}

// matchAt returns the secret that begins at i, or whose context does. next is
// the end of the word or the sign at i, where the scan can go on.
func matchAt(text string, i int) (m Match, next int) {
	if isAlnum(text[i]) {
		end := runEnd(text, i, isAlnum)
		return matchWord(text, i, end), end
	}

	rest := text[i:]
	switch text[i] {
	case ':':
		if strings.HasPrefix(rest, "://") {
			next = i + len("://")
			return matchURLCredentials(text, next), next
		}
	case '@':
		return matchAddressCredentials(text, i), i + 1
	case '-':
		if strings.HasPrefix(rest, beginKey) {
			return matchPrivateKey(text, i), i + len(beginKey)
		}
		if i == 0 || text[i-1] == ' ' {
			return matchFlag(text, i), i + 1
		}
	case '\\', '%':
		return Match{}, i + max(escapeLength(rest), 1)
	}
	return Match{}, i + 1
}

// matchWord matches a secret that starts with the word text[start:end], or that
// this word announces.
func matchWord(text string, start, end int) Match {
	switch text[start:end] {
	case "Bearer":
		return readCredentials(text, end, minLoneCredentials).matchIfSecret(text)
	case "echo", "printf":
		return matchPipedPassword(text, end)
	default:
		return matchToken(text, start)
	}
}

// escapeLength returns the length of the escape that s starts with, or 0. It
// knows \n, \r and \t from JSON, and the likes of %3D from URLs. They end in a
// letter or a digit, yet a new word begins after them.
func escapeLength(s string) int {
	if hasAnyPrefix(s, `\n`, `\r`, `\t`) {
		return len(`\n`)
	}
	if len(s) >= len("%3D") && s[0] == '%' && isDigit(s[1]) && isOneOf(s[2], hexDigits) {
		return len("%3D")
	}
	return 0
}
