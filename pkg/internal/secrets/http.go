package secrets

import "strings"

// The shortest credentials that are believed, after a scheme in an
// Authorization header and where there is only one of those two signs.
const (
	minHeaderCredentials = 8
	minLoneCredentials   = 20
)

var authorizationSchemes = []string{"bearer", "basic", "token", "bot", "apikey", "negotiate", "ntlm"}

// readAuthorization reads the credentials in the value of an Authorization header, which starts at i.
func readAuthorization(text string, i int, t tie) value {
	start := nearRunEnd(text, i, func(c byte) bool { return isQuote(c) || isBackslash(c) || c == '[' })
	schemeEnd := nearRunEnd(text, start, isLetter)
	if isListed(text[start:schemeEnd], authorizationSchemes) {
		return readCredentials(text, schemeEnd, minHeaderCredentials)
	}
	return readValue(text, start).as(kindAuthorization, min(t, assigned))
}

// readCredentials reads the value after an authorization scheme that ends at i.
func readCredentials(text string, i, minLength int) value {
	start := nearRunEnd(text, i, isBlank)
	s := text[start:tokenEnd(window(text, start), start, isCredentialByte)]

	// A short one may be the next word of a sentence, as in "Basic authentication".
	looksEncoded := has(s, isDigit) || strings.HasSuffix(s, "=") || isRandom(s)
	if start == i || len(s) < minLength || (len(s) < minLoneCredentials && !looksEncoded) {
		return value{}
	}
	return value{text: s, start: start, truncated: len(s) >= lookahead-1}.as(kindAuthorization, certain)
}

func isCredentialByte(c byte) bool { return isDotted(c) || isBase64(c) || c == '~' }

// cookieHeaders are how a line says that cookies follow: in HTTP, JSON, code or a command.
var cookieHeaders = []string{"cookie:", `cookie":`, `cookie\":`, "cookie':", "--cookie "}

// isCookie reports whether a name is a cookie's: in a header, or in a record as a browser saves it.
func isCookie(text string, n name) bool {
	after := textAfter(text, n.end)
	if strings.HasPrefix(after, "=") {
		return containsAny(strings.ToLower(lineBefore(text, n.start)), cookieHeaders...)
	}
	return strings.HasPrefix(after, `",`) && strings.Contains(after, `"httpOnly"`)
}

// matchURLCredentials matches the secret in user:password@host or token@host,
// which starts at i, just after a URL's "://".
func matchURLCredentials(text string, i int) Match {
	address := text[i:nearRunEnd(text, i, isAddressByte)]
	address, _, _ = strings.Cut(address, "://")
	at := hostStart(address) - 1
	if at < 0 {
		return Match{}
	}
	user, password, _ := strings.Cut(address[:at], ":")

	// A token may stand in the user's place, alone or with a fixed word after it.
	if password == "" || password == "x-oauth-basic" {
		return matchURLToken(text, i, user)
	}
	if !isURLPassword(user, password) {
		return Match{}
	}
	return Match{Kind: kindURLPassword, Start: i + len(user) + len(":"), End: i + at}
}

// isAddressByte reports whether c can stand in a URL whose password is not escaped.
func isAddressByte(c byte) bool { return c > ' ' && !isOneOf(c, "\"`") }

// hostStart returns the position after the @ that ends the credentials of an address, or 0. That is the last
// one before the path. As a password may have slashes too, a later one counts if only it has a domain or a port.
func hostStart(address string) (start int) {
	for i := range len(address) {
		if address[i] != '@' {
			continue
		}
		host, _, hasPath := strings.Cut(address[i+1:], "/")
		if hasPath && !strings.Contains(host, "@") && strings.ContainsAny(host, ".:") {
			return i + 1
		}
		if start == 0 || !strings.Contains(address[start:i], "/") || !strings.ContainsAny(address[start:i], "?=") {
			start = i + 1
		}
	}
	return start
}

// matchAddressCredentials matches the password before the @ at i in an address that has no scheme, as in
// user:password@tcp(host) for MySQL and user/password@host for Oracle.
func matchAddressCredentials(text string, i int) Match {
	login := afterLast(lastRun(textBefore(text, i), isAddressByte), "'")
	if _, afterDriver, ok := strings.Cut(login, ":thin:"); ok {
		login = afterDriver
	}
	userEnd := strings.IndexAny(login, ":/")
	user := afterLast(login[:max(userEnd, 0)], "=(")
	isUser := user != "" && isLetter(user[0]) && consistsOf(user, isDotted) && user != "mailto"
	if !isUser || strings.Contains(login, "://") {
		return Match{}
	}

	v := value{text: login[userEnd+1:], start: i - len(login) + userEnd + 1}
	host := strings.TrimPrefix(textAfter(text, i+1), "//")
	hostEnd := runEnd(host, 0, isDotted)
	switch {
	case hasAnyPrefix(host, "tcp(", "unix("):
		v.quoted = true
		return v.as(kindURLPassword, certain).matchIfSecret(text)
	case hasAnyPrefix(host, "/", "(") && login[userEnd] == ':',
		hostEnd > 0 && !has(host[:hostEnd], isUpper) && (isLetter(host[0]) || strings.HasPrefix(host[hostEnd:], ":")):
		return v.as(kindURLPassword, nearby).matchIfSecret(text)
	default:
		return Match{}
	}
}

// isURLPassword reports whether what stands between a URL's first colon and its
// last @ is a secret.
func isURLPassword(user, password string) bool {
	const minLength = 3

	// The @ may belong to something after the host, as in host:8080?by=a@b.
	afterPort := strings.TrimLeft(password, digits)
	isPort := afterPort != password && hasAnyPrefix(afterPort, "/", "?", "#", ",", "'", "<", ")")
	if isPort || strings.ContainsAny(user, "[?#'/\\<>") {
		return false
	}

	// What has a slash or a bracket may as well be a port's name with a path, or markup.
	if strings.ContainsAny(password, "/\\<>") {
		return len(password) >= minPasswordLength && !isPlaceholder(password) && !strings.HasSuffix(password, "/") &&
			(hasLetterAndDigit(password) || looksMade(password))
	}
	return len(password) >= minLength && password != user && !isStandIn(password)
}

// matchURLToken matches the user in https://user@host, who starts at i, if that is a token.
func matchURLToken(text string, i int, user string) Match {
	const minLength = 32
	looksLikeToken := len(user) >= minLength && consistsOf(user, isAlnum) && isRandom(user) && !isPlaceholder(user)
	if !looksLikeToken || !hasAnySuffix(text[:i], "https://", "http://") {
		return Match{}
	}

	// A Sentry address holds a key that is meant to be public.
	host, _, _ := strings.Cut(textAfter(text, i)[len(user):], "/")
	if strings.Contains(host, "sentry") {
		return Match{}
	}
	return Match{Kind: kindToken, Start: i, End: i + len(user)}
}
