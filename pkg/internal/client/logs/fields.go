package logs

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// This file takes JSON apart without reading its strings. A lookup with gjson goes byte by byte over all
// that precedes the value, which in a log is mostly the output of tools. BenchmarkRecover needs it.

// field is a key of an object, as it is written, and the JSON of its value.
type field struct{ key, json string }

// value is [gjson.Parse], but copies the text between a string's short escapes in one piece.
func (f field) value() gjson.Result {
	const escapes, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"

	inside, isString := strings.CutPrefix(f.json, `"`)
	if !isString || !strings.Contains(inside, `\`) {
		return gjson.Parse(f.json)
	}

	var text strings.Builder
	text.Grow(len(inside))
	for rest := strings.TrimSuffix(inside, `"`); ; {
		plain, escaped, _ := strings.Cut(rest, `\`)
		text.WriteString(plain)
		if escaped == "" {
			return gjson.Result{Type: gjson.String, Raw: f.json, Str: text.String()}
		}
		at := strings.IndexByte(escapes, escaped[0])
		if at < 0 {
			return gjson.Parse(f.json)
		}
		text.WriteByte(meanings[at])
		rest = escaped[1:]
	}
}

// fields is the JSON of an object that may hold long strings.
type fields string

func fieldsOf(object gjson.Result) fields { return fields(object.Raw) }

// get returns the value of a key, or none.
func (all fields) get(key string) gjson.Result {
	for f := range all.each() {
		if f.key == key {
			return f.value()
		}
	}
	return gjson.Result{}
}

// each yields the fields in order. It yields nothing for a value that is no object.
func (all fields) each() iter.Seq[field] {
	return func(yield func(field) bool) {
		for rest, ok := strings.CutPrefix(string(all), "{"); ok; {
			var key, value string
			key, rest, _ = cutValue(rest)
			value, rest, ok = cutValue(rest)
			if value == "" || !yield(field{key: strings.Trim(key, `"`), json: value}) {
				return
			}
		}
	}
}

// elements yields the elements of an array without holding them all. It yields
// nothing for any other value.
func elements(array gjson.Result) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		for rest, ok := strings.CutPrefix(array.Raw, "["); ok; {
			var value string
			value, rest, ok = cutValue(rest)
			if value == "" || !yield(gjson.Parse(value)) {
				return
			}
		}
	}
}

// cutValue splits the inside of an object or an array after its first key or value, and
// reports whether a colon or a comma follows that.
func cutValue(json string) (value, rest string, hasMore bool) {
	depth := 0
	for i := 0; i < len(json); i++ {
		switch json[i] {
		case '"':
			i = closingQuote(json, i)
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth < 0 {
				return strings.TrimSpace(json[:i]), "", false
			}
		case ':', ',':
			if depth == 0 {
				return strings.TrimSpace(json[:i]), json[i+1:], true
			}
		}
	}
	return strings.TrimSpace(json), "", false
}

// closingQuote returns where the string that opens at an offset ends. A torn one ends with the text.
func closingQuote(json string, at int) int {
	for {
		length := strings.IndexByte(json[at+1:], '"')
		if length < 0 {
			return len(json)
		}
		at += 1 + length
		if backslashes := at - len(strings.TrimRight(json[:at], `\`)); backslashes%2 == 0 {
			return at
		}
	}
}
