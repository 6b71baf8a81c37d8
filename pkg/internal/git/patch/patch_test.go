package patch

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func regularFile(text string) Side { return Side{Mode: git.Regular, Data: []byte(text)} }

// randomVersions returns two texts that share most of their lines. One of them
// may lack its last line end.
func randomVersions(random *rand.Rand, eol string) (before, after string) {
	keepsLine := func() bool { return random.IntN(12) > 0 }
	for i := range random.IntN(40) {
		line := fmt.Sprint("line ", i%7, eol)
		if keepsLine() {
			before += line
		}
		if keepsLine() {
			after += line
		}
	}

	switch random.IntN(5) {
	case 0:
		before += "no newline"
	case 1:
		after += "no newline"
	}
	return before, after
}

func TestGitAppliesThePatches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	dir := testenv.Repo(t)
	lineEnds := []string{"\n", "\r\n"}

	want := map[string]string{}
	patches := ""
	for i := range 300 {
		name := fmt.Sprintf("文件 %d", i)
		before, after := randomVersions(random, lineEnds[i%len(lineEnds)])
		f, changed := Make(name, regularFile(before), regularFile(after), false)
		if changed != (before != after) {
			t.Fatalf("changed is %v for %q and %q", changed, before, after)
		}

		testenv.Write(t, dir, name, before)
		want[name] = after
		patches += f.Patch
	}

	testenv.Write(t, dir, ".git/all.patch", patches)
	testenv.Git(t, dir, "apply", "--whitespace=nowarn", ".git/all.patch")
	for name, text := range want {
		if got := testenv.Read(t, dir, name); got != text {
			t.Errorf("%s is %q, want %q", name, got, text)
		}
	}
}

func TestTheMiddleOfAKeyIsNotShown(t *testing.T) {
	keyLine := func(unit string) string { return strings.Repeat(unit, 16) + "\n" }
	key := func(middle string) Side {
		const label = "PRIVATE KEY-----\n"
		filler := strings.Repeat(keyLine("Qk9H"), 10)
		return regularFile("-----BEGIN " + label + filler + keyLine(middle) + filler + "-----END " + label)
	}

	f, _ := Make("key.pem", key("T0xE"), key("TkVX"), false)
	showsKey := strings.Contains(f.Patch, "Qk9H") || strings.Contains(f.Patch, "TkVX")
	if f.Added != 1 || f.Removed != 1 || showsKey {
		t.Errorf("%+v", f)
	}
}

func TestGitAppliesExactPatches(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		isBinary      bool
	}{
		"text":           {before: "a\nb\n", after: "a\nc"},
		"zero bytes":     {before: "a\n", after: strings.Repeat("\x00\xff\x01", 99), isBinary: true},
		"terminal codes": {before: "a\n", after: "\x1b[2J\n", isBinary: true},
	} {
		dir := testenv.Repo(t, name, c.before)
		exact := MakeExact(name, regularFile(c.before), regularFile(c.after), git.SHA1)
		testenv.Write(t, dir, ".git/exact.patch", exact.Text)
		testenv.Git(t, dir, "apply", ".git/exact.patch")
		if got := testenv.Read(t, dir, name); got != c.after || exact.IsBinary != c.isBinary {
			t.Errorf("%s: got %q from\n%s", name, got, exact.Text)
		}
	}
}

func TestAnExactPatchKnowsWhichLinesItShows(t *testing.T) {
	const before = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"
	exact := MakeExact("f", regularFile(before), regularFile(strings.Replace(before, "5\n", "x\ny\n", 1)), git.SHA1)
	for line := 1; line <= 10; line++ {
		showsOld, showsNew := exact.ShowsOld(line, line), exact.ShowsNew(line, line)
		if showsOld != (2 <= line && line <= 8) || showsNew != (2 <= line && line <= 9) {
			t.Errorf("line %d: got %v and %v for\n%s", line, showsOld, showsNew, exact.Text)
		}
	}
}

func TestWhiteSpaceCanBeIgnored(t *testing.T) {
	if f, changed := Make("f", regularFile("a b\n"), regularFile(" ab\r\n"), true); changed {
		t.Errorf("got %+v", f)
	}
	f, _ := Make("f", regularFile("a b\nc\n"), regularFile(" a b\nd e\n"), true)
	if !strings.HasSuffix(f.Patch, "@@ -1,2 +1,2 @@\n  a b\n-c\n+d e\n") {
		t.Errorf("got %s", f.Patch)
	}
}
