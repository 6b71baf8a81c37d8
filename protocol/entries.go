package protocol

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/handoff/handoff/protocol/internal/lexical"
)

// entry is one `key: value` of the frontmatter, both as YAML reads it and as
// it was typed. Values stay nodes: decoding them would turn hashes into
// numbers, expand aliases, and take quadratic memory on duplicate keys.
type entry struct {
	key  string
	line int
	// node is nil if the value is not valid YAML.
	node *yaml.Node
	// typed is the rest of the key's line, where that is the value's alone.
	typed string
	// members are the entries of a value that is a mapping. Only git's are read.
	members []entry
}

func (e entry) name() string  { return strings.ToLower(e.key) }
func (e entry) unknown() bool { return !knownField(e.key) }

// literal returns the text of a scalar, or else what was typed, unquoted.
func (e entry) literal() string {
	if e.node != nil && e.node.Kind == yaml.ScalarNode {
		return e.node.Value
	}
	return unquote(e.typed)
}

func unquote(s string) string {
	if len(s) >= 2 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0] {
		return s[1 : len(s)-1]
	}
	return s
}

func find(entries []entry, name string) (entry, bool) {
	for _, e := range entries {
		if e.name() == name {
			return e, true
		}
	}
	return entry{}, false
}

func has(entries []entry, names ...string) bool {
	return slices.ContainsFunc(entries, func(e entry) bool { return slices.Contains(names, e.name()) })
}

// readEntries reads frontmatter as YAML or, failing that, field by field, so
// that one bad value spoils no other. Bad is the first line that is part of no
// field, or 0.
func readEntries(front passage) (entries []entry, bad int) {
	lines := strings.Split(front.text, "\n")
	for i, line := range lines {
		// To YAML a heading is a comment, so a body would vanish into
		// frontmatter that is closed only by a later rule.
		if strings.HasPrefix(line, "## ") || strings.HasPrefix(line, "# Handoff:") {
			return nil, front.line + i
		}
	}
	if entries, ok := yamlEntries(lines, front.line, true); ok {
		return entries, 0
	}
	return splitEntries(lines, front.line, true)
}

// yamlEntries reads lines that are a valid YAML mapping.
func yamlEntries(lines []string, first int, top bool) ([]entry, bool) {
	text := strings.Join(lines, "\n")
	// After the end of a document, YAML would ignore the rest in silence.
	if strings.Contains(text, "\n...") && !strings.HasSuffix(strings.TrimSpace(text), "\n...") || strings.Contains(text, "\n---") {
		return nil, false
	}
	var doc yaml.Node
	if yaml.Unmarshal([]byte(text), &doc) != nil || len(doc.Content) != 1 || doc.Content[0].Kind != yaml.MappingNode {
		return nil, false
	}
	return mappingEntries(doc.Content[0], lines, first, top), true
}

func mappingEntries(mapping *yaml.Node, lines []string, first int, top bool) []entry {
	entries := make([]entry, 0, len(mapping.Content)/2)
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], pair[1]
		e := entry{key: key.Value, line: first + min(key.Line, len(lines)) - 1, node: value}
		if mapping.Style&yaml.FlowStyle == 0 {
			if typedKey, typed, ok := cutKey(lines[e.line-first]); ok && typedKey == e.key {
				e.typed = typed
			}
		}
		if top && value.Kind == yaml.MappingNode && e.name() == "git" {
			e.members = mappingEntries(value, lines, first, false)
		}
		entries = append(entries, e)
	}
	return entries
}

// cutKey splits a line of the form `key: value`.
func cutKey(line string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(line, ":")
	if !ok {
		key, value, ok = strings.Cut(line, "：")
	}
	key = unquote(strings.TrimSpace(key))
	ok = ok && key != "" && key[0] != '-' && !strings.ContainsFunc(key, func(r rune) bool {
		return !lexical.IsWordRune(r) && !strings.ContainsRune("_-.", r)
	})
	return key, strings.TrimSpace(value), ok
}

