package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

const (
	attributesFile = ".gitattributes"
	// maxAttributeLineBytes is the length from which git passes a line over.
	maxAttributeLineBytes = 2048
)

// attributeRule is one line of an attributes file.
type attributeRule struct {
	pattern ignoreRule
	// words are the attributes as they are written: "name", "-name", "!name" or "name=value".
	words []string
}

// attributeFiles reads attributes as gitattributes(5) gives them. Its paths start at the repository's top.
// go-git's reader misreads classes such as [!a], and escapes in a quoted pattern, and so would miss a filter.
type attributeFiles struct {
	*storage
	// indexed are the attributes files that the index has.
	indexed []indexEntry
	// byFolder holds the rules in force in a folder, without the local ones, which have the most weight.
	byFolder map[string][]attributeRule
	local    []attributeRule
	macros   map[string][]string
}

func (e embedded) Conversions(ctx context.Context, paths []string) (map[string]Conversion, error) {
	return withStorage(e, func(s *storage) (map[string]Conversion, error) {
		return e.conversions(ctx, s.attributesOf, paths)
	})
}

// attributesOf is an [attributeSource].
func (s *storage) attributesOf(_ context.Context, paths []string) (map[string]attributes, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	files, err := s.openAttributes()
	if err != nil {
		return nil, err
	}
	all := map[string]attributes{}
	for _, name := range paths {
		if all[name], err = files.of(name); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// openAttributes reads the files that hold for the whole repository, which alone may define macros.
func (s *storage) openAttributes() (*attributeFiles, error) {
	if s.config["attr.tree"] != nil || os.Getenv("GIT_ATTR_SOURCE") != "" {
		return nil, errors.New("its attributes are taken from a tree")
	}
	indexed, err := s.readIndex(SHA1, func(item indexEntry) bool { return path.Base(item.path) == attributesFile })
	if err != nil {
		return nil, err
	}
	f := &attributeFiles{
		storage:  s,
		indexed:  indexed,
		byFolder: map[string][]attributeRule{},
		macros:   map[string][]string{"binary": {"-diff", "-merge", "-text"}},
	}

	systemFile := "/etc/gitattributes"
	if isTrue(os.Getenv("GIT_ATTR_NOSYSTEM")) {
		systemFile = ""
	}
	userFile, optionErr := s.fileOption(s.config, "core.attributesfile", "attributes")
	system, systemErr := readIfPresent(systemFile)
	user, userErr := readIfPresent(userFile)
	if errors.Is(userErr, fs.ErrPermission) {
		userErr = nil // as in a container whose home folder is another user's
	}
	top, topErr := f.read(attributesFile)
	local, localErr := readIfPresent(filepath.Join(s.CommonDir, "info", "attributes"))

	f.byFolder["."] = slices.Concat(f.parse(system, ""), f.parse(user, ""), f.parse(top, ""))
	f.local = f.parse(local, "")
	return f, errors.Join(optionErr, systemErr, userErr, topErr, localErr)
}

// read follows no link, and takes the index's version of a file that is not on the disk.
func (f *attributeFiles) read(name string) (text string, err error) {
	info, err := os.Lstat(f.fullPath(name))
	if err == nil && info.Mode().IsRegular() {
		return readIfPresent(f.fullPath(name))
	}
	if err != nil && !fsutil.IsMissing(err) {
		return "", err
	}
	at := slices.IndexFunc(f.indexed, func(item indexEntry) bool { return item.path == name })
	if at < 0 {
		return "", nil
	}
	data, err := f.objects.read(plumbing.BlobObject, f.indexed[at].object().ID, math.MaxInt64)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return string(data), nil
}

// parse returns the rules of a file that governs dir, and notes its macros.
func (f *attributeFiles) parse(text, dir string) (rules []attributeRule) {
	foldCase := f.config.Enabled("core.ignorecase", false)
	for line := range strings.SplitSeq(strings.TrimPrefix(text, byteOrderMark), "\n") {
		pattern, words := splitAttributeLine(strings.TrimSpace(line))
		macro, isMacro := strings.CutPrefix(pattern, "[attr]")
		switch {
		case len(line) >= maxAttributeLineBytes, slices.ContainsFunc(words, hasInvalidName):
		case isMacro && dir == "":
			f.macros[macro] = words
		case !isMacro && len(words) > 0 && !strings.HasPrefix(pattern, "!"):
			rules = append(rules, attributeRule{pattern: newIgnoreRule(pattern, dir, foldCase), words: words})
		}
	}
	return rules
}

func splitAttributeLine(line string) (pattern string, words []string) {
	if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
		pattern, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		return pattern, strings.Fields(line[len(quoted):])
	}
	words = strings.Fields(line)
	if len(words) == 0 || line[0] == '#' {
		return "", nil
	}
	return words[0], words[1:]
}

// parseAttribute returns the name in a word of a rule, and the state that the word gives it.
func parseAttribute(word string) (name, state string) {
	name, value, hasValue := strings.Cut(word, "=")
	switch {
	case strings.HasPrefix(name, "-"):
		return name[1:], attributeUnset
	case strings.HasPrefix(name, "!"):
		return name[1:], attributeUnspecified
	case hasValue:
		return name, value
	}
	return name, attributeSet
}

func hasInvalidName(word string) bool {
	const allowed = "-._0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	name, _ := parseAttribute(word)
	return name == "" || name[0] == '-' || strings.Trim(name, allowed) != ""
}

// rulesIn returns the rules of a folder, whose name is "." at the top.
func (f *attributeFiles) rulesIn(folder string) ([]attributeRule, error) {
	if rules, known := f.byFolder[folder]; known {
		return rules, nil
	}
	above, aboveErr := f.rulesIn(path.Dir(folder))
	text, err := f.read(folder + "/" + attributesFile)
	f.byFolder[folder] = append(slices.Clip(above), f.parse(text, folder+"/")...)
	return f.byFolder[folder], errors.Join(aboveErr, err)
}

// of returns a file's attributes. The last word on each decides it, and a macro speaks only if that sets it.
func (f *attributeFiles) of(name string) (attributes, error) {
	found := attributes{}
	var decide func(words []string)
	decide = func(words []string) {
		for _, word := range slices.Backward(words) {
			attribute, state := parseAttribute(word)
			if _, isDecided := found[attribute]; isDecided {
				continue
			}
			found[attribute] = state
			if state == attributeSet {
				decide(f.macros[attribute])
			}
		}
	}

	rules, err := f.rulesIn(path.Dir(name))
	for _, rule := range slices.Backward(slices.Concat(rules, f.local)) {
		if rule.pattern.matches(name, false) {
			decide(rule.words)
		}
	}
	maps.DeleteFunc(found, func(_, state string) bool { return state == attributeUnspecified })
	return found, err
}
