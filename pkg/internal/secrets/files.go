package secrets

import (
	"bytes"
	"crypto/x509"
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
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
	byName := slices.ContainsFunc(rules(), func(r *rule) bool { return r.Regex == nil && r.isForFile(name) })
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
	var found, whole []Match
	for _, r := range rules() {
		if r.Regex != nil && r.isForFile(name) && containsAny(strings.ToLower(text), r.Keywords...) {
			found = append(found, lists.Map(r.find(text), func(h hit) Match { return h.Match })...)
		}
	}

	switch strings.TrimLeft(strings.ToLower(path.Base(name)), "._") {
	case "netrc", "authinfo":
		found = append(found, netrcPasswords(text)...)
	case "pgpass", "pgpass.conf":
		for _, groups := range pgpassEntry().FindAllStringSubmatchIndex(text, -1) {
			found = append(found, Match{Kind: kindPassword, Start: groups[2], End: groups[3]})
		}
	default:
		whole = namedByFile(name, text)
	}
	found = slices.DeleteFunc(found, func(m Match) bool { return isPlaceholder(text[m.Start:m.End]) })
	return inOrder(text, slices.Concat(findUnordered(text), found, whole))
}

// namedByFile returns the content of a file such as db_password.txt or secrets/db, if that is one literal.
func namedByFile(file, text string) []Match {
	v := readCell(text, 0, len(text))
	if len(v.text) > pieceLength || strings.ContainsAny(v.text, "\n\x00") {
		return nil
	}
	base := strings.TrimSuffix(strings.TrimSuffix(path.Base(file), ".txt"), ".key")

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
		if isPassword {
			matches = append(matches, Match{Kind: kindPassword, Start: start, End: end})
		}
		isPassword = text[start:end] == "password"
		start = end
	}
	return matches
}

// pgpassEntry matches a line of the form host:port:database:user:password that is no comment.
var pgpassEntry = message.Pattern(`(?m)^(?:[^#:\n][^:\n]*)?:(?:[^:\n]*:){3}(.*[^\r\n])`)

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
	return err == nil && user != "" && password != "" && consistsOf(login, isVisible) && !isStandIn(password)
}

// signatures are the magic bytes of formats. A negative offset counts from the end of the file.
var signatures = []struct {
	format, magic string
	offset        int
}{
	// Compressors.
	{format: "gzip", magic: "\x1f\x8b\x08"},
	{format: "bzip2", magic: "1AY&SY", offset: 4},
	{format: "xz", magic: "\xfd7zXZ\x00"},
	{format: "zstd", magic: "\x28\xb5\x2f\xfd"},
	{format: "zstd", magic: "\x50\x2a\x4d\x18"},
	{format: "lz4", magic: "\x04\x22\x4d\x18"},
	{format: "lz4", magic: "\x02\x21\x4c\x18"},
	{format: "lzip", magic: "LZIP\x01"},
	{format: "lzma", magic: "\x5d\x00\x00\x80\x00"},
	{format: "lzop", magic: "\x89LZO\x00"},
	{format: "compress", magic: "\x1f\x9d\x90"},
	{format: "Snappy", magic: "\xff\x06\x00\x00sNaPpY"},
	// Archives that compress.
	{format: "zip", magic: "PK\x03\x04"},
	{format: "zip", magic: "PK\x07\x08"},
	{format: "7z", magic: "7z\xbc\xaf\x27\x1c"},
	{format: "rar", magic: "Rar!\x1a\x07"},
	{format: "cab", magic: "MSCF\x00\x00\x00\x00"},
	{format: "xar", magic: "xar!\x00"},
	{format: "deb", magic: "!<arch>\ndebian-binary"},
	{format: "rpm", magic: "\xed\xab\xee\xdb"},
	{format: "SquashFS", magic: "hsqs"},
	{format: "git pack", magic: "PACK\x00\x00\x00\x02"},
	{format: "git bundle", magic: " git bundle\n", offset: 4},
	// Databases and dumps.
	{format: "SQLite", magic: "SQLite format 3\x00"},
	{format: "SQLite WAL", magic: "\x37\x7f\x06\x82"},
	{format: "SQLite WAL", magic: "\x37\x7f\x06\x83"},
	{format: "SQLite journal", magic: "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"},
	{format: "DuckDB", magic: "DUCK", offset: 8},
	{format: "pg_dump", magic: "PGDMP\x01"},
	{format: "mongodump", magic: "\x6d\xe2\x99\x81"},
	{format: "Redis dump", magic: "REDIS00"},
	{format: "Access", magic: "Standard Jet DB", offset: 4},
	{format: "Access", magic: "Standard ACE DB", offset: 4},
	{format: "Bolt", magic: "\xed\xda\x0c\xed", offset: 16},
	{format: "LMDB", magic: "\xde\xc0\xef\xbe", offset: 16},
	{format: "LevelDB", magic: "\x57\xfb\x80\x8b\x24\x75\x47\xdb", offset: -8},
	{format: "Parquet", magic: "PAR1\x15"},
	{format: "Avro", magic: "Obj\x01"},
	{format: "Arrow", magic: "ARROW1\x00\x00"},
	{format: "ORC", magic: "\x03ORC", offset: -5},
}

// Unsearchable returns the name of the format, such as "gzip" or "SQLite", if data is compressed or is a
// database, so that a search of its bytes may miss a secret. It returns "" for text and for other binary files.
func Unsearchable(data []byte) string {
	// Neither a text nor a terminal's output has the other control characters.
	isBinaryByte := func(c byte) bool { return c < ' ' && !isOneOf(c, "\a\b\t\n\v\f\r\x1b") }
	for _, s := range signatures {
		start := s.offset
		if start < 0 {
			start += len(data)
		}
		fits := 0 <= start && start < len(data) && bytes.HasPrefix(data[start:], []byte(s.magic))
		if fits && slices.ContainsFunc(data, isBinaryByte) {
			return s.format
		}
	}
	return ""
}
