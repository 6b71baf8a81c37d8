package protocol

import (
	"slices"
	"strings"

	"github.com/adrg/frontmatter"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file's bytes into valid UTF-8 text with \n line ends. The
// bytes are UTF-8, or UTF-16 behind a byte order mark.
func Decode(data []byte) string {
	// Neither transformer fails: what cannot be decoded becomes U+FFFD.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	text := strings.ToValidUTF8(string(decoded), "\uFFFD")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// CleanBody prepares text that an agent gave as a snapshot's body. It decodes
// it, and removes a Markdown fence around the whole, handoff frontmatter and
// outer blank lines; any other text is kept. The body ends in one newline, or
// is empty. Line is the line of data on which it starts.
func CleanBody(data []byte) (body string, line int) {
	text := passage{Decode(data), 1}.unwrapped()
	if front, rest, ok := text.cutFrontmatter(); ok && isOurs(front) {
		text = rest.unwrapped()
	}
	text = text.trimmed()
	if text.text == "" {
		return "", 1
	}
	return text.text + "\n", text.line
}

// isOurs reports whether front can be dropped without losing any prose.
func isOurs(front passage) bool {
	if len(front.text) > MaxFrontmatterBytes {
		return false
	}
	entries, bad := readEntries(front)
	if bad != 0 || len(entries) == 0 {
		return false
	}
	if has(entries, "handoff_version") {
		return !isForeign(entries)
	}
	// Between two rules, "# Title" and "Task: ship it" are valid YAML too.
	return !strings.Contains("\n"+front.text, "\n#") &&
		!slices.ContainsFunc(entries, func(e entry) bool { return !slices.Contains(fieldOrder, e.key) })
}

// passage is a piece of a file, with the number of its first line.
type passage struct {
	text string
	line int
}

// from returns the passage from a byte offset on.
func (p passage) from(offset int) passage {
	return passage{p.text[offset:], p.line + strings.Count(p.text[:offset], "\n")}
}

// trimmed removes outer blank lines and the last line's end.
func (p passage) trimmed() passage {
	blank := len(p.text) - len(strings.TrimLeft(p.text, " \t\n"))
	if blank == len(p.text) {
		return passage{"", p.line}
	}
	p = p.from(strings.LastIndexByte(p.text[:blank], '\n') + 1)
	p.text = strings.TrimRight(p.text, " \t\n")
	return p
}

// unwrapped removes a code fence around the whole passage, as chat clients add.
func (p passage) unwrapped() passage {
	all := p.trimmed()
	first, last := strings.IndexByte(all.text, '\n'), strings.LastIndexByte(all.text, '\n')
	if first < 0 {
		return p
	}
	fence, info := cutFence(all.text[:first])
	if fence == "" || !closes(all.text[last+1:], fence) {
		return p
	}
	inner := passage{all.text[first+1 : last+1], all.line + 1}
	start := inner.trimmed().text
	markdown := strings.EqualFold(info, "markdown") || strings.EqualFold(info, "md") ||
		info == "" && (strings.HasPrefix(start, "# ") || strings.HasPrefix(start, "## ") || strings.HasPrefix(start, "---"))
	if !markdown || !fencesBalance(inner.text) {
		return p
	}
	return inner
}

// cutFence splits a code fence line into the fence and its info string.
func cutFence(line string) (fence, info string) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	info = strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") {
		return "", ""
	}
	return line[:len(line)-len(info)], strings.TrimSpace(info)
}

func closes(line, opening string) bool {
	fence, info := cutFence(line)
	return info == "" && strings.HasPrefix(fence, opening)
}

// fencesBalance tells a wrapped text from one that merely begins and ends
// with code blocks.
func fencesBalance(text string) bool {
	open := ""
	for line := range strings.Lines(text) {
		if open == "" {
			open, _ = cutFence(line)
		} else if closes(line, open) {
			open = ""
		}
	}
	return open == ""
}

// opensFrontmatter reports whether the first line that is not blank is ---.
func (p passage) opensFrontmatter() bool {
	first, _, _ := strings.Cut(p.trimmed().text, "\n")
	return strings.TrimSpace(first) == "---"
}

// cutFrontmatter splits the passage at the --- lines, which belong to neither
// part. The YAML is read later, once its size is known to be within the limit.
func (p passage) cutFrontmatter() (front, body passage, ok bool) {
	if !p.opensFrontmatter() {
		return passage{}, p, false
	}
	opening := strings.Index(p.text, "---")
	start := opening + strings.IndexByte(p.text[opening:], '\n') + 1
	// The library also ends the block at an indented ---, which in YAML is
	// part of a value. It gets a copy, of equal length, that has none.
	masked := strings.ReplaceAll(strings.ReplaceAll(p.text[start:], " ---", " ..."), "\t---", "\t...")
	size := 0
	format := frontmatter.NewFormat("---", "---", func(block []byte, _ any) error {
		size = len(block)
		return nil
	})
	rest, err := frontmatter.MustParse(strings.NewReader(p.text[:start]+masked), nil, format)
	if err != nil {
		return passage{}, p, false
	}
	front = p.from(start)
	front.text = front.text[:size]
	return front, p.from(len(p.text) - len(rest)), true
}
