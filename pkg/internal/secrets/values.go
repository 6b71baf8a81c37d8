package secrets

import "strings"

// value is what was given to a name.
type value struct {
	text  string
	start int
	// quoted is set if it stood in quotes, and literal if it stood where a
	// bare word cannot be a variable, as in NAME=word.
	quoted, literal bool
	// partial is set if it goes on past the lookahead.
	partial bool
	// listed is set if the punctuation of code follows it.
	listed bool
}

func isBare(c byte) bool { return c > ' ' && c < 127 && !isQuote(c) && c != '\\' }

// readValue reads the quoted string or the bare word at i.
func readValue(text string, i int) value {
	near := window(text, i)
	// In JSON, such as a log, the quotes of the code inside are escaped.
	opening := span(near, i, func(c byte) bool { return c == '\\' })
	if opening < len(near) && isQuote(near[opening]) {
		quote, start := near[i:opening+1], opening+1
		line, _, cut := strings.Cut(near[start:], "\n")
		if end := closingQuote(line, quote); end >= 0 {
			return value{text: line[:end], start: start, quoted: true}
		}
		if cut || len(near) == len(text) {
			return value{start: start}
		}
		i = start
	}
	word := near[i:span(near, i, isBare)]
	if n := strings.IndexByte(word, ';'); n >= 0 && (n+1 == len(word) || strings.Contains(word[n:], "=")) {
		word = word[:n] // the end of a statement, or of a connection string's field
	}
	if n := strings.IndexByte(word, '&'); n > 0 && strings.HasPrefix(word[span(word, n+1, isWord):], "=") {
		word = word[:n] // the next field of a form
	}
	word = strings.TrimSuffix(strings.TrimRight(word, ".,:"), "**")
	if !strings.ContainsAny(word, "([{") {
		word = strings.TrimRight(word, ")]}")
	}
	after := i + len(word)
	listed := after < len(text) && strings.IndexByte(",;)}", text[after]) >= 0
	return value{text: word, start: i, listed: listed, partial: len(near) < len(text) && i+len(word) >= len(near)-4}
}

func closingQuote(line, quote string) int {
	for i := 0; i < len(line); i++ {
		if strings.HasPrefix(line[i:], quote) {
			return i
		}
		if line[i] == '\\' {
			i++
		}
	}
	return -1
}

func (v value) end() int { return v.start + len(v.text) }

func (v value) endsLine(text string) bool {
	return v.quoted || v.end() == len(text) || text[v.end()] == '\n' || text[v.end()] == '\r'
}

// match returns the value as a secret of the given kind, if it can be one.
func (v value) match(text, kind string) Match {
	if !v.isSecret(kind) {
		return Match{}
	}
	end := v.end()
	if v.partial {
		end = span(text, end, isBare)
	}
	return named(text, Match{Kind: kind, Start: v.start, End: end})
}

func (v value) isSecret(kind string) bool {
	s := v.text
	switch {
	case len(s) < 6, !some(s, isAlnum), isPlaceholder(s), isCommonWord(s), isFormat(s), isLocation(s), strings.Contains(s, beginKey):
		return false
	case !v.quoted && isCode(s, v.literal) && (kind != kindPassword || !isBracketed(s, v.literal)):
		return false
	case kind == kindPassword:
		return v.isPassword()
	case !every(s, isBare) || len(s) < 8 || strings.ContainsAny(s, "<>,") && !isRandom(s):
		return false
	case (v.literal || v.quoted && kind != kindToken) && len(s) >= 20 && (every(s, isLower) || every(s, isUpper)):
		return true
	case v.literal && kind != kindToken:
		return some(s, isLetter) && (some(s, isDigit) || len(s) >= 12 && !echoesName(s) || isRandom(s))
	case kind == kindToken && !v.literal:
		// Lexers, pagers and locks have tokens too.
		return len(s) >= 16 && (isRandom(s) || every(s, isAlnum) && some(s, isDigit) && some(s, isLower) && !some(s, isUpper))
	case v.quoted || v.literal:
		return isRandom(s) || some(s, isDigit) && some(s, isLetter) && !isPhrase(s)
	}
	return isRandom(s) || some(s, isDigit) && some(s, isLetter) && !isIdentifier(s)
}

