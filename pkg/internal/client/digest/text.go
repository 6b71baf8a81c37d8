package digest

import (
	"sort"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
)

// sanitize makes a log's text safe to show, with no placeholder of the template. Terminal codes go first, as
// they may split a secret. The caller must cut the text only afterwards, so that no half of a secret gets past.
func sanitize(text string) string {
	text, _ = secrets.Redact(message.Plain(text))
	text = strings.ReplaceAll(strings.ReplaceAll(text, "{{fill in:", "{{ fill in:"), "{{填写：", "{{ 填写：")
	return strings.TrimSpace(text)
}

// flat sanitizes a text, and makes one line of it.
func flat(text string) string { return strings.Join(strings.Fields(sanitize(text)), " ") }

// inline writes a person's text, and markdown an agent's, for the middle of a line.
func inline(text string) string { return message.Escape(message.OneLine(sanitize(text))) }

func markdown(text string) string { return message.Tame(flat(text)) }

// code writes a text as a code span of about length bytes.
func code(text string, length int) string { return message.Span(message.Ends(flat(text), length)) }

// line is a line of a body that can be cut. It may be empty if it is given too little.
type line struct {
	// weight is its claim on room, beside the others'.
	weight float64
	cutTo  func(length int) string
}

// fit gives lines the most room in proportion to their weights at which they fit together, or else the least.
func fit(lines []line, room int) (texts []string, size int) {
	const mostRoom = 1 << 20
	try := func(scale int) bool {
		texts = texts[:0]
		size = 0
		for _, l := range lines {
			texts = append(texts, l.cutTo(int(l.weight*float64(scale))))
			size += len(texts[len(texts)-1])
		}
		return size > room
	}
	try(max(sort.Search(mostRoom, try)-1, 0))
	return texts, size
}
