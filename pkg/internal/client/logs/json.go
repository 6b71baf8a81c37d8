package logs

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// This file takes JSON apart without reading its strings. A lookup with gjson goes byte by byte over all
// that precedes the value, which in a log is mostly the output of tools. BenchmarkRecover needs it.

// fields is an object that may hold long strings, taken apart once for any number of lookups. To bound
// its memory, an entry after the first [maxItems] is the last, and has the JSON of the whole object.
type fields []field

// field is a key of an object, as it is written, and the JSON of its value.
type field struct{ key, json string }

// fieldsOf returns no fields for a value that is no object.
func fieldsOf(object gjson.Result) fields { return appendFields(make(fields, 0, 16), object.Raw) }

// appendFields stands apart from [fieldsOf] so that the list can stay on the caller's stack.
func appendFields(all fields, object string) fields {
	for rest, ok := strings.CutPrefix(object, "{"); ok; {
		if len(all) == maxItems {
			return append(all, field{json: object})
		}
		var key, value string
		key, rest, _ = cutValue(rest)
		if value, rest, ok = cutValue(rest); value == "" {
			break
		}
		all = append(all, field{key: strings.Trim(key, `"`), json: value})
	}
	return all
}

// get returns the value of a key, or none.
func (all fields) get(key string) gjson.Result {
	for _, f := range all {
		if f.key == key {
			return gjson.Parse(f.json)
		}
	}
	if len(all) > maxItems {
		return gjson.Get(all[maxItems].json, key)
	}
	return gjson.Result{}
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
