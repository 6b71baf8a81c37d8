package settings

import (
	"cmp"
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

// jsonText is a parsed JSON text.
type jsonText struct {
	root node
	// isLenient says that it has comments or trailing commas.
	isLenient bool
}

func parseJSON(text string) (parsedText, error) {
	if isNestedTooDeep(text) {
		return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
	}

	// The added line end lets a comment be the last line.
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil && root.Value == nil {
		// A text of only whitespace and comments is read as if an empty object followed.
		filled := withFinalLineEnd(text) + "{}" + lineEndOf(text)
		if empty, err := hujson.Parse([]byte(filled)); err == nil && empty.StartOffset >= len(text) {
			return jsonText{root: readJSON(filled, empty), isLenient: !empty.IsStandard()}, nil
		}
	}
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}

	if _, isObject := root.Value.(*hujson.Object); !isObject {
		return nil, errors.New("it does not hold a JSON object")
	}
	return jsonText{root: readJSON(text, root), isLenient: !root.IsStandard()}, nil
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

// readJSON returns the node of a value, which these keys lead to.
func readJSON(text string, v hujson.Value, keys ...string) node {
	whole := span{start: v.StartOffset, end: v.EndOffset}
	n := node{text: text, keys: keys, span: whole, value: whole}
	switch container := v.Value.(type) {
	case *hujson.Object:
		for _, pair := range container.Members {
			member := readJSON(text, pair.Value, pair.Name.Value.(hujson.Literal).String())
			member.start = pair.Name.StartOffset
			n.members = append(n.members, member)
		}
	case *hujson.Array:
		for i, element := range container.Elements {
			n.members = append(n.members, readJSON(text, element, strconv.Itoa(i)))
		}
	}
	return n
}

func (j jsonText) get(path []string) (any, bool) {
	n, missing := j.root.walk(path)
	if len(missing) > 0 {
		return nil, false
	}
	return decodeJSON(n), true
}

// decodeJSON returns a value as encoding/json would, with numbers as [json.Number].
func decodeJSON(n node) any {
	switch source := n.source(); source[0] {
	case '{':
		table := map[string]any{}
		for _, member := range n.members {
			table[member.keys[0]] = decodeJSON(member)
		}
		return table
	case '[':
		items := []any{}
		for _, member := range n.members {
			items = append(items, decodeJSON(member))
		}
		return items
	case '"':
		return hujson.Literal(source).String()
	case 't', 'f':
		return source == "true"
	case 'n':
		return nil
	default:
		return json.Number(source)
	}
}

func (j jsonText) remove(path []string) string {
	last := len(path) - 1
	parent, _ := j.root.walk(path[:last])
	return parent.removeItem(parent.memberAt(path[last:]))
}

// set lays a new item out like the one before it. An object can take any key that it lacks, and an
// array only the index just past its end.
func (j jsonText) set(path []string, value any) (string, error) {
	style := j.style()
	n, missing := j.root.walk(path)
	outer := indentAt(n.text, n.value.start)
	if len(missing) == 0 {
		return splice(n.text, n.value, style.format(value, outer)), nil
	}

	var label string
	if bracket := n.source()[0]; bracket == '{' {
		label = style.label(missing[0])
	} else if bracket != '[' || missing[0] != strconv.Itoa(len(n.members)) {
		return "", notTableError(path[:len(path)-len(missing)])
	}
	for _, key := range slices.Backward(missing[1:]) {
		value = map[string]any{key: value}
	}

	if len(n.members) == 0 {
		inner := outer + style.indentUnit
		return n.addFirstItem(style.newLine(inner)+label+style.format(value, inner), style.newLine(outer)), nil
	}
	indent, startsLine := n.lastIndent()
	if !startsLine {
		style.eol = ""
	}
	return n.appendItem(style.afterComma(indent), label+style.format(value, indent)), nil
}

// jsonStyle is how a JSON file is laid out.
type jsonStyle struct {
	// eol is the line end. If it is empty, values are written on one line.
	eol string
	// indentUnit is the indentation that each level adds.
	indentUnit string
	// space follows a colon, and a comma within a line. It is empty in a minified file.
	space string
}

// style takes the file's habits from its top level. An empty file gets two spaces a level.
func (j jsonText) style() jsonStyle {
	top := j.root
	style := jsonStyle{eol: lineEndOf(top.text), indentUnit: "  ", space: " "}
	if len(top.members) == 0 {
		return style
	}

	if indent, startsLine := top.lastIndent(); startsLine {
		style.indentUnit = indent
	}
	if !strings.Contains(top.source(), "\n") {
		style.eol = ""
	}
	if strings.HasSuffix(top.text[:top.members[0].value.start], ":") {
		style.space = ""
	}
	return style
}

// newLine returns what starts a line with this indentation, or "" on one line.
func (s jsonStyle) newLine(indent string) string {
	if s.eol == "" {
		return ""
	}
	return s.eol + indent
}

// afterComma returns what goes between a comma and the next item.
func (s jsonStyle) afterComma(indent string) string { return cmp.Or(s.newLine(indent), s.space) }

// label returns what goes before the value of a key.
func (s jsonStyle) label(key string) string { return quote(key) + ":" + s.space }

// format writes a value that starts on a line with this indentation. An array of
// strings, such as a command's arguments, stays on one line.
func (s jsonStyle) format(value any, indent string) string {
	var items []string
	switch value := value.(type) {
	case map[string]any:
		for _, key := range sortedKeys(value) {
			items = append(items, s.label(key)+s.format(value[key], indent+s.indentUnit))
		}
		return "{" + s.joinItems(items, indent) + "}"
	case []any:
		for _, item := range value {
			items = append(items, s.format(item, indent+s.indentUnit))
		}
		if !slices.ContainsFunc(items, func(item string) bool { return item[0] != '"' }) {
			s.eol = ""
		}
		return "[" + s.joinItems(items, indent) + "]"
	case string:
		return quote(value)
	case nil:
		return "null"
	default:
		return fmt.Sprint(value)
	}
}

// joinItems returns what goes between the brackets of a list with this indentation.
func (s jsonStyle) joinItems(items []string, indent string) string {
	if len(items) == 0 {
		return ""
	}
	inner := indent + s.indentUnit
	return s.newLine(inner) + strings.Join(items, ","+s.afterComma(inner)) + s.newLine(indent)
}
