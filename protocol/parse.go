package protocol

import (
	"slices"
	"strconv"
	"strings"

	"github.com/handoff/handoff/protocol/codes"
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

	file := wholeFile(text).withoutFence()
	front, body, ok := file.cutFrontmatter()
	if !ok && file.opensFrontmatter() {
		return notSnapshot(KindText, text, unclosedFrontmatter(file.trimmed().line)), nil
	}
	if !ok || isLongProse(front.text) {
		return notSnapshot(KindText, text, noFrontmatter()), nil
	}
	if err := checkFrontmatterBytes(len(front.text)); err != nil {
		return nil, err
	}

	entries, badLine := readEntries(front)
	openingLine := front.line - 1
	version := findEntry(entries, "handoff_version")
	switch {
	case badLine != 0:
		return notSnapshot(KindText, text, unreadableFrontmatter(badLine)), nil
	case !hasEntry(entries, "handoff_version", "snapshot", "source_agent"):
		return notSnapshot(KindText, text, unrelatedFrontmatter(openingLine)), nil
	case isForeign(entries):
		return notSnapshot(KindForeign, text, foreignFormat(version.line)), nil
	case isNewer(version):
		return notSnapshot(KindNewer, text, newerVersion(version.line)), nil
	}

	fields := readFields(entries, openingLine)
	return &Snapshot{
		Kind:       KindSnapshot,
		Meta:       fields.meta,
		Body:       withFinalNewline(body.text),
		BodyLine:   body.line,
		Findings:   fields.findings,
		fieldLines: fields.lines,
	}, nil
}

// isLongProse reports whether what stands between two --- lines is too long for
// frontmatter, and is not meant as ours. Such a file is text, and is not refused.
func isLongProse(front string) bool {
	return len(front) > MaxFrontmatterBytes && !strings.Contains(strings.ToLower(front), "handoff_version")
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

// notSnapshot returns a file that is delivered whole as the body, with the
// finding that says why.
func notSnapshot(kind Kind, text string, why Finding) *Snapshot {
	return &Snapshot{Kind: kind, Body: text, BodyLine: 1, Findings: []Finding{why}}
}

func noFrontmatter() Finding {
	return errorFindingWithRemedy(codes.FrontmatterMissing, 1,
		"the file has no frontmatter",
		"`handoff write --file FILE` makes a snapshot of it")
}

func unclosedFrontmatter(line int) Finding {
	return errorFinding(codes.FrontmatterUnclosed, line,
		"the frontmatter is never closed; add a line with only --- after its last field")
}

func unreadableFrontmatter(line int) Finding {
	return errorFinding(codes.FrontmatterUnreadable, line,
		"this line of the frontmatter is not a `name: value` field; correct it, or put the closing --- before it")
}

func unrelatedFrontmatter(line int) Finding {
	return errorFindingWithRemedy(codes.FrontmatterMissing, line,
		"the frontmatter is not a handoff's, as it has no handoff_version",
		"`handoff write --file FILE` makes a snapshot of the file")
}

func foreignFormat(line int) Finding {
	return errorFindingWithRemedy(codes.FormatForeign, line,
		"this file is in another tool's format, which also uses handoff_version",
		"`handoff write --file FILE` makes a snapshot of it")
}

func newerVersion(line int) Finding {
	return errorFinding(codes.VersionUnsupported, line,
		"a newer tool wrote this snapshot, and this one reads only handoff_version 1; upgrade handoff")
}
