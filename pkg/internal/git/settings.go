package git

import (
	"cmp"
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

// parseSettings reads the output of `git config --list -z`.
func parseSettings(out string) Settings {
	s := Settings{}
	for _, record := range splitRecords(out) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		s[key] = append(s[key], value)
	}
	return s
}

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
	storage := cmp.Or(s.value("lfs.storage"), "lfs")
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(r.CommonDir, storage)
	}
	return filepath.Join(storage, "objects", sum[:2], sum[2:4], sum)
}
