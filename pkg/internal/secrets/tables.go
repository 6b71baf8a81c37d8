package secrets

import "strings"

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
