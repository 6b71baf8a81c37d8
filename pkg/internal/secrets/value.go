package secrets

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/message"
)

// value is what was given to a name, with what its surroundings say about it.
type value struct {
	// text is the value without its quotes, and start is its position.
	text  string
	start int
	// quoted says that it stood in quotes.
	quoted bool
	// kind is what its name or its context calls for, and tie is how surely it is meant.
	kind string
	tie  tie
	// isSetting says that it was given to an environment variable or a constant, which holds no label.
	isSetting bool
	// amongForeignText says that the text around it has letters outside ASCII.
	amongForeignText bool
	// truncated says that it may go on past the lookahead.
	truncated bool
	// inCode says that the punctuation of code follows it.
	inCode bool
}

// readValue reads the quoted string or the bare word at i. A string that its
// line does not close is an empty value.
func readValue(text string, i int) value {
	near := window(text, i)

	// In JSON, such as a log, the quotes of the code inside are escaped.
	quoteAt := runEnd(near, i, isBackslash)
	if quoteAt == len(near) || !isQuote(near[quoteAt]) {
		return readBareWord(text, i, near)
	}

	start := quoteAt + 1
	quote := near[i:start]
	line, _, lineEnds := strings.Cut(near[start:], "\n")
	if end := closingQuote(line, quote); end >= 0 {
		return value{text: line[:end], start: start, quoted: true}.within(text)
	}
	if lineEnds || len(near) == len(text) {
		return value{start: start}
	}

	// The closing quote may lie past the lookahead.
	return readBareWord(text, start, near)
}

// closingQuote returns the position of the first quote in line that is not escaped, or -1.
func closingQuote(line, quote string) int {
	for i := 0; i < len(line); i++ {
		if strings.HasPrefix(line[i:], quote) {
			return i
		}
		if isBackslash(line[i]) {
			i++
		}
	}
	return -1
}

// readBareWord reads the word at start, as far as it lies in near, a [window] of text.
func readBareWord(text string, start int, near string) value {
	// A word that reaches the window's end may have lost this much to the trimming.
	const trimmingSlack = 4

	word := near[start:bareEnd(near, start)]
	word, _, _ = strings.Cut(word, "</")
	word = cutNextField(word, near[start:])

	// Its end may belong to the sentence, the emphasis or the brackets around it.
	word = strings.TrimSuffix(strings.TrimRight(word, ".,:"), "**")
	if !strings.ContainsAny(word, "([{") {
		word = strings.TrimRight(word, ")]}")
	}
	end := start + len(word)
	return value{
		text:      word,
		start:     start,
		truncated: len(near) < len(text) && end >= len(near)-trimmingSlack,
		inCode:    hasAnyPrefix(text[end:], ",", ";", ")", "}"),
	}.within(text)
}

// bareEnd returns the end of the word at start. Scripts without letter case may put no blank between
// a value and the next word, so one of their letters ends a word that is long enough without it.
func bareEnd(text string, start int) int {
	end := runeRunEnd(text, start, func(r rune) bool { return isBareRune(r) && !isUncased(r) })
	whole := runeRunEnd(text, end, isBareRune)
	isWholeLine := isAlnum(text[max(whole, 1)-1]) && (whole == len(text) || isOneOf(text[whole], "\r\n"))
	if end-start < minPasswordLength || isWholeLine {
		return whole
	}
	return end
}

// within notes what the text that the value was read from says about it.
func (v value) within(text string) value {
	if has(v.text, isNonASCII) {
		around := textBefore(text, v.start) + textAfter(text, v.end())
		v.amongForeignText = strings.ContainsFunc(around, func(r rune) bool { return r > '~' && unicode.IsLetter(r) })
	}
	return v
}

// cutNextField cuts a word at a ; that ends a statement or a field of a
// connection string, and at a & that starts the next field of a form. rest starts with the word.
func cutNextField(word, rest string) string {
	for i := range len(word) {
		if !isOneOf(word[i], ";&") {
			continue
		}
		nameEnd := runEnd(rest, i+1, func(c byte) bool { return isDotted(c) || (c == ' ' && word[i] == ';') })
		if strings.HasPrefix(rest[nameEnd:], "=") || word[i:] == ";" {
			return word[:i]
		}
	}
	return word
}

func (v value) end() int { return v.start + len(v.text) }

// cutAt returns the value up to its first separator, if it has one.
func (v value) cutAt(separator string) value {
	if before, _, found := strings.Cut(v.text, separator); found {
		v.text = before
		v.truncated = false
	}
	return v
}

// endsLine reports whether the value is the last thing on its line. A quoted one
// counts as such, since it is as clearly whole.
func (v value) endsLine(text string) bool {
	rest := text[v.end():]
	return v.quoted || rest == "" || hasAnyPrefix(rest, "\n", "\r")
}

