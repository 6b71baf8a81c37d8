package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// maxDepth keeps the recursive parser off the end of its stack. Brackets in
// strings count too, so it is far above any real nesting.
const maxDepth = 50_000

// jsonText is a parsed JSON text, which may have comments and trailing commas.
type jsonText struct {
	// original is the text as it was given.
	original string
	// text is what the offsets in root refer to: the original, with an empty
	// object added if it holds no value.
	text string
	root hujson.Value
}

func parseJSON(text string) (parsedText, error) {
	if isNestedTooDeep(text) {
		return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
	}

	// The added line end lets a comment be the last line.
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil && root.Value == nil {
		if empty, ok := parseAsEmptyObject(text); ok {
			return empty, nil
		}
	}
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}

	if _, isObject := root.Value.(*hujson.Object); !isObject {
		return nil, errors.New("it does not hold a JSON object")
	}
	return &jsonText{original: text, text: text, root: root}, nil
}

func isNestedTooDeep[T string | []byte](text T) bool {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		}
		if depth > maxDepth {
			return true
		}
	}
	return false
}

// parseAsEmptyObject parses a text of only whitespace and comments as if an
// empty object followed. It returns false for any other text.
func parseAsEmptyObject(original string) (*jsonText, bool) {
	eol := lineEndOf(original)
	text := original
	if lacksFinalLineEnd(text) {
		text += eol
	}
	text += "{}" + eol

	root, err := hujson.Parse([]byte(text))
	if err != nil || root.StartOffset < len(original) {
		return nil, false
	}
	return &jsonText{original: original, text: text, root: root}, true
}

func spanOf(v *hujson.Value) span { return span{start: v.StartOffset, end: v.EndOffset} }

func keyOf(member hujson.ObjectMember) string { return member.Name.Value.(hujson.Literal).String() }

// child returns the value under a key of an object or an array, and its index
// there. It returns nil if there is none. Of two equal keys the last counts, as
// it does for the clients.
func child(parent *hujson.Value, key string) (*hujson.Value, int) {
	switch container := parent.Value.(type) {
	case *hujson.Object:
		for i, member := range slices.Backward(container.Members) {
			if keyOf(member) == key {
				return &container.Members[i].Value, i
			}
		}
	case *hujson.Array:
		i, err := strconv.Atoi(key)
		if err == nil && i >= 0 && i < len(container.Elements) {
			return &container.Elements[i], i
		}
	}
	return nil, 0
}

// walk follows path as far as it exists. It returns the last value that it
// reached, and the keys that are left.
func (j *jsonText) walk(path []string) (last *hujson.Value, missing []string) {
	last = &j.root
	for i, key := range path {
		next, _ := child(last, key)
		if next == nil {
			return last, path[i:]
		}
		last = next
	}
	return last, nil
}

// asList returns an object or an array as a list, and false for any other value.
func (j *jsonText) asList(v *hujson.Value) (list, bool) {
	l := list{text: j.text, span: spanOf(v)}
	switch container := v.Value.(type) {
	case *hujson.Object:
		for _, member := range container.Members {
			l.items = append(l.items, span{start: member.Name.StartOffset, end: member.Value.EndOffset})
		}
	case *hujson.Array:
		for i := range container.Elements {
			l.items = append(l.items, spanOf(&container.Elements[i]))
		}
	default:
		return list{}, false
	}
	return l, true
}

func (j *jsonText) isEmpty(path []string) bool {
	v, missing := j.walk(path)
	if len(missing) > 0 {
		return false
	}
	l, isList := j.asList(v)
	return isList && l.isEmpty()
}

func (j *jsonText) get(path []string) (any, bool) {
	v, missing := j.walk(path)
	if len(missing) > 0 {
		return nil, false
	}
	return decode(v), true
}

// decode returns a value as encoding/json would, with numbers as [json.Number].
func decode(v *hujson.Value) any {
	switch value := v.Value.(type) {
	case *hujson.Object:
		table := map[string]any{}
		for i, member := range value.Members {
			table[keyOf(member)] = decode(&value.Members[i].Value)
		}
		return table
	case *hujson.Array:
		items := []any{}
		for i := range value.Elements {
			items = append(items, decode(&value.Elements[i]))
		}
		return items
	default:
		return decodeLiteral(value.(hujson.Literal))
	}
}

func decodeLiteral(literal hujson.Literal) any {
	// hujson names a kind by a character that such a value may start with.
	const (
		stringKind = '"'
		numberKind = '0'
		nullKind   = 'n'
	)
	switch literal.Kind() {
	case stringKind:
		return literal.String()
	case numberKind:
		return json.Number(literal)
	case nullKind:
		return nil
	default:
		return literal.Bool()
	}
}

func (j *jsonText) remove(path []string) string {
	last := len(path) - 1
	parent, missing := j.walk(path[:last])
	if len(missing) > 0 {
		return j.original
	}
	v, index := child(parent, path[last])
	if v == nil {
		return j.original
	}

	l, _ := j.asList(parent)
	return l.removeItem(index)
}

func (j *jsonText) set(path []string, value any) (string, error) {
	v, missing := j.walk(path)
	if len(missing) == 0 {
		formatted := j.style().format(value, indentAt(j.text, v.StartOffset))
		return splice(j.text, spanOf(v), formatted), nil
	}

	key := missing[0]
	if !canAdd(v, key) {
		return "", notTableError(path[:len(path)-len(missing)])
	}
	return j.add(v, key, nest(missing[1:], value)), nil
}

// canAdd reports whether a value can take a key that it lacks. An object can
// take any, and an array only the index just past its end.
func canAdd(parent *hujson.Value, key string) bool {
	switch container := parent.Value.(type) {
	case *hujson.Object:
		return true
	case *hujson.Array:
		return key == strconv.Itoa(len(container.Elements))
	default:
		return false
	}
}

// nest wraps value in one table for each key.
func nest(keys []string, value any) any {
	for _, key := range slices.Backward(keys) {
		value = map[string]any{key: value}
	}
	return value
}

// add returns the text with value at the end of parent, laid out like the item
// before it. [canAdd] must hold.
func (j *jsonText) add(parent *hujson.Value, key string, value any) string {
	style := j.style()
	formatItem := func(indent string) string {
		if _, isArray := parent.Value.(*hujson.Array); isArray {
			return style.format(value, indent)
		}
		return style.formatMember(key, value, indent)
	}

	l, _ := j.asList(parent)
	if len(l.items) == 0 {
		outer := indentAt(j.text, l.start)
		inner := outer + style.indentUnit
		return l.addFirstItem(style.newLine(inner), formatItem(inner), style.newLine(outer))
	}

	indent, startsLine := l.lastIndent()
	if !startsLine {
		style = style.onOneLine()
	}
	return l.appendItem(style.afterComma(indent), formatItem(indent))
}
