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

	"github.com/handoff/handoff/protocol/internal/lexical"
)

// Marshal returns the file for a snapshot. Empty fields are left out, a zero
// Version is written as [Version], and the body gets a final newline if it
// lacks one. Every string stays that string in YAML 1.1 and 1.2 readers.
// Past a limit, the error wraps [ErrTooLarge].
func Marshal(meta Meta, body string) ([]byte, error) {
	var front strings.Builder
	for _, name := range fieldOrder {
		if value := meta.yamlValue(name); value != "" {
			front.WriteString(name + ": " + value + "\n")
		}
	}
	for _, key := range meta.extraKeys() {
		decoder := json.NewDecoder(bytes.NewReader(meta.Extra[key]))
		decoder.UseNumber()
		var value any
		if err := decoder.Decode(&value); err != nil {
			return nil, fmt.Errorf("the extra field %q is not JSON: %w", key, err)
		}
		front.WriteString(flowScalar(key) + ": " + flowValue(value) + "\n")
	}
	if body != "" && !strings.HasSuffix(body, "\n") {
		body += "\n"
	}
	file := "---\n" + front.String() + "---\n" + body
	if err := cmp.Or(checkFrontmatter(front.Len()), checkBytes(len(file)), checkLines(file)); err != nil {
		return nil, err
	}
	return []byte(file), nil
}

// yamlValue returns a known field as YAML, or "" if it is empty.
func (m *Meta) yamlValue(name string) string {
	switch field := m.textField(name); {
	case name == "handoff_version":
		return strconv.Itoa(cmp.Or(m.Version, Version))
	case name == "created" && !m.Created.IsZero():
		return m.Created.Format(`"2006-01-02T15:04:05.999999999-07:00"`)
	case name == "tags" && len(m.Tags) > 0:
		return flowList(m.Tags, flowScalar)
	case name == "git" && m.Git != nil:
		return m.Git.yamlValue()
	case field != nil && *field != "":
		return scalar(*field, "")
	}
	return ""
}

func (g *Git) yamlValue() string {
	var members []string
	for _, name := range gitFieldOrder {
		if field := g.textField(name); field != nil && *field != "" {
			members = append(members, name+": "+flowScalar(*field))
		} else if name == "dirty" && g.Dirty != nil {
			members = append(members, name+": "+strconv.FormatBool(*g.Dirty))
		}
	}
	return flowMapping(members)
}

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
			members = append(members, flowScalar(key)+": "+flowValue(v[key]))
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

// flowScalar writes a string for use between brackets or braces.
func flowScalar(s string) string { return scalar(s, ",[]{}:?") }

// scalar writes a string, quoted unless it is certain to be read back as it
// is. yaml.v3's own encoder leaves bare some that other readers take for
// numbers, such as the hash 12e4567.
func scalar(s, reserved string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	if isPlain(s) && !strings.ContainsAny(s, reserved) {
		return s
	}
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case unicode.IsPrint(r) || r > 0xFFFF:
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\u%04X`, r)
		}
	}
	return out.String() + `"`
}

func isPlain(s string) bool {
	switch strings.ToLower(s) {
	case "", "null", "true", "false", "yes", "no", "y", "n", "on", "off":
		return false
	}
	for i, r := range s {
		if !unicode.IsPrint(r) || i == 0 && !lexical.IsWordRune(r) && r != '/' {
			return false
		}
	}
	return !mayBeNumber(s) && !strings.HasSuffix(s, " ") && !strings.HasSuffix(s, ":") &&
		!strings.Contains(s, ": ") && !strings.Contains(s, " #")
}

// mayBeNumber errs on the safe side for the numbers and times of both YAML versions.
func mayBeNumber(s string) bool {
	if !lexical.IsDigit(rune(s[0])) {
		return false
	}
	s = strings.ToLower(s)
	if len(s) > 2 && (s[:2] == "0x" || s[:2] == "0o" || s[:2] == "0b") {
		return true
	}
	return strings.Trim(s, "0123456789_.,:+-etz ") == ""
}
