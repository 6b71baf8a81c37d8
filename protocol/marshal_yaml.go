package protocol

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/protocol/internal/outline"
)

// The YAML is written here, and not by yaml.v3, because that leaves bare some
// strings that other readers take for numbers, such as the hash 12e4567. "Flow"
// is YAML's word for its syntax with brackets and braces.

// yamlKeywords are read as null or as a boolean by YAML 1.1 or 1.2, in some letter case.
var yamlKeywords = []string{"null", "true", "false", "yes", "no", "y", "n", "on", "off"}

// radixPrefixes begin a number that is not decimal.
var radixPrefixes = []string{"0x", "0o", "0b"}

// flowValue writes a decoded JSON value on one line.
func flowValue(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return flowScalar(v)
	case []any:
		return flowList(v, flowValue)
	case map[string]any:
		var members []string
		for _, key := range slices.Sorted(maps.Keys(v)) {
			members = append(members, mappingKey(key, " ")+": "+flowValue(v[key]))
		}
		return flowMapping(members)
	}
	return fmt.Sprint(value)
}

func flowList[T any](items []T, write func(T) string) string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = write(item)
	}
	return "[" + strings.Join(written, ", ") + "]"
}

func flowMapping(members []string) string {
	if len(members) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(members, ", ") + " }"
}

// mappingKey writes what stands before the colon of a key. YAML looks only so far
// ahead for that colon, so a longer key is marked by "?" and ends in separator,
// which is a line end at the top level and a space in braces.
func mappingKey(key, separator string) string {
	const maxUnmarkedLength = 1024

	written := flowScalar(key)
	if utf8.RuneCountInString(written) > maxUnmarkedLength {
		return "? " + written + separator
	}
	return written
}

// flowScalar writes a string for use as a key, or between brackets or braces.
func flowScalar(s string) string {
	if strings.ContainsAny(s, ",[]{}:?") {
		return quoted(s)
	}
	return blockScalar(s)
}

// blockScalar writes a string that has the rest of its line to itself. It is
// quoted unless it is certain to be read back as it is.
func blockScalar(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	if needsQuotes(s) {
		return quoted(s)
	}
	return s
}

// quoted writes a string in double quotes, with no escapes but \\, \" and \u.
func quoted(s string) string {
	const maxEscapable = 0xFFFF // \u takes four digits

	var out strings.Builder
	out.WriteByte('"')
	for _, r := range strings.ToValidUTF8(s, "\uFFFD") {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case unicode.IsPrint(r) || r > maxEscapable:
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\u%04X`, r)
		}
	}
	out.WriteByte('"')
	return out.String()
}

// needsQuotes reports whether some YAML reader may take the bare text for anything else.
func needsQuotes(s string) bool {
	if s == "" || slices.Contains(yamlKeywords, strings.ToLower(s)) || mayBeNumber(s) {
		return true
	}

	first, _ := utf8.DecodeRuneInString(s)
	badStart := !outline.IsWordRune(first) && first != '/'
	badEnd := strings.HasSuffix(s, " ") || strings.HasSuffix(s, ":")
	hasSyntax := strings.Contains(s, ": ") || strings.Contains(s, " #")
	hasUnprintable := strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) })
	return badStart || badEnd || hasSyntax || hasUnprintable
}

// mayBeNumber errs on the safe side for the numbers and times of both YAML
// versions that start with a digit. The text must not be empty.
func mayBeNumber(s string) bool {
	if !outline.IsDigit(rune(s[0])) {
		return false
	}

	s = strings.ToLower(s)
	for _, prefix := range radixPrefixes {
		if digits, ok := strings.CutPrefix(s, prefix); ok && digits != "" {
			return true
		}
	}
	return outline.OnlyOf(s, "0123456789_.,:+-etz ")
}
