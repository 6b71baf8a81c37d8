// Package secrets finds credentials in text and replaces them with markers.
//
// A hit destroys text or refuses an action, so a false one costs as much as a
// miss: hashes, ids, placeholders, references to variables and code are left
// alone. The text is scanned in linear time.
//
// A secret gives itself away either by its own form, as a vendor's token or a
// private key does, or by its context. The vendors' forms come from the rules of
// gitleaks. Most contexts are a name, for which there is one rule: find the name,
// walk to the literals near it, and judge each by how closely it is tied to the
// name. For the rest, a matcher takes the whole text and a position in it, and
// returns the zero [Match] if it finds nothing there.
package secrets

import (
	"cmp"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
)

// Match is one secret. It never holds the secret's value.
type Match struct {
	// Kind is a name in kebab case, such as "github-token".
	Kind string
	// Line is where the secret starts, from 1.
	Line int
	// Start and End are byte offsets into the text.
	Start, End int
}

func (m Match) found() bool { return m.Kind != "" }

// Find returns the secrets in text, in order and not overlapping.
func Find(text string) []Match { return inOrder(text, findUnordered(text)) }

// findUnordered returns matches that may overlap, without their line numbers. Those with the most exact kind
// come first.
func findUnordered(text string) []Match {
	clean := removeNoise(text)
	matches := slices.Concat(findVendorSecrets(clean.text), scan(clean), findNamedSecrets(clean))
	for i, m := range matches {
		matches[i] = Match{Kind: m.Kind, Start: clean.inOriginal(m.Start), End: clean.inOriginal(m.End-1) + 1}
	}
	return matches
}

// inOrder sorts matches, joins those that overlap under the kind of the first, and numbers their lines.
func inOrder(text string, matches []Match) (ordered []Match) {
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })

	previous := Match{Line: 1}
	for _, m := range matches {
		if m.Start < previous.End {
			previous.End = max(previous.End, m.End)
			ordered[len(ordered)-1] = previous
			continue
		}
		m.Line = previous.Line + strings.Count(text[previous.Start:m.Start], "\n")
		ordered = append(ordered, m)
		previous = m
	}
	return ordered
}

// maxPasses keeps redaction linear on a text built to uncover one secret a pass.
const maxPasses = 8

// Redact replaces each secret with a marker such as [REDACTED:github-token].
// The matches refer to the text as given. [Find] finds nothing in the result.
func Redact(text string) (string, []Match) {
	matches := Find(text)
	return replaceUntilClean(text, matches, func(marker, _ string) string { return marker }), matches
}

// RedactLines is [Redact] for diffs: a secret of several lines leaves a marker
// on each, behind the line's +, - or space.
func RedactLines(text string) string { return replaceUntilClean(text, Find(text), markEachLine) }

const markerStart = "[REDACTED:"

// markEachLine returns a marker for each line of a secret. The first line's sign stands before the
// secret, so only those of the others must be kept. The dashes that start a key's last line are no sign.
func markEachLine(marker, secret string) string {
	lines := strings.Split(secret, "\n")
	for i, line := range lines {
		lines[i] = marker
		if i > 0 && !strings.HasPrefix(line, endKey) {
			lines[i] = prefixAmong(line, []string{"+", "-", " "}) + marker
		}
	}
	return strings.Join(lines, "\n")
}

// replaceUntilClean replaces the matches, and then any secret that this uncovers:
// where two were run together, the marker of one ends the word of the other.
func replaceUntilClean(text string, matches []Match, replacement func(marker, secret string) string) string {
	for pass := 0; len(matches) > 0 && pass < maxPasses; pass++ {
		var out strings.Builder
		done := 0
		for _, m := range matches {
			out.WriteString(text[done:m.Start])
			out.WriteString(replacement(markerStart+m.Kind+"]", text[m.Start:m.End]))
			done = m.End
		}
		text = out.String() + text[done:]
		matches = Find(text)
	}
	return text
}

