package secrets

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/lists"
)

// lookahead bounds how much text is judged at one place, which keeps the scan
// linear. A secret that is accepted may be longer.
const lookahead = 256

// window returns text from its start, cut off lookahead bytes after i, so
// positions in text hold in the result too.
func window(text string, i int) string { return text[:min(len(text), i+lookahead)] }

// textAfter returns the text from i on, up to lookahead bytes of it.
func textAfter(text string, i int) string { return window(text, i)[i:] }

// textBefore returns the text before i, up to lookahead bytes of it.
func textBefore(text string, i int) string { return text[max(0, i-lookahead):i] }

// lineBefore returns the part of i's line that comes before i, up to lookahead bytes of it.
func lineBefore(text string, i int) string { return afterLast(textBefore(text, i), "\n") }

// afterLast returns what follows the last of any of the ASCII characters, or
// all of s if it has none of them.
func afterLast(s, characters string) string { return s[strings.LastIndexAny(s, characters)+1:] }

// pairCount is past the largest number that [pairAt] returns.
const pairCount = 1 << 10

// pairAt returns a hash of the two bytes at i, which is the same for ASCII letters of either case.
func pairAt(s string, i int) int { return int(s[i]%32)*32 + int(s[i+1]%32) }

// byteClass is a set of bytes, such as [isDigit].
type byteClass func(byte) bool

// runEnd returns the end of the run of bytes in class that starts at i.
func runEnd(text string, i int, class byteClass) int {
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

// lastRun returns the run of bytes in class that s ends in.
func lastRun(s string, class byteClass) string {
	start := len(s)
	for start > 0 && class(s[start-1]) {
		start--
	}
	return s[start:]
}

// nearRunEnd is [runEnd], but goes no further than lookahead bytes.
func nearRunEnd(text string, i int, class byteClass) int { return runEnd(window(text, i), i, class) }

// runeRunEnd is [runEnd] for a class of characters.
func runeRunEnd(text string, i int, class func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text[i:], class))
}

func runeAt(text string, i int) (r rune, size int) { return utf8.DecodeRuneInString(text[i:]) }

// consistsOf reports whether every byte of s is in class.
func consistsOf(s string, class byteClass) bool { return runEnd(s, 0, class) == len(s) }

// has reports whether any byte of s is in class.
func has(s string, class byteClass) bool { return slices.ContainsFunc([]byte(s), class) }

// isListed reports whether a word, in any letter case, is in a list of words in lower case.
func isListed(word string, list []string) bool { return slices.Contains(list, strings.ToLower(word)) }

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func hasAnyPrefix(s string, prefixes ...string) bool { return prefixAmong(s, prefixes) != "" }

// prefixAmong returns the first of the prefixes that s starts with, or "".
func prefixAmong(s string, prefixes []string) string {
	return lists.Find(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

const (
	digits    = "0123456789"
	hexDigits = digits + "abcdefABCDEF"
)

// trailingDigits returns the digits that s ends in.
func trailingDigits(s string) string { return lastRun(s, isDigit) }

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isUpper(c byte) bool     { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool     { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool    { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool     { return isLetter(c) || isDigit(c) }
func isWord(c byte) bool      { return isAlnum(c) || c == '_' }
func isURLSafe(c byte) bool   { return isWord(c) || c == '-' }
func isDotted(c byte) bool    { return isURLSafe(c) || c == '.' }
func isBase64(c byte) bool    { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func isBlank(c byte) bool     { return c == ' ' || c == '\t' }
func isSpace(c byte) bool     { return isBlank(c) || c == '\r' || c == '\n' }
func isQuote(c byte) bool     { return c == '"' || c == '\'' || c == '`' }
func isBackslash(c byte) bool { return c == '\\' }
func isNonASCII(c byte) bool  { return c >= utf8.RuneSelf }
func isVisible(c byte) bool   { return '!' <= c && c <= '~' }

// isBare reports whether c can be part of a value that has no quotes.
func isBare(c byte) bool { return isVisible(c) && !isQuote(c) && !isBackslash(c) }

// isBareRune is [isBare] for any script. Punctuation, arrows and the lines of a box end a word.
func isBareRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isBare(byte(r))
	}
	const firstEmoji = '🌀'
	isSymbol := r >= firstEmoji || r == '§' || r == '°' || r == utf8.RuneError
	return isSymbol || unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number, unicode.Sc)
}

func isCased(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }

// isUncased reports whether r is a letter of a script such as Chinese or Arabic, or a byte that is no UTF-8.
func isUncased(r rune) bool { return !isCased(r) && (unicode.IsLetter(r) || r == utf8.RuneError) }

// colourStarts begin a terminal's colour code: as it is, and as JSON and source code write it.
var colourStarts = []string{"\x1b[", `\u001b[`, `\u001B[`, `\x1b[`, `\033[`}

// cleanText is a text without the noise that could hide a secret: colour codes, and the zero
// bytes of UTF-16 that no byte order mark announces.
type cleanText struct {
	text string
	// cuts has, in order, the position in text before which each byte of noise stood.
	cuts []int32
	// isBinary says that other zero bytes are left.
	isBinary bool
}

func removeNoise(text string) cleanText {
	if !strings.Contains(text, "\x00") && !containsAny(text, colourStarts...) {
		return cleanText{text: text}
	}

	var kept strings.Builder
	var cuts []int32
	for i := 0; i < len(text); {
		n := noiseLength(text, i)
		if n == 0 {
			kept.WriteByte(text[i])
		}
		for range n {
			cuts = append(cuts, int32(kept.Len()))
		}
		i += max(n, 1)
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
	removed, _ := slices.BinarySearch(c.cuts, int32(i+1))
	return i + removed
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