// isField reports whether the value is a name with a value of its own, as in PORT=8080. Base64 only ends in =.
func (v value) isField() bool {
	name, _, hasValue := strings.Cut(strings.TrimRight(v.text, "="), "=")
	return hasValue && consistsOf(name, isDotted) && !looksMade(name)
}

// as returns the value as one that may be a secret of the given kind.
func (v value) as(kind string, t tie) value {
	v.kind = kind
	v.tie = t
	return v
}

// match returns the place of the value in the text that it was read from.
func (v value) match(text string) Match {
	end := v.end()
	if v.truncated {
		end = runEnd(text, end, isBare)
	}
	return Match{Kind: v.kind, Start: v.start, End: end}
}

func (v value) matchIfSecret(text string) Match {
	if !v.isSecret() {
		return Match{}
	}
	return v.match(text)
}

// The shortest values that are taken for secrets.
const (
	minPasswordLength = 6
	minKeyLength      = 8
	minTokenLength    = 16
	// A key with no digit must be longer, since it may be a word.
	minLiteralWordLength = 12
	// Letters that are all lower case, or all upper case, must be longer still.
	minOneCaseLength = 20
)

// isSecret judges a value by its kind and its tie. Where it may as well be code or
// prose, it says no, as replacing that would mangle the notes.
func (v value) isSecret() bool {
	s := v.text
	if len(s) < minPasswordLength || v.kind == noSecret || v.kind == kindOfRecord {
		return false
	}
	if v.kind == kindLogin && v.tie > nearby && isEncodedLogin(s) {
		return true
	}
	if v.tie == nearby && !v.standsOut() {
		return false
	}
	if v.tie < assigned && (address.Matches(s) || containsAny(s, patternMarks...)) {
		return false
	}
	if !strings.ContainsFunc(s, unicode.IsLetter) && !has(s, isDigit) {
		return false
	}
	if v.kind == kindAuthorization {
		isCredentials := v.tie == certain || (v.tie > nearby && len(s) >= minLoneCredentials && isRandom(s))
		return isCredentials && consistsOf(s, isCredentialByte) && !isPlaceholder(s) && !isPhrase(s) && !isLocation(s)
	}
	if isStandIn(s) || isFormatName(s) || isLocation(s) || ticket.Matches(s) || version.Matches(s) {
		return false
	}
	if strings.Contains(s, beginKey) {
		return false // A private key has a matcher of its own.
	}

	// Where any word may stand, quotes hold names more often than values.
	v.quoted = v.quoted && (v.tie >= assigned || v.standsOut())
	looksLikeCode := !v.quoted && isExpression(s, v.tie == certain)
	switch {
	case v.kind == kindLogin:
		return v.quoted && v.tie < assigned
	case v.kind != kindPassword && v.kind != kindURLPassword:
		return !looksLikeCode && v.isKey()
	default:
		return (!looksLikeCode || isPasswordWithBrackets(s, v.tie == certain)) && v.isPassword()
	}
}

// standsOut reports whether a value looks like a secret by itself, and not like a word, a name, a hash or an id.
func (v value) standsOut() bool {
	s := v.text
	hasEscapes := has(blankEscapes(s), isSpace) || containsAny(s, `\x`, `\u`, `\U`)
	isCode := strings.Count(s, "_") > 1 || (!v.quoted && strings.ContainsAny(s, "()[]{}<>/:,"))
	if len(s) < minKeyLength || hasEscapes || isCode || isHashOrID(s) || isCryptHash(s) {
		return false
	}

	// People add a number or a symbol to a word.
	word := strings.TrimRight(s, passwordSymbols)
	hasBothCases := strings.ContainsFunc(s, unicode.IsUpper) && strings.ContainsFunc(s, unicode.IsLower)
	if has(s, isDigit) && (hasSymbolInside(s) || word != s) {
		return hasBothCases || strings.Contains(s, "!") || (looksMade(s) && !strings.Contains(s, "."))
	}
	return hasBothCases && (isWordAndNumber(word) || looksMade(s))
}

// isKey is the last step of [value.isSecret] for all kinds but passwords. These
// are made by machines, so they are expected to look random. The less the
// surroundings prove that the value is a string, the more random it must look.
func (v value) isKey() bool {
	s := v.text
	cannotBeVariable := v.tie == certain
	if len(s) < minKeyLength || !consistsOf(s, isBare) {
		return false
	}
	if isRandom(s) {
		return v.kind != kindToken || cannotBeVariable || len(s) >= minTokenLength
	}
	if strings.ContainsAny(s, "<>,") {
		return false
	}

	// Lexers, pagers and locks have tokens too, so quotes prove little for those.
	if v.kind == kindToken && !cannotBeVariable {
		return len(s) >= minTokenLength && isLowerAlnum(s) && hasLetterAndDigit(s)
	}
	if !cannotBeVariable && !v.quoted {
		return hasLetterAndDigit(s) && !isIdentifier(s)
	}

	inOneCase := consistsOf(s, isLower) || consistsOf(s, isUpper)
	if inOneCase && len(s) >= minOneCaseLength {
		return true
	}
	if cannotBeVariable && v.kind != kindToken {
		isLongWord := has(s, isLetter) && len(s) >= minLiteralWordLength && !namesASecret(s)
		return hasLetterAndDigit(s) || isLongWord
	}
	return hasLetterAndDigit(s) && !isPhrase(s)
}

