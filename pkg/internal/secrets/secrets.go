// Package secrets finds credentials in text and replaces them with markers.
//
// A hit destroys text or refuses an action, so a false one costs as much as a
// miss: hashes, ids, placeholders, references to variables and code are left
// alone. The text is scanned once, with no set-up, in linear time.
package secrets

import "strings"

// Match is one secret. It never holds the secret's value.
type Match struct {
	// Kind is a name in kebab case, such as "github-token".
	Kind string
	// Line is where the secret starts, from 1.
	Line int
	// Start and End are byte offsets into the text.
	Start, End int
}

// Find returns the secrets in text, in order and not overlapping.
func Find(text string) []Match {
	matches := scan(nil, text, 0)
	line, counted := 1, 0
	for i, m := range matches {
		line += strings.Count(text[counted:m.Start], "\n")
		matches[i].Line, counted = line, m.Start
	}
	return matches
}

// scan appends the secrets in text from i on.
func scan(matches []Match, text string, i int) []Match {
	for i < len(text) {
		m, next := matchAt(text, i)
		if m.Kind != "" {
			// The user before a password may be a secret too.
			matches, next = append(scan(matches, text[:m.Start], next), m), m.End
		}
		i = next
	}
	return matches
}

// matchAt returns the secret that begins at i or that the text at i announces.
// If there is none, its Kind is empty, and next is where to look again.
func matchAt(text string, i int) (m Match, next int) {
	switch c := text[i]; {
	case isAlnum(c):
		end := span(text, i, isAlnum)
		switch text[i:end] {
		case "Bearer":
			return bearer(text, end), end
		case "ENV", "setenv", "SetEnv", "setx":
			return setting(text, end), end
		}
		return token(text, i), end
	case c == '|':
		return tableCell(text, i), i + 1
	case c == '>':
		return element(text, i), i + 1
	case c == ':' && strings.HasPrefix(text[i:], "://"):
		return urlPassword(text, i+3), i + 3
	case c == ':' || c == '=':
		return assigned(text, i, i+1), i + 1
	case c >= 0xE0 && (strings.HasPrefix(text[i:], "：") || strings.HasPrefix(text[i:], "是") || strings.HasPrefix(text[i:], "为")):
		return assigned(text, i, i+3), i + 3
	case c == '-' && strings.HasPrefix(text[i:], beginKey):
		return privateKey(text, i), i + len(beginKey)
	case c == '-' && (i == 0 || text[i-1] == ' '):
		return flagValue(text, i), i + 1
	case c == '\\' && i+1 < len(text) && strings.IndexByte("nrt", text[i+1]) >= 0:
		return Match{}, i + 2 // in JSON, a word begins after \n
	case c == '%' && i+2 < len(text) && isDigit(text[i+1]) && isAlnum(text[i+2]):
		return Match{}, i + 3 // and in a URL after %3D
	}
	return Match{}, i + 1
}

// Redact replaces each secret with a marker such as [REDACTED:github-token].
// The matches refer to the text as given. [Find] finds nothing in the result.
func Redact(text string) (string, []Match) {
	matches := Find(text)
	return settle(text, matches, marker), matches
}

// RedactLines is [Redact] for diffs: a secret of several lines leaves a marker
// on each, behind the line's +, - or space.
func RedactLines(text string) string {
	return settle(text, Find(text), func(m Match, secret string) string {
		var out strings.Builder
		out.WriteString(marker(m, ""))
		for _, line := range strings.Split(secret, "\n")[1:] {
			out.WriteByte('\n')
			// Without a diff, the last line starts with five dashes of its own.
			if line != "" && strings.IndexByte("+- ", line[0]) >= 0 && !strings.HasPrefix(line, endKey) {
				out.WriteByte(line[0])
			}
			out.WriteString(marker(m, ""))
		}
		return out.String()
	})
}

func marker(m Match, _ string) string { return "[REDACTED:" + m.Kind + "]" }

// replacer returns what takes a secret's place.
type replacer func(m Match, secret string) string

// maxPasses keeps settle linear on text built to uncover one secret a pass.
const maxPasses = 8

// settle replaces the matches, and then any secret that this uncovers: where
// two were run together, the marker of one ends the word of the other.
func settle(text string, matches []Match, with replacer) string {
	for pass := 0; len(matches) > 0 && pass < maxPasses; pass++ {
		text = replace(text, matches, with)
		matches = Find(text)
	}
	return text
}

func replace(text string, matches []Match, with replacer) string {
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, m := range matches {
		out.WriteString(text[done:m.Start])
		out.WriteString(with(m, text[m.Start:m.End]))
		done = m.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// lookahead bounds how much text is judged at one place, which keeps the scan
// linear. A secret that is accepted may be longer.
const lookahead = 256

// window returns text, cut off lookahead bytes after i.
func window(text string, i int) string { return text[:min(len(text), i+lookahead)] }

// span returns the end of the run of bytes in class that starts at i.
func span(text string, i int, class func(byte) bool) int {
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

func every(s string, class func(byte) bool) bool { return span(s, 0, class) == len(s) }

func some(s string, class func(byte) bool) bool {
	for i := range len(s) {
		if class(s[i]) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool      { return c-'0' < 10 }
func isUpper(c byte) bool      { return c-'A' < 26 }
func isLower(c byte) bool      { return c-'a' < 26 }
func isLetter(c byte) bool     { return isLower(c | 0x20) }
func isAlnum(c byte) bool      { return isLetter(c) || isDigit(c) }
func isUpperAlnum(c byte) bool { return isUpper(c) || isDigit(c) }
func isWord(c byte) bool       { return isAlnum(c) || c == '_' }
func isURLSafe(c byte) bool    { return isWord(c) || c == '-' }
func isDotted(c byte) bool     { return isURLSafe(c) || c == '.' }
func isBase64(c byte) bool     { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func isBlank(c byte) bool      { return c == ' ' || c == '\t' }
func isQuote(c byte) bool      { return c == '"' || c == '\'' || c == '`' }
