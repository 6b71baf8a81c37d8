package outline

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Name is the name of a known section. Its values are those of protocol.SectionName.
type Name string

const (
	goal          Name = "goal"
	keyFiles      Name = "key_files"
	completed     Name = "completed"
	decisions     Name = "decisions"
	nextSteps     Name = "next_steps"
	verification  Name = "verification"
	constraints   Name = "constraints"
	openQuestions Name = "open_questions"
)

// topic is what a heading, a label or a tag says about the section under it.
// The zero value is the topic of an unknown section.
type topic struct {
	Name Name
	// itemRole is the role of the section's items that have no label of their own.
	itemRole role
	// everyday is set if the name is an everyday word, such as "Status", which also
	// heads groups within other sections.
	everyday bool
	// forbids is set if the name is part of each item under it, as "Never" is.
	forbids bool
	// outOfScope is set if the items are constraints that name work to leave alone.
	outOfScope bool
}

// isKnown reports whether the topic is that of a section with a name.
func (t topic) isKnown() bool { return t.Name != "" }

// exactTopic recognises text that is a section's name, alone or before a remark in
// brackets, and returns that remark. A translation of the name is no remark.
func exactTopic(text string) (t topic, remark string) {
	t = topicOf(fold(text))
	bracket := strings.IndexAny(text, "(（[")
	end := strings.LastIndexAny(text, ")）]")
	if t.isKnown() || bracket < 0 || end < bracket || strings.ContainsFunc(text[end:], unicode.IsLetter) {
		return t, ""
	}
	_, bracketBytes := utf8.DecodeRuneInString(text[bracket:])
	remark = text[bracket+bracketBytes : end]
	t = topicOf(fold(text[:bracket]))
	inBrackets := topicOf(fold(remark))

	isOtherScript := func(r rune) bool { return !isASCII(r) && unicode.IsLetter(r) }
	switch {
	case t.isKnown() && (inBrackets.Name != t.Name || inBrackets.forbids || inBrackets.outOfScope):
		return t, remark
	case !t.isKnown() && strings.ContainsFunc(text[:bracket], isOtherScript):
		return inBrackets, "" // After a name in another script, the brackets may hold the English one.
	}
	return t, ""
}

const boldMark = "**"

// label is the "Name:" or "**Name**" at the start of a line.
type label struct {
	name string
	// rest is the text after the label on its line.
	rest string
	bold bool
}

// cutLabel reads the label of `Name: rest`, `**Name**: rest`, `**Name:** rest`
// or `**Name**`. The label must end within maxNameBytes.
func cutLabel(line string) (label, bool) {
	head := line[:min(len(line), maxNameBytes)]

	// An emoji or a number may stand before a bold label.
	before, _, hasBold := strings.Cut(head, boldMark)
	if hasBold && !strings.ContainsFunc(before, unicode.IsLetter) {
		return cutBoldLabel(line, head, len(before)+len(boldMark))
	}

	colon := strings.IndexFunc(head, func(r rune) bool { return r == ':' || r == '：' })
	if colon <= 0 || strings.Contains(head[:colon], "`") {
		return label{}, false
	}
	mark, size := utf8.DecodeRuneInString(line[colon:])
	rest := line[colon+size:]

	// A colon inside a word is that of a URL, a time, or a path with a line.
	if mark == ':' && isASCII(rune(line[colon-1])) && rest != "" && Indentation(rest) == 0 {
		return label{}, false
	}
	return label{name: head[:colon], rest: strings.TrimSpace(rest)}, true
}

// cutBoldLabel reads a label whose name starts at the given offset of line, and
// ends within its head. Bold words that merely begin a sentence are no label.
func cutBoldLabel(line, head string, start int) (label, bool) {
	inner, _, closed := strings.Cut(head[start:], boldMark)
	if !closed {
		return label{}, false
	}
	after := strings.TrimSpace(line[start+len(inner)+len(boldMark):])

	name := strings.TrimRight(inner, ":： ")
	rest := strings.TrimPrefix(strings.TrimLeft(after, ":：—– "), "- ")
	hasPunctuation := name != inner || rest != after
	if !hasPunctuation && rest != "" {
		return label{}, false
	}
	return label{name: name, rest: rest, bold: true}, true
}

// role returns what the label says its item is. A remark in brackets and a
// number are ignored, so "Dead end 2 (Monday)" is a dead end.
func (l label) role() role {
	name, _, _ := strings.Cut(l.name, "(")
	name = strings.TrimRight(fold(name), " "+Digits)

	// A name of a section of dead ends also labels a single one.
	if t := topicOf(name); t.itemRole == deadEndRole && !t.everyday {
		return deadEndRole
	}
	return roleOf(name)
}

