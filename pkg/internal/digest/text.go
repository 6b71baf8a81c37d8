package digest

import (
	"strings"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/secrets"
)

// sanitize makes a log's text safe to show, and returns the secrets that it
// redacted. Terminal codes go first, as they may split a secret. The caller must
// shorten the text only afterwards, so that no half of a secret gets past.
func sanitize(text string) (string, []secrets.Match) { return secrets.Redact(prose.Plain(text)) }

// shorten cuts text to about limit bytes, between words where it can, and marks the cut.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}

	end := limit
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}

	// A word this long is cut rather than left out.
	const longWord = 40
	if space := strings.LastIndexAny(text[:end], " \n"); space > 0 && end-space < longWord {
		end = space
	}
	return text[:end] + " …"
}

// oneLine replaces each run of white space by one space.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// firstStatement returns the first line that is more than a label or a tag, or the whole text if
// there is no such line. A heading counts if it is more than the name of a section.
func firstStatement(text string) string {
	const (
		maxNameWords  = 3
		maxLabelWords = 5
	)

	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		heading, isHeading := strings.CutPrefix(line, "#")
		isName := isHeading && (len(strings.Fields(heading)) <= maxNameWords || strings.HasPrefix(heading, "#"))
		isTag := strings.HasPrefix(line, "<") && strings.HasSuffix(line, ">")
		isLabel := strings.HasSuffix(line, ":") && len(strings.Fields(line)) <= maxLabelWords
		if line != "" && !isName && !isTag && !isLabel && !isFence(line) {
			return strings.TrimPrefix(strings.TrimLeft(line, "#- "), "[ ] ")
		}
	}
	return text
}

// firstBytes returns at most n bytes from the start of text. It may split a
// character, so the result is for searching and not for showing.
func firstBytes(text string, n int) string { return text[:min(len(text), n)] }

// firstItems returns at most n items from the start of a list.
func firstItems[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// lastItems returns at most n items from the end of a list.
func lastItems[T any](items []T, n int) []T { return items[max(len(items)-n, 0):] }
