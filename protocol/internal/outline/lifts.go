package outline

import (
	"strings"
	"unicode/utf8"

	"github.com/handoff/handoff/protocol/internal/lexical"
)

const strikeMark = "~~"

// Lift is a line that ends an item of an earlier handoff. protocol.Lift describes its fields.
type Lift struct {
	Text     string
	Answered bool
}

// cutLiftWord recognises the label of a lift where [cutLabel] finds none: before a
// quotation with no colon and space between them, or as a whole heading. Taken for a
// constraint, such a line would pass on the very rule that it lifts.
func cutLiftWord(text string, isHeading bool) (role, string) {
	word := text[:min(len(text), maxNameBytes)]
	rest := ""
	if quote := strings.IndexAny(word, quotationMarks); quote >= 0 {
		word = text[:quote]
		rest = text[quote:]
	} else if !isHeading {
		return noRole, text
	}

	if found := (label{name: word}).role(); found == liftRole || found == answerRole {
		return found, rest
	}
	return noRole, text
}

// addStanding adds items to a list. What is struck through in them becomes a lift instead.
func (o *Outline) addStanding(list *[]string, items []item) {
	for _, i := range items {
		before, struck, after, found := cutStruck(i.text)
		if found && before == "" {
			o.Lifts = append(o.Lifts, Lift{Text: lexical.OneLine(quoted(i.prefix+struck) + after)})
			continue
		}

		var standing strings.Builder
		for found {
			o.Lifts = append(o.Lifts, Lift{Text: lexical.OneLine(quoted(struck))})
			standing.WriteString(strings.TrimRight(before, ";, "))
			before, struck, after, found = cutStruck(after)
		}
		i.text = standing.String() + before
		*list = append(*list, i.String())
	}
}

// cutStruck cuts text around its first stretch that is struck through. If there is
// none, before is the whole text.
func cutStruck(text string) (before, struck, after string, found bool) {
	before, rest, _ := strings.Cut(text, strikeMark)
	struck, after, found = strings.Cut(rest, strikeMark)
	inCode := strings.Count(before, "`")%2 == 1
	if first, _ := utf8.DecodeRuneInString(struck); !found || inCode || struck == "" || first == ' ' {
		return text, "", "", false
	}
	return before, struck, after, true
}

// quoteStruck returns the text of a lift on one line. If it starts with a stretch that
// is struck through, that becomes its quotation.
func quoteStruck(text string) string {
	if before, struck, after, found := cutStruck(text); found && before == "" {
		text = quoted(struck) + after
	}
	return lexical.OneLine(text)
}

func quoted(text string) string { return "“" + text + "”" }
