package inherit

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/protocol"
)

const closingPunctuation = " .;!。；！"

// identity returns the form in which two items are the same one. It drops only what
// copying an item changes: letter case, spacing, emphasis, the bullet, quotation marks
// around it, the closing punctuation, and labels that say where it came from.
func identity(text string) string {
	text = strings.Map(plainRune, strings.ToLower(text))
	text = strings.TrimPrefix(strings.Join(strings.Fields(text), " "), "- ")
	text = withoutLabels(Unquoted(withoutLabels(text)))
	return strings.TrimRight(text, closingPunctuation)
}

func plainRune(r rune) rune {
	switch r {
	case '*', '`':
		return -1
	case '’':
		return '\''
	}
	return r
}

// brackets are those that a label may stand in.
var brackets = []struct{ open, close string }{
	{open: "(", close: ")"},
	{open: "[", close: "]"},
	{open: "（", close: "）"},
}

// withoutLabels drops a label from the start and from the end of a text, such as
// "Inherited:", "(inherited)" or the "(from ID)" that a delivery shows.
func withoutLabels(text string) string {
	text = strings.TrimSpace(text)
	if label, rest, found := strings.Cut(text, ": "); found && isLabel(label) {
		text = rest
	}

	for _, pair := range brackets {
		if inside, opens := strings.CutPrefix(text, pair.open); opens {
			if label, rest, found := strings.Cut(inside, pair.close); found && isLabel(label) {
				text = strings.TrimSpace(rest)
			}
		}
		inside, closes := strings.CutSuffix(strings.TrimRight(text, closingPunctuation+"*_"), pair.close)
		start := strings.LastIndex(inside, pair.open)
		if closes && start >= 0 && isLabel(inside[start+len(pair.open):]) {
			text = strings.TrimRight(inside[:start], " *_")
		}
	}
	return text
}

// originLabels say no more than that an item was handed down. A snapshot's id may follow each.
var originLabels = []string{"inherited", "inherited from", "from", "carried over", "unchanged", "继承", "沿用"}

// isLabel reports whether a text is one of [originLabels].
func isLabel(text string) bool {
	const maxLabelBytes = 300
	if len(text) > maxLabelBytes {
		return false
	}

	fields := strings.Fields(strings.Map(plainRune, strings.ToLower(text)))
	return slices.Contains(originLabels, strings.Join(slices.DeleteFunc(fields, protocol.ValidID), " "))
}
