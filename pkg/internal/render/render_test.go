package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/handoff/handoff/protocol"
)

// checkInOrder checks that a text has all the parts, one after another.
func checkInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Errorf("%q is missing or out of order in:\n%.3000s", part, text)
			return
		}
		rest = after
	}
}

func checkLacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%.3000s", part, text)
		}
	}
}

// numbered fills a format with each number from 1 to count.
func numbered(format string, count int) (texts []string) {
	for n := range count {
		texts = append(texts, fmt.Sprintf(format, n+1))
	}
	return texts
}

func notesFrom(id string, texts ...string) (notes []protocol.Note) {
	for _, text := range texts {
		notes = append(notes, protocol.Note{Text: text, ID: id})
	}
	return notes
}
