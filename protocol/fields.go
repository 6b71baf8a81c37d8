package protocol

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/handoff/handoff/protocol/codes"
	"github.com/handoff/handoff/protocol/internal/outline"
)

// readFields fills in Meta from the entries of frontmatter whose first --- is on openingLine.
// It never cuts a value short in silence: where YAML and the typed text disagree, it warns.
func (s *Snapshot) readFields(entries []entry, openingLine int) {
	s.fieldLines = map[string]int{}
	texts := s.Meta.texts()
	for _, e := range entries {
		switch name := e.name(); {
		case e.isUnknown():
			s.readExtra(e)
		case !s.noteField(name, e.line): // The first counts.
		case name == "handoff_version":
			s.Meta.Version = s.readVersion(e)
		case name == "created":
			s.Meta.Created = s.readCreated(e)
		case name == "tags":
			s.Meta.Tags = s.readList(e, "tag")
		case name == "only":
			s.Meta.Only = s.readList(e, "path")
		case name == "sorts_at":
			s.Meta.SortsAt = s.readSortsAt(e)
		case name == "git":
			s.Meta.Git = s.readGit(e)
		case name == "repos":
			s.Meta.Repos = s.readRepos(e)
		default:
			*texts[name] = s.readText(e)
		}
	}

	for _, name := range requiredFields {
		line, present := s.fieldLines[name]
		isBlank := texts[name] != nil && strings.TrimSpace(*texts[name]) == ""
		if !present || isBlank {
			s.fail(codes.FieldMissing, max(line, openingLine),
				"the required field %s is missing or empty; add it to the frontmatter", name)
		}
	}
}

// warnLenient reports that an entry was read by a guess, or was ignored.
func (s *Snapshot) warnLenient(e entry, format string, args ...any) {
	s.warn(codes.FieldLenient, e.line, format, args...)
}

// noteField notes the line of a known field. If the field was given before, it
// warns instead, and returns false.
func (s *Snapshot) noteField(name string, line int) (isFirst bool) {
	if firstLine, seen := s.fieldLines[name]; seen {
		s.warn(codes.FieldDuplicate, line,
			"%s is already given on line %d, which is used; remove one of them", name, firstLine)
		return false
	}
	s.fieldLines[name] = line
	return true
}

// readVersion returns [Version], or 0 if the entry gives no version at all.
// [Parse] has dealt with higher ones.
func (s *Snapshot) readVersion(e entry) int {
	text := e.literal()
	if text == "1" && e.node != nil {
		return Version
	}
	if text == "1" || text == "v1" || strings.HasPrefix(text, "1.") {
		s.warnLenient(e, "handoff_version %.20q was read as 1; write `handoff_version: 1`", text)
		return Version
	}

	s.fail(codes.FieldMalformed, e.line,
		"handoff_version is %.20q, which is no version of this format; write `handoff_version: 1`", text)
	return 0
}

