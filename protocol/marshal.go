package protocol

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// createdLayout is RFC 3339 with an offset even for UTC, and a fraction only if there is one.
const createdLayout = "2006-01-02T15:04:05.999999999-07:00"

// Marshal returns the file for a snapshot. Empty fields are left out, a zero
// Version is written as [Version], and the body gets a final newline if it
// lacks one. Every string stays that string in YAML 1.1 and 1.2 readers.
// An empty Snapshot is written if the file would otherwise be [KindForeign].
// Past a limit, the error wraps [ErrTooLarge].
func Marshal(meta Meta, body string) ([]byte, error) {
	front, err := meta.frontmatter()
	if err != nil {
		return nil, err
	}
	file := "---\n" + front + "---\n" + withFinalNewline(body)

	if err := cmp.Or(checkFrontmatterBytes(len(front)), checkBytes(len(file)), checkLines(file)); err != nil {
		return nil, err
	}
	return []byte(file), nil
}

// frontmatter returns the YAML between the two --- lines.
func (m *Meta) frontmatter() (string, error) {
	var front strings.Builder
	for _, name := range fieldOrder {
		if value := m.yamlValue(name); value != "" {
			front.WriteString(name + ": " + value + "\n")
		}
	}

	for _, key := range m.extraKeys() {
		value, err := decodeJSON(m.Extra[key])
		if err != nil {
			return "", fmt.Errorf("the extra field %q is not JSON: %w", key, err)
		}
		front.WriteString(mappingKey(key, "\n") + ": " + flowValue(value) + "\n")
	}
	return front.String(), nil
}

// decodeJSON decodes a value, and keeps each number as it was written.
func decodeJSON(data json.RawMessage) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()

	var value any
	err := decoder.Decode(&value)
	return value, err
}

// yamlValue returns a known field as YAML, or "" if it is empty.
func (m *Meta) yamlValue(name string) string {
	text := m.textField(name)
	switch {
	case text != nil && *text != "":
		return blockScalar(*text)
	case name == "handoff_version":
		return strconv.Itoa(cmp.Or(m.Version, Version))
	case name == "snapshot" && m.wouldSeemForeign():
		return quoted("")
	case name == "created" && !m.Created.IsZero():
		return quoted(m.Created.Format(createdLayout))
	case name == "tags" && len(m.Tags) > 0:
		return flowList(m.Tags, flowScalar)
	case name == "only" && len(m.Only) > 0:
		return flowList(m.Only, flowScalar)
	case name == "sorts_at" && !m.SortsAt.IsZero():
		return quoted(m.SortsAt.Format(createdLayout))
	case name == "git" && m.Git != nil:
		return m.Git.yamlValue()
	case name == "repos" && len(m.Repos) > 0:
		return flowList(m.Repos, Repo.yamlValue)
	}
	return ""
}

// wouldSeemForeign reports whether [isForeign] would be true of the fields that are not empty.
func (m *Meta) wouldSeemForeign() bool {
	return m.Snapshot == "" && m.SourceAgent == "" && m.Workspace == "" && len(m.extraKeys()) > 0
}

// yamlValue returns the members that are not empty, in braces.
func (g *Git) yamlValue() string {
	var members []string
	for _, name := range gitFieldOrder {
		text := g.textField(name)
		switch {
		case text != nil && *text != "":
			members = append(members, name+": "+flowScalar(*text))
		case name == "dirty" && g.Dirty != nil:
			members = append(members, name+": "+strconv.FormatBool(*g.Dirty))
		}
	}
	return flowMapping(members)
}
