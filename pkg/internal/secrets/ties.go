package secrets

import (
	"slices"
	"strings"
)

// tie is how surely a value is the one that a name calls for. The looser the tie, the more
// the value must look like a secret by itself.
type tie int

const (
	// nearby is any literal in the name's statement or clause.
	nearby tie = iota
	// likely is a literal where a value or any other word may stand, as after "the password is".
	likely
	// assigned is a value. In quotes it is a string, and without them it may be a variable.
	assigned
	// certain is a value where even a bare word is a string, as in NAME=word.
	certain
)

// The operators, in code and in prose. In each list, one that starts another comes after it.
var (
	comparisons = []string{"===", "!==", "==", "!=", "<=", ">=", "::", "<%="}
	assignments = []string{":=", "=>", "||=", "??=", "?=", "<- ", "=", ":", "：", "＝"}
	fallbacks   = []string{"||", "??", "?:"}
	copulas     = []string{"is ", "is\n", "is\r\n", "-> ", "- ", "→", "—", "–", "是", "为", "為", "は", "는", "은"}
	// expansions stand before the default in ${NAME:-default}.
	expansions = []string{":-", ":=", ":", "-", "="}
	// directives are followed by a name and its value, with only blanks between the three.
	directives = []string{"ENV", "setenv", "SetEnv", "setx", "#define"}
)

// leaveName passes what closes the name, and finds the tie of a literal that follows with no operator.
// It returns false if none can follow.
func (w *walk) leaveName() bool {
	w.at = nearRunEnd(w.text, w.at, func(c byte) bool { return isQuote(c) || isOneOf(c, `\*`) })
	w.nameIsString = has(w.text[w.name.end:w.at], isQuote) && !strings.HasPrefix(w.text[w.name.end:], "'s ")
	if w.nameIsString && strings.HasPrefix(w.text[w.at:], "]") {
		w.at++
	}

	rest := textAfter(w.text, w.at)
	line := lineBefore(w.text, w.name.start)
	attributes, _, isTag := strings.Cut(rest, ">")
	switch {
	case isTag && strings.HasSuffix(line, "<") && !containsAny(strings.ToLower(attributes), "value", "/"):
		w.at += len(attributes)
	case hasAnyPrefix(rest, " ", "\t"):
		w.at = nearRunEnd(w.text, w.at, isBlank)
		w.tie = w.tieOfNextWord(strings.TrimLeft(line, " \t+"))
	case strings.HasPrefix(rest, "(") && !w.nameIsString:
		w.at++
		w.depth++
		w.inCode = true
		if isSetter(w.name.text) {
			w.tie = assigned
		}
	case strings.HasPrefix(rest, ",") && w.nameIsString:
		w.at = nearRunEnd(w.text, w.at+1, isSpace)
		w.tie = w.tieOfNextArgument()
		return w.name.isArgument(w.text)
	case strings.HasPrefix(rest, ",") && line == "":
		w.at++
	}
	return true
}

// isSetter reports whether a function's name says that it takes the value of what it names.
func isSetter(function string) bool {
	parts := segments(function)
	return len(parts) > 0 && !slices.Contains(parts, "And") &&
		(slices.Contains([]string{"set", "with", "put"}, strings.ToLower(parts[0])) || function == "password")
}

// tieOfNextWord returns the tie of a literal that only blanks part from the name, which follows line.
func (w *walk) tieOfNextWord(line string) tie {
	v := readValue(w.text, w.at)
	isSetting := slices.Contains(directives, afterLast(strings.TrimSpace(line), " \t`\"")) ||
		(line == "" && slices.Contains([]string{"requirepass", "masterauth"}, w.name.text))
	switch {
	case isSetting && v.endsLine(w.text), w.name.text == "password" && isNetrcEntry(w.text, w.name.start):
		return certain
	case w.name.isFlag(), v.quoted && (line == "" || isAboutUsers(w.text, w.name)):
		return assigned
	case w.name.kind == kindPassword && w.name.limit == certain && (v.quoted || isLowerAlnum(v.text)):
		return likely
	default:
		return nearby
	}
}

// tieOfNextArgument returns the tie of the literal after a name in quotes and a comma. A flag's or a column's
// name is often followed by its description, and a name in a list by another name.
func (w *walk) tieOfNextArgument() tie {
	before := textBefore(w.text, w.name.start)
	before = strings.TrimRight(strings.TrimSuffix(before, lastRun(before, isDotted)), "\"'`\\ \t\r\n")
	call, isFirst := strings.CutSuffix(before, "(")
	v := readValue(w.text, w.at)
	switch {
	case w.name.kind == kindAuthorization:
		return likely
	case !v.quoted || strings.Contains(v.text, " "):
		return nearby
	case isFirst && (w.name.isInCapitals() || isRandom(v.text)):
		return assigned
	case w.name.isFlag(), isFirst && isSetter(lastRun(call, isWord)):
		return likely
	default:
		return nearby
	}
}

