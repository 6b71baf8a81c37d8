package outline

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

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
	return cutPlainLabel(line, head)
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

// cutPlainLabel reads a label that ends at the first colon in the head of line.
func cutPlainLabel(line, head string) (label, bool) {
	colon := strings.IndexAny(head, ":：")
	if colon <= 0 || strings.Contains(head[:colon], "`") {
		return label{}, false
	}
	mark, size := utf8.DecodeRuneInString(line[colon:])
	rest := line[colon+size:]

	// A colon inside a word is that of a URL, a time, or a path with a line.
	followsASCII := isASCII(rune(line[colon-1]))
	precedesText := rest != "" && Indentation(rest) == 0
	if mark == ':' && followsASCII && precedesText {
		return label{}, false
	}
	return label{name: head[:colon], rest: strings.TrimSpace(rest)}, true
}

// rolesByLabel is [roleLabels] as a map, built on first use.
var rolesByLabel = sync.OnceValue(func() map[string]role {
	roles := map[string]role{}
	for _, entry := range roleLabels {
		addNames(roles, entry.names, entry.role)
	}
	return roles
})

// role returns what the label says its item is. A remark in brackets and a
// number are ignored, so "Dead end 2 (Monday)" is a dead end.
func (l label) role() role {
	name, _, _ := strings.Cut(l.name, "(")
	name = strings.TrimRight(fold(name), " 0123456789")

	// A name of a section of dead ends also labels a single one.
	if t := topicsByName()[name]; t.itemRole == deadEndRole && !t.everyday {
		return deadEndRole
	}
	return rolesByLabel()[name]
}

// lineLabel returns the label that begins a line of its own, as opposed to a
// wrapped line that happens to have a colon.
func lineLabel(r row) (label, bool) {
	if r.kind != rowProse || !r.atMargin {
		return label{}, false
	}
	l, ok := cutLabel(r.text)
	if !ok || l.bold {
		return l, ok
	}

	first, _ := utf8.DecodeRuneInString(l.name)
	return l, !unicode.IsLower(first) && (l.rest == "" || isShortName(l.name))
}

// isShortName tells a name from the first part of a sentence.
func isShortName(name string) bool {
	const (
		maxWords      = 4
		maxCharacters = 30
	)
	words := strings.Count(name, " ") + 1
	return words <= maxWords && utf8.RuneCountInString(name) <= maxCharacters && !strings.ContainsAny(name, ".,，。")
}
