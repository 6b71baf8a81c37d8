package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlText is a parsed TOML text.
type tomlText struct {
	text string
	// values is what the text means, and entries is where each part of it stands.
	values  map[string]any
	entries []tomlEntry
}

// tomlEntry is a table's header, or a key with its value.
type tomlEntry struct {
	// path has all the keys from the top of the file.
	path []string
	// span starts at the first key. It ends after the value, or after a header's last key.
	span
	isHeader bool
	value    span
	// members are the entries inside the value, if that is an inline table.
	members []tomlEntry
}

func parseTOML(text string) (parsedText, error) {
	t := &tomlText{text: text, values: map[string]any{}}
	if err := toml.Unmarshal([]byte(text), &t.values); err != nil {
		return nil, describeTOMLError(err)
	}

	var parser unstable.Parser
	parser.Reset([]byte(text))
	var table []string
	for parser.NextExpression() {
		entry := t.readEntry(parser.Expression(), table)
		if entry.isHeader {
			table = entry.path
		}
		t.entries = append(t.entries, entry)
	}
	return t, parser.Error()
}

// describeTOMLError words the parser's error for a person, with its position if it has one.
func describeTOMLError(err error) error {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := decodeErr.Position()
		return fmt.Errorf("line %d, column %d: %s", line, column, message)
	}
	return errors.New(message)
}

func rawSpan(node *unstable.Node) span {
	return span{start: int(node.Raw.Offset), end: int(node.Raw.Offset + node.Raw.Length)}
}

// readEntry turns a header, or a key-value pair in the given table, into an entry.
func (t *tomlText) readEntry(node *unstable.Node, table []string) tomlEntry {
	keys, keysSpan := readKeys(node)
	if node.Kind != unstable.KeyValue {
		return tomlEntry{path: keys, span: keysSpan, isHeader: true}
	}

	end := rawSpan(node).end
	entry := tomlEntry{
		path:  slices.Concat(table, keys),
		span:  span{start: keysSpan.start, end: end},
		value: span{start: skipCommentsAnd(blanks+"=", t.text, keysSpan.end), end: end},
	}
	if node.Value().Kind == unstable.InlineTable {
		members := node.Value().Children()
		for members.Next() {
			entry.members = append(entry.members, t.readEntry(members.Node(), entry.path))
		}
	}
	return entry
}

// readKeys returns the parts of a node's dotted key, and where that key stands.
func readKeys(node *unstable.Node) (keys []string, whole span) {
	parts := node.Key()
	for parts.Next() {
		part := parts.Node()
		if len(keys) == 0 {
			whole.start = rawSpan(part).start
		}
		whole.end = rawSpan(part).end
		keys = append(keys, string(part.Data))
	}
	return keys, whole
}

// isWithin reports whether path is parent or lies below it.
func isWithin(path, parent []string) bool {
	return len(path) >= len(parent) && slices.Equal(path[:len(parent)], parent)
}

// enclosingPair returns the innermost key-value pair whose value is at path or
// would hold it. There is none if only headers and dotted keys lead to path.
func enclosingPair(entries []tomlEntry, path []string) (tomlEntry, bool) {
	for _, entry := range entries {
		if entry.isHeader || !isWithin(path, entry.path) {
			continue
		}
		if inner, ok := enclosingPair(entry.members, path); ok {
			return inner, true
		}
		return entry, true
	}
	return tomlEntry{}, false
}

// asList returns the inline table that is a pair's value.
func (t *tomlText) asList(pair tomlEntry) list {
	l := list{text: t.text, span: pair.value}
	for _, member := range pair.members {
		l.items = append(l.items, member.span)
	}
	return l
}

func (t *tomlText) get(path []string) (any, bool) {
	var value any = t.values
	for _, key := range path {
		table, _ := value.(map[string]any)
		next, ok := table[key]
		if !ok {
			return nil, false
		}
		value = next
	}
	return value, true
}

