// Package settings edits other programs' JSON and TOML settings in place. An
// edit splices text, so every byte outside the entry that it names stays as it
// was: comments, order, indentation, line ends, a BOM and numbers of any size.
//
// A path is a list of keys; in a JSON array, a key is a decimal index. Values
// are those of encoding/json: maps, slices, strings, numbers and booleans.
package settings

import (
	"bytes"
	"cmp"
	"encoding/json"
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

// parsedText is a text in one of the formats. It never changes: an edit returns
// a new text, which must be parsed again.
type parsedText interface {
	get(path []string) (any, bool)
	set(path []string, value any) (string, error)
	remove(path []string) string
}

// Doc is a settings file. An edit that fails leaves it unchanged.
type Doc struct {
	format Format
	// bom is the byte order mark that the file starts with, or "". text is the rest.
	bom    string
	text   string
	parsed parsedText
	folds  []fold
	// content is the whole file. It is nil from an edit until it is asked for.
	content []byte
}

// Parse reads a file. An empty one is an empty table. An error's message goes
// after the file's name, which it calls "it". The document keeps data, which must not change.
func Parse(format Format, data []byte) (*Doc, error) {
	body, hasBOM := bytes.CutPrefix(data, []byte(bom))
	if bytes.ContainsRune(body, 0) {
		return nil, errors.New("it is not UTF-8 text, which is all that the clients read")
	}

	d := &Doc{format: format, content: data}
	if hasBOM {
		d.bom = bom
	}
	text, folds := foldLarge(body)
	d.folds = folds
	if err := d.load(text); err != nil {
		return nil, err
	}
	return d, nil
}

// load makes text the document's content, if it parses.
func (d *Doc) load(text string) error {
	parse := parseJSON
	if d.format == TOML {
		parse = parseTOML
	}
	parsed, err := parse(text)
	if err != nil {
		return err
	}

	d.text = text
	d.parsed = parsed
	return nil
}

// Format returns the format that the file was parsed in.
func (d *Doc) Format() Format { return d.format }

// Bytes returns the file's content, which the caller must not change.
func (d *Doc) Bytes() []byte {
	if d.content == nil {
		d.content = unfolded(d.bom+d.text, d.folds)
	}
	return d.content
}

// Get returns the value at path, and whether there is one.
func (d *Doc) Get(path ...string) (any, bool) { return d.at(path).get(path) }

// Has reports whether there is a value at path.
func (d *Doc) Has(path ...string) bool {
	_, ok := d.Get(path...)
	return ok
}

// Keys returns the sorted keys of the table at path, and none for any other value.
func (d *Doc) Keys(path ...string) []string {
	value, _ := d.Get(path...)
	table, _ := value.(map[string]any)
	return slices.Sorted(maps.Keys(table))
}

// Set puts value at path, and creates the tables that lead there. The index
// just past the end of a JSON array appends to it. In TOML, a new value must be
// a table, or have another value beside it.
func (d *Doc) Set(path []string, value any) error {
	text, err := d.at(path).set(path, value)
	if err != nil {
		return err
	}
	d.content = nil
	return d.load(text)
}

// Delete removes the entry at path, if there is one.
func (d *Doc) Delete(path ...string) error {
	d.content = nil
	return d.load(d.at(path).remove(path))
}

// IsEmpty reports whether path holds a JSON object or array with nothing in it,
// not even a comment. It is always false in TOML.
func (d *Doc) IsEmpty(path ...string) bool {
	j, isJSON := d.at(path).(*jsonText)
	return isJSON && j.isEmpty(path)
}

// IsLenientJSON reports whether the file is JSON with comments or trailing
// commas, which a strict parser rejects.
func (d *Doc) IsLenientJSON() bool {
	j, isJSON := d.parsed.(*jsonText)
	return isJSON && !j.root.IsStandard()
}

func notTableError(path []string) error {
	return fmt.Errorf("%q is not a table of settings", strings.Join(path, "."))
}

// leadingKeys say what an entry is, so they are written first, in this order.
var leadingKeys = []string{"version", "type", "command"}

// sortedKeys returns a table's keys in the order to write them in: the leading
// ones, and then the others by name.
func sortedKeys(table map[string]any) []string {
	rank := func(key string) int {
		if i := slices.Index(leadingKeys, key); i >= 0 {
			return i
		}
		return len(leadingKeys)
	}
	return slices.SortedFunc(maps.Keys(table), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	})
}

// quote writes a string that both JSON and TOML read back unchanged.
func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.

	// JSON allows a bare DEL character, but TOML does not.
	return strings.ReplaceAll(trimLineEnd(out.String()), "\x7f", `\u007f`)
}
