package protocol

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/protocol/internal/outline"
)

// createdLayout is RFC 3339 with an offset even for UTC, and a fraction only if there is one.
const createdLayout = "2006-01-02T15:04:05.999999999-07:00"

// Marshal returns the file for a snapshot. Empty fields are left out, a zero
// Version is written as [Version], and the body gets a final newline if it
// lacks one. Every string stays that string in YAML 1.1 and 1.2 readers.
// An empty Snapshot is written if the file would otherwise be [KindForeign].
// Past a limit, the error wraps [ErrTooLarge].
func Marshal(meta Meta, body string) ([]byte, error) {
	meta.Extra = unknownFields(meta.Extra)

	var front strings.Builder
	for _, name := range fieldOrder {
		if value := meta.yamlValue(name); value != "" {
			front.WriteString(name + ": " + value + "\n")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(meta.Extra)) {
		decoder := json.NewDecoder(bytes.NewReader(meta.Extra[key]))
		decoder.UseNumber() // A number stays as it was written.
		var value any
		if err := decoder.Decode(&value); err != nil {
			return nil, fmt.Errorf("the extra field %q is not JSON: %w", key, err)
		}
		front.WriteString(mappingKey(key, "\n") + ": " + flowValue(value) + "\n")
	}

	file := "---\n" + front.String() + "---\n" + withFinalNewline(body)
	if err := cmp.Or(checkFrontmatterBytes(front.Len()), checkBytes(len(file)), checkLines(file)); err != nil {
		return nil, err
	}
	return []byte(file), nil
}

// yamlValue returns a known field as YAML, or "" if it is empty.
func (m *Meta) yamlValue(name string) string {
	text := m.texts()[name]
	switch {
	case text != nil && *text != "":
		return blockScalar(*text)
	case name == "handoff_version":
		return strconv.Itoa(cmp.Or(m.Version, Version))
	case name == "snapshot" && m.SourceAgent == "" && m.Workspace == "" && len(m.Extra) > 0:
		return quoted("") // Without it, isForeign would be true of the file.
	case name == "created" && !m.Created.IsZero():
		return quoted(m.Created.Format(createdLayout))
	case name == "tags" && len(m.Tags) > 0:
		return flowList(m.Tags, flowScalar)
	case name == "only" && len(m.Only) > 0:
		return flowList(m.Only, flowScalar)
	case name == "sorts_at" && !m.SortsAt.IsZero():
		return quoted(m.SortsAt.Format(createdLayout))
	case name == "git" && m.Git != nil:
		return flowMapping(m.Git.yamlMembers(gitFieldOrder...))
	case name == "repos" && len(m.Repos) > 0:
		return flowList(m.Repos, Repo.yamlValue)
	}
	return ""
}

// yamlValue returns the path and the members that are not empty, in braces.
func (r Repo) yamlValue() string {
	members := r.Git().yamlMembers("branch", "commit", "dirty")
	return flowMapping(slices.Insert(members, 0, "path: "+flowScalar(r.Path)))
}

// yamlMembers returns those of the named members that are not empty, each as `name: value`.
func (g *Git) yamlMembers(names ...string) (members []string) {
	for _, name := range names {
		text := g.texts()[name]
		switch {
		case text != nil && *text != "":
			members = append(members, name+": "+flowScalar(*text))
		case name == "dirty" && g.Dirty != nil:
			members = append(members, name+": "+strconv.FormatBool(*g.Dirty))
		}
	}
	return members
}

// The YAML is written here, and not by yaml.v3, because that leaves bare some
// strings that other readers take for numbers, such as the hash 12e4567. "Flow"
// is YAML's word for its syntax with brackets and braces.

// yamlKeywords are read as null or as a boolean by YAML 1.1 or 1.2, in some letter case.
var yamlKeywords = []string{"null", "true", "false", "yes", "no", "y", "n", "on", "off"}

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
// quoted if some YAML reader may take the bare text for anything else.
func blockScalar(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	if s == "" || slices.Contains(yamlKeywords, strings.ToLower(s)) || mayBeNumber(s) {
		return quoted(s)
	}

	first, _ := utf8.DecodeRuneInString(s)
	badStart := !outline.IsWordRune(first) && first != '/'
	badEnd := strings.HasSuffix(s, " ") || strings.HasSuffix(s, ":")
	hasSyntax := strings.Contains(s, ": ") || strings.Contains(s, " #")
	if badStart || badEnd || hasSyntax || hasUnprintable(s) {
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

// mayBeNumber errs on the safe side for the numbers and times of both YAML
// versions that start with a digit. The text must not be empty.
func mayBeNumber(s string) bool {
	s = strings.ToLower(s)
	hasRadix := len(s) > len("0x") && outline.HasAnyPrefix(s, "0x", "0o", "0b")
	return hasRadix || outline.OnlyOf(s[:1], outline.Digits) && outline.OnlyOf(s, outline.Digits+"_.,:+-etz ")
}