// walk goes from a name to the end of its statement or clause, and knows at each place how closely
// a literal there is tied to the name.
type walk struct {
	text string
	name name
	at   int
	// tie is that of a literal here. An operator raises it, and what follows the operator uses it up.
	tie tie
	// operator is the last assignment that has been passed, or "".
	operator string
	// terms counts the words and strings that have been passed, and depth the brackets that are open.
	terms, depth int
	// nameIsString says that a quote ends the name, as it ends a key or an argument.
	nameIsString bool
	// isQualified says that the first word tells what the secret is for, as in "the password for staging".
	isQualified bool
	// isAssigned says that what follows is an expression for the name's value.
	isAssigned bool
	// inCode says that a call or a comparison has been passed, after which a bare word is a variable.
	inCode bool
	// contentEnd is where the content of an element ends, once its tags have been passed.
	contentEnd int
}

// maxTerms is how many words and strings may stand between a name and its value.
const maxTerms = 10

// literal returns the string or the word that starts here, with its tie. It is empty if none does.
func (w *walk) literal() value {
	c := w.text[w.at]
	startsWord := isAlnum(c) && (isOneOf(w.text[w.at-1], " \t\n,(*{") || isNonASCII(w.text[w.at-1]))
	if isSpace(c) || (w.tie == nearby && !isQuote(c) && !startsWord) {
		return value{}
	}
	if w.name.kind == kindAuthorization && (w.tie > nearby || isQuote(c)) {
		return readAuthorization(w.text, w.at, w.tie)
	}

	v := readValue(w.text, w.at)
	if w.at < w.contentEnd && w.tie > nearby {
		v = readCell(w.text, w.at, w.contentEnd)
		v.quoted = true
	}
	v = v.as(w.name.kind, w.tie)
	if w.isSomethingElse(v) {
		return value{}
	}
	if v.quoted && v.tie == nearby && w.isAssigned && c != '`' && w.isLastArgument(v) {
		v.tie = likely // It is wrapped, as in Secret("value"), or is the default of a lookup.
	}
	if !v.quoted && w.operator == "=" && hasAnySuffix(w.text[:w.name.start], "?", "&") {
		v = v.cutAt("&")
	}
	isExpansionByte := func(c byte) bool { return isDotted(c) || c == ':' || c == '=' }
	if strings.HasSuffix(w.text[:w.at-len(lastRun(textBefore(w.text, w.at), isExpansionByte))], "${") {
		v = v.cutAt("}")
	}
	v.tie = min(v.tie, w.name.limit)
	v.isSetting = w.name.isInCapitals() && w.operator == "="
	return v
}

// isLastArgument reports whether a string is no item of a list, and has no other argument after it but named ones.
func (w *walk) isLastArgument(v value) bool {
	after := strings.TrimLeft(textAfter(w.text, v.end()), "\"'\\")
	rest, hasComma := strings.CutPrefix(after, ",")
	rest = strings.TrimLeft(rest, " ")
	isNamed := hasAnyPrefix(rest[runEnd(rest, 0, isWord):], "=", ":")
	return !strings.HasPrefix(after, "]") && (!hasComma || isNamed || rest == "" || isOneOf(rest[0], "\r\n)"))
}

