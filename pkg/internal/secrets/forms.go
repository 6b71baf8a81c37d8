package secrets

import (
	"cmp"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
)

// scan returns the secrets that a matcher finds, without their line numbers.
func scan(clean cleanText) (matches []Match) {
	text := clean.text
	for i := 0; i < len(text); {
		m, next := matchAt(text, i)
		// An address with no scheme has too little form to be told from the bytes of a picture or a sound.
		if m.found() && (!clean.isBinary || text[i] != '@') {
			// A token has a more exact kind than its context gives it.
			if token := matchToken(text, m.Start); token.found() {
				matches = append(matches, token)
			}
			matches = append(matches, m)
		}

		// What lies between a context and its secret may be a secret too, as the
		// user before the password of a URL may.
		if i = next; m.Start <= next {
			i = max(next, m.End)
		}
	}
	return matches
}

// matchAt returns the secret that begins at i, or whose context does. next is
// the end of the word or the sign at i, where the scan can go on.
func matchAt(text string, i int) (m Match, next int) {
	next = max(runEnd(text, i, isAlnum), i+1)
	switch word := text[i:next]; {
	case word == "Bearer":
		return readCredentials(text, next, minLoneCredentials).matchIfSecret(text), next
	case word == "echo", word == "printf":
		return matchPipedPassword(text, next), next
	case isAlnum(word[0]):
		return matchToken(text, i), next
	case strings.HasPrefix(text[i:], "://"):
		return matchURLCredentials(text, i+len("://")), i + len("://")
	case word == "@":
		return matchAddressCredentials(text, i), next
	case strings.HasPrefix(text[i:], beginKey):
		return matchPrivateKey(text, i), i + len(beginKey)
	case word == "-" && (i == 0 || text[i-1] == ' ') && !strings.HasPrefix(text[next:], " "):
		return matchFlag(text, i), next
	default:
		return Match{}, max(next, i+escapeLength(text[i:]))
	}
}

// tokenFormat is a vendor's token that its prefix gives away.
type tokenFormat struct {
	kind   string
	prefix string
	// The body after the prefix has at least minLength bytes of class.
	class     byteClass
	minLength int
}

// ownFormats add to the rules of gitleaks. They are tried in order, so the bare "sk-" comes last.
var ownFormats = []tokenFormat{
	// Gitleaks lacks these.
	{kind: "docker-token", prefix: "dckr_pat_", class: isURLSafe, minLength: 24},
	{kind: "google-token", prefix: "GOCSPX-", class: isURLSafe, minLength: 24},
	{kind: "google-token", prefix: "ya29.", class: isDotted, minLength: 30},
	{kind: "groq-key", prefix: "gsk_", class: isAlnum, minLength: 48},
	{kind: "openrouter-key", prefix: "sk-or-v1-", class: isAlnum, minLength: 32},
	{kind: "stripe-key", prefix: "whsec_", class: isBase64, minLength: 24},
	// It knows only some forms of these, and not the OAuth tokens of Claude Code or the keys
	// that other providers issue for OpenAI's API.
	{kind: "anthropic-key", prefix: "sk-ant-", class: isURLSafe, minLength: 20},
	{kind: "github-token", prefix: "ghs_", class: isDotted, minLength: 30},
	{kind: "huggingface-token", prefix: "hf_", class: isAlnum, minLength: 34},
	{kind: "openai-key", prefix: "sk-proj-", class: isURLSafe, minLength: 20},
	{kind: "openai-key", prefix: "sk-svcacct-", class: isURLSafe, minLength: 20},
	{kind: "openai-key", prefix: "sk-admin-", class: isURLSafe, minLength: 20},
	{kind: "openai-key", prefix: "sk-", class: isAlnum, minLength: 20},
}

// matchToken matches a token of one of ownFormats, a JWT or an encoded private key that starts at i.
func matchToken(text string, i int) Match {
	// No token is shorter or has a blank. Most words end here, which the case "prose" of BenchmarkFind needs.
	const shortest = 20
	rest := text[i:]
	if len(rest) < shortest || strings.Contains(rest[:shortest], " ") {
		return Match{}
	}

	// Starting only where a run does keeps the scan linear.
	if strings.HasPrefix(rest, jwtPrefix) && !hasAnySuffix(text[:i], "-", "_") {
		if token := jwt().FindString(rest); token != "" {
			return Match{Kind: "jwt", Start: i, End: i + len(token)}
		}
	}
	if strings.HasPrefix(rest, encodedBeginKey) {
		return matchEncodedKey(text, i)
	}

	for _, format := range ownFormats {
		if !strings.HasPrefix(rest, format.prefix) {
			continue
		}
		bodyStart := i + len(format.prefix)
		body := text[bodyStart:tokenEnd(window(text, bodyStart), bodyStart, format.class)]
		if len(body) >= format.minLength && !isMasked(body) && !isPhrase(body) && !followsData(textBefore(text, i)) {
			return Match{Kind: format.kind, Start: i, End: tokenEnd(text, bodyStart, format.class)}
		}
	}
	return Match{}
}

// tokenEnd is [runEnd] less any final dots, which belong to the sentence around a token.
func tokenEnd(text string, start int, class byteClass) int {
	run := text[start:runEnd(text, start, class)]
	return start + len(strings.TrimRight(run, "."))
}

// jwtPrefix is how a JSON object starts in base64.
const jwtPrefix = "eyJ"

// jwt matches header.payload.signature, of which the first two are JSON.
// Without its signature a JWT opens nothing, so it is no secret.
var jwt = message.Pattern(`^` + jwtPrefix + `[\w-]{7,}\.ey[\w-]*\.[\w-]{10,}`)

