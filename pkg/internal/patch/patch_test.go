package patch

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func file(text string) Side { return Side{Mode: git.Regular, Data: []byte(text)} }

func TestGitAppliesThePatches(t *testing.T) {
	random, dir := rand.New(rand.NewPCG(1, 2)), testenv.Repo(t)
	want, all := map[string]string{}, ""
	for i := range 300 {
		var sides [2]string
		for line := range random.IntN(40) {
			text := fmt.Sprint("line ", line%7, []string{"\n", "\r\n"}[i%2])
			for side := range sides {
				if random.IntN(12) > 0 {
					sides[side] += text
				}
			}
		}
		if side := random.IntN(5); side < 2 {
			sides[side] += "no newline"
		}
		name := fmt.Sprintf("文件 %d", i)
		f, changed := Make(name, file(sides[0]), file(sides[1]))
		if changed != (sides[0] != sides[1]) {
			t.Fatalf("changed is %v for %q", changed, sides)
		}
		testenv.Write(t, dir, name, sides[0])
		want[name], all = sides[1], all+f.Patch
	}
	testenv.Write(t, dir, ".git/all.patch", all)
	testenv.Git(t, dir, "apply", "--whitespace=nowarn", ".git/all.patch")
	for name, text := range want {
		if got := testenv.Read(t, dir, name); got != text {
			t.Errorf("%s is %q, want %q", name, got, text)
		}
	}
}

func TestTheMiddleOfAKeyIsNotShown(t *testing.T) {
	key := func(middle string) Side {
		filler := strings.Repeat(strings.Repeat("Qk9H", 16)+"\n", 10)
		return file("-----BEGIN " + "PRIVATE KEY-----\n" + filler + strings.Repeat(middle, 16) + "\n" + filler + "-----END " + "PRIVATE KEY-----\n")
	}
	f, _ := Make("key.pem", key("T0xE"), key("TkVX"))
	if f.Added != 1 || f.Removed != 1 || strings.Contains(f.Patch, "Qk9H") || strings.Contains(f.Patch, "TkVX") {
		t.Errorf("%+v", f)
	}
}
