package git

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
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

// LFSObject returns the file in which Git LFS keeps the content that has a SHA-256 hash.
func (r *Repo) LFSObject(sum string) string {
	storage := cmp.Or(r.settingsOrNone()["lfs.storage"], "lfs")
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(r.CommonDir, storage)
	}
	return filepath.Join(storage, "objects", sum[:2], sum[2:4], sum)
}

// maxMacroDepth bounds how deep macros that use one another are followed.
const maxMacroDepth = 5

// attributeRule is one line of an attributes file.
type attributeRule struct {
	pattern ignoreRule
	// words are the attributes as they are written: "name", "-name", "!name" or "name=value".
	words []string
}

// attributes reads a repository's attributes files as they are needed. Its paths start
// at the repository's top. It is not safe for concurrent use.
type attributes struct {
	repo     *Repo
	foldCase bool
	// user has the least weight, and local, from info/attributes, the most.
	user, local []attributeRule
	// byFolder holds the rules in force in a folder, without the local ones.
	byFolder map[string][]attributeRule
	macros   map[string][]string
}

func (r *Repo) newAttributes(config settings) *attributes {
	a := &attributes{
		repo:     r,
		foldCase: config.enabled("core.ignorecase", false),
		byFolder: map[string][]attributeRule{},
		macros:   map[string][]string{},
	}
	a.user = a.read(cmp.Or(expandHome(config["core.attributesfile"]), userFile("attributes")), "")
	a.local = a.read(filepath.Join(r.CommonDir, "info", "attributes"), "")
	return a
}

// read returns the rules of a file that governs dir, and notes its macros.
func (a *attributes) read(file, dir string) (rules []attributeRule) {
	// Git goes on without a file that it cannot read, and a pipe would block for ever.
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(file)

	for line := range strings.Lines(strings.TrimPrefix(string(data), byteOrderMark)) {
		pattern, words := splitAttributeLine(strings.TrimSpace(line))
		if macro, ok := strings.CutPrefix(pattern, "[attr]"); ok {
			a.macros[macro] = words
			continue
		}
		if rule, ok := parseIgnoreRule(pattern, dir); ok && !rule.negated {
			rules = append(rules, attributeRule{pattern: rule, words: words})
		}
	}
	return rules
}

func splitAttributeLine(line string) (pattern string, words []string) {
	if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
		pattern, _ = strconv.Unquote(quoted)
		return pattern, strings.Fields(line[len(quoted):])
	}
	words = strings.Fields(line)
	if len(words) == 0 {
		return "", nil
	}
	return words[0], words[1:]
}

// rulesIn returns the rules of a folder, whose name is "." at the top.
func (a *attributes) rulesIn(folder string) []attributeRule {
	if rules, known := a.byFolder[folder]; known {
		return rules
	}

	above := a.user
	dir := ""
	if folder != "." {
		above = a.rulesIn(path.Dir(folder))
		dir = folder + "/"
	}
	a.byFolder[folder] = append(slices.Clip(above), a.read(a.repo.fullPath(dir+".gitattributes"), dir)...)
	return a.byFolder[folder]
}

// mayApplyTo reports whether there is any rule in a file's folder.
func (a *attributes) mayApplyTo(name string) bool {
	return len(a.rulesIn(path.Dir(name)))+len(a.local) > 0
}

// conversionAttributes are those of a file's attributes that change its content.
type conversionAttributes struct {
	filter, encoding string
	ident            bool
}

// conversionOf returns a file's conversion. Of several, a filter counts.
func (a *attributes) conversionOf(name string) Conversion {
	var found conversionAttributes
	for _, rules := range [][]attributeRule{a.rulesIn(path.Dir(name)), a.local} {
		for _, rule := range rules {
			if rule.pattern.matches(name, false, a.foldCase) {
				a.apply(&found, rule.words, 0)
			}
		}
	}

	switch {
	case found.filter != "":
		return Conversion(found.filter)
	case found.encoding != "" && !strings.EqualFold(found.encoding, "UTF-8"):
		return Encoding
	case found.ident:
		return Ident
	}
	return ""
}

func (a *attributes) apply(found *conversionAttributes, words []string, depth int) {
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		switch strings.TrimLeft(name, "-!") {
		case "filter":
			found.filter = value
		case string(Encoding):
			found.encoding = value
		case string(Ident):
			found.ident = word == string(Ident)
		}
		if depth < maxMacroDepth {
			a.apply(found, a.macros[word], depth+1)
		}
	}
}

// oneWayFilters lists the filters that change a file on its way into the repository and
// not on its way out, as nbstripout does. What they take out is only on the disk.
func (s settings) oneWayFilters() (names []Conversion) {
	for key, command := range s {
		rest, isFilter := strings.CutPrefix(key, "filter.")
		name, isClean := strings.CutSuffix(rest, ".clean")
		if !isFilter || !isClean || command == "" || s["filter."+name+".process"] != "" {
			continue
		}
		if smudge := s["filter."+name+".smudge"]; smudge == "" || smudge == "cat" {
			names = append(names, Conversion(name))
		}
	}
	return names
}
