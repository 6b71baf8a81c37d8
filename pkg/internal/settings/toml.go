package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

type tomlText struct {
	text    string
	tree    map[string]any
	entries []entry
}

// entry is a table header or a key with its value.
type entry struct {
	path []string // from the top of the file
	span
	value   span // empty for a header
	inline  bool // the value is an inline table, which holds members
	members []entry
}

func parseTOML(text string) (syntax, error) {
	t := &tomlText{text: text, tree: map[string]any{}}
	if err := toml.Unmarshal([]byte(text), &t.tree); err != nil {
		message := strings.TrimPrefix(err.Error(), "toml: ")
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := at.Position()
			return nil, fmt.Errorf("line %d, column %d: %s", line, column, message)
		}
		return nil, errors.New(message)
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		e := t.entry(parser.Expression(), table)
		if e.header() {
			table = e.path
		}
		t.entries = append(t.entries, e)
	}
	return t, parser.Error()
}

func (e entry) header() bool { return e.value == span{} }

func (t *tomlText) entry(node *unstable.Node, table []string) entry {
	var e entry
	for keys := node.Key(); keys.Next(); {
		key := keys.Node()
		if e.path == nil {
			e.start = int(key.Raw.Offset)
		}
		e.path, e.end = append(e.path, string(key.Data)), int(key.Raw.Offset+key.Raw.Length)
	}
	if node.Kind != unstable.KeyValue {
		return e
	}
	e.path = slices.Concat(table, e.path)
	e.value = span{skip(t.text, e.end, " \t="), int(node.Raw.Offset + node.Raw.Length)}
	e.end = e.value.end
	e.inline = node.Value().Kind == unstable.InlineTable
	for members := node.Value().Children(); e.inline && members.Next(); {
		e.members = append(e.members, t.entry(members.Node(), e.path))
	}
	return e
}

func within(path, parent []string) bool {
	return len(path) >= len(parent) && slices.Equal(path[:len(parent)], parent)
}

// enclosing returns the innermost key whose value is path or holds it.
func enclosing(entries []entry, path []string) (found entry, ok bool) {
	for _, e := range entries {
		if !e.header() && within(path, e.path) {
			if inner, ok := enclosing(e.members, path); ok {
				return inner, true
			}
			return e, true
		}
	}
	return entry{}, false
}

func (t *tomlText) list(e entry) list {
	l := list{text: t.text, span: e.value}
	for _, m := range e.members {
		l.items = append(l.items, m.span)
	}
	return l
}

func (t *tomlText) get(path []string) (any, bool) {
	var value any = t.tree
	for _, key := range path {
		table, _ := value.(map[string]any)
		var ok bool
		if value, ok = table[key]; !ok {
			return nil, false
		}
	}
	return value, true
}

func (t *tomlText) set(path []string, value any) (string, error) {
	for n := range path {
		parent, exists := t.get(path[:n])
		if _, isTable := parent.(map[string]any); exists && !isTable {
			return "", notTable(path[:n])
		}
	}
	holder, held := enclosing(t.entries, path)
	if held && len(holder.path) == len(path) {
		return splice(t.text, holder.value, tomlValue(value)), nil
	}
	if _, exists := t.get(path); exists {
		without, err := parseTOML(t.remove(path))
		if err != nil {
			return "", err
		}
		return without.set(path, value)
	}
	if held { // nothing outside an inline table may add to it
		l, item := t.list(holder), tomlKey(path[len(holder.path):]...)+" = "+tomlValue(value)
		switch {
		case len(l.items) > 0:
			return l.appendItem(" ", item), nil
		case l.hollow():
			return splice(t.text, l.inside(), " "+item+" "), nil
		}
		return splice(t.text, span{l.start + 1, l.start + 1}, " "+item), nil
	}
	table, ok := value.(map[string]any)
	if !ok {
		return "", fmt.Errorf("there is no %q to change", strings.Join(path, "."))
	}
	return byLines(t.text, func(text string) string {
		eol := lineEnd(text)
		if text != "" {
			text += eol
		}
		text += "[" + tomlKey(path...) + "]" + eol
		return text + strings.Join(append(tomlPairs(table), ""), eol)
	}), nil
}

func (t *tomlText) remove(path []string) string {
	if holder, ok := enclosing(t.entries, path[:len(path)-1]); ok {
		i := slices.IndexFunc(holder.members, func(m entry) bool { return within(m.path, path) })
		if i < 0 {
			return t.text
		}
		// Dotted keys spread one entry over several members.
		text := t.list(holder).removeItem(i)
		if rest, err := parseTOML(text); err == nil {
			return rest.remove(path)
		}
		return text
	}
	return byLines(t.text, func(text string) string {
		var kept strings.Builder
		from := 0
		for _, e := range t.entries {
			if !within(e.path, path) {
				continue
			}
			before := text[from:lineStart(text, e.start)]
			if rest := trimLineEnd(before); e.header() && strings.HasSuffix(rest, "\n") {
				before = rest // the blank line that set the table apart
			}
			kept.WriteString(before)
			from = nextLine(text, e.end)
		}
		return kept.String() + text[from:]
	})
}

// byLines runs an edit of whole lines, and keeps a missing final line end missing.
func byLines(text string, edit func(string) string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return edit(text)
	}
	return trimLineEnd(edit(text + lineEnd(text)))
}

func tomlKey(path ...string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	path = slices.Clone(path)
	for i, key := range path {
		if key == "" || strings.Trim(key, bare) != "" {
			path[i] = quote(key)
		}
	}
	return strings.Join(path, ".")
}

func tomlPairs(table map[string]any) []string {
	var pairs []string
	for _, key := range sortedKeys(table) {
		pairs = append(pairs, tomlKey(key)+" = "+tomlValue(table[key]))
	}
	return pairs
}

func tomlValue(value any) string {
	switch v := value.(type) {
	case map[string]any:
		return "{ " + strings.Join(tomlPairs(v), ", ") + " }"
	case []any:
		var items []string
		for _, item := range v {
			items = append(items, tomlValue(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case string:
		return quote(v)
	}
	line, _ := toml.Marshal(map[string]any{"v": value}) // on failure the edit does not parse
	return strings.TrimSpace(strings.TrimPrefix(string(line), "v ="))
}
