package protocol

import (
	"slices"
	"strconv"
	"strings"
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

	// lines holds the line of each known field.
	lines map[string]int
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
	var r report
	asText := func(kind Kind, code string, line int, message string) (*Snapshot, error) {
		r.fail(code, line, "%s", message)
		return &Snapshot{Kind: kind, Body: text, BodyLine: 1, Findings: r.findings}, nil
	}

	whole := passage{text, 1}.unwrapped()
	front, body, ok := whole.cutFrontmatter()
	switch {
	case !ok && whole.opensFrontmatter():
		return asText(KindText, "frontmatter-unclosed", whole.trimmed().line, "the frontmatter is never closed; add a line with only --- after its last field")
	case !ok, len(front.text) > MaxFrontmatterBytes && !strings.Contains(strings.ToLower(front.text), "handoff_version"):
		return asText(KindText, "frontmatter-missing", 1, "the file has no frontmatter; `handoff write --file FILE` makes a snapshot of it")
	}
	if err := checkFrontmatter(len(front.text)); err != nil {
		return nil, err
	}

	entries, bad := readEntries(front)
	version, versioned := find(entries, "handoff_version")
	switch {
	case bad != 0:
		return asText(KindText, "frontmatter-unreadable", bad, "this line of the frontmatter is not a `name: value` field; correct it, or put the closing --- before it")
	case !versioned && !has(entries, "snapshot", "source_agent"):
		return asText(KindText, "frontmatter-missing", front.line-1, "the frontmatter is not a handoff's, as it has no handoff_version; `handoff write --file FILE` makes a snapshot of the file")
	case isForeign(entries):
		return asText(KindForeign, "format-foreign", version.line, "this file is in another tool's format, which also uses handoff_version; `handoff write --file FILE` makes a snapshot of it")
	case isNewer(version):
		return asText(KindNewer, "version-unsupported", version.line, "a newer tool wrote this snapshot, and this one reads only handoff_version 1; upgrade handoff")
	}

	if body.text != "" && !strings.HasSuffix(body.text, "\n") {
		body.text += "\n"
	}
	fields := readFields(entries, front.line-1)
	return &Snapshot{
		Kind: KindSnapshot, Meta: fields.meta, Body: body.text, BodyLine: body.line,
		Findings: fields.findings, lines: fields.lines,
	}, nil
}

// isForeign reports whether frontmatter has keys that we do not know, and none
// of those that only our format has.
func isForeign(entries []entry) bool {
	return !has(entries, "snapshot", "source_agent", "workspace") && slices.ContainsFunc(entries, entry.unknown)
}

func isNewer(version entry) bool {
	major, _, _ := strings.Cut(strings.TrimPrefix(version.literal(), "v"), ".")
	n, _ := strconv.ParseUint(major, 10, 64) // 0 if malformed, the maximum if huge
	return n > Version
}
