package git

import (
	"path"
	"slices"
	"strings"
)

// ignoreRule is one line of an ignore file. go-git's matcher is not used: it
// lets "!folder/" bring back everything below the folder.
type ignoreRule struct {
	// dir is the folder that the rule governs: empty, or ending in a slash.
	dir  string
	glob glob
	// negated says that a match brings a path back, in place of ignoring it.
	negated bool
	// dirOnly says that the rule matches only folders.
	dirOnly bool
	// anchored says that glob is matched against the whole path below dir, and
	// not only against its last name.
	anchored bool
}

// ignoreRules are the rules in force in one folder. Of those that match, the last wins.
type ignoreRules []ignoreRule

// withFile returns the rules followed by those of an ignore file that governs dir,
// which is empty or ends in a slash. The receiver is left as it is.
func (rules ignoreRules) withFile(file, dir string, foldCase bool) ignoreRules {
	text, _ := readIfPresent(file) // git, too, goes on without a file that it cannot read

	rules = slices.Clip(rules) // so that appending copies them
	for line := range strings.Lines(strings.TrimPrefix(text, byteOrderMark)) {
		line = strings.TrimRight(line, "\r\n")
		for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
			line = strings.TrimSuffix(line, " ")
		}
		if line != "" && !strings.HasPrefix(line, "#") {
			rules = append(rules, newIgnoreRule(line, dir, foldCase))
		}
	}
	return rules
}

func newIgnoreRule(pattern, dir string, foldCase bool) ignoreRule {
	rule := ignoreRule{dir: dir}
	pattern, rule.negated = strings.CutPrefix(pattern, "!")
	pattern, rule.dirOnly = strings.CutSuffix(pattern, "/")
	rule.anchored = strings.Contains(pattern, "/")
	rule.glob = newGlob(strings.TrimPrefix(pattern, "/"), foldCase)
	return rule
}

// ignores reports whether a path from the repository's top is ignored. The
// caller must already know that none of the path's folders is.
func (rules ignoreRules) ignores(name string, isDir bool) bool {
	for _, rule := range slices.Backward(rules) {
		if rule.matches(name, isDir) {
			return !rule.negated
		}
	}
	return false
}

func (rule ignoreRule) matches(name string, isDir bool) bool {
	subject := path.Base(name)
	if rule.anchored {
		subject = strings.TrimPrefix(name, rule.dir)
	}
	return (isDir || !rule.dirOnly) && rule.glob.matches(subject)
}