// isSomethingElse reports whether its place shows that a literal is not the name's value.
func (w *walk) isSomethingElse(v value) bool {
	if v.tie == nearby && v.isField() {
		return true
	}
	if v.quoted {
		after := strings.TrimLeft(textAfter(w.text, v.end()), "\"'`\\")
		isKey := strings.HasPrefix(after, ":") && !strings.HasSuffix(w.text[:w.at], "== ")
		isCompared := hasAnyPrefix(after, "==", "!=", " ==", " !=")
		// The quote may end the string that the name is in, so that this is the code up to the next.
		isCode := v.tie < assigned && hasAnyPrefix(v.text, ",", ")", "]", ";", "+")
		return isCode || ((isKey || isCompared) && w.at > w.name.end+len(`": `))
	}
	isVariable := w.inCode && v.tie < certain
	// In a sentence, an ambiguous name has its other meaning, unless the value follows it at once.
	isUnrelated := w.name.limit == nearby || (w.name.limit < certain && w.at > w.name.end+1)
	// There, the likes of Python312 are named in passing if they stand in the middle, or say what the secret is for.
	isInMiddle := w.terms > 1 && strings.HasPrefix(w.text[v.end():], " ")
	isInPassing := (isInMiddle || hasAnySuffix(w.text[:w.at], " for ", " of ")) && isWordAndNumber(v.text)
	// In an ARN, a scope or a cache key, a colon joins words and assigns nothing.
	isJoined := w.operator == ":" && w.at == w.name.end+1 && v.kind != kindPassword && !isRandom(v.text)
	return isVariable || isJoined || (v.tie == nearby && w.operator == "" && (isUnrelated || isInPassing))
}

// advance passes one operator, string, word or sign. It returns false at the end of the statement.
func (w *walk) advance() bool {
	rest := w.text[w.at:]
	c := rest[0]
	if isBlank(c) {
		w.at++
		return true
	}
	if (w.terms == 0 || w.tie > nearby) && isOneOf(c, "\r\n|>\"'<\\([") && w.passBlockStart() {
		return true
	}
	if passed, goesOn := w.passOperator(); passed {
		return goesOn
	}

	r, size := runeAt(w.text, w.at)
	switch {
	case hasAnyPrefix(rest, `"""`, "'''"), strings.HasPrefix(rest, "**") && w.operator != "=":
		w.at = nearRunEnd(w.text, w.at, func(next byte) bool { return next == c })
		return true
	case isQuote(c):
		return w.passString()
	case isCased(r) || isWord(c):
		return w.passWord()
	case c == '>' || c == '<':
		return w.passTags()
	case c == '\n' || c == '\r':
		return w.passLineEnd()
	case hasAnyPrefix(rest, `\n`, ". ", "! ", "。", "，", "；", markerStart, "\x00"), isOneOf(c, ",;|") && w.depth <= 0:
		return false
	case isUncased(r):
		w.terms = max(w.terms, 1) // Nothing shows where the words of such a script end.
	case isOneOf(c, "([{"):
		w.inCode = w.inCode || isWord(w.text[w.at-1])
		w.depth++
	case isOneOf(c, ")]}"):
		w.depth--
	}

	// The quotation marks of other scripts keep the tie.
	if !isNonASCII(c) || isUncased(r) {
		w.tie = nearby
	}
	w.at += size
	// The calls that a name is an argument of may be followed by a default.
	return w.depth >= 0 || (w.nameIsString && !isOneOf(c, "]}"))
}

// passWord returns false if the name's value cannot come after the word.
func (w *walk) passWord() bool {
	start := w.at
	w.at = runeRunEnd(window(w.text, start), start, func(r rune) bool { return isNameRune(r) && r != '-' })
	word := w.text[start:w.at]
	w.isQualified = w.isQualified || (w.terms == 0 && (word == "for" || word == "of" || w.text[start-1] == '('))
	return w.countTerm() && !isDerived(word)
}

// passString returns false if the string is the whole value, or if its quote ends the string that the name is in.
func (w *walk) passString() bool {
	v := readValue(w.text, w.at)
	w.at++
	if containsAny(v.text, "{{", "${") {
		return w.countTerm() // A template may hold a default.
	}
	isWholeValue := w.tie >= assigned && w.depth == 0 && v.text != ""
	isClosing := hasAnyPrefix(w.text[w.at:], " ", ",", ")", ";", "+", markerStart)
	if v.quoted {
		w.at = v.end() + 1
	}
	return w.countTerm() && !isWholeValue && !isClosing
}

func (w *walk) countTerm() bool {
	w.tie = nearby
	w.terms++
	return w.terms <= maxTerms
}

