package patch_test

import (
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git/patch"
)

// versions turns each word into a file that has a line for each of its letters.
func versions(words string) (files [][]byte) {
	for word := range strings.FieldsSeq(words) {
		files = append(files, []byte(strings.Join(strings.Split(word, ""), "\n")+"\n"))
	}
	return files
}

func TestAnEditIsUndoneOnlyByAVersionWithoutIt(t *testing.T) {
	cases := map[string]struct {
		start, earlier, edited, beside, later string
		undone                                bool
	}{
		"one of two hunks":         {start: "abcde", edited: "XbcdY", later: "Xbcde", undone: true},
		"removed lines are back":   {start: "abcde", edited: "abde", later: "abcdeZ", undone: true},
		"added lines are gone":     {start: "abcde", edited: "abXcde", later: "abcdeZ", undone: true},
		"an earlier commit's text": {start: "abcde", earlier: "Xbcde", edited: "Ybcde", later: "XbcdZ", undone: true},
		"edited after that":        {start: "abcde", edited: "Xbcde", later: "abcde Zbcde", undone: true},
		"the other side has won":   {start: "abcde", edited: "XbcdY", beside: "Zbcde", later: "ZbcdY", undone: true},
		"changed further":          {start: "abcde", edited: "Xbcde", later: "Zbcde"},
		"moved":                    {start: "abcde", edited: "aXbcde", later: "abcdeX"},
		"made again":               {start: "abcde", edited: "Xbcde", later: "abcde Xbcde Zbcde"},
		"both sides are kept":      {start: "abcde", edited: "Xbcde", beside: "abcdZ", later: "XbcdZ"},
		"picked and changed there": {start: "abcde", edited: "Xbcde", beside: "Xbcde Zbcde", later: "Zbcde"},
	}
	for name, c := range cases {
		history := patch.History{
			Start:   versions(c.start)[0],
			Edited:  versions(c.edited)[0],
			Earlier: versions(c.earlier),
			Beside:  versions(c.beside),
			Later:   versions(c.later),
		}
		if got := history.HasUndoneEdit(); got != c.undone {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
