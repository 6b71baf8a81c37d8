package protocol

import (
	"cmp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/handoff/handoff/protocol/codes"
)

// fieldReader turns entries into a Meta. It never cuts a value short in
// silence: where YAML and the typed text disagree, it warns.
type fieldReader struct {
	report
	meta Meta
	// lines holds the line of each known field that has been read.
	lines map[string]int
}

// readFields reads the entries of frontmatter whose first --- is on openingLine.
func readFields(entries []entry, openingLine int) *fieldReader {
	r := &fieldReader{lines: map[string]int{}}
	for _, e := range entries {
		if e.isUnknown() {
			r.readExtra(e)
		} else {
			r.readKnown(e)
		}
	}

	for _, name := range requiredFields {
		line, present := r.lines[name]
		text := r.meta.textField(name)
		isBlank := text != nil && strings.TrimSpace(*text) == ""
		if !present || isBlank {
			r.fail(codes.FieldMissing, max(line, openingLine),
				"the required field %s is missing or empty; add it to the frontmatter", name)
		}
	}
	return r
}

// warnLenient reports that an entry was read by a guess, or was ignored.
func (r *fieldReader) warnLenient(e entry, format string, args ...any) {
	r.warn(codes.FieldLenient, e.line, format, args...)
}

// noteField notes the line of a known field. If the field was given before, it
// warns instead, and returns false.
func (r *fieldReader) noteField(name string, line int) (isFirst bool) {
	if firstLine, seen := r.lines[name]; seen {
		r.warn(codes.FieldDuplicate, line,
			"%s is already given on line %d, which is used; remove one of them", name, firstLine)
		return false
	}
	r.lines[name] = line
	return true
}

func (r *fieldReader) readKnown(e entry) {
	name := e.name()
	if !r.noteField(name, e.line) {
		return
	}

	switch name {
	case "handoff_version":
		r.meta.Version = r.readVersion(e)
	case "created":
		r.meta.Created = r.readCreated(e)
	case "tags":
		r.meta.Tags = r.readList(e, "tag")
	case "only":
		r.meta.Only = r.readList(e, "path")
	case "sorts_at":
		r.meta.SortsAt = r.readSortsAt(e)
	case "git":
		r.meta.Git = r.readGit(e)
	case "repos":
		r.meta.Repos = r.readRepos(e)
	default:
		*r.meta.textField(name) = r.readText(e)
	}
}

// readVersion returns [Version], or 0 if the entry gives no version at all.
// [Parse] has dealt with higher ones.
func (r *fieldReader) readVersion(e entry) int {
	text := e.literal()
	if text == "1" && e.node != nil {
		return Version
	}
	if text == "1" || text == "v1" || strings.HasPrefix(text, "1.") {
		r.warnLenient(e, "handoff_version %.20q was read as 1; write `handoff_version: 1`", text)
		return Version
	}

	r.fail(codes.FieldMalformed, e.line,
		"handoff_version is %.20q, which is no version of this format; write `handoff_version: 1`", text)
	return 0
}

// readList reads a list of texts. The noun says what one of them is, for the warnings.
func (r *fieldReader) readList(e entry, noun string) []string {
	if e.node != nil && e.node.Kind == yaml.SequenceNode {
		return r.readSequence(e, noun)
	}
	// YAML takes `tags: #one` for null and a comment.
	if isNull(e.node) && !strings.HasPrefix(e.typed, "#") {
		return nil
	}

	r.warnLenient(e, "%s is not a YAML list and was split at its commas; write it like [one, two]", e.name())
	return splitList(cmp.Or(e.literal(), e.typed))
}

// readSequence reads an entry that is a YAML list.
func (r *fieldReader) readSequence(e entry, noun string) []string {
	var texts []string
	for _, item := range e.node.Content {
		isEmpty := item.Value == "" && isBare(item)
		if item.Kind != yaml.ScalarNode || isEmpty {
			r.warnLenient(e, "a %s is not text and was ignored; put each %[1]s in single quotes", noun)
			continue
		}
		texts = append(texts, item.Value)
	}
	return texts
}

// splitList splits a list at its commas, with or without brackets around it.
func splitList(list string) []string {
	var texts []string
	for text := range strings.SplitSeq(strings.Trim(list, "[]"), ",") {
		text = unquote(strings.TrimSpace(text))
		if text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}
