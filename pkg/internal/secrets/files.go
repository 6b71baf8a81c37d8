package secrets

import (
	"crypto/x509"
	"encoding/base64"
	"path"
	"slices"
	"strings"
)

// KindKeyFile is the kind of secret that [IsKeyFile] finds.
const KindKeyFile = "key-file"

// keyFileEndings end the names of files that are a credential as a whole.
var keyFileEndings = []string{
	".jks", ".jceks", ".keystore", ".keytab", ".kdbx", ".vault-token", "master.key", "secring.gpg",
}

// keyFileStarts are the first bytes of Java's key stores, of KeePass's databases, and of PuTTY's and git-crypt's keys.
var keyFileStarts = []string{
	"\xfe\xed\xfe\xed\x00", "\xce\xce\xce\xce\x00", "\x03\xd9\xa2\x9a", "PuTTY-User-Key-File-", "\x00GITCRYPTKEY",
}

// IsKeyFile reports whether a file is a credential as a whole, by its slash-separated path or by its bytes.
func IsKeyFile(name string, data []byte) bool {
	const headLength = 32
	if len(data) == 0 {
		return false
	}
	byName := slices.ContainsFunc(pathRules, func(id string) bool {
		return ruleOf(id).pattern == nil && ruleOf(id).path.MatchString(name)
	})
	head := string(data[:min(len(data), headLength)])
	return byName || hasAnySuffix(strings.ToLower(name), keyFileEndings...) ||
		hasAnyPrefix(head, keyFileStarts...) || isPKCS12(head) || isBinaryKey(data)
}

// isPKCS12 recognises a sequence in DER that starts with the version 3 and another sequence.
func isPKCS12(head string) bool {
	const lengthEnd = 4
	content := head[min(lengthEnd, len(head)):]
	return strings.HasPrefix(head, "\x30\x82") && strings.HasPrefix(content, "\x02\x01\x03\x30")
}

// isBinaryKey reports whether data is a private key in DER.
func isBinaryKey(data []byte) bool {
	_, notPKCS8 := x509.ParsePKCS8PrivateKey(data)
	_, notPKCS1 := x509.ParsePKCS1PrivateKey(data)
	_, notEC := x509.ParseECPrivateKey(data)
	return notPKCS8 == nil || notPKCS1 == nil || notEC == nil
}

// FindInFile is [Find] for a file with a slash-separated path. It also finds what is a secret
// only in a file of that name.
func FindInFile(name, text string) []Match {
	matches := findUnordered(text)
	for _, id := range pathRules {
		r := ruleOf(id)
		if r.pattern == nil || !r.path.MatchString(name) || !containsAny(strings.ToLower(text), r.keywords...) {
			continue
		}
		for _, h := range r.find(text) {
			if !isPlaceholder(text[h.Start:h.End]) {
				matches = append(matches, h.Match)
			}
		}
	}

	switch strings.TrimLeft(strings.ToLower(path.Base(name)), "._") {
	case "netrc", "authinfo":
		matches = append(matches, netrcPasswords(text)...)
	case "pgpass", "pgpass.conf":
		matches = append(matches, pgpassPasswords(text)...)
	default:
		matches = append(matches, namedByFile(name, text)...)
	}
	return inOrder(text, matches)
}

// namedByFile returns the content of a file such as db_password.txt or secrets/db, if that is one literal.
func namedByFile(file, text string) []Match {
	v := readCell(text, 0, len(text))
	if len(v.text) > pieceLength || strings.ContainsAny(v.text, "\n\x00") {
		return nil
	}
	base := path.Base(file)
	for _, extension := range []string{".txt", ".key"} {
		base = strings.TrimSuffix(base, extension)
	}

	v.quoted = true
	if n := lastName(base); n.kind != noSecret {
		v = v.as(n.kind, min(n.limit, assigned))
	} else if strings.HasSuffix(path.Dir(file), "secrets") && path.Ext(base) == "" {
		v = v.as(kindPassword, likely)
	}
	if v.isField() || !v.isSecret() {
		return nil
	}
	return []Match{v.match(text)}
}

// netrcPasswords returns each word that follows the word "password".
func netrcPasswords(text string) (matches []Match) {
	isPassword := false
	for start := 0; start < len(text); start++ {
		end := runEnd(text, start, func(c byte) bool { return !isSpace(c) })
		if end == start {
			continue
		}
		if isPassword && !isPlaceholder(text[start:end]) {
			matches = append(matches, Match{Kind: kindPassword, Start: start, End: end})
		}
		isPassword = text[start:end] == "password"
		start = end
	}
	return matches
}

// pgpassPasswords returns the last field of each line of the form host:port:database:user:password.
func pgpassPasswords(text string) (matches []Match) {
	const fieldCount = 5
	start := 0
	for line := range strings.Lines(text) {
		content := strings.TrimRight(line, "\r\n")
		fields := strings.SplitN(content, ":", fieldCount)
		password := fields[len(fields)-1]
		isEntry := len(fields) == fieldCount && !strings.HasPrefix(line, "#")
		if isEntry && password != "" && !isPlaceholder(password) {
			end := start + len(content)
			matches = append(matches, Match{Kind: kindPassword, Start: end - len(password), End: end})
		}
		start += len(line)
	}
	return matches
}

// isNetrcEntry reports whether `machine HOST login USER` ends at start. The entry may be pasted into any text.
func isNetrcEntry(text string, start int) bool {
	words := strings.Fields(blankEscapes(textBefore(text, start)))
	isBack := func(distance int, word string) bool {
		return len(words) >= distance && strings.TrimLeft(words[len(words)-distance], "`\"'+-") == word
	}
	afterLogin := isBack(2, "login") && (isBack(4, "machine") || isBack(3, "default"))
	afterHost := isBack(2, "machine") && strings.Contains(words[len(words)-1], ".")
	return afterLogin || afterHost
}

// isEncodedLogin reports whether s is USER:PASSWORD in base64, as Docker and npm keep it under "auth".
func isEncodedLogin(s string) bool {
	decoded, err := base64.StdEncoding.DecodeString(s)
	login := strings.TrimSuffix(string(decoded), "\n")
	user, password, _ := strings.Cut(login, ":")
	if err != nil || user == "" || password == "" || !consistsOf(login, isVisible) {
		return false
	}
	return !isPlaceholder(password) && !isCommonWord(password)
}
