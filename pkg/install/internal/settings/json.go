package settings

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/lists"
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
		return lists.Map(n.members, decodeJSON)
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

// minFoldedBytes is the size from which a value is folded.
const minFoldedBytes = 256 << 10

// fold is a large value at the top level of a JSON file, such as a client's history. A string
// stands in for it, because a parsed tree takes thirty times the memory of its text.
type fold struct {
	key, standIn string
	// value is part of the bytes that the document was parsed from.
	value []byte
}

// foldLarge returns a JSON text with its large values folded. A text with comments has none.
func foldLarge(data []byte) (text string, folds []fold) {
	if len(data) < minFoldedBytes || isNestedTooDeep(data) || !gjson.ValidBytes(data) {
		return string(data), nil
	}

	var outline strings.Builder
	done := 0
	gjson.ParseBytes(data).ForEach(func(key, value gjson.Result) bool {
		if key.Type != gjson.String || len(value.Raw) < minFoldedBytes {
			return true
		}
		end := value.Index + len(value.Raw)
		f := fold{key: strings.Clone(key.Str), standIn: quote(rand.Text()), value: data[value.Index:end]}
		outline.Write(data[done:value.Index])
		outline.WriteString(f.standIn)
		folds = append(folds, f)
		done = end
		return true
	})
	outline.Write(data[done:])
	return outline.String(), folds
}

// unfolded returns the text with these values, which must be in its order, back in it.
func unfolded(text string, folds []fold) []byte {
	var parts [][]byte
	for _, f := range folds {
		before, after, _ := strings.Cut(text, f.standIn)
		parts = append(parts, []byte(before), f.value)
		text = after
	}
	return bytes.Join(append(parts, []byte(text)), nil)
}

// at returns the parsed text, in which nothing on the way to path is folded.
func (d *Doc) at(path []string) parsedText {
	for i, f := range slices.Backward(d.folds) {
		if len(path) > 0 && f.key == path[0] && d.load(string(unfolded(d.text, []fold{f}))) == nil {
			d.folds = slices.Delete(d.folds, i, i+1)
		}
	}
	return d.parsed
}

// Outline returns the file's content with a string in place of each very large value, or nil if it has none.
func (d *Doc) Outline() []byte {
	if len(d.folds) == 0 {
		return nil
	}
	return []byte(d.bom + d.text)
}