// readList reads a list of texts. The noun says what one of them is, for the warnings.
func (s *Snapshot) readList(e entry, noun string) (texts []string) {
	switch {
	case e.is(yaml.SequenceNode):
		for _, item := range e.node.Content {
			if item.Kind != yaml.ScalarNode || item.Value == "" && isBare(item) {
				s.warnLenient(e, "a %s is not text and was ignored; put each %[1]s in single quotes", noun)
				continue
			}
			texts = append(texts, item.Value)
		}
	case !isNull(e.node), strings.HasPrefix(e.typed, "#"): // YAML takes `tags: #one` for null and a comment.
		s.warnLenient(e, "%s is not a YAML list and was split at its commas; write it like [one, two]", e.name())
		for text := range strings.SplitSeq(strings.Trim(cmp.Or(e.literal(), e.typed), "[]"), ",") {
			if text = unquote(strings.TrimSpace(text)); text != "" {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// readCreated returns the time that the entry gives, or the zero time.
func (s *Snapshot) readCreated(e entry) time.Time {
	const remedy = `write it like "2026-10-18T12:30:00+02:00"`

	created, hasZone := parseTime(e.literal())
	switch {
	case created.IsZero():
		s.fail(codes.FieldMalformed, e.line, "created is %.60q, which is not an RFC 3339 time; %s", e.literal(), remedy)
	case !hasZone:
		s.warnLenient(e, "created has no time zone and was read as local time; %s", remedy)
	case e.node == nil:
		s.warnLenient(e, "created is not valid YAML; %s", remedy)
	}
	return created
}

// readSortsAt returns the time that the entry gives, or the zero time.
func (s *Snapshot) readSortsAt(e entry) time.Time {
	at, hasZone := parseTime(e.literal())
	if !hasZone {
		s.warnLenient(e, "sorts_at is not an RFC 3339 time and was ignored; correct it, or leave it out")
		return time.Time{}
	}
	return at
}

// parseTime reads RFC 3339 and its near misses, or returns the zero time. A time
// without a zone is local, and a date alone is its local midnight.
func parseTime(text string) (t time.Time, hasZone bool) {
	const dateLength = len(time.DateOnly)

	text = strings.ToUpper(strings.TrimSpace(text))
	if len(text) > dateLength && text[dateLength] == ' ' {
		text = strings.Replace(text, " ", "T", 1)
	}

	// A fraction of a second needs no layout.
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04"} {
		for _, zoneLayout := range []string{"Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC"} {
			t, err := time.ParseInLocation(layout+zoneLayout, text, time.UTC)
			// Go reads an offset of a day and more, but cannot write it as JSON.
			if _, offset := t.Zone(); err == nil && (time.Duration(offset)*time.Second).Abs() < 24*time.Hour {
				return t, true
			}
		}
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, false
		}
	}
	t, _ = time.ParseInLocation(time.DateOnly, text, time.Local)
	return t, false
}

var (
	// pathFields hold paths, in which a backslash or a # is likely to be meant as typed.
	pathFields = []string{"workspace", "spec", "transcript"}
	// nullIsTextFields may have the text "null" as their value. In all others it means "none".
	nullIsTextFields = []string{"branch", "task", "head", "commit"}
)

// readText returns the value of a field, or of a member of git, that holds text.
func (s *Snapshot) readText(e entry) string {
	name := e.name()
	switch {
	case e.node != nil && !e.is(yaml.ScalarNode) && e.typed == "":
		s.warnLenient(e, "%s is not text and was ignored; give it one value", name)
		return ""
	case e.isMisreadByYAML():
		s.warnLenient(e, "%s was read as typed, which is not how YAML reads it; put the value in single quotes", name)
		return unquote(e.typed)
	case e.node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return strings.TrimRight(e.node.Value, "\n")
	}

	mayHoldHashSign := name == "title" || slices.Contains(pathFields, name)
	if _, hasComment := e.comment(); hasComment && e.node.Value != "" && mayHoldHashSign {
		s.warnLenient(e, "what follows # in %s was read as a comment; put the value in single quotes", name)
	}
	if isNull(e.node) && !slices.Contains(nullIsTextFields, name) {
		return ""
	}
	return e.node.Value
}

// isMisreadByYAML reports whether YAML cannot read the text of a field, or reads part of it
// as syntax: "[WIP]" as a list, "&more" as an anchor, "!urgent" as a tag, the backslashes of
// a path as escapes, or the end of "/a/proj #2", with no space after its #, as a comment.
func (e entry) isMisreadByYAML() bool {
	n := e.node
	if !e.is(yaml.ScalarNode) || n.Anchor != "" || n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str" {
		return true
	}
	if comment, found := e.comment(); found && comment != "" && outline.Indentation(comment) == 0 {
		return true
	}
	return n.Style == yaml.DoubleQuotedStyle && slices.Contains(pathFields, e.name()) && hasPathBackslash(e.typed)
}

// comment returns what follows a # after a bare scalar.
func (e entry) comment() (text string, found bool) {
	if !isBare(e.node) {
		return "", false
	}
	return strings.CutPrefix(strings.TrimSpace(strings.TrimPrefix(e.typed, e.node.Value)), "#")
}

// isBare reports whether a scalar has no quotes, no tag, and no | or > before it.
func isBare(n *yaml.Node) bool { return n.Style == 0 }

// hasPathBackslash spots "C:\new\app", which is valid YAML for a text with a
// line end and a bell in it. [Marshal] writes none of these escapes.
func hasPathBackslash(typed string) bool {
	const escapeLetters = "0abtnvfreNLP_"

	// A writer that escapes on purpose doubles its backslashes. Two at the very
	// start do not show that, as they also begin the path of a network share.
	if strings.Contains(typed, `\\`) && !strings.HasPrefix(typed, `"\\`) {
		return false
	}

	single := strings.ReplaceAll(typed, `\\`, "")
	isEscaped := func(letter rune) bool { return strings.Contains(single, `\`+string(letter)) }
	return strings.ContainsFunc(escapeLetters, isEscaped)
}

// readGit returns the value of the field git, or nil if that is null or no mapping.
// Where YAML misreads braces on one line, they are read as typed.
func (s *Snapshot) readGit(e entry) *Git {
	cutAtComma := isCutAtComma(e)
	switch {
	case strings.HasPrefix(e.typed, "{") && (e.node == nil || cutAtComma && strings.Contains(e.typed, "}")):
		s.warnLenient(e, "git was read as typed, which is not how YAML reads it; put the branch in single quotes")
		e.members = splitBraces(e)
	case cutAtComma:
		s.warnLenient(e, "a comma may have cut a value of git short; put the branch in single quotes")
	case isNull(e.node):
		return nil
	case e.members == nil:
		s.warnLenient(e, "git is not a mapping and was ignored; "+
			"write it like { branch: main, head: 4be19a2, dirty: false }, or leave it out")
		return nil
	}

	git := &Git{}
	for _, member := range e.members {
		switch name := member.name(); {
		case !slices.Contains(gitFieldOrder, name), !s.noteField("git."+name, member.line): // It is passed over.
		case name == "dirty":
			git.Dirty = s.readDirty(member)
		default:
			*git.texts()[name] = s.readText(member)
		}
	}
	return git
}

// isCutAtComma reports whether YAML seems to have ended a value of git at a comma
// that was part of it. In braces, it reads `branch: fix/a,b` as the branch
// "fix/a" and an unknown key "b" that has no value.
func isCutAtComma(git entry) bool {
	return git.node != nil && isInBraces(git.node) && slices.ContainsFunc(git.members, func(member entry) bool {
		hasNoValue := isNull(member.node) && member.node.Value == ""
		return hasNoValue && !slices.Contains(gitFieldOrder, member.name())
	})
}

// splitBraces reads `{ branch: a,b, head: #1 }`, where YAML would take the
// comma and the # for syntax. A comma ends a value only before another key.
func splitBraces(git entry) (members []entry) {
	inner := strings.TrimPrefix(git.typed, "{")
	if end := strings.LastIndexByte(inner, '}'); end >= 0 {
		inner = inner[:end]
	}

	for pieces := strings.SplitAfter(inner, ","); len(pieces) > 0; {
		end := 1 + outline.CountLeading(pieces[1:], func(piece string) bool {
			_, _, startsWithKey := cutKey(piece)
			return !startsWithKey
		})
		if key, value, ok := cutKey(strings.TrimRight(strings.Join(pieces[:end], ""), ", ")); ok {
			node := &yaml.Node{Kind: yaml.ScalarNode, Value: unquote(value)}
			members = append(members, entry{key: key, line: git.line, node: node})
		}
		pieces = pieces[end:]
	}
	return members
}

// readDirty returns the value of git.dirty, or nil if it is no word for true or false.
func (s *Snapshot) readDirty(e entry) *bool {
	switch strings.ToLower(e.literal()) {
	case "true", "yes", "y", "on", "1":
		return new(true)
	case "false", "no", "n", "off", "0":
		return new(false)
	}
	s.warnLenient(e, "dirty is %.20q and was ignored; write true or false", e.literal())
	return nil
}

// readRepos returns the value of the field repos. It leaves out an item without a path.
func (s *Snapshot) readRepos(e entry) (repos []Repo) {
	const form = "write it like [{ path: api, branch: main, commit: 4be19a2, dirty: false }]"

	switch {
	case e.is(yaml.SequenceNode):
		for _, item := range e.node.Content {
			if repo := s.readRepo(item, e.line); repo.Path != "" {
				repos = append(repos, repo)
			} else {
				s.warnLenient(e, "an item of repos has no path and was ignored; %s", form)
			}
		}
	case !isNull(e.node):
		s.warnLenient(e, "repos is not a list and was ignored; %s", form)
	}
	return repos
}

func (s *Snapshot) readRepo(item *yaml.Node, line int) (repo Repo) {
	if item.Kind != yaml.MappingNode {
		return repo
	}
	for pair := range slices.Chunk(item.Content, 2) {
		member := entry{key: pair[0].Value, line: line, node: pair[1]}
		switch member.name() {
		case "path":
			repo.Path = member.literal()
		case "branch":
			repo.Branch = member.literal()
		case "commit":
			repo.Commit = member.literal()
		case "dirty":
			repo.Dirty = s.readDirty(member)
		}
	}
	return repo
}

// maxValueDepth bounds the nesting that is kept of an unknown field.
const maxValueDepth = 32

// readExtra keeps an unknown field in Meta.Extra, as JSON.
func (s *Snapshot) readExtra(e entry) {
	if s.Meta.Extra == nil {
		s.Meta.Extra = map[string]json.RawMessage{}
	}
	switch {
	case s.Meta.Extra[e.key] != nil:
		s.warn(codes.FieldDuplicate, e.line, "%.60q is given twice, and the first is used; remove one of them", e.key)
	case e.node == nil:
		s.warnLenient(e, "%.60q is not valid YAML and was read as typed; put its value in single quotes", e.key)
		s.Meta.Extra[e.key] = json.RawMessage(jsonString(unquote(e.typed)))
	default:
		s.Meta.Extra[e.key] = json.RawMessage(jsonValue(e.node, 0))
	}
}

// jsonValue returns as JSON a YAML value that lies within depth others. An alias is written as its
// name, because expanding it could take exponential memory. Of a key that is given twice, the first counts.
func jsonValue(n *yaml.Node, depth int) string {
	switch {
	case depth > maxValueDepth || isNull(n):
		return "null"
	case n.Kind == yaml.AliasNode:
		return jsonString("*" + n.Value)
	case n.Kind == yaml.SequenceNode:
		var items []string
		for _, item := range n.Content {
			items = append(items, jsonValue(item, depth+1))
		}
		return "[" + strings.Join(items, ",") + "]"
	case n.Kind == yaml.MappingNode:
		var members []string
		seen := map[string]bool{}
		for pair := range slices.Chunk(n.Content, 2) {
			if key := pair[0].Value; !seen[key] {
				seen[key] = true
				members = append(members, jsonString(key)+":"+jsonValue(pair[1], depth+1))
			}
		}
		return "{" + strings.Join(members, ",") + "}"
	case isBare(n) && json.Valid([]byte(n.Value)):
		return n.Value // a number or a boolean
	}
	return jsonString(n.Value)
}

func jsonString(s string) string {
	encoded, _ := json.Marshal(s) // A string always marshals.
	return string(encoded)
}
