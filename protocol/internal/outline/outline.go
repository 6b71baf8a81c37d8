// Package outline finds the structure in the body of a snapshot. It goes by the
// Markdown, and by the exact names of headings, labels and tags, which are all in
// vocabulary.go. It never judges what a sentence means.
//
// It works in four steps:
//
//  1. The Markdown becomes rows, one for each line that holds text (markdown.go).
//  2. The rows are divided into sections at headings, labels and tags (sections.go).
//  3. The rows of each section are joined into blocks, such as paragraphs (blocks.go).
//  4. The methods of [Body] take the goal, the items, the key files and the progress from those.
//
// A body is untrusted. Every step takes time and memory linear in its size.
package outline

import (
	"slices"
	"strings"
	"unicode"
)

// Body is a body that has been divided into sections. Its lines count from its first, 1.
// protocol.Outline describes what the methods find.
type Body struct {
	Title string
	// Sections is in the order of the lines, and its first starts on line 1.
	Sections []Section

	rows   []row
	inline inlineReader
}

// Read takes the first three steps for a text whose lines end in \n. It accepts any text.
func Read(text string) *Body {
	b := &Body{rows: readRows(text), Sections: []Section{{Line: 1}}}
	s := splitter{Body: b}
	for _, r := range b.rows {
		if r.kind == rowHeading && r.level == 1 && readHeading(r.text).isKnown() {
			s.topSections++
		}
	}
	for i, r := range b.rows {
		if isOuterHeading(r) {
			s.addHeading(r, b.rows[i+1:])
		} else {
			s.addRow(r)
		}
	}

	for i, section := range b.Sections {
		b.Sections[i].blocks = joinRows(section.rows)
	}
	return b
}

// named returns the sections that have one of the given names.
func (b *Body) named(names ...Name) []Section {
	return slices.DeleteFunc(slices.Clone(b.Sections), func(s Section) bool { return !slices.Contains(names, s.Name) })
}

// Placeholders returns the lines outside code blocks that hold a placeholder.
func (b *Body) Placeholders() (lines []int) {
	for _, r := range b.rows {
		if r.kind != rowCode && hasPlaceholder(r.text) {
			lines = append(lines, r.line)
		}
	}
	return lines
}

// hasPlaceholder reports whether a placeholder of the template is left in line.
func hasPlaceholder(line string) bool {
	for _, opening := range placeholderOpenings {
		if _, rest, ok := strings.Cut(line, opening); ok && strings.Contains(rest, placeholderClosing) {
			return true
		}
	}
	return false
}

// IsChinese weighs the prose. Headings, labels and code do not count, because the
// public format has Chinese ones whatever the language of the rest.
func (b *Body) IsChinese() bool {
	// Japanese has Han characters too, but not so many for each kana.
	const maxJapaneseHanPerKana = 4

	// Most bodies end here, which saves a tenth of BenchmarkOrdinary.
	isHan := func(c rune) bool { return !isASCII(c) && unicode.Is(unicode.Han, c) }
	if !slices.ContainsFunc(b.rows, func(r row) bool { return strings.ContainsFunc(r.text, isHan) }) {
		return false
	}

	var han, kana, otherWords int
	for _, r := range b.rows {
		if r.kind != rowProse {
			continue
		}
		var inCode, inWord bool
		for _, c := range withoutLabel(r.text) {
			wasInWord := inWord
			inWord = false
			switch {
			case c == '`':
				inCode = !inCode
			case inCode:
			case isHan(c):
				han++
			case !isASCII(c) && unicode.In(c, unicode.Hiragana, unicode.Katakana):
				kana++
			case wasInWord:
				inWord = unicode.IsLetter(c) || strings.ContainsRune("/._-", c) // "src/price_cache.go" is one word.
			case unicode.IsLetter(c):
				inWord = true
				otherWords++
			}
		}
	}
	return han > otherWords && han > maxJapaneseHanPerKana*kana
}

// withoutLabel returns the prose of a line. A long text before a final colon is
// a sentence and not a label, and the colon of a placeholder ends no label.
func withoutLabel(line string) string {
	const minSentenceBytes = 24

	l, ok := cutLabel(line)
	if !ok || hasPlaceholder(line) || l.rest == "" && len(l.name) >= minSentenceBytes {
		return line
	}
	return l.rest
}
