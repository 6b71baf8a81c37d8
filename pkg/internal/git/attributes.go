package git

import (
	"cmp"
	"context"
	"strings"
)

// Conversion names what git does to a file's content on its way into the repository,
// apart from line ends: a filter, or the attribute working-tree-encoding or ident. It
// is empty for a file that git stores as it is.
type Conversion string

// The conversions that are not just some filter's name.
const (
	LFS      Conversion = "lfs"
	Encoding Conversion = "working-tree-encoding"
	Ident    Conversion = "ident"
)

// MayEncrypt reports whether the conversion is a filter that may keep the content from the repository's readers.
func (c Conversion) MayEncrypt() bool { return c != "" && c != LFS && c != Encoding && c != Ident }

// The states of an attribute that has no value, in the words of `git check-attr`.
const (
	attributeSet         = "set"
	attributeUnset       = "unset"
	attributeUnspecified = "unspecified"
)

// attributeNames are those that [attributes] has fields for.
var attributeNames = []string{"filter", string(Encoding), string(Ident), "text", "crlf", "eol"}

// attributes are those of a file that change its content. One that is not specified is empty.
type attributes struct{ filter, encoding, ident, text, crlf, eol string }

// attributeSource is an engine. It gives the attributes of paths from the repository's top, in their order.
type attributeSource func(ctx context.Context, paths []string) ([]attributes, error)

func (a *attributes) set(name, value string) {
	if value == attributeUnspecified {
		return
	}
	switch name {
	case "filter":
		a.filter = value
	case string(Encoding):
		a.encoding = value
	case string(Ident):
		a.ident = value
	case "text":
		a.text = value
	case "crlf":
		a.crlf = value
	case "eol":
		a.eol = value
	}
}

// conversion returns a filter, if there are several conversions.
func (a attributes) conversion() Conversion {
	hasValue := func(state string) bool { return state != "" && state != attributeSet && state != attributeUnset }
	switch {
	case hasValue(a.filter):
		return Conversion(a.filter)
	case hasValue(a.encoding) && !strings.EqualFold(a.encoding, "UTF-8"):
		return Encoding
	case a.ident == attributeSet:
		return Ident
	}
	return ""
}

// convertsLineEnds reports whether git stores a text with LF for CRLF, given core.autocrlf.
func (a attributes) convertsLineEnds(autoCRLF bool) bool {
	text := cmp.Or(a.text, a.crlf)
	return text != attributeUnset && (text != "" || a.eol != "" || autoCRLF)
}

// conversions returns, for those paths of the workspace that have one, the conversion.
func (r *Repo) conversions(ctx context.Context, source attributeSource, paths []string) (map[string]Conversion, error) {
	fromTop := make([]string, len(paths))
	for i, path := range paths {
		fromTop[i] = r.Prefix + path
	}
	all, err := source(ctx, fromTop)

	found := map[string]Conversion{}
	for i, a := range all {
		if a.conversion() != "" {
			found[paths[i]] = a.conversion()
		}
	}
	return found, err
}
