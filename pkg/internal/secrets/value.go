package secrets

import "strings"

// value is what was given to a name, with what its surroundings say about it.
type value struct {
	// text is the value without its quotes, and start is its position.
	text  string
	start int
	// quoted says that it stood in quotes.
	quoted bool
	// cannotBeVariable says that it stood where even a bare word is a string, as in NAME=word.
	cannotBeVariable bool
	// truncated says that it may go on past the lookahead.
	truncated bool
	// inCode says that the punctuation of code follows it.
	inCode bool
}

// readValue reads the quoted string or the bare word at i. A string that its
// line does not close is an empty value.
func readValue(text string, i int) value {
	near := window(text, i)

	// In JSON, such as a log, the quotes of the code inside are escaped.
	quoteAt := runEnd(near, i, isBackslash)
	if quoteAt == len(near) || !isQuote(near[quoteAt]) {
		return readBareWord(text, i, near)
	}

	start := quoteAt + 1
	quote := near[i:start]
	line, _, lineEnds := strings.Cut(near[start:], "\n")
	if end := closingQuote(line, quote); end >= 0 {
		return value{text: line[:end], start: start, quoted: true}
	}
	if lineEnds || len(near) == len(text) {
		return value{start: start}
	}

	// The closing quote may lie past the lookahead.
	return readBareWord(text, start, near)
}

// closingQuote returns the position of the first quote in line that is not escaped, or -1.
func closingQuote(line, quote string) int {
	for i := 0; i < len(line); i++ {
		if strings.HasPrefix(line[i:], quote) {
			return i
		}
		if isBackslash(line[i]) {
			i++
		}
	}
	return -1
}

// readBareWord reads the word at start, as far as it lies in near, a [window] of text.
func readBareWord(text string, start int, near string) value {
	// A word that reaches the window's end may have lost this much to the trimming.
	const trimmingSlack = 4

	word := near[start:runEnd(near, start, isBare)]
	word = trimPunctuation(cutNextField(word))
	end := start + len(word)
	return value{
		text:      word,
		start:     start,
		truncated: len(near) < len(text) && end >= len(near)-trimmingSlack,
		inCode:    hasAnyPrefix(text[end:], ",", ";", ")", "}"),
	}
}

// cutNextField cuts a word at a ; that ends a statement or a field of a
// connection string, and at a & that starts the next field of a form.
func cutNextField(word string) string {
	before, after, found := strings.Cut(word, ";")
	if found && (after == "" || strings.Contains(after, "=")) {
		word = before
	}

	before, after, found = strings.Cut(word, "&")
	afterName := after[runEnd(after, 0, isWord):]
	if found && before != "" && strings.HasPrefix(afterName, "=") {
		word = before
	}
	return word
}

// trimPunctuation removes from a word's end what belongs to the sentence, the
// emphasis or the brackets around it.
func trimPunctuation(word string) string {
	word = strings.TrimRight(word, ".,:")
	word = strings.TrimSuffix(word, "**")
	if strings.ContainsAny(word, "([{") {
		return word
	}
	return strings.TrimRight(word, ")]}")
}

func (v value) end() int { return v.start + len(v.text) }

// cutAt returns the value up to its first separator, if it has one.
func (v value) cutAt(separator string) value {
	if before, _, found := strings.Cut(v.text, separator); found {
		v.text = before
		v.truncated = false
	}
	return v
}

// endsLine reports whether the value is the last thing on its line. A quoted one
// counts as such, since it is as clearly whole.
func (v value) endsLine(text string) bool {
	rest := text[v.end():]
	return v.quoted || rest == "" || hasAnyPrefix(rest, "\n", "\r")
}

// matchAs returns the value as a secret of the given kind, if it can be one.
// text is the text that it was read from.
func (v value) matchAs(kind, text string) Match {
	if !v.isSecret(kind) {
		return Match{}
	}

	end := v.end()
	if v.truncated {
		end = runEnd(text, end, isBare)
	}
	return withVendorKind(text, Match{Kind: kind, Start: v.start, End: end})
}