func isFiller(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// splitEntries reads each key's line, with the lines that continue it, alone.
func splitEntries(lines []string, first int, top bool) (entries []entry, bad int) {
	for start := 0; start < len(lines); start++ {
		if isFiller(lines[start]) {
			continue
		}
		key, typed, ok := cutKey(lines[start])
		if !ok {
			return nil, first + start
		}
		last := lastLineOfEntry(lines, start)
		e := entry{key: key, line: first + start, typed: typed}
		if valid, ok := yamlEntries(lines[start:last+1], e.line, top); ok && len(valid) == 1 && valid[0].key == key {
			e = valid[0]
		} else if last > start {
			if !top || e.name() != "git" || typed != "" {
				return nil, e.line + 1
			}
			if e.members, bad = splitEntries(lines[start+1:last+1], e.line+1, false); bad != 0 {
				return nil, bad
			}
		}
		entries = append(entries, e)
		start = last
	}
	return entries, 0
}

func lastLineOfEntry(lines []string, start int) int {
	last, indent := start, lexical.Indentation(lines[start])
	for i := start + 1; i < len(lines); i++ {
		deeper := lexical.Indentation(lines[i]) > indent
		switch {
		case isFiller(lines[i]):
		case deeper || strings.HasPrefix(lines[i], "- ") || strings.TrimSpace(lines[i]) == "}":
			last = i
		default:
			return last
		}
	}
	return last
}

// splitBraces reads `{ branch: a,b, head: #1 }`, where YAML would take the
// comma and the # for syntax. A comma ends a value only before another key.
func splitBraces(e entry) []entry {
	inner := strings.TrimPrefix(e.typed, "{")
	if end := strings.LastIndexByte(inner, '}'); end >= 0 {
		inner = inner[:end]
	}
	var members []entry
	start, offset := 0, 0
	flush := func(end int) {
		if key, typed, ok := cutKey(strings.TrimRight(inner[start:end], ", ")); ok {
			members = append(members, entry{key: key, line: e.line, node: &yaml.Node{Kind: yaml.ScalarNode, Value: unquote(typed)}})
		}
		start = end
	}
	for piece := range strings.SplitAfterSeq(inner, ",") {
		if _, _, ok := cutKey(piece); ok {
			flush(offset)
		}
		offset += len(piece)
	}
	flush(offset)
	return members
}

// maxValueDepth bounds the nesting kept of an unknown field.
const maxValueDepth = 32

// asJSON returns the value of an unknown field.
func (e entry) asJSON() json.RawMessage {
	var out bytes.Buffer
	if e.node == nil {
		writeJSONString(&out, unquote(e.typed))
	} else {
		writeJSON(&out, e.node, 0)
	}
	return out.Bytes()
}

func writeJSON(out *bytes.Buffer, n *yaml.Node, depth int) {
	switch {
	case depth > maxValueDepth || isNull(n):
		out.WriteString("null")
	case n.Kind == yaml.AliasNode:
		writeJSONString(out, "*"+n.Value)
	case n.Kind == yaml.SequenceNode:
		out.WriteByte('[')
		for i, item := range n.Content {
			if i > 0 {
				out.WriteByte(',')
			}
			writeJSON(out, item, depth+1)
		}
		out.WriteByte(']')
	case n.Kind == yaml.MappingNode:
		writeJSONObject(out, n, depth)
	case n.Style == 0 && json.Valid([]byte(n.Value)):
		out.WriteString(n.Value) // a number or a boolean
	default:
		writeJSONString(out, n.Value)
	}
}

func writeJSONObject(out *bytes.Buffer, n *yaml.Node, depth int) {
	seen := map[string]bool{}
	out.WriteByte('{')
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0].Value
		if seen[key] {
			continue
		}
		if len(seen) > 0 {
			out.WriteByte(',')
		}
		seen[key] = true
		writeJSONString(out, key)
		out.WriteByte(':')
		writeJSON(out, pair[1], depth+1)
	}
	out.WriteByte('}')
}

func writeJSONString(out *bytes.Buffer, s string) {
	quoted, _ := json.Marshal(s) // a string always marshals
	out.Write(quoted)
}

func isNull(n *yaml.Node) bool { return n != nil && n.Kind == yaml.ScalarNode && n.Tag == "!!null" }
