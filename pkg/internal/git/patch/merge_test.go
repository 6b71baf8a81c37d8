package patch

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// randomEdit deletes, replaces and adds a few of a text's numbered lines.
func randomEdit(random *rand.Rand, lines int, side string) (text string) {
	const oneIn = 30

	for i := range lines {
		switch random.IntN(oneIn) {
		case 0:
		case 1:
			text += fmt.Sprintln(side, i)
		case 2:
			text += fmt.Sprintln(side, i) + fmt.Sprintln("line", i)
		default:
			text += fmt.Sprintln("line", i)
		}
	}
	return text
}

func TestMergeAgreesWithGit(t *testing.T) {
	const lines = 25
	dir := testenv.Dir(t)
	var base string
	for i := range lines {
		base += fmt.Sprintln("line", i)
	}

	outcomes := map[bool]int{}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		ours := randomEdit(random, lines, "ours")
		theirs := randomEdit(random, lines, "theirs")
		testenv.Write(t, dir, "base", base, "ours", ours, "theirs", theirs)

		mergeFile := exec.Command("git", "merge-file", "--stdout", "ours", "base", "theirs")
		mergeFile.Dir = dir
		want, conflict := mergeFile.Output()
		merged, ok := Merge([]byte(base), []byte(ours), []byte(theirs))
		if ok != (conflict == nil) || (ok && string(merged) != string(want)) {
			t.Fatalf("seed %d: got %t and\n%s\ngit gives %v and\n%s", seed, ok, merged, conflict, want)
		}
		outcomes[ok]++
	}
	if outcomes[true] == 0 || outcomes[false] == 0 {
		t.Errorf("the merges were all alike: %v", outcomes)
	}
}

// FuzzMerge checks the merges that have only one right result.
func FuzzMerge(f *testing.F) {
	f.Add("a\nb\nc\n", "a\r\nB\nc", "x\na\nc\n")
	f.Fuzz(func(t *testing.T, base, ours, theirs string) {
		for _, sides := range [][2]string{{ours, base}, {base, ours}, {ours, ours}} {
			merged, ok := Merge([]byte(base), []byte(sides[0]), []byte(sides[1]))
			if ok && string(merged) != ours {
				t.Errorf("%q and %q give %q", sides[0], sides[1], merged)
			}
		}

		merged, ok := Merge([]byte(base), []byte(ours), []byte(theirs))
		swapped, swappedOK := Merge([]byte(base), []byte(theirs), []byte(ours))
		if ok != swappedOK || string(merged) != string(swapped) {
			t.Errorf("one order gives %q, and the other %q", merged, swapped)
		}
	})
}

func TestAUnionLosesNoAddedLine(t *testing.T) {
	got := Union("a\nb\nc", "a\nboth\nours\nc\n", "a\nboth\ntheirs\nc\nend")
	if want := "a\nboth\nours\ntheirs\nc\nend\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
