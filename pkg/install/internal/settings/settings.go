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
	"strconv"
	"strings"
)

const bom = "\uFEFF"

// parsedText is a text in one of the formats. It never changes: an edit returns
// a new text, which must be parsed again.
type parsedText interface {
	get(path []string) (any, bool)
	set(path []string, value any) (string, error)
	// remove needs a value at path.
	remove(path []string) string
}

// Doc is a settings file. An edit that fails leaves it unchanged, and so do all
// edits after that one; [Doc.Err] tells.
type Doc struct {
	parse func(text string) (parsedText, error)
	// bom is the byte order mark that the file starts with, or "". text is the rest.
	bom    string
	text   string
	parsed parsedText
	folds  []fold
	// content is the whole file. It is nil from an edit until it is asked for.
	content []byte
	err     error
}

// Parse reads a file as TOML if its name says so, and else as JSON, which may have comments and
// trailing commas. An empty one is an empty table. An error's message goes after the file's name,
// which it calls "it". The document keeps data, which must not change.
func Parse(name string, data []byte) (*Doc, error) {
	body, hasBOM := bytes.CutPrefix(data, []byte(bom))
	if bytes.ContainsRune(body, 0) {
		return nil, errors.New("it is not UTF-8 text, which is all that the clients read")
	}

	text, folds := foldLarge(body)
	d := &Doc{parse: parseJSON, content: data, folds: folds}
	if strings.HasSuffix(name, ".toml") {
		d.parse = parseTOML
	}
	if hasBOM {
		d.bom = bom
	}
	if err := d.load(text); err != nil {
		return nil, err
	}
	return d, nil
}

// load makes text the document's content, if it parses.
func (d *Doc) load(text string) error {
	parsed, err := d.parse(text)
	if err != nil {
		return err
	}

	d.text = text
	d.parsed = parsed
	return nil
}

// Err returns the error of the edit that failed, if one has.
func (d *Doc) Err() error { return d.err }

// Bytes returns the file's content, which the caller must not change.
func (d *Doc) Bytes() []byte {
	if d.content == nil {
		d.content = unfolded(d.bom+d.text, d.folds)
	}
	return d.content
}

// Get returns the value at path, or nil if there is none.
func (d *Doc) Get(path ...string) any {
	value, _ := d.at(path).get(path)
	return value
}

// Has reports whether there is a value at path, be it null.
func (d *Doc) Has(path ...string) bool {
	_, ok := d.at(path).get(path)
	return ok
}

// Table returns the table at path, and nil for any other value.
func (d *Doc) Table(path ...string) map[string]any {
	table, _ := d.Get(path...).(map[string]any)
	return table
}

// List returns the list at path, and nil for any other value.
func (d *Doc) List(path ...string) []any {
	list, _ := d.Get(path...).([]any)
	return list
}

// Set puts value at path, and creates the tables that lead there. In TOML, a
// new value must be a table, or have another value beside it.
func (d *Doc) Set(path []string, value any) { d.edit(d.at(path).set(path, value)) }

// Append adds an item to the JSON array at path, which it creates if need be.
func (d *Doc) Append(path []string, item any) {
	switch list := d.List(path...); {
	case !d.Has(path...):
		d.Set(path, []any{item})
	case list == nil:
		d.edit("", fmt.Errorf("%q is not a list", strings.Join(path, ".")))
	default:
		d.Set(append(slices.Clone(path), strconv.Itoa(len(list))), item)
	}
}

// Delete removes the entry at path, if there is one.
func (d *Doc) Delete(path ...string) {
	if d.Has(path...) {
		d.edit(d.parsed.remove(path), nil)
	}
}

// edit takes on the outcome of an edit.
func (d *Doc) edit(text string, err error) {
	d.err = cmp.Or(d.err, err)
	if d.err == nil {
		d.content = nil
		d.err = d.load(text)
	}
}

// IsEmpty reports whether path holds a JSON object or array with nothing in it,
// not even a comment. It is always false in TOML.
func (d *Doc) IsEmpty(path ...string) bool {
	j, isJSON := d.at(path).(jsonText)
	n, missing := j.root.walk(path)
	return isJSON && len(missing) == 0 && n.isEmpty()
}

// IsLenientJSON reports whether the file is JSON with comments or trailing
// commas, which a strict parser rejects.
func (d *Doc) IsLenientJSON() bool {
	j, _ := d.parsed.(jsonText)
	return j.isLenient
}

func notTableError(path []string) error {
	return fmt.Errorf("%q is not a table of settings", strings.Join(path, "."))
}

// sortedKeys returns a table's keys in the order to write them in: those that say
// what an entry is, and then the others by name.
func sortedKeys(table map[string]any) []string {
	rank := map[string]int{"version": -3, "type": -2, "command": -1}
	return slices.SortedFunc(maps.Keys(table), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank[a], rank[b]), cmp.Compare(a, b))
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
