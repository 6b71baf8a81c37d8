package protocol

import (
	"slices"
	"strconv"
	"strings"

	"github.com/adrg/frontmatter"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/handoff/handoff/protocol/codes"
	"github.com/handoff/handoff/protocol/internal/outline"
)

// Kind says what a file turned out to be.
type Kind string

// The kinds of file.
const (
	KindSnapshot Kind = "snapshot" // this version of the format, valid or not
	KindText     Kind = "text"     // no, unclosed or unreadable frontmatter
	KindNewer    Kind = "newer"    // a higher handoff_version, of which no field is trusted
	KindForeign  Kind = "foreign"  // an unrelated format that also uses handoff_version
)

// Snapshot is a file as read. Unless Kind is [KindSnapshot], Meta is zero and
// Body is the whole decoded text.
type Snapshot struct {
	Kind Kind
	Meta Meta
	Body string
	// BodyLine is the line of the file on which Body starts.
	BodyLine int
	// Findings holds what reading found. [Validate] finds more.
	Findings []Finding

	// fieldLines holds the line of each known field, by names such as "task" and "git.head".
	fieldLines map[string]int
}

// Parse reads a file, however damaged: what is wrong with it goes into
// Findings. It fails only with [ErrTooLarge]. It leaves the body's Markdown to
// [ParseOutline].
func Parse(data []byte) (*Snapshot, error) {
	if err := checkBytes(len(data)); err != nil {
		return nil, err
	}
	text := Decode(data)
	if err := checkLines(text); err != nil {
		return nil, err
	}

	// A long text between two rules that is not meant as our frontmatter is not refused.
	file := wholeFile(text).withoutFence()
	front, body, ok := file.cutFrontmatter()
	tooLarge := checkFrontmatterBytes(len(front.text))
	if tooLarge != nil && strings.Contains(strings.ToLower(front.text), "handoff_version") {
		return nil, tooLarge
	}
	entries, badLine := readEntries(front)
	openingLine := front.line - 1
	version := findEntry(entries, "handoff_version")

	// Any file but a snapshot is delivered whole as the body, with the finding that says why.
	s := &Snapshot{Kind: KindText, Body: text, BodyLine: 1}
	switch {
	case !ok && file.opensFrontmatter():
		s.fail(codes.FrontmatterUnclosed, file.trimmed().line,
			"the frontmatter is never closed; add a line with only --- after its last field")
	case !ok, tooLarge != nil:
		s.failWithRemedy(codes.FrontmatterMissing, 1,
			"the file has no frontmatter", "`handoff write --file FILE` makes a snapshot of it")
	case badLine != 0:
		s.fail(codes.FrontmatterUnreadable, badLine,
			"this line of the frontmatter is not a `name: value` field; correct it, or put the closing --- before it")
	case !hasEntry(entries, "handoff_version", "snapshot", "source_agent"):
		s.failWithRemedy(codes.FrontmatterMissing, openingLine,
			"the frontmatter is not a handoff's, as it has no handoff_version",
			"`handoff write --file FILE` makes a snapshot of the file")
	case isForeign(entries):
		s.Kind = KindForeign
		s.failWithRemedy(codes.FormatForeign, version.line,
			"this file is in another tool's format, which also uses handoff_version",
			"`handoff write --file FILE` makes a snapshot of it")
	case isNewer(version):
		s.Kind = KindNewer
		s.fail(codes.VersionUnsupported, version.line,
			"a newer tool wrote this snapshot, and this one reads only handoff_version 1; upgrade handoff")
	default:
		s = &Snapshot{Kind: KindSnapshot, Body: withFinalNewline(body.text), BodyLine: body.line}
		s.readFields(entries, openingLine)
	}
	return s, nil
}

// isForeign reports whether frontmatter has keys that this format lacks, and
// none of those that only this format has.
func isForeign(entries []entry) bool {
	return !hasEntry(entries, "snapshot", "source_agent", "workspace") && slices.ContainsFunc(entries, entry.isUnknown)
}

// isNewer reports whether the entry gives a version above [Version], such as "2" or "v2.1".
func isNewer(version entry) bool {
	major, _, _ := strings.Cut(strings.TrimPrefix(version.literal(), "v"), ".")
	n, _ := strconv.ParseUint(major, 10, 64) // 0 if malformed, the maximum if huge
	return n > Version
}

// Decode turns a file's bytes into valid UTF-8 text with \n line ends. The
// bytes are UTF-8, or UTF-16 behind a byte order mark.
func Decode(data []byte) string {
	// Neither transformer fails: what cannot be decoded becomes U+FFFD.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	text := strings.ToValidUTF8(string(decoded), "\uFFFD")

	text = strings.ReplaceAll(text, "\r\n", "\n")
	return strings.ReplaceAll(text, "\r", "\n")
}

// CleanBody prepares text that an agent gave as a snapshot's body. It decodes
// it, and removes a Markdown fence around the whole, handoff frontmatter and
// outer blank lines; any other text is kept. The body ends in one newline, or
// is empty. Line is the line of data on which it starts.
func CleanBody(data []byte) (body string, line int) {
	text := wholeFile(Decode(data)).withoutFence()
	if front, rest, ok := text.cutFrontmatter(); ok && isHandoffFrontmatter(front) {
		text = rest.withoutFence()
	}

	text = text.trimmed()
	if text.text == "" {
		return "", 1
	}
	return text.text + "\n", text.line
}

// isHandoffFrontmatter reports whether front is surely a handoff's, so that it
// can be dropped without losing any prose.
func isHandoffFrontmatter(front passage) bool {
	entries, _ := readEntries(front)
	if hasEntry(entries, "handoff_version") {
		return !isForeign(entries)
	}

	// Between two rules, "# Title" and "Task: ship it" are valid YAML too. So
	// without a version, there must be no comment, and each key must be exact.
	hasComment := strings.Contains("\n"+front.text, "\n#")
	hasOtherKey := slices.ContainsFunc(entries, func(e entry) bool { return !slices.Contains(fieldOrder, e.key) })
	return len(entries) > 0 && !hasComment && !hasOtherKey
}

// withFinalNewline ends a text that is not empty with a newline, if it lacks one.
func withFinalNewline(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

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

	p.text = strings.TrimRight(p.text, blanks)
	textStart := len(p.text) - len(strings.TrimLeft(p.text, blanks))
	return p.from(strings.LastIndexByte(p.text[:textStart], '\n') + 1)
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
