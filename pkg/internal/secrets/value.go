package secrets

import (
	"strings"
	"unicode"
)

// value is what was given to a name, with what its surroundings say about it.
type value struct {
	// text is the value without its quotes, and start is its position.
	text  string
	start int
	// quoted says that it stood in quotes.
	quoted bool
	// kind is what its name or its context calls for, and tie is how surely it is meant.
	kind string
	tie  tie
	// isSetting says that it was given to an environment variable or a constant, which holds no label.
	isSetting bool
	// amongForeignText says that the text around it has letters outside ASCII.
	amongForeignText bool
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
		return value{text: line[:end], start: start, quoted: true}.within(text)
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

	word := near[start:bareEnd(near, start)]
	word, _, _ = strings.Cut(word, "</")
	word = cutNextField(word, near[start:])

	// Its end may belong to the sentence, the emphasis or the brackets around it.
	word = strings.TrimSuffix(strings.TrimRight(word, ".,:"), "**")
	if !strings.ContainsAny(word, "([{") {
		word = strings.TrimRight(word, ")]}")
	}
	end := start + len(word)
	return value{
		text:      word,
		start:     start,
		truncated: len(near) < len(text) && end >= len(near)-trimmingSlack,
		inCode:    hasAnyPrefix(text[end:], ",", ";", ")", "}"),
	}.within(text)
}

// bareEnd returns the end of the word at start. Scripts without letter case may put no blank between
// a value and the next word, so one of their letters ends a word that is long enough without it.
func bareEnd(text string, start int) int {
	end := runeRunEnd(text, start, func(r rune) bool { return isBareRune(r) && !isUncased(r) })
	whole := runeRunEnd(text, end, isBareRune)
	isWholeLine := isAlnum(text[max(whole, 1)-1]) && (whole == len(text) || isOneOf(text[whole], "\r\n"))
	if end-start < minPasswordLength || isWholeLine {
		return whole
	}
	return end
}

// within notes what the text that the value was read from says about it.
func (v value) within(text string) value {
	if has(v.text, isNonASCII) {
		around := textBefore(text, v.start) + textAfter(text, v.end())
		v.amongForeignText = strings.ContainsFunc(around, func(r rune) bool { return r > '~' && unicode.IsLetter(r) })
	}
	return v
}

// cutNextField cuts a word at a ; that ends a statement or a field of a
// connection string, and at a & that starts the next field of a form. rest starts with the word.
func cutNextField(word, rest string) string {
	for i := range len(word) {
		if !isOneOf(word[i], ";&") {
			continue
		}
		nameEnd := runEnd(rest, i+1, func(c byte) bool { return isDotted(c) || (c == ' ' && word[i] == ';') })
		if strings.HasPrefix(rest[nameEnd:], "=") || word[i:] == ";" {
			return word[:i]
		}
	}
	return word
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

// isField reports whether the value is a name with a value of its own, as in PORT=8080. Base64 only ends in =.
func (v value) isField() bool {
	name, _, hasValue := strings.Cut(strings.TrimRight(v.text, "="), "=")
	return hasValue && consistsOf(name, isDotted) && !looksMade(name)
}

// as returns the value as one that may be a secret of the given kind.
func (v value) as(kind string, t tie) value {
	v.kind = kind
	v.tie = t
	return v
}

// match returns the place of the value in the text that it was read from.
func (v value) match(text string) Match {
	end := v.end()
	if v.truncated {
		end = runEnd(text, end, isBare)
	}
	return Match{Kind: v.kind, Start: v.start, End: end}
}

func (v value) matchIfSecret(text string) Match {
	if !v.isSecret() {
		return Match{}
	}
	return v.match(text)
}