// passLineEnd returns false unless a sentence goes on with its verb, or an expression goes on: inside brackets,
// or at an operator.
func (w *walk) passLineEnd() bool {
	before := strings.TrimRight(textBefore(w.text, w.at), " ")
	w.at = nearRunEnd(w.text, w.at, isSpace)
	if strings.HasPrefix(w.text[w.at:], "is ") {
		return true
	}
	w.inCode = true
	if hasAnySuffix(before, fallbacks...) {
		w.tie = likely
		return true
	}
	isOpen := hasAnyPrefix(w.text[w.at:], "?", ".") || (w.depth > 0 && hasAnySuffix(before, "(", ","))
	return hasAnyPrefix(w.text[w.at:], fallbacks...) || (w.isAssigned && isOpen)
}

// blockMark starts a block of YAML, a string of several lines, or a here-document.
const blockMark = `[|>][-+\d]*|"""|'''|<<[-~<]?['"]?\w+['"]?`

// blockStart matches what may stand between an operator and a value on a later line: the mark of a block,
// which is its group, or a bracket, and then a fence, a diff's sign or a list's dash.
var blockStart = message.Pattern(`^(?:(` + blockMark + `)|[\\(\[])?[ \t\r]*\n(?:\s*\x60{3}\w*\r?\n)?\s*(?:[-+]\s+)*`)

// passBlockStart goes on to a later line, if a block starts here and that line holds a single literal.
func (w *walk) passBlockStart() bool {
	const maxMarkLength = 16
	rest := textAfter(w.text, w.at)
	line := lineBefore(w.text, w.name.start)
	expectsValue := w.operator != "" || w.tie > nearby || w.name.isFlag() || strings.HasPrefix(line, "#")
	if !expectsValue || !strings.Contains(rest[:min(len(rest), maxMarkLength)], "\n") {
		return false
	}
	groups := blockStart().FindStringSubmatch(rest)
	if groups == nil {
		return false
	}
	start := w.at + len(groups[0])
	v := readValue(w.text, start)
	after, _, _ := strings.Cut(textAfter(w.text, v.end()), "\n")
	if v.text == "" || v.isField() || strings.Trim(after, " \r\"'`,;).") != "" {
		return false
	}

	w.at = start
	switch {
	case groups[1] != "" && w.operator != "":
		w.tie = certain
	case indentation(lineBefore(w.text, start)) > indentation(line):
		w.tie = min(w.tie, likely)
	default:
		w.tie = nearby
	}
	return true
}

// tagsToContent matches the markup between a name and its value: the end of the name's own tag, or else a
// closing tag after the name, and then the tags that open.
var tagsToContent = message.Pattern(`^(?:>|</[\w:-]+>)\s*(?:<\w[^<>]*>\s*)*(?:<!\[CDATA\[)?`)

// passTags passes markup, or the bracket of a generic type. It returns false at the end of an element.
func (w *walk) passTags() bool {
	tags := tagsToContent().FindString(textAfter(w.text, w.at))
	ownTag := afterLast(textBefore(w.text, w.name.start), "<>")
	if strings.HasPrefix(ownTag, "/") || (strings.HasPrefix(tags, "</") && w.terms > 0) {
		return false
	}
	isFirst := w.terms == 0 && tags != ""
	isOwnContent := !w.nameIsString && !strings.Contains(strings.TrimSuffix(tags, "<![CDATA["), "<")
	w.at += max(len(tags), 1)
	w.terms += min(len(tags), 1)
	w.tie = nearby

	content, _, isClosed := strings.Cut(textAfter(w.text, w.at), "</")
	if isFirst && isClosed && !strings.ContainsAny(strings.TrimSpace(content), "<\n") {
		w.contentEnd = w.at + len(strings.TrimSuffix(strings.TrimRight(content, " \t\r\n"), "]]>"))
		w.tie = likely
		if isOwnContent {
			w.tie = assigned
		}
	}
	return true
}
