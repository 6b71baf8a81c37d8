package git

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/charmap"
)

// glob is a pattern as gitignore(5) gives it. Libraries for globs differ from git on classes
// such as [[:digit:]], on braces, and on letters of several bytes.
type glob struct {
	// pattern is nil for a malformed glob, which matches nothing.
	pattern *regexp.Regexp
}

// globPart matches what may come next in a glob: stars with any slash after them, a class, an
// escape or one plain character.
var globPart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:\*+/?|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\\.|[^\[\\])`)
})

// classPart matches a named class, or a character or a range of them. It has the two ends as groups.
var classPart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\[:\w+:\]|\\?(.)(?:-\\?(.))?`)
})

func newGlob(text string, foldCase bool) glob {
	expression := "(?s)^"
	if foldCase {
		expression += "(?i)"
	}
	startsName := true
	for rest := bytesAsRunes(text); rest != ""; {
		part := globPart().FindString(rest)
		if part == "" {
			return glob{}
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
				return glob{}
			}
			expression += class
		default:
			expression += regexp.QuoteMeta(strings.TrimPrefix(part, `\`))
		}
		startsName = strings.HasSuffix(part, "/")
	}
	pattern, _ := regexp.Compile(expression + "$") // only one that is far too long fails
	return glob{pattern: pattern}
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

func (g glob) matches(name string) bool {
	return g.pattern != nil && g.pattern.MatchString(bytesAsRunes(name))
}

// bytesAsRunes makes a character of each byte, as git compares bytes.
func bytesAsRunes(text string) string {
	runes, _ := charmap.ISO8859_1.NewDecoder().String(text) // every byte has one
	return runes
}
