package secrets

import (
	"slices"
	"strings"
)

// matchEnvDirective matches the value in `ENV NAME value`, whose first word ends at i.
func matchEnvDirective(text string, i int) Match {
	near := window(text, i)
	nameStart := runEnd(near, i, isBlank)
	nameEnd := runEnd(near, nameStart, isWord)
	valueStart := runEnd(near, nameEnd, isBlank)
	if nameStart == i || valueStart == nameEnd {
		return Match{}
	}

	kind := kindOfName(text[nameStart:nameEnd])
	if kind == noSecret || kind == kindAuthorization {
		return Match{}
	}

	v := readValue(text, valueStart)
	v.cannotBeVariable = v.endsLine(text)
	return v.matchAs(kind, text)
}

// matchFlag matches the value of a flag whose first dash is at i, as in
// `--password value`, `curl -u user:value` and `mysql -pvalue`.
func matchFlag(text string, i int) Match {
	if strings.HasPrefix(text[i:], "-p") {
		return matchMySQLPassword(text, i)
	}

	end := nearRunEnd(text, i, isURLSafe)
	if !strings.HasPrefix(text[end:], " ") {
		return Match{}
	}
	flag := text[i:end]
	valueStart := end + 1

	isUserFlag := flag == "-u" || flag == "--user"
	if isUserFlag && strings.Contains(lineBefore(text, i), "curl ") {
		return matchCurlPassword(text, valueStart)
	}
	if !strings.HasPrefix(flag, "--") {
		return Match{}
	}

	kind := kindOfName(flag)
	if kind == noSecret || kind == kindAuthorization {
		return Match{}
	}
	return readValue(text, valueStart).matchAs(kind, text)
}

// matchCurlPassword matches the password in user:password, which starts at i.
func matchCurlPassword(text string, i int) Match {
	v := readValue(text, i)
	user, password, ok := strings.Cut(v.text, ":")

	// The colon after a bracket may be a marker's, or that of user[:password] in a manual.
	if !ok || strings.Contains(user, "[") {
		return Match{}
	}

	v.start += len(user) + len(":")
	v.text = password
	v.cannotBeVariable = true
	return v.matchAs(kindPassword, text)
}

// mysqlPrograms take a password directly after -p.
var mysqlPrograms = []string{
	"mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mysqlsh",
	"mariadb", "mariadb-dump", "mariadb-admin",
}

// matchMySQLPassword matches the value in `mysql -pvalue`, whose dash is at i.
func matchMySQLPassword(text string, i int) Match {
	command := afterLast(lineBefore(text, i), "|;&`")
	if !runsMySQL(command) {
		return Match{}
	}

	v := readValue(text, i+len("-p"))
	if isPortMapping(v.text) {
		return Match{}
	}
	v.cannotBeVariable = true
	return v.matchAs(kindPassword, text)
}

// runsMySQL reports whether a command names one of [mysqlPrograms]. One that
// also names find does not count, as its -p starts -print or -prune.
func runsMySQL(command string) bool {
	runs := false
	for word := range strings.FieldsSeq(command) {
		program := programName(word)
		if program == "find" {
			return false
		}
		if slices.Contains(mysqlPrograms, program) {
			runs = true
		}
	}
	return runs
}

// programName returns a command's word less a folder that ends in bin/, and less
// any opening quote or bracket.
func programName(word string) string {
	if _, program, ok := strings.Cut(word, "bin/"); ok {
		word = program
	}
	return afterLast(word, `"'(`)
}

// isPortMapping reports whether s is what a container's -p takes, as 3306:3306/tcp is.
func isPortMapping(s string) bool {
	return strings.Contains(s, ":") && !has(strings.TrimSuffix(s, "/tcp"), isLetter)
}
