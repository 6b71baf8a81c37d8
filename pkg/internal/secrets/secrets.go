// Package secrets finds credentials in text and replaces them with markers.
//
// A hit destroys text or refuses an action, so a false one costs as much as a
// miss: hashes, ids, placeholders, references to variables and code are left
// alone. The text is scanned with no set-up, in linear time.
//
// A secret gives itself away either by its own form, as a vendor's token or a
// private key does, or by its context, such as the name that it is assigned to.
// The vendors' forms come from the rules of gitleaks. For the rest, a matcher takes
// the whole text and a position in it, and returns the zero [Match] if it finds nothing there.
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

// findUnordered returns matches that may overlap, the vendors' first, without their line numbers.
func findUnordered(text string) []Match {
	clean := removeNoise(text)
	matches := scan(findVendorSecrets(clean.text), clean.text, 0)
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

// scan appends the secrets in text from i on, without their line numbers.
func scan(matches []Match, text string, i int) []Match {
	for i < len(text) {
		m, next := matchAt(text, i)
		if !m.found() {
			i = next
			continue
		}

		// What lies between a context and its secret may be a secret too, as the
		// user before the password of a URL may.
		matches = scan(matches, text[:m.Start], next)
		matches = append(matches, m)
		i = m.End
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
	case '|':
		return matchTableCell(text, i), i + 1
	case ',':
		return matchNextArgument(text, i), i + 1
	case '>':
		return matchXMLElement(text, i), i + 1
	case ':', '=':
		if strings.HasPrefix(rest, "://") {
			next = i + len("://")
			return matchURLCredentials(text, next), next
		}
		return matchAssignment(text, i, rest[:1]), i + 1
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

	if isNonASCII(text[i]) {
		return matchChineseAssignment(text, i)
	}
	return Match{}, i + 1
}

// matchWord matches a secret that starts with the word text[start:end], or that
// this word announces.
func matchWord(text string, start, end int) Match {
	switch text[start:end] {
	case "Bearer":
		return matchBearerToken(text, end)
	case "ENV", "setenv", "SetEnv", "setx":
		return matchEnvDirective(text, end)
	case "password":
		return cmp.Or(matchNetrcPassword(text, start, end), matchSQLPassword(text, end))
	case "PASSWORD", "BY":
		return matchSQLPassword(text, end)
	case "requirepass", "masterauth":
		return matchRedisPassword(text, start, end)
	case "is":
		return matchStatement(text, start, end)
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
