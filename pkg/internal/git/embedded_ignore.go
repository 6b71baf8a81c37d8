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
	dir, glob                  string
	negated, dirOnly, anchored bool
}

type ignoreRules []ignoreRule

// with adds the rules of a file that governs dir, which is empty or ends in a slash.
func (rules ignoreRules) with(file, dir string) ignoreRules {
	data, _ := os.ReadFile(file) // git, too, goes on without a file that it cannot read
	rules = slices.Clip(rules)
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
			line = line[:len(line)-1]
		}
		if line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{dir: dir}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.dirOnly = strings.CutSuffix(line, "/")
		rule.anchored = strings.Contains(line, "/")
		if strings.HasSuffix(line, "/**") {
			line += "/*" // what is inside the folder, not the folder
		}
		rule.glob = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
		rules = append(rules, rule)
	}
	return rules
}

// ignore decides for one path whose folders are known not to be ignored.
func (rules ignoreRules) ignore(name string, isDir, foldCase bool) bool {
	for _, rule := range slices.Backward(rules) {
		subject := path.Base(name)
		if rule.anchored {
			subject = strings.TrimPrefix(name, rule.dir)
		}
		if (isDir || !rule.dirOnly) && globMatch(rule.glob, subject, foldCase) {
			return !rule.negated
		}
	}
	return false
}

func globMatch(glob, name string, foldCase bool) bool {
	if foldCase {
		glob, name = strings.ToLower(glob), strings.ToLower(name)
	}
	ok, _ := doublestar.Match(glob, name) // a malformed pattern matches nothing, as in git
	return ok
}
