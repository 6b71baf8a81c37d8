package patch

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
)

func randomSide(random *rand.Rand) Side {
	lines := []string{"a\n", "b\n", "\n", "-- c\n", "++ d\n", "@@\n", "e \n", "f\r\n"}
	modes := []git.Mode{0, git.Regular, git.Regular, git.Regular, git.Executable}
	side := Side{Mode: modes[random.IntN(len(modes))], Data: []byte{}}
	for range random.IntN(30) * min(int(side.Mode), 1) {
		side.Data = append(side.Data, lines[random.IntN(len(lines))]...)
	}
	if side.Mode != 0 {
		side.Data = append(side.Data, []string{"", "", "", "no end", "\x00"}[random.IntN(5)]...)
	}
	return side
}

func TestAnExactPatchAppliesExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		then, now := randomSide(random), randomSide(random)
		text := MakeExact("a file", then, now, git.SHA1).Text
		if text == "" {
			continue
		}
		patches, err := ParsePasted(strings.Split(strings.TrimSuffix(text, "\n"), "\n"))
		if err != nil || len(patches) != 1 {
			t.Fatalf("%d patches in\n%s\n%v", len(patches), text, err)
		}
		got, err := patches[0].Apply(then, true)
		if err != nil || got.Mode != now.Mode || !bytes.Equal(got.Data, now.Data) {
			t.Fatalf("%q\nmakes %q of %q: %v", text, got.Data, then.Data, err)
		}
	}
}

func TestLinesGetBackTheEndsThatTheyHad(t *testing.T) {
	got := WithEndsOf([]byte("a \ngone\nb\r\nlast "), []byte("a\nnew\nnewer\nb\nlast"))
	if want := "a \nnew\nnewer\nb\r\nlast "; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMarkersStandOnlyAroundWhatDiffers(t *testing.T) {
	got, isClean := MergeMarked(nil, []byte("same\nours"), []byte("same\ntheirs\n"), "saved")
	want := "same\n<<<<<<< current\nours\n=======\ntheirs\n>>>>>>> saved\n"
	if string(got) != want || isClean || !HasMarkers(got, "saved") || HasMarkers(got, "save") {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzPasted(f *testing.F) {
	f.Add("--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline at end of file", "a\nb\n")
	f.Add("diff --git a/f b/g\nrename from f\nrename to g\n@@\n+c\n a", "a \r\n")
	f.Fuzz(func(t *testing.T, text, old string) {
		lines := strings.Split(text, "\n")
		EndsEarly(lines)
		patches, err := ParsePasted(lines)
		if err != nil {
			return
		}
		for _, p := range patches {
			result, _ := p.Apply(Side{Mode: git.Regular, Data: []byte(old)}, false)
			mended := WithEndsOf([]byte(old), result.Data)
			if withoutSpace(string(mended)) != withoutSpace(string(result.Data)) {
				t.Errorf("%q has become %q", result.Data, mended)
			}
		}
	})
}
