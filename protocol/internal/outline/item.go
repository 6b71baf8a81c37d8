package outline

import (
	"strings"
)

// Item is a list item, a paragraph or a table row, with what stands under it.
type Item struct {
	// Headings are those that it is under, as "Git: Never: ". A sub-item has none.
	Headings string
	// Text is its own Markdown, with its code, and without its bullet and label.
	Text     string
	SubItems []Item
}

// String returns the item on one line, after its headings.
func (i Item) String() string { return OneLine(i.Headings + i.withoutHeadings()) }

// WithSubItems returns the item with other sub-items. Nothing stands of one that
// ends in a colon and has lost them all.
func (i Item) WithSubItems(subItems []Item) (_ Item, stands bool) {
	lostAll := len(i.SubItems) > 0 && len(subItems) == 0
	i.SubItems = subItems
	return i, !lostAll || !endsInColon(i.Text)
}

func (i Item) withoutHeadings() string {
	line := i.Text
	if len(i.SubItems) > 0 {
		line += separatorAfter(i.Text, ": ") + joinSubItems(i.SubItems)
	}
	return OneLine(line)
}

// joinSubItems puts what is nested under a sub-item in brackets, so that a "Never"
// there does not reach the next one.
func joinSubItems(items []Item) string {
	var line strings.Builder
	separator := ""
	for _, i := range items {
		text := i.Text
		if len(i.SubItems) > 0 {
			text += " (" + joinSubItems(i.SubItems) + ")"
		}
		line.WriteString(separator + text)
		separator = separatorAfter(text, "; ")
	}
	return line.String()
}

// separatorAfter returns a space if text ends in punctuation of its own, and else the given separator.
func separatorAfter(text, separator string) string {
	if text == "" || endsInColon(text) || endsSentence(text) {
		return " "
	}
	return separator
}

// newItem makes an item of a text and the blocks under it. Code is part of the text before it.
func newItem(text string, children []block) Item {
	var own strings.Builder
	own.WriteString(text)
	for len(children) > 0 && children[0].isAttachedCode() {
		own.WriteString(separatorAfter(text, ": ") + children[0].text)
		text = children[0].text
		children = children[1:]
	}

	item := Item{Text: own.String()}
	for len(children) > 0 {
		first := children[0]
		end := 1 + countLeading(children[1:], func(b block) bool { return b.depth > first.depth || b.isAttachedCode() })
		item.SubItems = append(item.SubItems, newItem(first.text, children[1:end]))
		children = children[end:]
	}
	return item
}
