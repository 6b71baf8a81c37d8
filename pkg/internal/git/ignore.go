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

// separator stands for the slash while a glob is matched. It is past the range of bytes, so no class has it.
const separator = "\u2215"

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
			return func(string) bool { return false }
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
			expression += classExpression(part[1 : len(part)-1])
		default:
			expression += regexp.QuoteMeta(strings.TrimPrefix(part, `\`))
		}
		startsName = strings.HasSuffix(part, "/")
	}
	// One that names an unknown class or is far too long fails, and matches nothing.
	pattern, _ := regexp.Compile(strings.ReplaceAll(expression, "/", separator) + "$")
	return func(name string) bool {
		return pattern != nil && pattern.MatchString(strings.ReplaceAll(bytesAsRunes(name), "/", separator))
	}
}

// classExpression translates what stands between brackets.
func classExpression(class string) string {
	expression := "["
	if strings.IndexAny(class, "!^") == 0 {
		expression = "[^/"
		class = class[1:]
	}
	for _, part := range classPart().FindAllStringSubmatch(class, -1) {
		if first, last := part[1], part[2]; first == "" {
			expression += part[0]
		} else {
			expression += fmt.Sprintf(`\x%02x-\x%02x`, []rune(first)[0], []rune(max(first, last))[0])
		}
	}
	return expression + `\x{100}]` // which no name has, so that the class is never empty
}

// bytesAsRunes makes a character of each byte, as git compares bytes.
func bytesAsRunes(text string) string {
	runes, _ := charmap.ISO8859_1.NewDecoder().String(text) // every byte has one
	return runes
}
