package secrets

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/message"
)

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