func (v value) isPassword() bool {
	s := v.text
	switch {
	case strings.ContainsAny(s, " \t"):
		// A message, or the code between two strings, unless it is a setting.
		return !echoesName(s) && isAlnum(s[0]) && isBare(s[len(s)-1]) && (v.literal || isPassphrase(s))
	case !some(s, isDigit) && (echoesName(s) || some(s, func(c byte) bool { return c >= 128 })):
		return false // the name of a field, or its translation
	case v.literal || v.quoted:
		return true
	case every(s, isDigit):
		return !strings.HasPrefix(s, "0")
	case !v.listed && every(s, isAlnum) && hasNumberSuffix(s):
		return true
	}
	return isRandom(s) || !isIdentifier(s) && some(s, isLetter) && (some(s, isDigit) || strings.ContainsAny(s[1:len(s)-1], "!@#$%^&"))
}

// hasNumberSuffix tells superSecret99 from the variables pass2 and hashBase64.
func hasNumberSuffix(s string) bool {
	digits := s[len(strings.TrimRight(s, "0123456789")):]
	return len(digits) >= 2 && digits != "16" && digits != "32" && digits != "64"
}

// isPassphrase tells three or more unrelated words from a message, which has
// the small words of a sentence.
func isPassphrase(s string) bool {
	const sentence = " the and for not must should can cannot was are has have too this that with from your you will does when least only than " +
		"enter type set use see ask new old same wrong bad empty blank short long weak strong required optional invalid incorrect missing " +
		"characters chars letters digits length field value string user account login stored hashed encrypted match leave please failed "
	words := strings.Fields(s)
	for _, word := range words {
		if len(word) < 3 && !every(word, isDigit) || !every(word, isAlnum) || strings.Contains(sentence, " "+strings.ToLower(word)+" ") {
			return false
		}
	}
	// Only a sentence has a capital on its first word alone.
	return len(words) >= 3 && (!isUpper(s[0]) || isUpper(words[1][0]) && isUpper(words[2][0]))
}

// isBracketed tells a password such as Summer(2024)! from a call or an index.
func isBracketed(s string, literal bool) bool {
	open, shut := strings.IndexAny(s, "([{"), strings.LastIndexAny(s, ")]}")
	if open < 1 || shut <= open+1 || !every(s[:open], isAlnum) {
		return false
	}
	inside, after := s[open+1:shut], s[shut+1:]
	if literal && after != "" && (isAlnum(after[0]) || strings.IndexByte("!@#$%^&*", after[0]) >= 0) && !strings.Contains(after, ".") {
		return true
	}
	// VARCHAR(1024) and Char(1024) are types.
	year := len(inside) == 4 && every(inside, isDigit) && (inside[:2] == "19" || inside[:3] == "200" || inside[:3] == "201" || inside[:3] == "202")
	return isUpper(s[0]) && !isFormat(s[:open]) && (year || every(inside, isDigit) && after == "!")
}

// isFormat reports whether s says how a secret is made or kept, as AES-256-GCM
// and 32-byte do.
func isFormat(s string) bool {
	const terms = " aes gcm cbc ctr ccm siv xts des rsa oaep pss ecdsa ecdh ed curve hmac sha md hs rs es ps chacha xchacha poly pkcs pbkdf hkdf " +
		"argon2id bcrypt scrypt kms pem jwt oauth uuid uuidv base base64url hex utf bit bits byte bytes char chars character characters digit " +
		"varchar nvarchar varchar2 string random encoded encrypted hashed signed salted derived "
	if len(s) > 40 {
		return false
	}
	found := false
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), func(r rune) bool { return strings.ContainsRune("-_/+", r) }) {
		letters := strings.Trim(word, "0123456789")
		if len(word)-len(letters) > 4 || letters != "" && !strings.Contains(terms, " "+letters+" ") {
			return false
		}
		found = found || letters != ""
	}
	return found
}

// isCode reports whether a bare word is an expression.
func isCode(s string, literal bool) bool {
	if strings.IndexByte("&*!([{<-+@|~^", s[0]) >= 0 && !literal || strings.HasPrefix(s, "0x") && len(s) < 20 {
		return true
	}
	if !literal && every(s, isWord) && isLetter(s[0]) && !isDigit(s[len(s)-1]) && (echoesName(s) || strings.HasSuffix(s, "Secret")) {
		return true // testRSA2048PrivateKey
	}
	name := span(s, 0, func(c byte) bool { return isWord(c) || c == '.' })
	if rest := s[name:]; rest != "" && (strings.IndexByte("([{<", rest[0]) >= 0 && (!literal || !isRandom(s)) ||
		strings.HasPrefix(rest, "->") || strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "?.") || strings.HasPrefix(rest, "!.")) {
		return true
	}
	return strings.Contains(s[:name], ".") && !isDigit(s[0]) && (!literal || name == len(s) && (!some(s, isDigit) || strings.Contains(s, "env"))) && !isRandom(s)
}