func (t *tomlText) set(path []string, value any) (string, error) {
	if err := t.checkParentsAreTables(path); err != nil {
		return "", err
	}

	pair, inPair := enclosingPair(t.entries, path)
	if inPair && slices.Equal(pair.path, path) {
		return splice(t.text, pair.value, formatTOML(value)), nil
	}

	// A table that has headers or dotted keys is removed, and written anew.
	if _, exists := t.get(path); exists {
		without, err := parseTOML(t.remove(path))
		if err != nil {
			return "", err
		}
		return without.set(path, value)
	}

	// TOML lets nothing outside an inline table add to it.
	if inPair {
		return t.addToInlineTable(pair, path[len(pair.path):], value), nil
	}
	if table, isTable := value.(map[string]any); isTable {
		return t.appendTable(path, table), nil
	}
	return t.addPair(path, value)
}

// addPair writes a value on the line after the last pair of its table.
func (t *tomlText) addPair(path []string, value any) (string, error) {
	table := path[:len(path)-1]
	var header []string
	var last *tomlEntry
	var keys []string
	for i, entry := range t.entries {
		if entry.isHeader {
			header = entry.path
		} else if isWithin(entry.path, table) && isWithin(table, header) {
			last = &t.entries[i]
			keys = path[len(header):]
		}
	}
	if last == nil {
		return "", fmt.Errorf("there is no %q to change", strings.Join(path, "."))
	}

	return editLines(t.text, func(text string) string {
		at := nextLineStart(text, last.end)
		return text[:at] + indentAt(text, last.start) + formatTOMLPair(keys, value) + lineEndOf(text) + text[at:]
	}), nil
}

// checkParentsAreTables fails if a value on the way to path is not a table.
func (t *tomlText) checkParentsAreTables(path []string) error {
	for depth := range path {
		parent, exists := t.get(path[:depth])
		_, isTable := parent.(map[string]any)
		if exists && !isTable {
			return notTableError(path[:depth])
		}
	}
	return nil
}

func (t *tomlText) addToInlineTable(pair tomlEntry, keys []string, value any) string {
	item := formatTOMLPair(keys, value)
	l := t.asList(pair)
	if len(l.items) == 0 {
		return l.addFirstItem(" ", item, " ")
	}
	return l.appendItem(" ", item)
}

// appendTable writes a table under a header of its own, at the end of the text
// and after a blank line.
func (t *tomlText) appendTable(path []string, table map[string]any) string {
	header := "[" + formatTOMLKey(path) + "]"
	lines := append([]string{header}, formatTOMLPairs(table)...)
	return editLines(t.text, func(text string) string {
		eol := lineEndOf(text)
		if text != "" {
			text += eol
		}
		return text + strings.Join(lines, eol) + eol
	})
}

func (t *tomlText) remove(path []string) string {
	if pair, ok := enclosingPair(t.entries, path[:len(path)-1]); ok {
		return t.removeFromInlineTable(pair, path)
	}
	return t.removeLines(path)
}

func (t *tomlText) removeFromInlineTable(pair tomlEntry, path []string) string {
	i := slices.IndexFunc(pair.members, func(member tomlEntry) bool { return isWithin(member.path, path) })
	if i < 0 {
		return t.text
	}
	text := t.asList(pair).removeItem(i)

	// Dotted keys spread one table over several members, so there may be more.
	rest, err := parseTOML(text)
	if err != nil {
		return text
	}
	return rest.remove(path)
}

// removeLines removes the lines of every header and pair at or below path. A
// header takes along the blank line that set it apart.
func (t *tomlText) removeLines(path []string) string {
	return editLines(t.text, func(text string) string {
		var kept strings.Builder
		done := 0
		for _, entry := range t.entries {
			if !isWithin(entry.path, path) {
				continue
			}

			before := text[done:lineStart(text, entry.start)]
			endsInBlankLine := strings.HasSuffix(trimLineEnd(before), "\n")
			if entry.isHeader && endsInBlankLine {
				before = trimLineEnd(before)
			}
			kept.WriteString(before)
			done = nextLineStart(text, entry.end)
		}
		return kept.String() + text[done:]
	})
}

// editLines runs an edit that needs every line to be ended. If the text's last
// line is not, neither is the result's.
func editLines(text string, edit func(string) string) string {
	if lacksFinalLineEnd(text) {
		return trimLineEnd(edit(text + lineEndOf(text)))
	}
	return edit(text)
}
