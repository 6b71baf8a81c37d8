package settings

import (
	"bytes"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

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
