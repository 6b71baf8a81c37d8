package message

import (
	"regexp"
	"strings"
	"sync"
)

var (
	// markup matches a code span, or else what Markdown could give a meaning to within a line.
	markup = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("`[^`]+`|[`*<]|\\b_|_\\b|~~|\\\\\\B|\\]\\(|&\\w+;|#+$")
	})
	// localLink matches a link to a file, whose label says as much.
	localLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[([^\[\]]+)\]\(/[^()\s]*\)`) })
)

// Escape writes a line of text as Markdown that reads as it was typed. Its code spans stay.
func Escape(line string) string { return escape(line, "") }

// Tame is [Escape] for a line that is Markdown itself, and so keeps its emphasis and its links to the web.
func Tame(line string) string { return escape(localLink().ReplaceAllString(line, "$1"), "*_]`") }

func escape(line, except string) string {
	return markup().ReplaceAllStringFunc(line, func(mark string) string {
		if (len(mark) > 1 && mark[0] == '`') || strings.Contains(except, mark[:1]) {
			return mark
		}
		return `\` + mark
	})
}

// Span writes a line as one code span of Markdown, whatever backticks it holds.
func Span(line string) string {
	mark := "`"
	for strings.Contains(line, mark) {
		mark += "`"
	}
	if len(mark) > 1 || line == "" {
		line = " " + line + " "
	}
	return mark + line + mark
}

// OneLine joins a text's words with single spaces. Where a line is indented, as in code, the breaks carry
// meaning, so each is shown as ⏎ with the indentation after it.
func OneLine(text string) string {
	if !strings.Contains(text, "\n ") && !strings.Contains(text, "\n\t") && !strings.Contains(text, "```") {
		return strings.Join(strings.Fields(text), " ")
	}
	return strings.NewReplacer("\n", "⏎", "\t", "    ").Replace(text)
}
