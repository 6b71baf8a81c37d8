package protocol

import (
	"strings"

	"github.com/adrg/frontmatter"

	"github.com/handoff/handoff/protocol/internal/outline"
)

// passage is a piece of a decoded file, with the number of its first line.
type passage struct {
	text string
	line int
}

func wholeFile(text string) passage { return passage{text: text, line: 1} }

// from returns the passage from a byte offset on.
func (p passage) from(offset int) passage {
	return passage{text: p.text[offset:], line: p.line + strings.Count(p.text[:offset], "\n")}
}

// trimmed removes outer blank lines and the last line's end. The first line
// keeps its indentation.
func (p passage) trimmed() passage {
	const blanks = " \t\n"

	textStart := len(p.text) - len(strings.TrimLeft(p.text, blanks))
	if textStart == len(p.text) {
		return passage{line: p.line}
	}

	lineStart := strings.LastIndexByte(p.text[:textStart], '\n') + 1
	p = p.from(lineStart)
	p.text = strings.TrimRight(p.text, blanks)
	return p
}

// opensFrontmatter reports whether the first line that is not blank is ---.
func (p passage) opensFrontmatter() bool {
	firstLine, _, _ := strings.Cut(p.trimmed().text, "\n")
	return strings.TrimSpace(firstLine) == "---"
}

// cutFrontmatter splits the passage at the --- lines, which belong to neither
// part. It reads no YAML, so that the caller can first check the size.
func (p passage) cutFrontmatter() (front, body passage, ok bool) {
	size := 0
	format := frontmatter.NewFormat("---", "---", func(block []byte, _ any) error {
		size = len(block)
		return nil
	})
	if _, err := frontmatter.MustParse(strings.NewReader(p.text), nil, format); err != nil || !p.opensFrontmatter() {
		return passage{}, passage{}, false
	}
	opening := strings.Index(p.text, "---")
	p = p.from(opening + strings.IndexByte(p.text[opening:], '\n') + 1)

	// The library also stops at an indented ---. In YAML that is part of a value, so the block goes on.
	for line := range strings.Lines(p.text[size:]) {
		if strings.TrimSpace(line) == "---" && outline.Indentation(line) == 0 {
			return passage{text: p.text[:size], line: p.line}, p.from(size + len(line)), true
		}
		size += len(line)
	}
	return passage{}, passage{}, false
}

// withoutFence removes a code fence around the whole passage, as chat clients
// add. It returns p unchanged unless what the fence holds is Markdown.
func (p passage) withoutFence() passage {
	whole := p.trimmed()
	firstLine, rest, _ := strings.Cut(whole.text, "\n")
	lastLineStart := strings.LastIndexByte(rest, '\n') + 1
	inner := passage{text: rest[:lastLineStart], line: whole.line + 1}

	fence, info := cutFence(firstLine)
	isFenced := fence != "" && closesFence(rest[lastLineStart:], fence)
	saysMarkdown := strings.EqualFold(info, "markdown") || strings.EqualFold(info, "md")
	startsAsMarkdown := info == "" && outline.HasAnyPrefix(inner.trimmed().text, "# ", "## ", "---")
	if !isFenced || !saysMarkdown && !startsAsMarkdown || !fencesBalance(inner.text) {
		return p
	}
	return inner
}

// cutFence splits a line into a code fence and its info string, such as "go".
// Both are "" if the line is no fence.
func cutFence(line string) (fence, info string) {
	line = strings.TrimSpace(line)
	if !outline.HasAnyPrefix(line, "```", "~~~") {
		return "", ""
	}

	info = strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") {
		return "", ""
	}
	return line[:len(line)-len(info)], strings.TrimSpace(info)
}

// closesFence reports whether line ends the code block that the given fence opened.
func closesFence(line, opening string) bool {
	fence, info := cutFence(line)
	return info == "" && strings.HasPrefix(fence, opening)
}

// fencesBalance reports whether text closes every code block that it opens. That
// tells a text in a fence from one that merely begins and ends with code blocks.
func fencesBalance(text string) bool {
	openFence := ""
	for line := range strings.Lines(text) {
		switch {
		case openFence == "":
			openFence, _ = cutFence(line)
		case closesFence(line, openFence):
			openFence = ""
		}
	}
	return openFence == ""
}