// passOperator passes the operator that stands here, if one does. The statement ends at another name's.
func (w *walk) passOperator() (passed, goesOn bool) {
	start := w.at
	if isAlnum(w.text[start]) && (isWord(w.text[start-1]) || !isOneOf(w.text[start], "iobB")) {
		return false, false
	}
	pass := func(operators ...string) bool {
		w.at += len(prefixAmong(w.text[start:], operators))
		return w.at > start
	}
	word := lastRun(textBefore(w.text, start), isDotted)

	closest := nearby
	switch {
	case strings.HasSuffix(w.text[:start-len(word)], "${") && pass(expansions...):
		// After a plain colon, a word in lower case may be a source of values, as in ${env:NAME}.
		w.tie = likely
		if w.at > start+1 || !has(word, isLower) {
			w.tie = certain
		}
		return true, !hasAnyPrefix(w.text[w.at:], "?", "+")
	case pass(comparisons...):
		w.inCode = true
	case pass(assignments...):
		return true, w.assign(start, word)
	case pass(fallbacks...):
		if w.nextValue().quoted {
			closest = assigned
		}
	case pass("or "):
		if w.nextValue().quoted {
			closest = likely
		}
	case w.operator == "" && pass(copulas...):
		if w.terms == 0 || w.isQualified {
			closest = likely
		}
	case hasAnyPrefix(w.text[start:], "BY ", "by ") && isAboutUsers(w.text, w.name) && pass("BY", "by"):
		closest = assigned
	case w.terms == 0 && w.text[start] == '|' && isTableRow(lineBefore(w.text, start)) && pass("|"):
		cell, _, _ := strings.Cut(textAfter(w.text, w.at), "|")
		if len(strings.Fields(cell)) == 1 || w.name.kind == kindAuthorization {
			closest = likely
		}
	default:
		return false, false
	}
	w.tie = closest
	return true, true
}

// isTableRow reports whether a line starts with a bar, also in a quote or a diff.
func isTableRow(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " \t>+-"), "|") }

// nextValue reads the literal after the blanks and the emphasis that stand here.
func (w *walk) nextValue() value {
	return readValue(w.text, nearRunEnd(w.text, w.at, func(c byte) bool { return isBlank(c) || c == '*' }))
}

// assign takes the assignment from start up to here, which follows word. It returns false if it is another name's.
func (w *walk) assign(start int, word string) bool {
	const maxTypeTerms = 3
	operator := w.text[start:w.at]
	hasBlankBefore := isBlank(w.text[start-1])
	followsType := operator == "=" && hasBlankBefore && w.depth == 0 && w.terms <= maxTypeTerms && w.operator != "="
	endsLabel := operator == "：" || (operator == ":" && hasAnyPrefix(w.text[w.at:], " ", "*", "\n"))
	isFirst := w.operator == ""

	switch {
	case isFirst && w.terms == 0:
		w.tie = w.tieOfAssignment(start)
		if hasBlankBefore && operator != ":" && w.name.isLaterTarget(w.text) {
			w.depth++ // The values are a list, as if in brackets.
		}
	case followsType && w.terms == 1 && w.nextValue().quoted:
		w.tie = assigned
	case lastName(word).kind == kindOfRecord, isFirst && endsLabel && w.isQualified && !w.inCode:
		w.tie = likely
	case followsType, endsLabel && (isFirst || hasBlankBefore):
		w.tie = nearby
	default:
		return false
	}
	w.operator = operator
	w.isAssigned = w.isAssigned || followsType || w.tie >= assigned
	return true
}

// tieOfAssignment tells those of a shell, a flag, a connection string or a settings file, where a bare word is
// the value itself, from those of code.
func (w *walk) tieOfAssignment(start int) tie {
	before := w.text[:w.name.start]
	operator := w.text[start:w.at]
	v := w.nextValue()
	isShellStyle := operator == "=" && start == w.name.end && !hasAnyPrefix(w.text[w.at:], " ", "\t")
	isWholeLine := (before == "" || strings.HasSuffix(before, "\n")) && v.endsLine(w.text)
	isField := strings.HasSuffix(before, ";") && isUpper(w.name.text[0])
	isEnvironment := w.name.isInCapitals() && strings.Contains(w.name.text, "_")
	if isShellStyle && (w.name.isInCapitals() || w.name.isFlag() || isWholeLine || isField) {
		return certain
	}
	if operator[0] == ':' && isEnvironment && v.endsLine(w.text) {
		return certain
	}
	return assigned
}
