package protocol

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/handoff/handoff/protocol/internal/outline"
)

// entry is one `key: value` of the frontmatter, both as YAML reads it and as
// it was typed. Values stay nodes: decoding them would turn hashes into
// numbers, expand aliases, and take quadratic memory on duplicate keys.
type entry struct {
	key  string
	line int
	// node is nil if the value is not valid YAML.
	node *yaml.Node
	// typed is the text after the colon on the key's line. It is "" if the entry
	// is in braces, where that text may belong to other entries too.
	typed string
	// members are the entries of git's value, if that is a mapping.
	members []entry
}

// name returns the key in lower case, in which known fields are compared.
func (e entry) name() string { return strings.ToLower(e.key) }

func (e entry) isUnknown() bool { return !isKnownField(e.key) }

// is reports whether the value is valid YAML of the given kind.
func (e entry) is(kind yaml.Kind) bool { return e.node != nil && e.node.Kind == kind }

// literal returns the text of a scalar, or else what was typed, unquoted.
func (e entry) literal() string {
	if e.is(yaml.ScalarNode) {
		return e.node.Value
	}
	return unquote(e.typed)
}

// unquote removes a pair of quotes around s, and resolves no escapes.
func unquote(s string) string {
	if len(s) >= 2 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0] {
		return s[1 : len(s)-1]
	}
	return s
}

// isNull reports whether n is YAML's null, which is also what an empty value is.
func isNull(n *yaml.Node) bool { return n != nil && n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// findEntry returns the first entry that has one of the given names, or the zero entry.
func findEntry(entries []entry, names ...string) entry {
	for _, e := range entries {
		if slices.Contains(names, e.name()) {
			return e
		}
	}
	return entry{}
}

// hasEntry reports whether an entry has one of the given names.
func hasEntry(entries []entry, names ...string) bool { return findEntry(entries, names...).key != "" }

// readEntries reads frontmatter as YAML or, failing that, field by field, so
// that one bad value spoils no other. If a line is part of no field, it returns
// no entries, and that line's number as badLine. Otherwise badLine is 0.
// Frontmatter past [MaxFrontmatterBytes] is not read, and its first line is the bad one.
func readEntries(front passage) (entries []entry, badLine int) {
	if len(front.text) > MaxFrontmatterBytes {
		return nil, front.line
	}
	lines := strings.Split(front.text, "\n")

	// To YAML a heading is a comment, so a body would vanish into
	// frontmatter that is closed only by a later rule.
	isBodyHeading := func(line string) bool { return outline.HasAnyPrefix(line, "## ", "# Handoff:") }
	if i := slices.IndexFunc(lines, isBodyHeading); i >= 0 {
		return nil, front.line + i
	}

	source := mappingSource{lines: lines, firstLine: front.line}
	if entries, ok := source.readAsYAML(); ok {
		return entries, 0
	}
	return source.readFieldByField()
}

// mappingSource is the lines of frontmatter that hold one or more entries.
type mappingSource struct {
	lines []string
	// firstLine is the number in the file of lines[0].
	firstLine int
	// inGit is set if the entries are the members of git. Nothing deeper is read as entries.
	inGit bool
}

// isGit reports whether e, which is an entry of s, is the field git.
func (s mappingSource) isGit(e entry) bool { return !s.inGit && e.name() == "git" }

// readAsYAML reads the lines if they are one valid YAML mapping.
func (s mappingSource) readAsYAML() (entries []entry, ok bool) {
	text := strings.Join(s.lines, "\n")

	// The parser would ignore in silence what follows the end of the first document.
	endsEarly := strings.Contains(text, "\n...") && !strings.HasSuffix(strings.TrimSpace(text), "\n...")
	if endsEarly || strings.Contains(text, "\n---") {
		return nil, false
	}

	var document yaml.Node
	err := yaml.Unmarshal([]byte(text), &document)
	if err != nil || len(document.Content) != 1 || document.Content[0].Kind != yaml.MappingNode {
		return nil, false
	}
	return s.entriesOf(document.Content[0]), true
}

// entriesOf returns the entries of a mapping that was parsed from the lines.
func (s mappingSource) entriesOf(mapping *yaml.Node) (entries []entry) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		// YAML also ends a line at characters such as U+2028, so it may count more lines.
		index := min(pair[0].Line, len(s.lines)) - 1
		e := entry{key: pair[0].Value, line: s.firstLine + index, node: pair[1]}

		if !isInBraces(mapping) {
			if typedKey, typed, ok := cutKey(s.lines[index]); ok && typedKey == e.key {
				e.typed = typed
			}
		}
		if e.is(yaml.MappingNode) && s.isGit(e) {
			e.members = mappingSource{lines: s.lines, firstLine: s.firstLine, inGit: true}.entriesOf(e.node)
		}
		entries = append(entries, e)
	}
	return entries
}

func isInBraces(mapping *yaml.Node) bool { return mapping.Style&yaml.FlowStyle != 0 }

// readFieldByField reads each key's line alone, with the lines that continue it.
// Its results are those of [readEntries].
func (s mappingSource) readFieldByField() (entries []entry, badLine int) {
	for start := 0; start < len(s.lines); {
		if isBlankOrComment(s.lines[start]) {
			start++
			continue
		}

		// The entry takes in the blank lines and comments within it, and not those after it.
		keyIndentation := outline.Indentation(s.lines[start])
		end := start + 1 + outline.CountLeading(s.lines[start+1:], func(line string) bool {
			isDeeper := outline.Indentation(line) > keyIndentation
			return isDeeper || isBlankOrComment(line) || strings.HasPrefix(line, "- ") || strings.TrimSpace(line) == "}"
		})
		for isBlankOrComment(s.lines[end-1]) {
			end--
		}

		one := mappingSource{lines: s.lines[start:end], firstLine: s.firstLine + start, inGit: s.inGit}
		e, badLine := one.readOneEntry()
		if badLine != 0 {
			return nil, badLine
		}
		entries = append(entries, e)
		start = end
	}
	return entries, 0
}

// readOneEntry reads lines that hold a single entry. A value that is not valid
// YAML is kept as typed, which it can be only if it is on the key's line.
func (s mappingSource) readOneEntry() (e entry, badLine int) {
	key, typed, ok := cutKey(s.lines[0])
	if !ok {
		return entry{}, s.firstLine
	}
	if valid, ok := s.readAsYAML(); ok && len(valid) == 1 && valid[0].key == key {
		return valid[0], 0
	}

	e = entry{key: key, line: s.firstLine, typed: typed}
	if len(s.lines) == 1 {
		return e, 0
	}

	// Of values on several lines, only git as a block is taken apart further.
	if !s.isGit(e) || typed != "" {
		return entry{}, s.firstLine + 1
	}
	members := mappingSource{lines: s.lines[1:], firstLine: s.firstLine + 1, inGit: true}
	e.members, badLine = members.readFieldByField()
	return e, badLine
}

// cutKey splits a line of the form `key: value`. The colon may be a Chinese one.
// The start of a sentence or of a list item is no key.
func cutKey(line string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(line, ":")
	if !ok {
		key, value, ok = strings.Cut(line, "：")
	}

	key = unquote(strings.TrimSpace(key))
	isForeignRune := func(r rune) bool { return !outline.IsWordRune(r) && !strings.ContainsRune("_-.", r) }
	isKey := key != "" && key[0] != '-' && !strings.ContainsFunc(key, isForeignRune)
	return key, strings.TrimSpace(value), ok && isKey
}

func isBlankOrComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}