// isIdentifier tells sha256Sum and db_pass2 from hunter2.
func isIdentifier(s string) bool {
	if !every(s, isURLSafe) || isDigit(s[0]) {
		return false
	}
	if digits := len(s) - len(strings.TrimRight(s, "0123456789")); digits >= 3 {
		return false
	}
	return isPhrase(s) || isLower(s[0]) && some(s, isUpper) || echoesName(s) && !isUpper(s[0])
}

// isPhrase reports whether s is words joined by - or _, none of which mixes
// letters and digits but at its end.
func isPhrase(s string) bool {
	words := 0
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == '-' || r == '_' || r == '.' }) {
		letters := strings.TrimRight(word, "0123456789")
		if len(word)-len(letters) > 2 || len(word) > 15 || !every(letters, isLetter) || isRandom(word) {
			return false
		}
		words++
	}
	return words > 1
}

// isRandom reports whether s changes between digits, small letters and
// capitals more often than words and names do.
func isRandom(s string) bool {
	changes, size := 0, 0
	for i := range len(s) {
		if !isAlnum(s[i]) {
			continue
		}
		size++
		if i == 0 || !isAlnum(s[i-1]) {
			continue
		}
		// A capital before small letters is how a word starts.
		startsWord := isUpper(s[i]) && i+2 < len(s) && isLower(s[i+1]) && isLower(s[i+2])
		if isDigit(s[i]) != isDigit(s[i-1]) || isLower(s[i-1]) && isUpper(s[i]) && !startsWord {
			changes++
		}
	}
	return changes >= 3 && changes*7 >= size
}

func containsAny(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}

func echoesName(s string) bool {
	s = strings.ToLower(s)
	return containsAny(s, "passw", "passphrase", "pwd") || isPhrase(s) && containsAny(s, "pass", "key", "token") && len(s) < 20 ||
		strings.HasSuffix(s, "token") || strings.HasSuffix(s, "key")
}

// isMasked reports whether a token's random part was replaced for show.
func isMasked(s string) bool {
	return containsAny(s, "xxxxxx", "XXXXXX", "EXAMPLE", "REDACTED", "00000000000000000000")
}

// isPlaceholder reports whether s refers to a secret or stands in for one.
func isPlaceholder(s string) bool {
	switch {
	case isMasked(s), containsAny(s, "${", "$(", "{{", "#{", "***", "...", "…", "•••"):
		return true
	case s[0] == '$':
		// $NAME and $env:NAME, and $2b$10$..., which is a password's hash.
		return strings.Count(s, "$") >= 3 || !isRandom(s)
	case strings.IndexByte("<{[", s[0]) >= 0:
		return strings.ContainsAny(s, ">}]") || !isRandom(s)
	case s[0] == '%' && (strings.HasSuffix(s, "%") || !isRandom(s)):
		return true
	case strings.Contains(s, "_") && !some(s, isLower) && every(s, isWord) && isPhrase(s):
		return true // the name of a variable
	}
	lower := strings.ToLower(s)
	if containsAny(lower, "example", "placeholder", "changeme", "change-me", "change_me", "changeit", "redacted", "replace") {
		return true
	}
	return !isRandom(s) && (containsAny(lower, "your", "dummy", "fake", "sample", "xxx", "%s", "%v", "%q") ||
		strings.HasSuffix(lower, "here") && isPhrase(s) || strings.HasPrefix(lower, "test") && !some(s, isDigit))
}

// isLocation reports whether s says where a secret is kept.
func isLocation(s string) bool {
	for _, prefix := range []string{"./", "../", "~/", "arn:", "urn:", "env:", "file:", "vault:", "sha256:", "sha512:", "ENC["} {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return strings.Contains(s, "://") || strings.Contains(s, "/") && (s[0] == '/' || !some(s, isUpper)) && !isRandom(s)
}

// isCommonWord reports whether s is a type, a setting, or a default that
// protects nothing.
func isCommonWord(s string) bool {
	switch strings.ToLower(s) {
	case "pass", "pwd", "password", "passwd", "passphrase", "secret", "token", "apikey", "key", "mysecret", "mypassword", "mypass",
		"admin", "root", "user", "guest", "test", "foo", "bar", "baz", "postgres", "mysql", "redis", "default",
		"required", "optional", "missing", "invalid", "incorrect", "unknown", "undefined", "hidden", "masked", "secure",
		"enabled", "disabled", "unchanged", "prompt", "inherit", "string", "boolean", "number", "object",
		"base64", "base32", "bytes32", "uint16", "uint32", "uint64", "float32", "float64", "uint8array",
		"argon2", "argon2id", "bcrypt", "scrypt", "pbkdf2", "sha256", "sha512", "sha-256", "aes256", "aes-256", "oauth2", "ed25519":
		return true
	}
	return false
}
