package secrets

import "strings"

const fullWidthColon = "："

// chineseOperators assign a value in Chinese prose: the colon, and two words for "is".
var chineseOperators = []string{fullWidthColon, "是", "为"}

// matchChineseAssignment is [matchAt] for a byte that may start one of [chineseOperators].
func matchChineseAssignment(text string, i int) (m Match, next int) {
	for _, operator := range chineseOperators {
		if strings.HasPrefix(text[i:], operator) {
			return matchAssignment(text, i, operator), i + len(operator)
		}
	}
	return Match{}, i + 1
}

// matchStatement matches the value in "the password is VALUE", whose "is" is text[start:end].
// Any word may follow there, so it must have a digit or look random.
func matchStatement(text string, start, end int) Match {
	if !strings.HasPrefix(text[end:], " ") {
		return Match{}
	}
	_, kind := nameBefore(text, start)
	if kind == noSecret || kind == kindAuthorization {
		return Match{}
	}

	v := readValue(text, end+1)
	if !has(v.text, isDigit) && !isRandom(v.text) {
		return Match{}
	}
	v.quoted = false // In prose, backticks hold names more often than values.
	return v.matchAs(kind, text)
}

// assignment is a name, an operator and the start of a value, in a text.
type assignment struct {
	text string
	// name is as [nameBefore] returns it.
	name string
	// operator is ":", "=" or one of [chineseOperators], and stands at operatorStart.
	operator      string
	operatorStart int
	valueStart    int
}

// matchAssignment matches the value after the operator at i, if the name before
// it calls for a secret.
func matchAssignment(text string, i int, operator string) Match {
	name, kind := nameBefore(text, i)
	if strings.EqualFold(name, "value") {
		kind = kindOfPairedName(text, i)
	}
	if kind == noSecret && name != "" && operator == "=" {
		return matchSessionCookie(text, i, name)
	}
	if kind == noSecret {
		return Match{}
	}

	end, assigns := operatorEnd(text, i, operator)
	if !assigns {
		return Match{}
	}
	valueStart := nearRunEnd(text, end, isBlank)
	if kind == kindAuthorization {
		return matchAuthorization(text, valueStart)
	}

	a := assignment{text: text, name: name, operator: operator, operatorStart: i, valueStart: valueStart}
	v := readValue(text, valueStart)
	v.cannotBeVariable = a.takesLiteral(v)
	if a.isInURLQuery() && !v.quoted {
		v = v.cutAt("&")
	}

	// In an ARN, a scope or a cache key, a colon joins words and assigns nothing.
	joinsWords := operator == ":" && valueStart == end && name != "" && !v.quoted && !isQuote(text[i-1])
	if joinsWords && kind != kindPassword && !isRandom(v.text) {
		return Match{}
	}
	return v.matchAs(kind, text)
}

// operatorEnd returns where the operator at i ends, with the rest of a := or a
// =>, or with the ** that closes a bold name. It returns false for a comparison
// and for the :: of a path in Rust or C++.
func operatorEnd(text string, i int, operator string) (end int, assigns bool) {
	if hasAnyPrefix(text[i:], ":=", "=>") {
		return i + len(":="), true
	}

	end = i + len(operator)
	rest := text[end:]
	if hasAnyPrefix(rest, "=", ":") {
		return 0, false
	}

	// Chinese puts no blank after the **, so only an open ** on the line tells.
	const bold = "**"
	closesChineseBold := operator == fullWidthColon && strings.HasPrefix(rest, bold) &&
		strings.Count(lineBefore(text, i), bold)%2 == 1
	if closesChineseBold || strings.HasPrefix(rest, bold+" ") {
		return end + len(bold), true
	}
	return end, true
}

// beforeName returns the text before the name, if the operator follows that directly.
func (a assignment) beforeName() string { return a.text[:a.operatorStart-len(a.name)] }

// isShellStyle reports whether it is name=value, with no blank on either side.
func (a assignment) isShellStyle() bool {
	return a.operator == "=" && a.valueStart == a.operatorStart+1 && !isBlank(a.text[a.operatorStart-1])
}

func (a assignment) isInURLQuery() bool {
	return a.isShellStyle() && hasAnySuffix(a.beforeName(), "?", "&")
}

// takesLiteral reports whether the assignment is one of a shell, a flag or a
// settings file, where a bare word is the value itself and not a variable.
func (a assignment) takesLiteral(v value) bool {
	inCapitals := a.name != "" && !has(a.name, isLower)
	if a.operator == ":" {
		// An environment variable in YAML: DB_PASSWORD: word
		return inCapitals && strings.Contains(a.name, "_") && v.endsLine(a.text)
	}
	if !a.isShellStyle() {
		return false
	}

	isFlag := strings.HasPrefix(a.name, "--")
	startsLine := a.beforeName() == "" || strings.HasSuffix(a.beforeName(), "\n")
	return inCapitals || isFlag || (startsLine && v.endsLine(a.text))
}
