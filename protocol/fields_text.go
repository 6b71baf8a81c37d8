package protocol

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/handoff/handoff/protocol/internal/outline"
)

var (
	// pathFields hold paths, in which a backslash or a # is likely to be meant as typed.
	pathFields = []string{"workspace", "spec", "transcript"}
	// nullIsTextFields may have the text "null" as their value. In all others it means "none".
	nullIsTextFields = []string{"branch", "task", "head", "commit"}
)

// readText returns the value of a field, or of a member of git, that holds text.
func (r *fieldReader) readText(e entry) string {
	n := e.node
	switch {
	case n != nil && n.Kind != yaml.ScalarNode && e.typed == "":
		r.warnLenient(e, "%s is not text and was ignored; give it one value", e.name())
		return ""
	case isMisreadByYAML(e):
		r.warnReadAsTyped(e)
		return unquote(e.typed)
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return strings.TrimRight(n.Value, "\n")
	case isBare(n):
		return r.readBareText(e)
	}
	return n.Value
}

// isBare reports whether a scalar has no quotes, no tag, and no | or > before it.
func isBare(n *yaml.Node) bool { return n.Style == 0 }

// isMisreadByYAML reports whether YAML cannot read the text of a field, or reads
// part of it as syntax: "[WIP]" as a list, "&more" as an anchor, "!urgent" as a
// tag, or the backslashes of a path as escapes.
func isMisreadByYAML(e entry) bool {
	n := e.node
	if n == nil || n.Kind != yaml.ScalarNode || n.Anchor != "" {
		return true
	}
	if n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str" {
		return true
	}
	return n.Style == yaml.DoubleQuotedStyle && slices.Contains(pathFields, e.name()) && hasPathBackslash(e.typed)
}

// readBareText reads a scalar without quotes, in which YAML takes a # for the
// start of a comment, and the word null for no value.
func (r *fieldReader) readBareText(e entry) string {
	name := e.name()
	value := e.node.Value

	afterValue := strings.TrimSpace(strings.TrimPrefix(e.typed, value))
	if comment, ok := strings.CutPrefix(afterValue, "#"); ok {
		// With no space after it, as in "/a/proj #2", the # is part of the value.
		if comment != "" && outline.Indentation(comment) == 0 {
			r.warnReadAsTyped(e)
			return e.typed
		}

		mayHoldHashSign := name == "title" || slices.Contains(pathFields, name)
		if value != "" && mayHoldHashSign {
			r.warnLenient(e, "what follows # in %s was read as a comment; put the value in single quotes", name)
		}
	}

	if isNull(e.node) && !slices.Contains(nullIsTextFields, name) {
		return ""
	}
	return value
}

func (r *fieldReader) warnReadAsTyped(e entry) {
	r.warnLenient(e, "%s was read as typed, which is not how YAML reads it; put the value in single quotes", e.name())
}

// hasPathBackslash spots "C:\new\app", which is valid YAML for a text with a
// line end and a bell in it. [Marshal] writes none of these escapes.
func hasPathBackslash(typed string) bool {
	const escapeLetters = "0abtnvfreNLP_"

	// A writer that escapes on purpose doubles its backslashes. Two at the very
	// start do not show that, as they also begin the path of a network share.
	if strings.Contains(typed, `\\`) && !strings.HasPrefix(typed, `"\\`) {
		return false
	}

	escaped := false
	for _, r := range typed {
		if escaped && strings.ContainsRune(escapeLetters, r) {
			return true
		}
		escaped = !escaped && r == '\\'
	}
	return false
}