// isPassword is the last step of [value.isSecret] for passwords. People choose
// those, so any word counts where the surroundings prove that it is a string.
func (v value) isPassword() bool {
	s := v.text
	if strings.ContainsAny(s, " \t") {
		// It may as well be a message, or the code between two strings.
		hasCleanEnds := isAlnum(s[0]) && isBare(s[len(s)-1])
		return hasCleanEnds && !namesASecret(s) && (v.tie == certain || (v.tie == assigned && isPassphrase(s)))
	}

	// In a table of messages, "password" is given a label such as "Password" or "密码". So
	// words are passed over if they name a secret, or are in the language around them.
	isForeign := has(s, isNonASCII)
	switch {
	case isForeign && isNatural(s):
		isString := v.tie == certain || v.quoted
		isLabel := saysPassword(s) || (v.amongForeignText && !v.isSetting)
		return isString && !isLabel && utf8.RuneCountInString(s) >= minPasswordLength
	case isForeign:
		return true
	case !has(s, isDigit) && namesASecret(s):
		return false
	case v.tie == certain || v.quoted:
		return true
	case consistsOf(s, isDigit):
		return s[0] != '0' // With a leading zero it is more often a mode or a filler, as 000000 is.
	}

	// Without quotes, superSecret99 must be told from the variables pass2 and hashBase64, and from prose.
	number := trailingDigits(s)
	hasNumberSuffix := len(number) >= 2 && !slices.Contains([]string{"16", "32", "64"}, number)
	if (!v.inCode && consistsOf(s, isAlnum) && hasNumberSuffix) || isRandom(s) || v.standsOut() {
		return true
	}
	return has(s, isLetter) && (has(s, isDigit) || hasSymbolInside(s)) && !isIdentifier(s)
}

const passwordSymbols = "!@#$%^&"

// hasSymbolInside passes over the marks that may end a sentence.
func hasSymbolInside(s string) bool {
	return strings.ContainsAny(strings.TrimRight(s[1:len(s)-1], "!"), passwordSymbols)
}

// isWordAndNumber recognises Winter2031, which is as likely a product or a date as a password.
func isWordAndNumber(s string) bool {
	const minNumberLength = 3
	number := trailingDigits(s)
	parts := segments(s)
	return len(parts) == 2 && len(number) >= minNumberLength && s == parts[0]+number
}

func isLowerAlnum(s string) bool { return consistsOf(s, isAlnum) && !has(s, isUpper) }

func hasLetterAndDigit(s string) bool { return has(s, isLetter) && has(s, isDigit) }

// isPassphrase tells three or more unrelated words from a message, which has
// the small words of a sentence.
func isPassphrase(s string) bool {
	const (
		minWords   = 3
		minLetters = 3
	)
	isOfMessage := func(word string) bool {
		isPlain := len(word) >= minLetters && consistsOf(word, isAlnum) && !isListed(word, messageWords)
		return !isPlain && !consistsOf(word, isDigit)
	}
	words := strings.Fields(s)
	if len(words) < minWords || slices.ContainsFunc(words, isOfMessage) {
		return false
	}

	// Only a sentence has a capital on its first word alone.
	return !isUpper(s[0]) || (isUpper(words[1][0]) && isUpper(words[2][0]))
}

// withBrackets matches a word, what the outermost brackets after it hold, and the rest.
var withBrackets = message.Pattern(`^([[:alnum:]]+)[(\[{](.+)[)\]}](.*)`)

// isPasswordWithBrackets tells a password such as Summer(2024)! from a call or
// an index. literal says that the tie is [certain].
func isPasswordWithBrackets(s string, literal bool) bool {
	parts := withBrackets().FindStringSubmatch(s)
	if parts == nil {
		return false
	}
	before, inside, after := parts[1], parts[2], parts[3]

	// Code goes on after a bracket with a dot, but not with a letter or a symbol.
	goesOn := after != "" && (isAlnum(after[0]) || isOneOf(after[0], "!@#$%^&*"))
	if literal && goesOn && !strings.Contains(after, ".") {
		return true
	}

	// VARCHAR(1024) and Char(1024) are types.
	if !isUpper(before[0]) || isFormatName(before) || !consistsOf(inside, isDigit) {
		return false
	}
	isYear := len(inside) == len("2024") && hasAnyPrefix(inside, "19", "200", "201", "202", "203")
	return isYear || after == "!"
}
