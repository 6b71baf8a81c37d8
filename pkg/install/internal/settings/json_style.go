package settings

import (
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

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
func (j *jsonText) style() jsonStyle {
	style := jsonStyle{eol: lineEndOf(j.text), indentUnit: "  ", space: " "}
	top, _ := j.asList(&j.root)
	if len(top.items) == 0 {
		return style
	}

	if indent, startsLine := top.lastIndent(); startsLine {
		style.indentUnit = indent
	}
	if !strings.Contains(j.text[top.start:top.end], "\n") {
		style = style.onOneLine()
	}
	firstValue := j.root.Value.(*hujson.Object).Members[0].Value
	if len(firstValue.BeforeExtra) == 0 {
		style.space = ""
	}
	return style
}

func (s jsonStyle) onOneLine() jsonStyle {
	s.eol = ""
	return s
}

// newLine returns what starts a line with this indentation, or "" on one line.
func (s jsonStyle) newLine(indent string) string {
	if s.eol == "" {
		return ""
	}
	return s.eol + indent
}

// afterComma returns what goes between a comma and the next item.
func (s jsonStyle) afterComma(indent string) string {
	if s.eol == "" {
		return s.space
	}
	return s.eol + indent
}

// format writes a value that starts on a line with this indentation.
func (s jsonStyle) format(value any, indent string) string {
	switch value := value.(type) {
	case map[string]any:
		return s.formatObject(value, indent)
	case []any:
		return s.formatArray(value, indent)
	case string:
		return quote(value)
	case nil:
		return "null"
	default:
		return fmt.Sprint(value)
	}
}

func (s jsonStyle) formatMember(key string, value any, indent string) string {
	return quote(key) + ":" + s.space + s.format(value, indent)
}

func (s jsonStyle) formatObject(table map[string]any, indent string) string {
	var members []string
	for _, key := range sortedKeys(table) {
		members = append(members, s.formatMember(key, table[key], indent+s.indentUnit))
	}
	return "{" + s.joinItems(members, indent) + "}"
}

// formatArray keeps an array of strings, such as a command's arguments, on one line.
func (s jsonStyle) formatArray(values []any, indent string) string {
	var items []string
	onlyStrings := true
	for _, value := range values {
		if _, isString := value.(string); !isString {
			onlyStrings = false
		}
		items = append(items, s.format(value, indent+s.indentUnit))
	}

	if onlyStrings {
		s = s.onOneLine()
	}
	return "[" + s.joinItems(items, indent) + "]"
}

// joinItems returns what goes between the brackets of a list with this indentation.
func (s jsonStyle) joinItems(items []string, indent string) string {
	if len(items) == 0 {
		return ""
	}
	inner := indent + s.indentUnit
	return s.newLine(inner) + strings.Join(items, ","+s.afterComma(inner)) + s.newLine(indent)
}
