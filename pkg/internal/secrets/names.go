package secrets

import (
	"slices"
	"strings"
	"unicode"
)

// The kinds of secret that only their context gives away.
const (
	kindPassword      = "password"
	kindSecret        = "secret"
	kindAPIKey        = "api-key"
	kindToken         = "token"
	kindAuthorization = "authorization"
	// kindLogin is a user and a password together, in base64.
	kindLogin = "login"

	// noSecret is the kind for a name that does not call for a secret.
	noSecret = ""
)

// nameEndings maps how a name ends, in lower case and with only its letters and
// digits, to the kind of its value. The first that fits counts.
var nameEndings = []struct{ ending, kind string }{
	{ending: "password", kind: kindPassword},
	{ending: "passwd", kind: kindPassword},
	{ending: "passphrase", kind: kindPassword},
	{ending: "secret", kind: kindSecret},
	{ending: "secretkey", kind: kindSecret},
	{ending: "secretaccesskey", kind: kindSecret},
	{ending: "secretkeybase", kind: kindSecret},
	{ending: "privatekey", kind: kindToken},
	{ending: "encryptionkey", kind: kindSecret},
	{ending: "signingkey", kind: kindToken},
	{ending: "masterkey", kind: kindSecret},
	{ending: "apikey", kind: kindAPIKey},
	{ending: "accesskey", kind: kindAPIKey},
	{ending: "authkey", kind: kindAPIKey},
	{ending: "appkey", kind: kindAPIKey},
	{ending: "accountkey", kind: kindAPIKey},
	{ending: "pagetoken", kind: noSecret},
	{ending: "nexttoken", kind: noSecret},
	{ending: "continuationtoken", kind: noSecret},
	{ending: "synctoken", kind: noSecret},
	{ending: "keytoken", kind: noSecret},
	{ending: "token", kind: kindToken},
	{ending: "authorization", kind: kindAuthorization},
}

// kindOfName returns the kind of secret that a variable of this name holds.
func kindOfName(name string) string {
	folded := foldName(name)
	for _, entry := range nameEndings {
		if strings.HasSuffix(folded, entry.ending) {
			return entry.kind
		}
	}

	// These are too short to be trusted in any other spelling.
	if hasAnySuffix(name, "_PASS", "_PWD") || name == "Pwd" {
		return kindPassword
	}
	if name == "auth" || name == "_auth" {
		return kindLogin
	}
	if isServiceKey(name) {
		return kindToken
	}
	return noSecret
}

// otherKeys are the words before _KEY in a variable that holds no credential.
var otherKeys = []string{
	"PUBLIC", "PUB", "PUBLISHABLE", "SITE", "ANON", "GPG", "PGP", "HOST", "CACHE", "IDEMPOTENCY", "PRIMARY",
	"FOREIGN", "PARTITION", "SORT", "OBJECT", "S3", "STORAGE", "ROUTING", "PROJECT", "ISSUE", "KMS",
}

// isServiceKey recognises an environment variable such as STRIPE_KEY.
func isServiceKey(name string) bool {
	service, ok := strings.CutSuffix(name, "_KEY")
	if !ok || has(name, isLower) || strings.Contains(name, "PUBLIC") {
		return false
	}
	return !slices.Contains(otherKeys, afterLast(service, "_"))
}

// foldName returns a name's ASCII letters and digits, in lower case.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !isAlnum(byte(r)) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// kindOfChineseName returns the kind of secret that a text's last word calls
// for: "password" (密码, 口令), "key" (密钥, 秘钥) or "token" (令牌).
func kindOfChineseName(text string) string {
	switch {
	case hasAnySuffix(text, "密码", "口令"):
		return kindPassword
	case hasAnySuffix(text, "密钥", "秘钥", "令牌"):
		return kindToken
	default:
		return noSecret
	}
}

// nameBefore returns the name that ends at i, less its quotes or emphasis, and
// the kind of secret that it calls for. A Chinese name has a kind, but is
// returned as "", since nothing marks where it starts.
func nameBefore(text string, i int) (name, kind string) {
	const (
		lookbehind    = 80
		minNameLength = 3
	)
	before := trimNameClosers(text[max(0, i-lookbehind):i])
	if before != "" && isNonASCII(before[len(before)-1]) {
		return "", kindOfChineseName(before)
	}

	start := runStart(before, len(before), isURLSafe)
	name = before[start:]
	preceding := before[:start]

	// In ${DB_PASSWORD:?unset} and the like, no value follows.
	if len(name) < minNameLength || strings.HasSuffix(preceding, "${") {
		return "", noSecret
	}

	// In prose a name has several words, as "API key" has. A private or signing
	// key is mostly given by its fingerprint there, so it does not count.
	if strings.EqualFold(name, "key") && strings.HasSuffix(preceding, " ") {
		kindOfPhrase := kindOfName(before)
		if kindOfPhrase != kindToken {
			return name, kindOfPhrase
		}
	}
	return name, kindOfName(name)
}

// trimNameClosers removes what may stand between a name and its operator:
// blanks, quotes, Markdown's asterisks, and the bracket of cfg["name"].
func trimNameClosers(s string) string {
	for {
		s = strings.TrimRight(s, " \t\"'`\\*")
		if !hasAnySuffix(s, `"]`, "']", "`]") {
			return s
		}
		s = strings.TrimSuffix(s, "]")
	}
}
