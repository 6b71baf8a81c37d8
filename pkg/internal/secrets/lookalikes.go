package secrets

import (
	"slices"
	"strings"
)

// isRandom reports whether s changes between digits, small letters and
// capitals more often than words and names do.
func isRandom(s string) bool {
	const (
		minChanges        = 3
		maxBytesPerChange = 7
	)

	size := 0
	changes := 0
	for i := range len(s) {
		if !isAlnum(s[i]) {
			continue
		}
		size++
		if i > 0 && isAlnum(s[i-1]) && changesClassAt(s, i) {
			changes++
		}
	}
	return changes >= minChanges && size <= changes*maxBytesPerChange
}

// changesClassAt reports whether s goes between a digit and a letter just before
// i, or from a small letter to a capital that does not start a word of camelCase.
func changesClassAt(s string, i int) bool {
	if isDigit(s[i-1]) != isDigit(s[i]) {
		return true
	}
	startsWord := i+2 < len(s) && isLower(s[i+1]) && isLower(s[i+2])
	return isLower(s[i-1]) && isUpper(s[i]) && !startsWord
}

// isPhrase reports whether s is several words joined by -, _ or dots. A word may
// end in a small number, but does not otherwise mix letters and digits.
func isPhrase(s string) bool {
	const (
		maxWordLength = 15
		maxDigits     = 2
	)

	words := 0
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == '-' || r == '_' || r == '.' }) {
		number := trailingDigits(word)
		letters := strings.TrimSuffix(word, number)
		if len(word) > maxWordLength || len(number) > maxDigits || !consistsOf(letters, isLetter) || isRandom(word) {
			return false
		}
		words++
	}
	return words > 1
}

// namesASecret reports whether s is itself a name for a secret, as a variable or
// a label is: newPassword, api-key-id, authToken.
func namesASecret(s string) bool {
	const maxPhraseLength = 19
	s = strings.ToLower(s)
	if containsAny(s, "passw", "passphrase", "pwd") || hasAnySuffix(s, "token", "key") {
		return true
	}
	return len(s) <= maxPhraseLength && isPhrase(s) && containsAny(s, "pass", "key", "token")
}

// isIdentifier tells the variables sha256Sum and db_pass2 from hunter2. s must not be empty.
func isIdentifier(s string) bool {
	const maxTrailingDigits = 2
	if !consistsOf(s, isURLSafe) || isDigit(s[0]) || len(trailingDigits(s)) > maxTrailingDigits {
		return false
	}

	isCamelCase := isLower(s[0]) && has(s, isUpper)
	return isPhrase(s) || isCamelCase || (namesASecret(s) && !isUpper(s[0]))
}

// isExpression reports whether a bare word is code. s must not be empty.
// literal is as in [value]; it makes code less likely, but does not rule it out.
func isExpression(s string, literal bool) bool {
	const maxHexNumber = 19
	if strings.HasPrefix(s, "0x") && len(s) <= maxHexNumber {
		return true
	}

	startsWithOperator := isOneOf(s[0], "&*!([{<-+@|~^")
	if !literal && (startsWithOperator || isVariableForASecret(s)) {
		return true
	}

	nameEnd := runEnd(s, 0, func(c byte) bool { return isWord(c) || c == '.' })
	name := s[:nameEnd]
	rest := s[nameEnd:]
	if hasAnyPrefix(rest, "->", "::", "?.", "!.") {
		return true
	}
	isCallOrIndex := hasAnyPrefix(rest, "(", "[", "{", "<")
	if isCallOrIndex && (!literal || !isRandom(s)) {
		return true
	}

	isFieldAccess := strings.Contains(name, ".") && !isDigit(s[0]) && !isRandom(s)
	if isFieldAccess && literal {
		// process.env.DB_PASS2 is code even there, but john.doe1 is not.
		return rest == "" && (!has(s, isDigit) || strings.Contains(s, "env"))
	}
	return isFieldAccess
}

// isVariableForASecret recognises a name such as testRSA2048PrivateKey, which
// may be mixed enough to look random.
func isVariableForASecret(s string) bool {
	isName := consistsOf(s, isWord) && isLetter(s[0]) && !isDigit(s[len(s)-1])
	return isName && (namesASecret(s) || strings.HasSuffix(s, "Secret"))
}

// isMasked reports whether a token's random part was replaced for show.
func isMasked(s string) bool { return containsAny(s, masks...) }

// isPlaceholder reports whether s refers to a secret or stands in for one. s
// must not be empty.
func isPlaceholder(s string) bool {
	if isMasked(s) || containsAny(s, templateMarks...) {
		return true
	}

	switch s[0] {
	case '$':
		// $NAME and $env:NAME are variables, and $2b$10$… is a password's hash.
		const dollarsInHash = 3
		return strings.Count(s, "$") >= dollarsInHash || !isRandom(s)
	case '<', '{', '[':
		return strings.ContainsAny(s, ">}]") || !isRandom(s)
	case '%':
		if strings.HasSuffix(s, "%") || !isRandom(s) {
			return true
		}
	}
	return isEnvironmentName(s) || hasPlaceholderWord(s)
}

// isEnvironmentName reports whether s is a name such as DB_PASSWORD.
func isEnvironmentName(s string) bool {
	return strings.Contains(s, "_") && consistsOf(s, isWord) && !has(s, isLower) && isPhrase(s)
}

func hasPlaceholderWord(s string) bool {
	lower := strings.ToLower(s)
	if containsAny(lower, placeholderWords...) {
		return true
	}
	if isRandom(s) {
		return false
	}

	saysHere := strings.HasSuffix(lower, "here") && isPhrase(s)
	saysTest := strings.HasPrefix(lower, "test") && !has(s, isDigit)
	return saysHere || saysTest || containsAny(lower, shortPlaceholderWords...)
}

// isLocation reports whether s says where a secret is kept: a path, a URL or the like.
func isLocation(s string) bool {
	if hasAnyPrefix(s, locationPrefixes...) || strings.Contains(s, "://") {
		return true
	}

	// Base64 has slashes too, but also capitals.
	couldBePath := strings.HasPrefix(s, "/") || (strings.Contains(s, "/") && !has(s, isUpper))
	return couldBePath && !isRandom(s)
}

// isFormatName reports whether s says how a secret is made or kept, as
// AES-256-GCM and 32-byte do: it has only [formatWords] and small numbers.
func isFormatName(s string) bool {
	const (
		maxLength = 40
		maxDigits = 4
	)
	if len(s) > maxLength {
		return false
	}

	isSeparator := func(r rune) bool { return strings.ContainsRune("-_/+", r) }
	hasFormatWord := false
	for part := range strings.FieldsFuncSeq(strings.ToLower(s), isSeparator) {
		word := strings.Trim(part, digits)
		if len(part)-len(word) > maxDigits {
			return false
		}
		if word == "" {
			continue
		}
		if !slices.Contains(formatWords, word) {
			return false
		}
		hasFormatWord = true
	}
	return hasFormatWord
}

// isTicket recognises the id of an issue, such as AUTH-123, and a versioned name such as Store/v1beta1.
func isTicket(s string) bool {
	project, number, _ := strings.Cut(s, "-")
	name, version, _ := strings.Cut(s, "/v")
	isIssue := number != "" && consistsOf(project, isUpper) && consistsOf(number, isDigit)
	isVersioned := version != "" && isDigit(version[0]) && consistsOf(name, isLetter) && len(version) <= len("1alpha10")
	return isIssue || isVersioned
}

func isCommonWord(s string) bool { return slices.Contains(commonWords, strings.ToLower(s)) }
