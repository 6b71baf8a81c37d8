package secrets

import (
	"slices"
	"strings"
)

// This file knows the names that stand apart from their values, with no operator between the two.

// kindOfPairedName returns the kind of secret for a field "value" whose operator is at i, by the
// field "name" or "key" just before it, as in Kubernetes and in .NET's settings.
func kindOfPairedName(text string, i int) string {
	const reach = 120
	words := strings.FieldsFunc(blankEscapes(text[max(0, i-reach):i]), func(r rune) bool {
		return r > '~' || !isURLSafe(byte(r))
	})
	words = slices.DeleteFunc(words, func(word string) bool { return word == "-" })
	if len(words) < 3 {
		return noSecret
	}
	if field := strings.ToLower(words[len(words)-3]); field != "name" && field != "key" {
		return noSecret
	}
	return kindOfName(words[len(words)-2])
}

// matchNextArgument matches the value in `define("NAME", "value")`, whose comma is at i.
func matchNextArgument(text string, i int) Match {
	if i == 0 || !isQuote(text[i-1]) {
		return Match{}
	}
	name, kind := nameBefore(text, i)
	before := text[:max(i-len(name)-len(`""`), 0)]
	if kind == noSecret || kind == kindAuthorization || !hasAnySuffix(before, "(", "( ") {
		return Match{}
	}

	// A flag's or a column's name is followed by its description, which is no secret.
	v := readValue(text, nearRunEnd(text, i+1, isBlank))
	if !v.quoted || (has(name, isLower) && !isRandom(v.text)) || strings.Contains(v.text, " ") {
		return Match{}
	}
	return v.matchAs(kind, text)
}

// matchSQLPassword matches the string in `PASSWORD 'value'` and `IDENTIFIED BY 'value'`, whose last word ends at i.
func matchSQLPassword(text string, i int) Match {
	if !strings.HasPrefix(text[i:], " '") {
		return Match{}
	}
	line := strings.ToUpper(lineBefore(text, i))
	isStatement := strings.Contains(line, "IDENTIFIED ") ||
		(strings.HasSuffix(line, " PASSWORD") && containsAny(line, "CREATE ", "ALTER "))
	if !isStatement {
		return Match{}
	}
	return readValue(text, i+1).matchAs(kindPassword, text)
}

// matchRedisPassword matches the value of a line of Redis's settings, whose name is text[start:end].
func matchRedisPassword(text string, start, end int) Match {
	v := readValue(text, nearRunEnd(text, end, isBlank))
	if v.start == end || strings.Trim(lineBefore(text, start), " \t+") != "" || !v.endsLine(text) {
		return Match{}
	}
	v.cannotBeVariable = true
	return v.matchAs(kindPassword, text)
}
