package secrets

import (
	"slices"
	"strings"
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

// isSecret judges a value that was given to a name such as "password" or "api_key". The
// kind is what that name suggests. Where the value may as well be code or prose, it says
// no, as replacing that would mangle the notes.
func (v value) isSecret(kind string) bool {
	s := v.text
	if kind == kindLogin {
		return isEncodedLogin(s)
	}
	if len(s) < minPasswordLength || !has(s, isAlnum) {
		return false
	}
	if isPlaceholder(s) || isCommonWord(s) || isFormatName(s) || isLocation(s) || isTicket(s) {
		return false
	}
	if strings.Contains(s, beginKey) {
		return false // A private key has a matcher of its own.
	}

	looksLikeCode := !v.quoted && isExpression(s, v.cannotBeVariable)
	if kind != kindPassword {
		return !looksLikeCode && v.isKey(kind)
	}
	if looksLikeCode && !isPasswordWithBrackets(s, v.cannotBeVariable) {
		return false
	}
	return v.isPassword()
}

// isKey is the last step of [value.isSecret] for all kinds but passwords. These
// are made by machines, so they are expected to look random. The less the
// surroundings prove that the value is a string, the more random it must look.
func (v value) isKey(kind string) bool {
	s := v.text
	if len(s) < minKeyLength || !consistsOf(s, isBare) {
		return false
	}
	if isRandom(s) {
		return kind != kindToken || v.cannotBeVariable || len(s) >= minTokenLength
	}
	if strings.ContainsAny(s, "<>,") {
		return false
	}

	// Lexers, pagers and locks have tokens too, so quotes prove little for those.
	if kind == kindToken && !v.cannotBeVariable {
		isLowerAlnum := consistsOf(s, isAlnum) && !has(s, isUpper)
		return len(s) >= minTokenLength && isLowerAlnum && hasLetterAndDigit(s)
	}
	if !v.cannotBeVariable && !v.quoted {
		return hasLetterAndDigit(s) && !isIdentifier(s)
	}

	inOneCase := consistsOf(s, isLower) || consistsOf(s, isUpper)
	if inOneCase && len(s) >= minOneCaseLength {
		return true
	}
	if v.cannotBeVariable && kind != kindToken {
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
		return v.isPasswordWithBlanks()
	}

	// In a table of messages, "password" is given a label such as "Password" or "密码". So a
	// value without digits is passed over if it names a secret, or is not ASCII.
	isLabel := !has(s, isDigit) && (namesASecret(s) || has(s, isNonASCII))
	switch {
	case isLabel:
		return false
	case v.cannotBeVariable || v.quoted:
		return true
	default:
		return v.isBarePassword()
	}
}

// isPasswordWithBlanks tells a password from a message, and from the code
// between two strings.
func (v value) isPasswordWithBlanks() bool {
	s := v.text
	hasCleanEnds := isAlnum(s[0]) && isBare(s[len(s)-1])
	if !hasCleanEnds || namesASecret(s) {
		return false
	}
	return v.cannotBeVariable || isPassphrase(s)
}

// isBarePassword tells a password without quotes from a variable or a word of prose.
func (v value) isBarePassword() bool {
	s := v.text
	// A number with a leading zero is more often a mode or a filler, as 000000 is.
	if consistsOf(s, isDigit) {
		return !strings.HasPrefix(s, "0")
	}
	if !v.inCode && consistsOf(s, isAlnum) && hasNumberSuffix(s) {
		return true
	}
	if isRandom(s) {
		return true
	}

	hasSymbolInside := strings.ContainsAny(s[1:len(s)-1], "!@#$%^&")
	return has(s, isLetter) && (has(s, isDigit) || hasSymbolInside) && !isIdentifier(s)
}

func hasLetterAndDigit(s string) bool { return has(s, isLetter) && has(s, isDigit) }

// bitSizes are the numbers that names in code often end in.
var bitSizes = []string{"16", "32", "64"}

// hasNumberSuffix tells superSecret99 from the variables pass2 and hashBase64.
func hasNumberSuffix(s string) bool {
	number := trailingDigits(s)
	return len(number) >= 2 && !slices.Contains(bitSizes, number)
}

// isPassphrase tells three or more unrelated words from a message, which has
// the small words of a sentence.
func isPassphrase(s string) bool {
	const minWords = 3
	words := strings.Fields(s)
	if len(words) < minWords {
		return false
	}
	for _, word := range words {
		if !isPassphraseWord(word) {
			return false
		}
	}

	// Only a sentence has a capital on its first word alone.
	if isUpper(s[0]) {
		return isUpper(words[1][0]) && isUpper(words[2][0])
	}
	return true
}

func isPassphraseWord(word string) bool {
	const minLetters = 3
	if consistsOf(word, isDigit) {
		return true
	}
	return len(word) >= minLetters && consistsOf(word, isAlnum) && !slices.Contains(messageWords, strings.ToLower(word))
}

// isPasswordWithBrackets tells a password such as Summer(2024)! from a call or
// an index. literal is [value.cannotBeVariable].
func isPasswordWithBrackets(s string, literal bool) bool {
	opening := strings.IndexAny(s, "([{")
	closing := strings.LastIndexAny(s, ")]}")
	if opening < 1 || closing <= opening+1 {
		return false
	}
	before := s[:opening]
	inside := s[opening+1 : closing]
	after := s[closing+1:]
	if !consistsOf(before, isAlnum) {
		return false
	}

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