// lineLabel returns the label that begins a line of its own, as opposed to a
// wrapped line that happens to have a colon.
func lineLabel(r row) (label, bool) {
	// These tell a name from the first part of a sentence.
	const (
		maxWords      = 4
		maxCharacters = 30
	)
	l, ok := cutLabel(r.text)
	if !ok || r.kind != rowProse || !r.atMargin {
		return label{}, false
	}

	isShort := strings.Count(l.name, " ") < maxWords && utf8.RuneCountInString(l.name) <= maxCharacters
	isName := l.rest == "" || isShort && !strings.ContainsAny(l.name, ".,，。")
	return l, l.bold || isName && !unicode.IsLower(firstRune(l.name))
}

// maxNameBytes bounds how much of a line can be a name or a label.
const maxNameBytes = 120

// fold reduces a heading or a label to the form in which names are compared: lower-case
// words with one space between them, without apostrophes and accents, with "and" for
// "&", and without the emoji and the numbering before the first word.
func fold(name string) string {
	// The emoji ℹ is a letter to Unicode, and so are the numerals of "IV." and "二、".
	name = name[:min(len(name), maxNameBytes)]
	name = strings.TrimLeftFunc(name, func(r rune) bool { return !unicode.IsLetter(r) || r == 'ℹ' })
	if rest := strings.TrimLeft(name, letterNumerals); strings.ContainsRune(numberingEnds, firstRune(rest)) {
		name = rest
	}

	// The marks of other scripts than the European ones stay, such as those of kana.
	dropMarks := func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' || r == '\'' || r == '’' {
			return -1
		}
		return r
	}
	name = norm.NFC.String(strings.Map(dropMarks, norm.NFD.String(name)))
	name = strings.ReplaceAll(strings.ToLower(name), "&", " and ")
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !IsWordRune(r) }), " ")
}

// isExplanation reports whether a label adds to what stands before it, as "Why:" does.
func isExplanation(name string) bool { return slices.Contains(explanationLabels, fold(name)) }

// IsWordRune reports whether r is a letter or a digit of any script.
func IsWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Digits are the ASCII digits.
const Digits = "0123456789"

// OnlyOf reports whether every character of text is in chars. It is true of the empty text.
func OnlyOf(text, chars string) bool { return strings.Trim(text, chars) == "" }

// HasAnyPrefix reports whether text starts with one of the prefixes.
func HasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Indentation returns the number of spaces and tabs that line starts with.
func Indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// OneLine collapses each run of white space into one space, and trims both ends.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// IsAbsolutePath reports whether path is absolute on Unix or on Windows,
// whichever system this program runs on.
func IsAbsolutePath(path string) bool {
	hasDrive := path != "" && IsWordRune(rune(path[0])) && HasAnyPrefix(path[1:], `:\`, ":/")
	return hasDrive || HasAnyPrefix(path, "/", `\\`)
}

// saysNothing reports whether text is only a stand-in for an item: nothing at
// all, a word such as "None", or a placeholder of the template.
func saysNothing(text string) bool {
	const maxWordBytes = 32

	word := strings.Trim(text, " .。*_()（）-—–")
	isNone := len(word) <= maxWordBytes && slices.Contains(wordsForNone, strings.ToLower(word))
	return word == "" || isNone || hasPlaceholder(text)
}

// endsInColon looks past the marks of emphasis, so it is true of "**Never:**".
func endsInColon(text string) bool { return hasColonSuffix(strings.TrimRight(text, "*_")) }

func hasColonSuffix(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

// endsSentence reports whether text ends in a full stop or the like, past the
// marks of emphasis.
func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, "*_"))
	return strings.ContainsRune(".!?;。！？；", last)
}

// isBold reports whether the whole of text is one stretch of bold.
func isBold(text string) bool {
	rest, opened := strings.CutPrefix(text, boldMark)
	return opened && strings.Index(rest, boldMark) == len(rest)-len(boldMark)
}

func isASCII(r rune) bool { return r < utf8.RuneSelf }

// firstRune returns [utf8.RuneError] for the empty text.
func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

// CountLeading returns how many elements match before the first that does not.
func CountLeading[T any](list []T, match func(T) bool) int {
	n := 0
	for n < len(list) && match(list[n]) {
		n++
	}
	return n
}
