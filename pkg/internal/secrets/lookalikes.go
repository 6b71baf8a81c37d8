package secrets

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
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

// segments splits s into numbers, runs of capitals, and words in lower case with the capital before them.
func segments(s string) (parts []string) {
	for i := 0; i < len(s); {
		end := runeRunEnd(s, i, unicode.IsDigit)
		if end == i {
			end = runeRunEnd(s, i, unicode.IsUpper)
			_, last := utf8.DecodeLastRuneInString(s[i:end])
			if wordEnd := runeRunEnd(s, end, unicode.IsLower); wordEnd > end && end-last > i {
				end -= last
			} else {
				end = wordEnd
			}
		}
		if end > i {
			parts = append(parts, s[i:end])
		}
		i = max(end, i+1)
	}
	return parts
}

// looksMade reports whether s is mostly short pieces that cannot be spoken, as a generated password is. Names
// such as PBKDF2WithHmacSHA256 and X509Certificate2 are too mixed for [isRandom] to tell.
func looksMade(s string) bool {
	const (
		minPieces          = 4
		minWordLength      = 3
		maxLettersPerVowel = 6
	)
	isVowel := func(c byte) bool { return isOneOf(c, "aeiouyAEIOU") || isNonASCII(c) }
	pieces := segments(s)
	// Each letter of a word speaks for a name, and other pieces against one. Lone digits and
	// pieces with no vowel weigh most.
	score := 0
	for _, piece := range pieces {
		vowels := len(lists.Filter([]byte(piece), isVowel))
		canBeSpoken := len(piece) <= vowels*maxLettersPerVowel && piece != strings.ToUpper(piece)
		switch {
		case canBeSpoken && len(piece) >= minWordLength:
			score -= len(piece)
		case !canBeSpoken && has(piece, isLower):
			score += len(piece) + minWordLength
		case !canBeSpoken && isDigit(piece[0]) && len(piece) == 1:
			score += 2
		case !canBeSpoken:
			score++
		}
	}
	return len(pieces) >= minPieces && !isPhrase(s) && (score > 0 || 2*len(pieces) > len(s))
}

// isNatural reports whether s, which has letters outside ASCII, is spelled as the words of a language are.
func isNatural(s string) bool {
	if hasSymbolInside(s) || len(trailingDigits(strings.TrimRight(s, passwordSymbols))) > 1 {
		return false
	}
	isProse := strings.ContainsFunc(s, isUncased)
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !isCased(r) && !unicode.IsDigit(r) }) {
		// Chinese and the like put no blanks around the names that they quote.
		if parts := segments(word); len(parts) > 1 && (!isProse || len(parts) > 3) {
			return false
		}
	}
	return true
}

// address matches a reference such as Class#method, a mail address, and a login at a host.
var address = message.Pattern(`^(?:[A-Za-z]*#[A-Za-z]*|[^#@]*@[\w.-]*\.[a-z]*)$`)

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
	if containsAny(s, "passw", "pwd") || saysPassword(s) || hasAnySuffix(s, "token", "key") {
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
// literal says that the tie is [certain]; it makes code less likely, but does not rule it out.
func isExpression(s string, literal bool) bool {
	const maxHexNumber = 19
	if strings.HasPrefix(s, "0x") && len(s) <= maxHexNumber {
		return true
	}

	// A variable for a secret, such as testRSA2048PrivateKey, may be mixed enough to look random.
	isName := consistsOf(s, isWord) && isLetter(s[0]) && !isDigit(s[len(s)-1])
	isVariable := isName && (namesASecret(s) || strings.HasSuffix(s, "Secret"))
	startsWithOperator := isOneOf(s[0], "&*!([{<-+@|~^)]}")
	if !literal && (startsWithOperator || isVariable) {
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
		// $NAME and $env:NAME are variables.
		return isCryptHash(s) || !isRandom(s)
	case '<', '{', '[':
		return strings.ContainsAny(s, ">}]") || !isRandom(s)
	case '%':
		if strings.HasSuffix(s, "%") || !isRandom(s) {
			return true
		}
	}

	lower := strings.ToLower(s)
	isEnvironmentName := strings.Contains(s, "_") && consistsOf(s, isWord) && !has(s, isLower) && isPhrase(s)
	if isEnvironmentName || containsAny(lower, placeholderWords...) {
		return true
	}
	saysHere := strings.HasSuffix(lower, "here") && isPhrase(s)
	saysTest := strings.HasPrefix(lower, "test") && !has(s, isDigit)
	return !isRandom(s) && (saysHere || saysTest || containsAny(lower, shortPlaceholderWords...))
}

// isCryptHash recognises a password's hash such as $2b$10$….
func isCryptHash(s string) bool { return strings.Count(s, "$") >= len("$$$") }

// isLocation reports whether s says where a secret is kept: a path, a URL or the like.
func isLocation(s string) bool {
	if hasAnyPrefix(s, locationPrefixes...) || strings.Contains(s, "://") {
		return true
	}

	// Base64 has slashes too, but also capitals, and no file's extension.
	file, _, _ := strings.Cut(afterLast(s, "/"), ":")
	extension := strings.TrimPrefix(path.Ext(file), ".")
	hasOnlyNames := consistsOf(s, func(c byte) bool { return isDotted(c) || isOneOf(c, "/:") })
	if hasOnlyNames && strings.Contains(s, "/") && extension != "" && consistsOf(extension, isLower) {
		return true
	}
	couldBePath := strings.HasPrefix(s, "/") || (strings.Contains(s, "/") && !has(s, isUpper))
	return couldBePath && !isRandom(s)
}

// version matches a package's version or a range of them, such as ^1.7.1.
var version = message.Pattern(`^[~^<>=v]*\d*\.\d*\.\d*$`)

// isFormatName reports whether s says how a secret is made or kept, as
// AES-256-GCM and 32-byte do: it has only [formatWords] and small numbers.
func isFormatName(s string) bool {
	const (
		maxLength = 40
		maxDigits = 4
	)
	isNameByte := func(c byte) bool { return isAlnum(c) || isOneOf(c, "-_/+") }
	if len(s) > maxLength || !has(s, isLetter) || !consistsOf(s, isNameByte) {
		return false
	}
	isOther := func(part string) bool {
		isNumber := len(part) <= maxDigits && consistsOf(part, isDigit)
		return !isNumber && !isListed(part, formatWords) && !isDerived(part)
	}
	// A capital may start a word, as in HmacSHA256, or not, as in ChaCha20.
	return !slices.ContainsFunc(segments(s), isOther) || !slices.ContainsFunc(segments(strings.ToLower(s)), isOther)
}

// ticket matches the id of an issue, such as AUTH-123, and a versioned name such as Store/v1beta1.
var ticket = message.Pattern(`^(?:[A-Z]*-\d+|[A-Za-z]*/v\d[[:ascii:]]{0,7})$`)

// isStandIn reports whether s is a placeholder, or one of [commonWords]. s must not be empty.
func isStandIn(s string) bool { return isPlaceholder(s) || isListed(s, commonWords) }

// isEncoded tells base64 from a row of numbers, words or hashes.
func isEncoded(s string) bool { return has(s, isUpper) && has(s, isLower) && isRandom(s) }

// isHashOrID reports whether s has only hexadecimal digits and dashes.
func isHashOrID(s string) bool { return strings.Trim(s, hexDigits+"-") == "" }
