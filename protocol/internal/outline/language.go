package outline

import (
	"strings"
	"unicode"
)

// isChinese weighs the prose of a body. Headings, labels and code do not count,
// because the public format has Chinese ones whatever the language of the rest.
func isChinese(rows []row) bool {
	// Japanese has Han characters too, but not so many for each kana.
	const maxJapaneseHanPerKana = 4

	var count scriptCount
	for _, r := range rows {
		if r.kind == rowProse {
			count.add(withoutLabel(r.text))
		}
	}
	return count.han > count.otherWords && count.han > maxJapaneseHanPerKana*count.kana
}

// withoutLabel returns the prose of a line. A long text before a final colon is
// a sentence and not a label, and the colon of a placeholder ends no label.
func withoutLabel(line string) string {
	const minSentenceBytes = 24

	l, ok := cutLabel(line)
	if !ok || hasPlaceholder(line) {
		return line
	}
	if l.rest == "" && len(l.name) >= minSentenceBytes {
		return line
	}
	return l.rest
}

// scriptCount counts the characters of Chinese and Japanese, and the words of
// all other scripts.
type scriptCount struct {
	han        int
	kana       int
	otherWords int
}

// add counts a line of prose, without its code spans. A path or a name such as
// "src/price_cache.go" is one word.
func (c *scriptCount) add(prose string) {
	inCode := false
	inWord := false
	for _, r := range prose {
		wasInWord := inWord
		inWord = false

		if r == '`' {
			inCode = !inCode
		}
		if inCode {
			continue
		}

		// Sparing ASCII the Unicode tables saves 40% of BenchmarkHostile's "quotes" and "links".
		switch {
		case !isASCII(r) && unicode.Is(unicode.Han, r):
			c.han++
		case !isASCII(r) && unicode.In(r, unicode.Hiragana, unicode.Katakana):
			c.kana++
		case unicode.IsLetter(r), wasInWord && strings.ContainsRune("/._-", r):
			inWord = true
		}
		if inWord && !wasInWord {
			c.otherWords++
		}
	}
}
