package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// maxDepth keeps the recursive parser off the end of its stack. Brackets in
// strings count too, so it is far above any real nesting.
const maxDepth = 50_000

type jsonText struct {
	text string
	root hujson.Value
	// full is text with an empty object added if it holds no value.
	full string
}

func parseJSON(text string) (syntax, error) {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '[', '{':
			if depth++; depth > maxDepth {
				return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
			}
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	// The added line end lets a comment be the last line.
	j := &jsonText{text: text, full: text}
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil && root.Value == nil {
		eol := lineEnd(text)
		if trimLineEnd(text) == text && text != "" {
			j.full += eol
		}
		j.full += "{}" + eol
		if empty, again := hujson.Parse([]byte(j.full)); again == nil && empty.StartOffset >= len(text) {
			root, err = empty, nil
		}
	}
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it does not hold a JSON object")
	}
	j.root = root
	return j, nil
}

// child finds a key in an object or an array. Of two equal keys the last
// counts, as it does for the clients.
func child(v *hujson.Value, key string) (*hujson.Value, int) {
	switch c := v.Value.(type) {
	case *hujson.Object:
		for i := len(c.Members) - 1; i >= 0; i-- {
			if c.Members[i].Name.Value.(hujson.Literal).String() == key {
				return &c.Members[i].Value, i
			}
		}
	case *hujson.Array:
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(c.Elements) {
			return &c.Elements[i], i
		}
	}
	return nil, 0
}

// walk follows path as far as it exists, and returns the keys that are left.
func (j *jsonText) walk(path []string) (v *hujson.Value, missing []string) {
	v = &j.root
	for i, key := range path {
		next, _ := child(v, key)
		if next == nil {
			return v, path[i:]
		}
		v = next
	}
	return v, nil
}

func (j *jsonText) list(v *hujson.Value) (list, bool) {
	l := list{text: j.full, span: span{v.StartOffset, v.EndOffset}}
	switch c := v.Value.(type) {
	case *hujson.Object:
		for _, m := range c.Members {
			l.items = append(l.items, span{m.Name.StartOffset, m.Value.EndOffset})
		}
	case *hujson.Array:
		for _, e := range c.Elements {
			l.items = append(l.items, span{e.StartOffset, e.EndOffset})
		}
	default:
		return l, false
	}
	return l, true
}

func (j *jsonText) hollow(path []string) bool {
	v, missing := j.walk(path)
	l, ok := j.list(v)
	return ok && missing == nil && l.hollow()
}

func (j *jsonText) get(path []string) (any, bool) {
	v, missing := j.walk(path)
	if missing != nil {
		return nil, false
	}
	return decode(v), true
}

func decode(v *hujson.Value) any {
	switch c := v.Value.(type) {
	case *hujson.Object:
		table := map[string]any{}
		for i, m := range c.Members {
			table[m.Name.Value.(hujson.Literal).String()] = decode(&c.Members[i].Value)
		}
		return table
	case *hujson.Array:
		items := []any{}
		for i := range c.Elements {
			items = append(items, decode(&c.Elements[i]))
		}
		return items
	}
	switch literal := v.Value.(hujson.Literal); literal.Kind() {
	case '"':
		return literal.String()
	case '0':
		return json.Number(literal)
	case 'n':
		return nil
	default:
		return literal.Bool()
	}
}

func (j *jsonText) remove(path []string) string {
	parent, missing := j.walk(path[:len(path)-1])
	v, i := child(parent, path[len(path)-1])
	if missing != nil || v == nil {
		return j.text
	}
	l, _ := j.list(parent)
	return l.removeItem(i)
}

func (j *jsonText) set(path []string, value any) (string, error) {
	v, missing := j.walk(path)
	style := j.style()
	if missing == nil {
		return splice(j.full, span{v.StartOffset, v.EndOffset}, style.value(value, indentAt(j.full, v.StartOffset))), nil
	}
	l, ok := j.list(v)
	isArray := v.Value.Kind() == '['
	if !ok || isArray && missing[0] != strconv.Itoa(len(l.items)) {
		return "", notTable(path[:len(path)-len(missing)])
	}
	outer := indentAt(j.full, l.start)
	indent := outer + style.unit
	if len(l.items) > 0 {
		var ownLine bool
		if indent, ownLine = l.lastIndent(); !ownLine {
			style.eol = ""
		}
	}
	item := style.value(nest(missing[1:], value), indent)
	if !isArray {
		item = quote(missing[0]) + ":" + style.gap + item
	}
	switch {
	case len(l.items) > 0:
		return l.appendItem(style.lead(indent), item), nil
	case l.hollow():
		return splice(j.full, l.inside(), style.line(indent)+item+style.line(outer)), nil
	}
	return splice(j.full, span{l.start + 1, l.start + 1}, style.line(indent)+item), nil
}

// jsonStyle is how a file is laid out. With no eol, values take one line.
type jsonStyle struct{ eol, unit, gap string }

// style takes the file's habits from its top level.
func (j *jsonText) style() jsonStyle {
	s := jsonStyle{eol: lineEnd(j.full), unit: "  ", gap: " "}
	top, _ := j.list(&j.root)
	if len(top.items) == 0 {
		return s
	}
	if indent, ownLine := top.lastIndent(); ownLine {
		s.unit = indent
	} else if !strings.Contains(j.full[top.start:top.end], "\n") {
		s.eol = ""
	}
	if first := j.root.Value.(*hujson.Object).Members[0]; len(first.Value.BeforeExtra) == 0 {
		s.gap = ""
	}
	return s
}

func (s jsonStyle) line(indent string) string {
	if s.eol == "" {
		return ""
	}
	return s.eol + indent
}

// lead is what goes between a comma and the next item.
func (s jsonStyle) lead(indent string) string {
	if s.eol == "" {
		return s.gap
	}
	return s.eol + indent
}

func (s jsonStyle) value(value any, indent string) string {
	var items []string
	inner, brackets := indent+s.unit, "[]"
	switch v := value.(type) {
	case map[string]any:
		brackets = "{}"
		for _, key := range sortedKeys(v) {
			items = append(items, quote(key)+":"+s.gap+s.value(v[key], inner))
		}
	case []any:
		flat := true
		for _, item := range v {
			_, isText := item.(string)
			flat = flat && isText
			items = append(items, s.value(item, inner))
		}
		if flat {
			s.eol = ""
		}
	case string:
		return quote(v)
	case nil:
		return "null"
	default:
		return fmt.Sprint(v)
	}
	if len(items) == 0 {
		return brackets
	}
	return brackets[:1] + s.line(inner) + strings.Join(items, ","+s.lead(inner)) + s.line(indent) + brackets[1:]
}

// quote writes a string that both JSON and TOML read back unchanged.
func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.ReplaceAll(trimLineEnd(out.String()), "\x7f", `\u007f`)
}
