package protocol

import (
	"bytes"
	"encoding/json"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/handoff/handoff/protocol/codes"
)

// maxValueDepth bounds the nesting that is kept of an unknown field.
const maxValueDepth = 32

// readExtra keeps an unknown field in Meta.Extra, as JSON.
func (r *fieldReader) readExtra(e entry) {
	if _, seen := r.meta.Extra[e.key]; seen {
		r.warn(codes.FieldDuplicate, e.line, "%.60q is given twice, and the first is used; remove one of them", e.key)
		return
	}

	var value bytes.Buffer
	if e.node == nil {
		r.warnLenient(e, "%.60q is not valid YAML and was read as typed; put its value in single quotes", e.key)
		writeJSONString(&value, unquote(e.typed))
	} else {
		writeJSON(&value, e.node, 0)
	}

	if r.meta.Extra == nil {
		r.meta.Extra = map[string]json.RawMessage{}
	}
	r.meta.Extra[e.key] = value.Bytes()
}

// writeJSON writes a YAML value that lies within depth others. An alias is
// written as its name, because expanding it could take exponential memory.
func writeJSON(out *bytes.Buffer, n *yaml.Node, depth int) {
	switch {
	case depth > maxValueDepth || isNull(n):
		out.WriteString("null")
	case n.Kind == yaml.AliasNode:
		writeJSONString(out, "*"+n.Value)
	case n.Kind == yaml.SequenceNode:
		writeJSONArray(out, n, depth)
	case n.Kind == yaml.MappingNode:
		writeJSONObject(out, n, depth)
	case isBare(n) && json.Valid([]byte(n.Value)):
		out.WriteString(n.Value) // a number or a boolean
	default:
		writeJSONString(out, n.Value)
	}
}

func writeJSONArray(out *bytes.Buffer, sequence *yaml.Node, depth int) {
	out.WriteByte('[')
	for i, item := range sequence.Content {
		if i > 0 {
			out.WriteByte(',')
		}
		writeJSON(out, item, depth+1)
	}
	out.WriteByte(']')
}

// writeJSONObject writes a mapping. Of a key that is given twice, the first counts.
func writeJSONObject(out *bytes.Buffer, mapping *yaml.Node, depth int) {
	seen := map[string]bool{}
	out.WriteByte('{')
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0].Value
		if seen[key] {
			continue
		}
		if len(seen) > 0 {
			out.WriteByte(',')
		}
		seen[key] = true

		writeJSONString(out, key)
		out.WriteByte(':')
		writeJSON(out, pair[1], depth+1)
	}
	out.WriteByte('}')
}

func writeJSONString(out *bytes.Buffer, s string) {
	encoded, _ := json.Marshal(s) // A string always marshals.
	out.Write(encoded)
}
