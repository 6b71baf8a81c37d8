package secrets

import (
	"slices"
	"strings"
)

// The shortest credentials that are believed, after a scheme in an
// Authorization header and where there is only one of those two signs.
const (
	minHeaderCredentials = 8
	minLoneCredentials   = 20
)

var authorizationSchemes = []string{"bearer", "basic", "token", "bot", "apikey", "negotiate", "ntlm"}

// matchAuthorization matches the credentials in the value of an Authorization
// header, which starts at i.
func matchAuthorization(text string, i int) Match {
	start := nearRunEnd(text, i, func(c byte) bool { return isQuote(c) || isBackslash(c) || c == '[' })
	schemeEnd := nearRunEnd(text, start, isLetter)
	if slices.Contains(authorizationSchemes, strings.ToLower(text[start:schemeEnd])) {
		return matchCredentials(text, schemeEnd, minHeaderCredentials)
	}

	v := readValue(text, start)
	if len(v.text) < minLoneCredentials || !isRandom(v.text) {
		return Match{}
	}
	return v.matchAs(kindAuthorization, text)
}

// matchBearerToken matches a token after the word Bearer, which ends at i and
// need not stand in a header.
func matchBearerToken(text string, i int) Match { return matchCredentials(text, i, minLoneCredentials) }

// matchCredentials matches the value after an authorization scheme that ends at i.
func matchCredentials(text string, i, minLength int) Match {
	start := nearRunEnd(text, i, isBlank)
	if start == i {
		return Match{}
	}

	s := text[start:tokenEnd(window(text, start), start, isCredentialByte)]
	if len(s) < minLength || isPlaceholder(s) || isPhrase(s) {
		return Match{}
	}

	// A short one may be the next word of a sentence, as in "Basic authentication".
	looksEncoded := has(s, isDigit) || strings.HasSuffix(s, "=") || isRandom(s)
	if len(s) < minLoneCredentials && !looksEncoded {
		return Match{}
	}

	end := tokenEnd(text, start, isCredentialByte)
	return withVendorKind(text, Match{Kind: kindAuthorization, Start: start, End: end})
}

func isCredentialByte(c byte) bool { return isDotted(c) || isBase64(c) || c == '~' }

var (
	// sessionCookieWords are parts of the names of cookies that log somebody in.
	sessionCookieWords = []string{"sess", "auth", "jwt", "remember"}
	// cookieHeaders are how a line says that cookies follow: in HTTP, JSON, code or a command.
	cookieHeaders = []string{"cookie:", `cookie":`, `cookie\":`, "cookie':", "--cookie "}
)

// matchSessionCookie matches the value after name and the = at i, in a Cookie header.
func matchSessionCookie(text string, i int, name string) Match {
	start := i + 1
	if len(text)-start < minTokenLength || !isAlnum(text[start]) {
		return Match{}
	}

	name = strings.ToLower(name)
	isSession := containsAny(name, sessionCookieWords...) || strings.HasSuffix(name, "sid")
	if !isSession || !containsAny(strings.ToLower(lineBefore(text, i)), cookieHeaders...) {
		return Match{}
	}
	return readValue(text, start).cutAt(";").matchAs(kindToken, text)
}

// matchURLCredentials matches the secret in user:password@host or token@host,
// which starts at i, just after a URL's "://".
func matchURLCredentials(text string, i int) Match {
	authority := text[i:nearRunEnd(text, i, isAuthorityByte)]
	at := strings.LastIndexByte(authority, '@')
	if at < 0 {
		return Match{}
	}
	user, password, _ := strings.Cut(authority[:at], ":")

	// A token may stand in the user's place, alone or with a fixed word after it.
	if password == "" || password == "x-oauth-basic" {
		return matchURLToken(text, i, user)
	}
	if !isURLPassword(user, password) {
		return Match{}
	}
	return withVendorKind(text, Match{Kind: "url-password", Start: i + len(user) + len(":"), End: i + at})
}

// isAuthorityByte reports whether c can stand between a URL's "://" and its path.
func isAuthorityByte(c byte) bool { return isVisible(c) && !isOneOf(c, "/\\\"`<>") }

// isURLPassword reports whether what stands between a URL's first colon and its
// last @ is a secret.
func isURLPassword(user, password string) bool {
	const minLength = 3

	// The @ may belong to something after the host, as in host:8080?by=a@b.
	afterPort := strings.TrimLeft(password, digits)
	isPort := afterPort != password && hasAnyPrefix(afterPort, "?", "#", ",", "'")
	if isPort || strings.ContainsAny(user, "[?#'") {
		return false
	}
	return len(password) >= minLength && password != user && !isPlaceholder(password) && !isCommonWord(password)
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
	return withVendorKind(text, Match{Kind: kindToken, Start: i, End: i + len(user)})
}
