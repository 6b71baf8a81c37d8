package logs

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestLongLines(t *testing.T) {
	// textForLine returns the text that makes a claudeLine this long, without its line break.
	textForLine := func(length int) string {
		shortest := strings.TrimSuffix(claudeLine("c", "a", `first \nlast`), "\n")
		return "first " + strings.Repeat("x", length-len(shortest)) + `\nlast`
	}
	content := claudeLine("a", "null", "start") +
		claudeLine("b", "a", "rewound") +
		claudeLine("c", "a", textForLine(MaxLine)) +
		claudeLine("d", "c", textForLine(MaxLine+2)) +
		claudeLine("e", "d", "end")

	_, got, skipped := readAll(t, content)
	const want = "request \"start\"\nrequest \"first\\n[…]\\nlast\"\nrequest \"end\"\n"
	if got != want || skipped != (Skipped{Long: 1}) {
		t.Errorf("got %.300s, skipped %+v", got, skipped)
	}
}

func TestDeepNestingIsSkipped(t *testing.T) {
	const depth = 1 << 20
	nested := `{"a":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}\n"

	_, got, skipped := readAll(t, claudeLine("a", "null", "start")+nested)
	if got != "request \"start\"\n" || skipped.Broken != 1 {
		t.Errorf("got %s, skipped %+v", got, skipped)
	}
}

func TestShrinkLeavesNoHalfKey(t *testing.T) {
	key := `-----BEGIN PRIVATE` + ` KEY-----\n` +
		strings.Repeat(`c2VjcmV0\n`, maxText/5) +
		`-----END PRIVATE` + ` KEY-----`
	text := strings.NewReader(`{"a":"before\n` + key + `\nafter","b":1}`)

	got, err := shrink(io.NewSectionReader(text, 0, text.Size()))
	if err != nil || got != `{"a":"before\n[…]\nafter","b":1}` {
		t.Errorf("got %.200s, %v", got, err)
	}
}

func TestAnEscapeMayBeSplitBetweenPieces(t *testing.T) {
	text := `["` + strings.Repeat(`\"\\`, maxText/4+1) + `",1]`

	var s shrinker
	for piece := range slices.Chunk([]byte(text), 3) {
		_, _ = s.Write(piece)
	}
	if got := s.kept.String(); got != `["`+cutMark+`",1]` {
		t.Errorf("got %.200s", got)
	}
}

func TestBothDirectionsSeeTheSameLines(t *testing.T) {
	length := rapid.SampledFrom([]int{
		0, 1, 9, blockSize - 12, blockSize - 2, blockSize - 1, blockSize, blockSize + 1, 2 * blockSize,
	})

	rapid.Check(t, func(r *rapid.T) {
		var lines []string
		for i, n := range rapid.SliceOfN(length, 0, 5).Draw(r, "lengths") {
			lines = append(lines, strings.Repeat(fmt.Sprint(i), n))
		}
		text := strings.Join(lines, "\n")

		src := &source{file: strings.NewReader(text), size: int64(len(text))}
		forward := slices.Collect(src.forward(t.Context(), 0))
		backward := slices.Collect(src.backward(t.Context(), 0))
		slices.Reverse(backward)

		hasText := func(l line, want string) bool { return l.text == want }
		forwardIsRight := slices.EqualFunc(forward, strings.Fields(text), hasText)
		if src.err != nil || !forwardIsRight || !slices.Equal(forward, backward) {
			r.Fatalf("%d lines forward, %d backward: %v", len(forward), len(backward), src.err)
		}
	})
}

func TestALogThatCannotBeOpenedIsAnErrorAndNotEmpty(t *testing.T) {
	gone := filepath.Join(t.TempDir(), "gone.jsonl")
	for _, log := range []Log{{Client: "claude-code", Path: gone}, {Client: "vscode", Path: gone}, {Client: "zed"}} {
		_, readErr := log.Read(t.Context(), nil, func(Event) {})
		_, endingErr := log.Ending(t.Context())
		lastErr := log.ReadLast(t.Context(), ShortTail, func(Event) {})
		if readErr == nil || endingErr == nil || lastErr == nil {
			t.Errorf("%s: got %v, %v and %v", log.Client, readErr, endingErr, lastErr)
		}
	}
}
