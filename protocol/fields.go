package protocol

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/handoff/handoff/protocol/internal/lexical"
)

// fieldReader turns entries into a Meta. It never cuts a value short in
// silence: where YAML and the typed text disagree, it warns.
type fieldReader struct {
	report
	meta  Meta
	lines map[string]int
}

// readFields reads the entries of frontmatter that opens on the given line.
func readFields(entries []entry, opening int) *fieldReader {
	r := &fieldReader{lines: make(map[string]int, len(entries)+4)}
	for _, e := range entries {
		if e.unknown() {
			r.readExtra(e)
		} else if r.isFirst(e.name(), e) {
			r.readKnown(e)
		}
	}
	for _, name := range requiredFields {
		line, present := r.lines[name]
		if field := r.meta.textField(name); !present || field != nil && strings.TrimSpace(*field) == "" {
			r.fail("field-missing", max(line, opening), "the required field %s is missing or empty; add it to the frontmatter", name)
		}
	}
	return r
}

// isFirst notes where a field is, and warns if it was given before.
func (r *fieldReader) isFirst(name string, e entry) bool {
	if line, seen := r.lines[name]; seen {
		r.warn("field-duplicate", e.line, "%s is already given on line %d, which is used; remove one of them", name, line)
		return false
	}
	r.lines[name] = e.line
	return true
}

func (r *fieldReader) readExtra(e entry) {
	if _, seen := r.meta.Extra[e.key]; seen {
		r.warn("field-duplicate", e.line, "%.60q is given twice, and the first is used; remove one of them", e.key)
		return
	}
	if e.node == nil {
		r.warn("field-lenient", e.line, "%.60q is not valid YAML and was read as typed; put its value in single quotes", e.key)
	}
	if r.meta.Extra == nil {
		r.meta.Extra = map[string]json.RawMessage{}
	}
	r.meta.Extra[e.key] = e.asJSON()
}

func (r *fieldReader) readKnown(e entry) {
	switch e.name() {
	case "handoff_version":
		r.readVersion(e)
	case "created":
		r.readCreated(e)
	case "tags":
		r.readTags(e)
	case "git":
		r.readGit(e)
	default:
		*r.meta.textField(e.name()) = r.text(e)
	}
}

// text returns the value of a field that holds text.
func (r *fieldReader) text(e entry) string {
	name, n := e.name(), e.node
	switch {
	case n != nil && n.Kind != yaml.ScalarNode && e.typed == "":
		r.warn("field-lenient", e.line, "%s is not text and was ignored; give it one value", name)
		return ""
	case n == nil, n.Kind != yaml.ScalarNode, n.Anchor != "", n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str":
		return r.asTyped(e, unquote(e.typed))
	case n.Style == yaml.DoubleQuotedStyle && isPathField(name) && hasPathBackslash(e.typed):
		return r.asTyped(e, unquote(e.typed))
	case n.Style != 0:
		if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			return strings.TrimRight(n.Value, "\n")
		}
		return n.Value
	}
	rest, _ := strings.CutPrefix(e.typed, n.Value)
	if comment, ok := strings.CutPrefix(strings.TrimSpace(rest), "#"); ok {
		if comment != "" && lexical.Indentation(comment) == 0 {
			return r.asTyped(e, e.typed)
		}
		if n.Value != "" && (isPathField(name) || name == "title") {
			r.warn("field-lenient", e.line, "what follows # in %s was read as a comment; put the value in single quotes", name)
		}
	}
	// A branch or a task may be called null; elsewhere it means "none".
	if isNull(n) && name != "branch" && name != "task" && name != "head" && name != "commit" {
		return ""
	}
	return n.Value
}

func (r *fieldReader) asTyped(e entry, value string) string {
	r.warn("field-lenient", e.line, "%s was read as typed, which is not how YAML reads it; put the value in single quotes", e.name())
	return value
}

func isPathField(name string) bool {
	return name == "workspace" || name == "spec" || name == "transcript"
}

// hasPathBackslash spots "C:\new\app", which is valid YAML for a text with a
// line end and a bell in it. A writer that escapes on purpose doubles its
// backslashes, and [Marshal] uses no escapes but \\, \" and \u.
func hasPathBackslash(typed string) bool {
	if strings.Contains(typed, `\\`) && !strings.HasPrefix(typed, `"\\`) {
		return false
	}
	for i := 0; i < len(typed)-1; i++ {
		if typed[i] == '\\' {
			if i++; strings.IndexByte("0abtnvfreNLP_", typed[i]) >= 0 {
				return true
			}
		}
	}
	return false
}

