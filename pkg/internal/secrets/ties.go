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

// tableReader finds the values in the column that a name heads: in CSV and the like, in Markdown, in what
// a database prints, and in SQL's INSERT and COPY.
type tableReader struct {
	text string
	// read is where the last table ends, or the last line that heads none. Nothing before it is read again.
	read int
}

// delimiters part the cells of a row. Two blanks stand for any more.
var delimiters = []string{"|", "│", "\t", ",", ";", "  "}

// secretsUnder returns the secrets of the table in whose header n is, if it is in one.
func (t *tableReader) secretsUnder(n name) []Match {
	after := strings.TrimLeft(textAfter(t.text, n.end), "\"`*]")
	next := strings.TrimLeft(after, " ")
	endsCell := hasAnyPrefix(after, "  ", " (", ")", "\r", "\n", " \n") || hasAnyPrefix(next, delimiters...)
	if n.start < t.read || n.limit < likely || !endsCell {
		return nil
	}

	// The columns of a statement stand in brackets, and may take several lines.
	_, statement, _ := strings.Cut(after, ")")
	statement = strings.ToUpper(strings.TrimSpace(statement))
	from := max(t.read, n.start-lookahead)
	open := strings.LastIndexByte(t.text[from:n.start], '(')
	if open >= 0 && hasAnyPrefix(statement, "VALUES", "FROM STDIN") {
		header := t.row(from+open+1, ",", ')')
		if strings.HasPrefix(statement, "FROM") {
			t.row(t.read, "\t", '\n')
			return t.secretsInRows(header, func() []value { return t.line("\t") }, assigned)
		}
		t.read = nearRunEnd(t.text, nearRunEnd(t.text, t.read, isSpace), isLetter)
		return t.secretsInRows(header, t.tuple, assigned)
	}
	return t.secretsUnderLine(t.read + strings.LastIndexByte(t.text[t.read:n.start], '\n') + 1)
}

// secretsUnderLine returns the secrets of the table whose first row is the line at start. A line of code heads none.
func (t *tableReader) secretsUnderLine(start int) []Match {
	line, _, _ := strings.Cut(t.text[start:], "\n")
	t.read = start + len(line)
	for _, delimiter := range delimiters {
		count := strings.Count(strings.TrimSpace(line), delimiter)
		if count == 0 {
			continue
		}
		isFirstRow := start == 0 || strings.Count(lineBefore(t.text, start-1), delimiter) != count
		if !isFirstRow || strings.ContainsAny(line, "={}<") || (delimiter != "|" && isBlank(line[0])) {
			return nil
		}
		header := t.row(start, delimiter, '\n')
		if rule, _, _ := strings.Cut(t.text[t.read:], "\n"); !has(rule, isAlnum) && containsAny(rule, "--", "─") {
			t.read = min(len(t.text), t.read+len(rule)+1)
		}
		return t.secretsInRows(header, func() []value { return t.line(delimiter) }, likely)
	}
	return nil
}

// secretsInRows judges the cells under each name in the header, in each row that is as wide as that.
func (t *tableReader) secretsInRows(header []value, nextRow func() []value, cellTie tie) (matches []Match) {
	names := make([]name, len(header))
	for i, cell := range header {
		title, _, _ := strings.Cut(cell.text, " (")
		names[i] = lastName(title)
	}
	for row := nextRow(); row != nil; row = nextRow() {
		for i, cell := range row {
			if len(row) == len(header) && cell.as(names[i].kind, min(cellTie, names[i].limit)).isSecret() {
				matches = append(matches, Match{Kind: names[i].kind, Start: cell.start, End: cell.end()})
			}
		}
	}
	return matches
}

// line reads the next line if it is a row, and otherwise returns nil.
func (t *tableReader) line(delimiter string) []value {
	if line, _, _ := strings.Cut(t.text[t.read:], "\n"); !strings.Contains(line, delimiter) {
		return nil
	}
	return t.row(t.read, delimiter, '\n')
}

// tuple reads the next row of an INSERT, or returns nil.
func (t *tableReader) tuple() []value {
	open := nearRunEnd(t.text, t.read, func(c byte) bool { return isSpace(c) || c == ',' })
	if !strings.HasPrefix(t.text[open:], "(") {
		return nil
	}
	return t.row(open+1, ",", ')')
}

// row reads the cells from start up to the closer, and passes that.
func (t *tableReader) row(start int, delimiter string, closer byte) (cells []value) {
	depth := 0
	for i := start; ; i++ {
		rest := t.text[i:]
		isLast := rest == "" || (rest[0] == closer && depth == 0)
		switch {
		case isLast || (depth == 0 && strings.HasPrefix(rest, delimiter)):
			if i > start || delimiter != "  " {
				cells = append(cells, readCell(t.text, start, i))
			}
			if isLast {
				t.read = min(i+1, len(t.text))
				return cells
			}
			start = i + len(delimiter)
			i = start - 1
		case isQuote(rest[0]) && (closer == ')' || i == start):
			if v := readValue(t.text, i); v.quoted {
				i = v.end()
			}
		case closer == ')' && rest[0] == '(':
			depth++
		case closer == ')' && rest[0] == ')':
			depth--
		}
	}
}

// readCell returns the value in text[start:end], without the blanks, the emphasis and the quotes around it.
func readCell(text string, start, end int) value {
	cell := strings.Trim(text[start:end], " \t\r\n*")
	content := strings.Trim(cell, "\"'`")
	start += strings.Index(text[start:end], content)
	return value{text: content, start: start, quoted: content != cell}.within(text)
}
