package secrets

import "strings"

// The kinds of secret that only their context gives away.
const (
	kindPassword      = "password"
	kindSecret        = "secret"
	kindAPIKey        = "api-key"
	kindToken         = "token"
	kindAuthorization = "authorization"
)

// endings maps how a name ends, in lower case without - and _, to the kind of
// its value. The first that fits counts; an empty kind means no secret.
var endings = []struct{ ending, kind string }{
	{"password", kindPassword}, {"passwd", kindPassword}, {"passphrase", kindPassword},
	{"secret", kindSecret}, {"secretkey", kindSecret}, {"secretaccesskey", kindSecret}, {"secretkeybase", kindSecret},
	{"privatekey", kindToken}, {"encryptionkey", kindSecret}, {"signingkey", kindToken}, {"masterkey", kindSecret},
	{"apikey", kindAPIKey}, {"accesskey", kindAPIKey}, {"authkey", kindAPIKey}, {"appkey", kindAPIKey}, {"accountkey", kindAPIKey},
	{"pagetoken", ""}, {"nexttoken", ""}, {"continuationtoken", ""}, {"synctoken", ""}, {"keytoken", ""},
	{"token", kindToken},
	{"authorization", kindAuthorization},
}

// kindOfName returns the kind of secret that a variable of this name holds.
func kindOfName(name string) string {
	var buffer [len("continuationtoken")]byte // the longest ending
	start := len(buffer)
	for i := len(name) - 1; i >= 0 && start > 0; i-- {
		if isAlnum(name[i]) {
			start--
			buffer[start] = name[i] | 0x20
		}
	}
	folded := buffer[start:]
	for _, e := range endings {
		if n := len(folded) - len(e.ending); n >= 0 && folded[n] == e.ending[0] && string(folded[n:]) == e.ending {
			return e.kind
		}
	}
	if strings.HasSuffix(name, "_PASS") || strings.HasSuffix(name, "_PWD") || name == "Pwd" {
		return kindPassword
	}
	return ""
}

// nameBefore returns the name that ends at i, less its quotes or emphasis.
func nameBefore(text string, i int) (name, kind string) {
	before := text[max(0, i-80):i]
	end := len(before)
	for end > 0 && (isBlank(before[end-1]) || isQuote(before[end-1]) || before[end-1] == '\\' || before[end-1] == '*' ||
		before[end-1] == ']' && end > 1 && isQuote(before[end-2])) {
		end--
	}
	if end > 0 && before[end-1] >= 128 {
		switch before = before[:end]; {
		case strings.HasSuffix(before, "密码"), strings.HasSuffix(before, "口令"):
			return "", kindPassword
		case strings.HasSuffix(before, "密钥"), strings.HasSuffix(before, "秘钥"), strings.HasSuffix(before, "令牌"):
			return "", kindToken
		}
		return "", ""
	}
	start := end
	for start > 0 && isURLSafe(before[start-1]) {
		start--
	}
	// In ${DB_PASSWORD:?unset} and the like, no value follows.
	if end-start < 3 || strings.HasSuffix(before[:start], "${") {
		return "", ""
	}
	if strings.EqualFold(before[start:end], "key") && strings.HasSuffix(before[:start], " ") {
		// In prose a name has several words. A private or signing key is mostly
		// given by its fingerprint there.
		if kind := kindOfName(before[:end]); kind != kindToken {
			return before[start:end], kind
		}
	}
	return before[start:end], kindOfName(before[start:end])
}

// assigned matches the value after the :, = or Chinese "is" at text[i:after], if the name
// before it calls for a secret.
func assigned(text string, i, after int) Match {
	name, kind := nameBefore(text, i)
	if kind == "" && name != "" && text[i] == '=' {
		return sessionCookie(text, i, name)
	}
	if kind == "" {
		return Match{}
	}
	operator := text[i:after]
	switch rest := text[after:]; {
	case operator == ":" && strings.HasPrefix(rest, "="), operator == "=" && strings.HasPrefix(rest, ">"):
		after++
	case strings.HasPrefix(rest, "="), strings.HasPrefix(rest, ":"):
		return Match{} // a comparison, or a path in Rust or C++
	case strings.HasPrefix(rest, "** "), operator == "：" && strings.HasPrefix(rest, "**") && strings.Count(lineBefore(text, i), "**")%2 == 1:
		after += 2
	}
	start := span(window(text, after), after, isBlank)
	if kind == kindAuthorization {
		return authorization(text, start)
	}
	v := readValue(text, start)
	shell := operator == "=" && start == i+1 && !isBlank(text[i-1])
	capitals := name != "" && !some(name, isLower)
	startsLine := i == len(name) || text[i-len(name)-1] == '\n'
	v.literal = shell && (capitals || strings.HasPrefix(name, "--") || startsLine && v.endsLine(text)) ||
		operator == ":" && capitals && strings.Contains(name, "_") && v.endsLine(text)
	if query := i - len(name) - 1; shell && !v.quoted && query >= 0 && (text[query] == '?' || text[query] == '&') {
		field, _, more := strings.Cut(v.text, "&")
		v.text, v.partial = field, v.partial && !more
	}
	if operator == ":" && start == after && !v.quoted && name != "" && !isQuote(text[i-1]) && kind != kindPassword && !isRandom(v.text) {
		return Match{} // an ARN, a scope or a cache key
	}
	return v.match(text, kind)
}