func (r *fieldReader) readVersion(e entry) {
	switch text := e.literal(); {
	case text == "1" && e.node != nil:
		r.meta.Version = Version
	case text == "1", text == "v1", strings.HasPrefix(text, "1."):
		r.meta.Version = Version
		r.warn("field-lenient", e.line, "handoff_version %.20q was read as 1; write `handoff_version: 1`", text)
	default:
		r.fail("field-malformed", e.line, "handoff_version is %.20q, which is no version of this format; write `handoff_version: 1`", text)
	}
}

func (r *fieldReader) readCreated(e entry) {
	const remedy = `write it like "2026-10-18T12:30:00+02:00"`
	created, zoned := parseTime(e.literal())
	switch {
	case created.IsZero():
		r.fail("field-malformed", e.line, "created is %.60q, which is not an RFC 3339 time; %s", e.literal(), remedy)
	case !zoned:
		r.warn("field-lenient", e.line, "created has no time zone and was read as local time; %s", remedy)
	case e.node == nil:
		r.warn("field-lenient", e.line, "created is not valid YAML; %s", remedy)
	}
	r.meta.Created = created
}

// parseTime reads RFC 3339 and its near misses, or returns the zero time.
func parseTime(text string) (t time.Time, zoned bool) {
	text = strings.ToUpper(strings.TrimSpace(text))
	if len(text) > len(time.DateOnly) && text[len(time.DateOnly)] == ' ' {
		text = strings.Replace(text, " ", "T", 1)
	}
	for _, zone := range []string{"Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", ""} {
		for _, clock := range []string{"T15:04:05", "T15:04"} {
			location := time.UTC
			if zone == "" {
				location = time.Local
			}
			t, err := time.ParseInLocation(time.DateOnly+clock+zone, text, location)
			// Go accepts offsets of a day and more, but cannot write them.
			if _, offset := t.Zone(); err == nil && max(offset, -offset) < 24*60*60 {
				return t, zone != ""
			}
		}
	}
	t, _ = time.ParseInLocation(time.DateOnly, text, time.Local)
	return t, false
}

func (r *fieldReader) readTags(e entry) {
	if e.node != nil && e.node.Kind == yaml.SequenceNode {
		for _, item := range e.node.Content {
			if item.Kind != yaml.ScalarNode || item.Value == "" && item.Style == 0 {
				r.warn("field-lenient", e.line, "a tag is not text and was ignored; put each tag in single quotes")
				continue
			}
			r.meta.Tags = append(r.meta.Tags, item.Value)
		}
		return
	}
	if isNull(e.node) && !strings.HasPrefix(e.typed, "#") {
		return
	}
	r.warn("field-lenient", e.line, "tags is not a YAML list and was split at its commas; write it like [one, two]")
	list := e.literal()
	if list == "" {
		list = e.typed
	}
	for tag := range strings.SplitSeq(strings.Trim(list, "[]"), ",") {
		if tag = unquote(strings.TrimSpace(tag)); tag != "" {
			r.meta.Tags = append(r.meta.Tags, tag)
		}
	}
}

func (r *fieldReader) readGit(e entry) {
	members := e.members
	// In braces, YAML reads `fix/a,b` as a value and a key that has none.
	torn := slices.ContainsFunc(members, func(m entry) bool {
		return e.node != nil && e.node.Style&yaml.FlowStyle != 0 && isNull(m.node) && m.node.Value == "" && !isGitField(m.name())
	})
	switch {
	case strings.HasPrefix(e.typed, "{") && (e.node == nil || torn && strings.Contains(e.typed, "}")):
		members = splitBraces(e)
		r.warn("field-lenient", e.line, "git was read as typed, which is not how YAML reads it; put the branch in single quotes")
	case torn:
		r.warn("field-lenient", e.line, "a comma may have cut a value of git short; put the branch in single quotes")
	case isNull(e.node):
		return
	case members == nil:
		r.warn("field-lenient", e.line, "git is not a mapping and was ignored; write it like { branch: main, head: 4be19a2, dirty: false }, or leave it out")
		return
	}
	r.meta.Git = &Git{}
	for _, m := range members {
		if !isGitField(m.name()) || !r.isFirst("git."+m.name(), m) {
			continue
		}
		if field := r.meta.Git.textField(m.name()); field != nil {
			*field = r.text(m)
		} else {
			r.meta.Git.Dirty = r.dirty(m)
		}
	}
}

var gitFieldOrder = []string{"branch", "head", "dirty", "commit", "operation"}

func isGitField(name string) bool { return slices.Contains(gitFieldOrder, name) }

func (r *fieldReader) dirty(e entry) *bool {
	switch strings.ToLower(e.literal()) {
	case "true", "yes", "y", "on", "1":
		return new(true)
	case "false", "no", "n", "off", "0":
		return new(false)
	}
	r.warn("field-lenient", e.line, "git.dirty is %.20q and was ignored; write true or false", e.literal())
	return nil
}
