package git

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Settings are git's options by "section.key" or "section.subsection.key", each with its values
// in order. All but the subsection is in lower case. An option that is set without a value is "true".
type Settings map[string][]string

// falseWords are the values, apart from zero, that turn a boolean option off.
var falseWords = []string{"", "false", "no", "off"}

// value returns an option's last value, or "" if it is not set.
func (s Settings) value(key string) string {
	if values := s[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Enabled returns a boolean option, or byDefault if it is not set.
func (s Settings) Enabled(key string, byDefault bool) bool {
	if s[key] == nil {
		return byDefault
	}
	return isTrue(s.value(key))
}

func isTrue(value string) bool {
	if number, err := strconv.ParseInt(value, 0, 64); err == nil {
		return number != 0
	}
	return !slices.Contains(falseWords, strings.ToLower(value))
}

// Format returns the repository's object format.
func (s Settings) Format() Format {
	if strings.EqualFold(s.value("extensions.objectformat"), "sha256") {
		return SHA256
	}
	return SHA1
}

// HasFilter reports whether git has a command for a filter. Without one, it stores the filter's files as they are.
func (s Settings) HasFilter(name Conversion) bool {
	return s.filterCommand(name, "clean") != "" || s.filterCommand(name, "process") != ""
}

func (s Settings) filterCommand(name Conversion, kind string) string {
	return s.value("filter." + string(name) + "." + kind)
}

// oneWayFilters lists the filters that change a file on its way into the repository and
// not on its way out, as nbstripout does. What they take out is only on the disk.
func (s Settings) oneWayFilters() (names []Conversion) {
	for key := range s {
		rest, isFilter := strings.CutPrefix(key, "filter.")
		rest, isClean := strings.CutSuffix(rest, ".clean")
		name := Conversion(rest)
		if !isFilter || !isClean || s.value(key) == "" || s.filterCommand(name, "process") != "" {
			continue
		}
		if smudge := s.filterCommand(name, "smudge"); smudge == "" || smudge == "cat" {
			names = append(names, name)
		}
	}
	return names
}

// LFSObject returns the file in which Git LFS keeps the content that has a SHA-256 hash.
func (s Settings) LFSObject(r *Repo, sum string) string {
	folder := absolute(cmp.Or(s.value("lfs.storage"), "lfs"), r.CommonDir)
	return filepath.Join(folder, "objects", sum[:2], sum[2:4], sum)
}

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

// attributeNames are the attributes that change a file's content.
var attributeNames = []string{"filter", string(Encoding), string(Ident), "text", "crlf", "eol"}

// attributes are the states of a file's attributes, by name. One that is not specified is left out.
type attributes map[string]string

// attributeSource is an engine. It gives the attributes of paths from the repository's top, and
// may leave out a path that has none.
type attributeSource func(ctx context.Context, paths []string) (map[string]attributes, error)

// conversion returns a filter, if there are several conversions.
func (a attributes) conversion() Conversion {
	hasValue := func(state string) bool { return state != "" && state != attributeSet && state != attributeUnset }
	switch {
	case hasValue(a["filter"]):
		return Conversion(a["filter"])
	case hasValue(a[string(Encoding)]) && !strings.EqualFold(a[string(Encoding)], "UTF-8"):
		return Encoding
	case a[string(Ident)] == attributeSet:
		return Ident
	}
	return ""
}

// convertsLineEnds reports whether git stores a text with LF for CRLF, given core.autocrlf.
func (a attributes) convertsLineEnds(autoCRLF bool) bool {
	text := cmp.Or(a["text"], a["crlf"])
	return text != attributeUnset && (text != "" || a["eol"] != "" || autoCRLF)
}