// passwordFlag is a flag with which some programs take a password.
type passwordFlag struct {
	// flags are its spellings. Each ends in a blank, unless the value is attached to it.
	flags []string
	// commands are programs or subcommands, of which one stands before the flag.
	commands []string
	// separator ends what comes before the password in the value, such as a user's name.
	separator string
	// operands is how many plain words may stand between the command and the flag. More of them
	// mean another command, or a sentence.
	operands int
}

var (
	mysqlPrograms = []string{
		"mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mysqlsh",
		"mariadb", "mariadb-dump", "mariadb-admin",
	}
	mongoPrograms = []string{"mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport"}
)

var passwordFlags = []passwordFlag{
	{flags: []string{"-p"}, commands: mysqlPrograms, operands: 2},
	{flags: []string{"-p"}, commands: []string{"7z", "7za", "rar", "unrar"}, operands: 1},
	{flags: []string{"-p ", "-p"}, commands: []string{"sshpass"}},
	// "login" is a subcommand of docker, podman, helm, az, oc and others.
	{flags: []string{"-p "}, commands: []string{"login", "cqlsh", "twine"}, operands: 1},
	{flags: []string{"-p "}, commands: mongoPrograms, operands: 1},
	{flags: []string{"-P "}, commands: []string{"sqlcmd", "bcp", "ipmitool", "zip", "unzip"}},
	{flags: []string{"-P "}, commands: []string{"mosquitto_pub", "mosquitto_sub"}}, //nolint:misspell // Their name.
	{flags: []string{"-a ", "--pass "}, commands: []string{"redis-cli", "valkey-cli"}},
	{flags: []string{"--requirepass "}, commands: []string{"redis-server", "valkey-server"}},
	{flags: []string{"-w "}, commands: []string{"ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami"}},
	{flags: []string{"-w "}, commands: []string{"add-generic-password", "add-internet-password"}},
	{flags: []string{"-pw "}, commands: []string{"plink", "pscp", "putty"}, operands: 1},
	{flags: []string{"-password "}, commands: []string{"influx"}},
	{flags: []string{"-storepass ", "-keypass "}, commands: []string{"keytool", "jarsigner"}},
	{flags: []string{"-k "}, commands: []string{"openssl"}, operands: 1},
	{flags: []string{"-passin ", "-passout "}, commands: []string{"openssl"}, separator: "pass:", operands: 1},
	{flags: []string{"-pass "}, commands: []string{"openssl"}, separator: "pass:", operands: 1},
	{flags: []string{"-u ", "--user "}, commands: []string{"curl"}, separator: ":", operands: 2},
	{flags: []string{"-a "}, commands: []string{"http", "https"}, separator: ":", operands: 1},
	{flags: []string{"-u "}, commands: []string{"lftp"}, separator: ","},
	{flags: []string{"-U "}, commands: []string{"smbclient", "rpcclient"}, separator: "%"},
}

// matchFlag matches the value of one of passwordFlags, whose first dash is at i.
func matchFlag(text string, i int) Match {
	for _, f := range passwordFlags {
		flag := prefixAmong(text[i:], f.flags)
		if flag == "" {
			continue
		}

		v := readValue(text, i+len(flag)).as(kindPassword, certain)
		user, password, ok := strings.Cut(v.text, f.separator)
		// The colon after a bracket may be a marker's, or that of user[:password] in a manual.
		if !ok || strings.Contains(user, "[") || strings.HasPrefix(password, "-") || isPortMapping(password) {
			continue
		}
		v.start += len(user) + len(f.separator)
		v.text = password
		if v.isSecret() && f.belongsTo(textBefore(text, i)) {
			return v.match(text)
		}
	}
	return Match{}
}

// belongsTo reports whether the text before the flag ends in one of its commands, which may take several lines.
func (f passwordFlag) belongsTo(before string) bool {
	words := strings.Fields(afterLast(strings.ReplaceAll(before, "\\\n", " "), "\n|;&`"))
	operands := 0
	for i, word := range slices.Backward(words) {
		// A folder, a quote or a bracket may stand before a program's name.
		_, inFolder, _ := strings.Cut(word, "bin/")
		if slices.Contains(f.commands, afterLast(cmp.Or(inFolder, word), `"'(`)) {
			return operands <= f.operands
		}
		isValue := i > 0 && strings.HasPrefix(words[i-1], "-")
		if consistsOf(word, isLower) && !isValue {
			operands++
		}
	}
	return false
}

// matchPipedPassword matches the value in `echo value | sudo -S`, whose first word ends at i.
func matchPipedPassword(text string, i int) Match {
	line, _, _ := strings.Cut(textAfter(text, i), "\n")
	printed, reader, _ := strings.Cut(line, "|")
	if !containsAny(reader, "--password-stdin", "sudo -S", "chpasswd") {
		return Match{}
	}

	start := len(printed) - len(strings.TrimLeft(strings.TrimPrefix(printed, " -n "), " "))
	v := readValue(text, i+start).as(kindPassword, certain)
	if user, password, ok := strings.Cut(v.text, ":"); ok && strings.Contains(reader, "chpasswd") {
		v.start += len(user) + len(":")
		v.text = password
	}
	return v.matchIfSecret(text)
}

// isPortMapping reports whether s is what a container's -p takes, as 3306:3306/tcp is.
func isPortMapping(s string) bool {
	return strings.Contains(s, ":") && !has(strings.TrimSuffix(s, "/tcp"), isLetter)
}
