// Package settings edits other programs' JSON and TOML settings in place. An
// edit splices text, so every byte outside the entry that it names stays as it
// was: comments, order, indentation, line ends, a BOM and numbers of any size.
//
// A path is a list of keys; in a JSON array, a key is a decimal index. Values
// are those of encoding/json: maps, slices, strings, numbers and booleans.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Format is the syntax of a file.
type Format int

// The formats. JSON may have comments and trailing commas.
const (
	JSON Format = iota
	TOML
)

// FormatOf tells a file's format from its name.
func FormatOf(name string) Format {
	if strings.HasSuffix(name, ".toml") {
		return TOML
	}
	return JSON
}

const bom = "\uFEFF"

// syntax is one parsed text. Its edits return a new text.
type syntax interface {
	get(path []string) (any, bool)
	set(path []string, value any) (string, error)
	remove(path []string) string
}

// Doc is a settings file. An edit that fails leaves it unchanged.
type Doc struct {
	format    Format
	bom, text string
	parsed    syntax
}

// Parse reads a file. An empty one is an empty table.
func Parse(format Format, data []byte) (*Doc, error) {
	text, marked := strings.CutPrefix(string(data), bom)
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("it is not UTF-8 text, which is all that the clients read")
	}
	d := &Doc{format: format}
	if marked {
		d.bom = bom
	}
	if err := d.load(text); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *Doc) load(text string) error {
	parse := parseJSON
	if d.format == TOML {
		parse = parseTOML
	}
	parsed, err := parse(text)
	if err == nil {
		d.text, d.parsed = text, parsed
	}
	return err
}

// Bytes returns the file's content.
func (d *Doc) Bytes() []byte { return []byte(d.bom + d.text) }

// Get returns the value at path, and whether there is one.
func (d *Doc) Get(path ...string) (any, bool) { return d.parsed.get(path) }

// Set puts value at path, and creates the tables that lead there. The index
// just past the end of a JSON array appends to it. In TOML, a new value must be
// a table.
func (d *Doc) Set(path []string, value any) error {
	text, err := d.parsed.set(path, value)
	if err != nil {
		return err
	}
	return d.load(text)
}

// Delete removes the entry at path, if there is one.
func (d *Doc) Delete(path ...string) error { return d.load(d.parsed.remove(path)) }

// Hollow reports whether path holds a JSON object or array with nothing in it,
// not even a comment.
func (d *Doc) Hollow(path ...string) bool {
	j, ok := d.parsed.(*jsonText)
	return ok && j.hollow(path)
}

// Lenient reports whether the file is JSON that a strict parser rejects.
func (d *Doc) Lenient() bool {
	j, ok := d.parsed.(*jsonText)
	return ok && !j.root.IsStandard()
}

func notTable(path []string) error {
	return fmt.Errorf("%q is not a table of settings", strings.Join(path, "."))
}

// sortedKeys puts the keys that say what an entry is before the others.
func sortedKeys(table map[string]any) []string {
	rank := func(key string) int { return -slices.Index([]string{"command", "type", "version"}, key) }
	return slices.SortedFunc(maps.Keys(table), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	})
}

// nest wraps value in one table for each key.
func nest(keys []string, value any) any {
	for _, key := range slices.Backward(keys) {
		value = map[string]any{key: value}
	}
	return value
}
