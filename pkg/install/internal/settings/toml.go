package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/handoff/handoff/pkg/internal/lists"
)

// bareKeyCharacters are those that a TOML key may have without quotes.
const bareKeyCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

// tomlText is a parsed TOML text.
type tomlText struct {
	// values is what the text means.
	values map[string]any
	// root has each header and each pair as a member, with all the keys from the top of the file.
	root node
}

func parseTOML(text string) (parsedText, error) {
	t := tomlText{values: map[string]any{}, root: node{text: text}}
	if err := toml.Unmarshal([]byte(text), &t.values); err != nil {
		message := strings.TrimPrefix(err.Error(), "toml: ")
		if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := decodeErr.Position()
			message = fmt.Sprintf("line %d, column %d: %s", line, column, message)
		}
		return nil, errors.New(message)
	}

	var parser unstable.Parser
	parser.Reset([]byte(text))
	var table []string
	for parser.NextExpression() {
		n := readTOML(text, parser.Expression())
		if n.isHeader {
			table = n.keys
		} else {
			n.keys = slices.Concat(table, n.keys)
		}
		t.root.members = append(t.root.members, n)
	}
	return t, parser.Error()
}

// readTOML returns the node of a header, or of a key with its value.
func readTOML(text string, expression *unstable.Node) node {
	n := node{text: text, isHeader: expression.Kind != unstable.KeyValue}
	for parts := expression.Key(); parts.Next(); {
		part := parts.Node()
		if len(n.keys) == 0 {
			n.start = int(part.Raw.Offset)
		}
		n.end = int(part.Raw.Offset + part.Raw.Length)
		n.keys = append(n.keys, string(part.Data))
	}
	if n.isHeader {
		return n
	}

	n.value.start = skipCommentsAnd(blanks+"=", text, n.end)
	n.value.end = int(expression.Raw.Offset + expression.Raw.Length)
	n.end = n.value.end
	if expression.Value().Kind == unstable.InlineTable {
		for members := expression.Value().Children(); members.Next(); {
			n.members = append(n.members, readTOML(text, members.Node()))
		}
	}
	return n
}

func (t tomlText) get(path []string) (any, bool) {
	var value any = t.values
	for _, key := range path {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value, value != nil // TOML has no null.
}

func (t tomlText) set(path []string, value any) (string, error) {
	for depth := range path {
		parent, exists := t.get(path[:depth])
		if _, isTable := parent.(map[string]any); exists && !isTable {
			return "", notTableError(path[:depth])
		}
	}

	pair, missing := t.root.walk(path)
	if len(missing) == 0 {
		return splice(pair.text, pair.value, formatTOML(value)), nil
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
	isInline := len(missing) < len(path)
	table, isTable := value.(map[string]any)
	switch {
	case isInline && len(pair.members) == 0:
		return pair.addFirstItem(" "+formatTOMLPair(missing, value), " "), nil
	case isInline:
		return pair.appendItem(" ", formatTOMLPair(missing, value)), nil
	case isTable:
		return t.appendTable(path, table), nil
	default:
		return t.addPair(path, value)
	}
}

// addPair writes a value on the line after the last pair of its table.
func (t tomlText) addPair(path []string, value any) (string, error) {
	table := path[:len(path)-1]
	var header, keys []string
	var last node
	for _, n := range t.root.members {
		if n.isHeader {
			header = n.keys
		} else if isWithin(n.keys, table) && isWithin(table, header) {
			last = n
			keys = path[len(header):]
		}
	}
	if keys == nil {
		return "", fmt.Errorf("there is no %q to change", strings.Join(path, "."))
	}

	return t.editLines(func(text string) string {
		line := indentAt(text, last.start) + formatTOMLPair(keys, value) + lineEndOf(text)
		return insertAt(text, nextLineStart(text, last.end), line)
	}), nil
}

// appendTable writes a table under a header of its own, at the end of the text
// and after a blank line.
func (t tomlText) appendTable(path []string, table map[string]any) string {
	header := "[" + formatTOMLKey(path) + "]"
	lines := append([]string{header}, formatTOMLPairs(table)...)
	return t.editLines(func(text string) string {
		eol := lineEndOf(text)
		if text != "" {
			text += eol
		}
		return text + strings.Join(lines, eol) + eol
	})
}

func (t tomlText) remove(path []string) string {
	last := len(path) - 1
	pair, missing := t.root.walk(path[:last])
	if len(missing) == last {
		return t.removeLines(path)
	}

	keys := path[last-len(missing):]
	i := slices.IndexFunc(pair.members, func(member node) bool { return isWithin(member.keys, keys) })
	if i < 0 {
		return pair.text
	}
	text := pair.removeItem(i)

	// Dotted keys spread one table over several members of an inline table, so there may be more.
	rest, err := parseTOML(text)
	if err != nil {
		return text
	}
	return rest.remove(path)
}

// removeLines removes the lines of every header and pair at or below path. A
// header takes along the blank line that set it apart.
func (t tomlText) removeLines(path []string) string {
	return t.editLines(func(text string) string {
		var kept strings.Builder
		done := 0
		for _, n := range t.root.members {
			if !isWithin(n.keys, path) {
				continue
			}

			before := text[done:lineStart(text, n.start)]
			endsInBlankLine := strings.HasSuffix(trimLineEnd(before), "\n")
			if n.isHeader && endsInBlankLine {
				before = trimLineEnd(before)
			}
			kept.WriteString(before)
			done = nextLineStart(text, n.end)
		}
		return kept.String() + text[done:]
	})
}

// editLines runs an edit that needs every line to be ended. If the text's last
// line is not, neither is the result's.
func (t tomlText) editLines(edit func(string) string) string {
	if ended := withFinalLineEnd(t.root.text); ended != t.root.text {
		return trimLineEnd(edit(ended))
	}
	return edit(t.root.text)
}

// formatTOMLKey writes a path as a dotted key.
func formatTOMLKey(path []string) string {
	var parts []string
	for _, key := range path {
		isBare := key != "" && strings.Trim(key, bareKeyCharacters) == ""
		if !isBare {
			key = quote(key)
		}
		parts = append(parts, key)
	}
	return strings.Join(parts, ".")
}

func formatTOMLPair(path []string, value any) string {
	return formatTOMLKey(path) + " = " + formatTOML(value)
}

func formatTOMLPairs(table map[string]any) []string {
	return lists.Map(sortedKeys(table), func(key string) string { return formatTOMLPair([]string{key}, table[key]) })
}

// formatTOML writes a value on one line.
func formatTOML(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return "{ " + strings.Join(formatTOMLPairs(value), ", ") + " }"
	case []any:
		items := lists.Map(value, formatTOML)
		return "[" + strings.Join(items, ", ") + "]"
	case string:
		return quote(value)
	default:
		// The library writes only whole documents, so the value is cut out of one. One that TOML
		// cannot hold comes out empty, and the edit then fails because its result does not parse.
		document, _ := toml.Marshal(map[string]any{"v": value})
		return strings.TrimSpace(strings.TrimPrefix(string(document), "v ="))
	}
}