// flagValue matches the value in `--password value` and `curl -u user:value`.
func flagValue(text string, i int) Match {
	if strings.HasPrefix(text[i:], "-p") {
		return mysqlPassword(text, i)
	}
	end := span(window(text, i), i, isURLSafe)
	if end == len(text) || text[end] != ' ' {
		return Match{}
	}
	name := text[i:end]
	if name == "-u" || name == "--user" {
		v := readValue(text, end+1)
		if user, password, ok := strings.Cut(v.text, ":"); ok && !strings.Contains(user, "[") && strings.Contains(lineBefore(text, i), "curl ") {
			v.start, v.text, v.literal = v.start+len(user)+1, password, true
			return v.match(text, kindPassword)
		}
	}
	if kind := kindOfName(name); kind != "" && kind != kindAuthorization && strings.HasPrefix(name, "--") {
		return readValue(text, end+1).match(text, kind)
	}
	return Match{}
}

// authorization matches the credentials in the value of such a header.
func authorization(text string, i int) Match {
	i = span(window(text, i), i, func(c byte) bool { return isQuote(c) || c == '\\' || c == '[' })
	end := span(window(text, i), i, isLetter)
	switch strings.ToLower(text[i:end]) {
	case "bearer", "basic", "token", "bot", "apikey", "negotiate", "ntlm":
		return credentials(text, end, 8)
	}
	if v := readValue(text, i); len(v.text) >= 20 && isRandom(v.text) {
		return v.match(text, kindAuthorization)
	}
	return Match{}
}

// bearer matches a token after that word, wherever it stands.
func bearer(text string, i int) Match { return credentials(text, i, 20) }

// credentials matches the blank and the value after an authorization scheme.
func credentials(text string, i, minLength int) Match {
	start := span(window(text, i), i, isBlank)
	if start == i || start == len(text) {
		return Match{}
	}
	class := func(c byte) bool { return isDotted(c) || isBase64(c) || c == '~' }
	s := strings.TrimRight(text[start:span(window(text, start), start, class)], ".")
	if len(s) < minLength || isPlaceholder(s) || isPhrase(s) || len(s) < 20 && !some(s, isDigit) && !strings.HasSuffix(s, "=") && !isRandom(s) {
		return Match{}
	}
	end := start + len(strings.TrimRight(text[start:span(text, start, class)], "."))
	return named(text, Match{Kind: kindAuthorization, Start: start, End: end})
}

// urlPassword matches the password in user:password@host, which starts at i.
func urlPassword(text string, i int) Match {
	end := span(window(text, i), i, func(c byte) bool {
		return c > ' ' && c < 127 && c != '/' && c != '\\' && c != '"' && c != '`' && c != '<' && c != '>'
	})
	at := strings.LastIndexByte(text[i:end], '@')
	if at < 0 {
		return Match{}
	}
	user, password, _ := strings.Cut(text[i:i+at], ":")
	// A token may stand in the user's place, alone or with a fixed word after it.
	if password == "" || password == "x-oauth-basic" {
		return urlUser(text, i, user)
	}
	// In host:8080?by=a@b, what follows the colon is a port.
	port := span(password, 0, isDigit)
	if port > 0 && port < len(password) && strings.IndexByte("?#,'", password[port]) >= 0 || strings.ContainsAny(user, "[?#'") {
		return Match{}
	}
	if len(password) < 3 || password == user || isPlaceholder(password) || isCommonWord(password) {
		return Match{}
	}
	return named(text, Match{Kind: "url-password", Start: i + len(user) + 1, End: i + at})
}

// named gives m the vendor's kind, if it is a vendor's token.
func named(text string, m Match) Match {
	if t := token(text, m.Start); t.Kind != "" {
		m.Kind, m.End = t.Kind, max(m.End, t.End)
	}
	return m
}
