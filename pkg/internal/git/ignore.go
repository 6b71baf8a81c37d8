package git

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/handoff/handoff/pkg/internal/message"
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
	return (isDir || !rule.dirOnly) && rule.glob(subject)
}

// glob reports whether a name matches a pattern as gitignore(5) gives it. Libraries for globs differ
// from git on classes such as [[:digit:]], on braces, and on letters of several bytes.
type glob func(name string) bool

// malformed is the glob of a pattern that cannot be read.
func malformed(string) bool { return false }

// globPart matches what may come next in a glob: stars with any slash after them, a class, an
// escape or one plain character.
var globPart = message.Pattern(`(?s)^(?:\*+/?|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\\.|[^\[\\])`)

// classPart matches a named class, or a character or a range of them. It has the two ends as groups.
var classPart = message.Pattern(`(?s)\[:\w+:\]|\\?(.)(?:-\\?(.))?`)

func newGlob(text string, foldCase bool) glob {
	expression := "(?s)^"
	if foldCase {
		expression += "(?i)"
	}
	startsName := true
	for rest := bytesAsRunes(text); rest != ""; {
		part := globPart().FindString(rest)
		if part == "" {
			return malformed
		}
		rest = rest[len(part):]

		stars := strings.TrimSuffix(part, "/")
		spansFolders := startsName && strings.HasPrefix(part, "**")
		switch {
		case spansFolders && stars != part:
			expression += "(?:.*/)?"
		case spansFolders && rest == "":
			expression += ".*"
		case part[0] == '*':
			expression += "[^/]*" + part[len(stars):]
		case part == "?":
			expression += "[^/]"
		case part[0] == '[':
			class, ok := classExpression(part[1 : len(part)-1])
			if !ok {
				return malformed
			}
			expression += class
		default:
			expression += regexp.QuoteMeta(strings.TrimPrefix(part, `\`))
		}
		startsName = strings.HasSuffix(part, "/")
	}
	pattern, _ := regexp.Compile(expression + "$") // only one that is far too long fails
	return func(name string) bool { return pattern != nil && pattern.MatchString(bytesAsRunes(name)) }
}

// classExpression translates what stands between brackets. No class matches a slash. It reports
// false for a named class that is not known.
func classExpression(class string) (expression string, ok bool) {
	isNegated := strings.IndexAny(class, "!^") == 0
	if isNegated {
		class = class[1:]
	}
	var members [256]bool
	for _, part := range classPart().FindAllStringSubmatch(class, -1) {
		named, err := regexp.Compile("[" + part[0] + "]")
		if part[1] == "" && err != nil {
			return "", false
		}
		for b := range members {
			letter := string(rune(b))
			isInRange := letter == part[1] || (part[1] <= letter && letter <= part[2])
			members[b] = members[b] || isInRange || (part[1] == "" && named.MatchString(letter))
		}
	}

	expression = "["
	if isNegated {
		expression = "[^/"
	}
	for b, isMember := range members {
		if isMember && b != '/' {
			expression += fmt.Sprintf(`\x%02x`, b)
		}
	}
	return expression + `\x{100}]`, true // which no name has, so that the class is never empty
}

// bytesAsRunes makes a character of each byte, as git compares bytes.
func bytesAsRunes(text string) string {
	runes, _ := charmap.ISO8859_1.NewDecoder().String(text) // every byte has one
	return runes
}
