package git

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// This file has the syntax of git-config(1). go-git's parser loses the order of the options,
// takes an empty value for a missing one, and refuses a file that is not UTF-8.

// byteOrderMark may start any of git's text files, and git skips it.
const byteOrderMark = "\ufeff"

// option is one line of a configuration file. Its key is as in [Settings].
type option struct{ key, value string }

// configItem matches what may come next in a configuration file: white space, a comment, a
// section with any subsection, or a name with any value.
var configItem = sync.OnceValue(func() *regexp.Regexp {
	const (
		header = `\[(?P<section>[\w.-]+)(?:[ \t]+(?P<subsection>"(?:[^"\\\n]|\\.)*"))?\]`
		escape = `\\[\nntb"\\]`
		value  = `(?:` + escape + `|"(?:` + escape + `|[^"\\\n])*"|[^"\\\n#;])*`
		entry  = `(?P<name>[A-Za-z][A-Za-z0-9-]*)[ \t]*(?:(?P<value>=` + value + `)(?:[#;].*)?)?(?:\n|$)`
	)
	return regexp.MustCompile(`^(?:\s+|[#;].*|` + header + `|` + entry + `)`)
})

func parseConfig(text string) (options []option, err error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")
	prefix := ""
	for rest := text; rest != ""; {
		match := configItem().FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("line %d cannot be read", 1+strings.Count(strings.TrimSuffix(text, rest), "\n"))
		}
		rest = rest[len(match[0]):]

		group := func(name string) string { return match[configItem().SubexpIndex(name)] }
		switch {
		case group("subsection") != "":
			prefix = strings.ToLower(group("section")) + "." + unquoteSubsection(group("subsection")) + "."
		case group("section") != "":
			prefix = strings.ToLower(group("section")) + "."
		case group("value") != "":
			value := unquoteValue(strings.TrimPrefix(group("value"), "="))
			options = append(options, option{key: prefix + strings.ToLower(group("name")), value: value})
		case group("name") != "":
			options = append(options, option{key: prefix + strings.ToLower(group("name")), value: "true"})
		}
	}
	return options, nil
}

// unquoteSubsection drops the quotation marks, and each backslash before another character.
func unquoteSubsection(quoted string) string {
	return strings.NewReplacer(`\\`, `\`, `\`, "").Replace(quoted[1 : len(quoted)-1])
}

// unquoteValue drops the quotation marks and the white space around a value, and resolves its escapes.
func unquoteValue(text string) string {
	escapes := strings.NewReplacer("\\\n", "", `\n`, "\n", `\t`, "\t", `\b`, "\b", `\"`, `"`, `\\`, `\`)
	var value, space string
	isQuoted := false
	for i := 0; i < len(text); i++ {
		next := text[i : i+1]
		if !isQuoted && strings.TrimSpace(next) == "" {
			space += next
			continue
		}
		if value != "" {
			value += space
		}
		space = ""

		switch next {
		case `"`:
			isQuoted = !isQuoted
		case `\`:
			value += escapes.Replace(text[i : i+2])
			i++
		default:
			value += next
		}
	}
	return value
}
