package transfer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol/codes"
)

func TestAnExportAppliesAndNamesWhatDoesNotFit(t *testing.T) {
	c := newClones(t)
	c.handOff(c.sender, "a.txt", "two\n", "image.bin", "\x00\x01\xff", "long.txt", strings.Repeat("line\n", 60_000))
	output := filepath.Join(t.TempDir(), "export.md")

	// The second export replaces the first.
	must(c.export(SendOptions{Output: output}))
	exported := must(c.export(SendOptions{Output: output}))

	c.expectList(exported.LeftBehind, "long.txt")
	c.expectIn(exported.Text, "Edit a.txt", "`long.txt`: it is too large")
	c.git(c.receiver, "apply", output)
	c.expectList([]string{testenv.Read(t, c.receiver, "a.txt"), testenv.Read(t, c.receiver, "image.bin")},
		"two\n", "\x00\x01\xff")

	_, err := c.export(SendOptions{Output: "a.txt"})
	expectCode(t, err, codes.OutputExists)
}

func TestOnlyASecretThatThePatchShowsRefusesAnExport(t *testing.T) {
	c := newClones(t)
	far := token() + "\n1\n2\n3\n4\n"
	c.commit(c.sender, "far.txt", far, "removed.txt", token()+"\n", "removed.bin", "\x00"+token())
	mustDo(os.Remove(filepath.Join(c.sender, "removed.bin")))
	c.handOff(c.sender, "far.txt", far+"5\n", "removed.txt", "clean\n")

	_, err := c.export(SendOptions{})
	expectCode(t, err, codes.Secret)
	c.expectIn(fmt.Sprint(err), "1 secret:", "`removed.txt`, line 1")

	text := must(c.export(SendOptions{Exclude: []string{"removed.txt"}})).Text
	if strings.Contains(text, token()) || strings.Count(text, "\nliteral ") != 1 {
		t.Errorf("the text shows old content:\n%s", text)
	}
}
