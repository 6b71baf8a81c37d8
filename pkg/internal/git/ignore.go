package git

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ignoreRule is one line of an ignore file. go-git's matcher is not used: it
// lets "!folder/" bring back everything below the folder.
type ignoreRule struct {
	// dir is the folder that the rule governs: empty, or ending in a slash.
	dir  string
	glob string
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
func (rules ignoreRules) withFile(file, dir string) ignoreRules {
	data, _ := os.ReadFile(file) // git, too, goes on without a file that it cannot read

	rules = slices.Clip(rules) // so that appending copies them
	for line := range strings.Lines(strings.TrimPrefix(string(data), byteOrderMark)) {
		if rule, ok := parseIgnoreRule(line, dir); ok {
			rules = append(rules, rule)
		}
	}
	return rules
}

// parseIgnoreRule reports false for a blank line or a comment.
func parseIgnoreRule(line, dir string) (ignoreRule, bool) {
	line = strings.TrimRight(line, "\r\n")
	for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
		line = strings.TrimSuffix(line, " ")
	}
	if line == "" || strings.HasPrefix(line, "#") {
		return ignoreRule{}, false
	}

	rule := ignoreRule{dir: dir}
	line, rule.negated = strings.CutPrefix(line, "!")
	line, rule.dirOnly = strings.CutSuffix(line, "/")
	rule.anchored = strings.Contains(line, "/")
	if strings.HasSuffix(line, "/**") {
		line += "/*" // git means what is inside the folder, and doublestar would match the folder too
	}
	rule.glob = escapeBraces(strings.TrimPrefix(line, "/"))
	return rule, true
}

// escapeBraces makes braces the plain characters that they are to git, where
// doublestar would read "{a,b}" as a choice. What is escaped already stays as it is.
func escapeBraces(glob string) string {
	return strings.NewReplacer(
		`\\`, `\\`,
		`\{`, `\{`,
		`\}`, `\}`,
		`{`, `\{`,
		`}`, `\}`,
	).Replace(glob)
}

// ignores reports whether a path from the repository's top is ignored. The
// caller must already know that none of the path's folders is.
func (rules ignoreRules) ignores(name string, isDir, foldCase bool) bool {
	for _, rule := range slices.Backward(rules) {
		if rule.matches(name, isDir, foldCase) {
			return !rule.negated
		}
	}
	return false
}

func (rule ignoreRule) matches(name string, isDir, foldCase bool) bool {
	subject := path.Base(name)
	if rule.anchored {
		subject = strings.TrimPrefix(name, rule.dir)
	}
	return (isDir || !rule.dirOnly) && globMatch(rule.glob, subject, foldCase)
}

func globMatch(glob, name string, foldCase bool) bool {
	if foldCase {
		glob = strings.ToLower(glob)
		name = strings.ToLower(name)
	}
	ok, _ := doublestar.Match(glob, name) // a malformed pattern matches nothing, as in git
	return ok
}
