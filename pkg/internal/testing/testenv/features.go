package testenv

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// Feature is something that a system, or the disk of its temporary folder, may lack.
type Feature string

// The features.
const (
	Links Feature = "links"
	// Modes are Unix permissions, the executable bit among them.
	Modes Feature = "modes"
	// ChangeTimes are the times of a file's last change, which no program can set back.
	ChangeTimes Feature = "change-times"
	// FineTimes are file times with fractions of a second.
	FineTimes Feature = "fine-times"
	// OddNames are names with the characters that Windows forbids, and RawNames those that are not UTF-8.
	OddNames Feature = "odd-names"
	RawNames Feature = "raw-names"
	// IgnoredCase and IgnoredForm say that the disk takes a name in another letter case, or in
	// another Unicode form, for the same.
	IgnoredCase Feature = "ignored-case"
	IgnoredForm Feature = "ignored-form"
	// Programs are a POSIX shell that git can start, and sed.
	Programs Feature = "posix"
	// GitOverHTTP and GitEncodings are parts that git may be built without.
	GitOverHTTP  Feature = "git-over-http"
	GitEncodings Feature = "git-encodings"
)

// features says which ones are here. It finds that out by trying them.
var features = sync.OnceValue(func() map[Feature]bool {
	dir, err := os.MkdirTemp("", "handoff-features-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is only a temporary folder

	isFoundAs := func(created, sought string) bool {
		if os.WriteFile(filepath.Join(dir, created), nil, 0o700) != nil {
			return false
		}
		_, err := os.Lstat(filepath.Join(dir, sought))
		return err == nil
	}
	found := map[Feature]bool{
		OddNames:    isFoundAs("a?\n", "a?\n"),
		RawNames:    isFoundAs("\xff", "\xff") && !isFoundAs("\xff", "\ufffd"),
		IgnoredCase: isFoundAs("case", "CASE"),
		IgnoredForm: isFoundAs("\u00e9", "e\u0301"),
		Programs:    exec.CommandContext(context.Background(), "sh", "-c", "sed q").Run() == nil,
	}

	commands, _ := exec.CommandContext(context.Background(), "git", "--list-cmds=main").Output()
	found[GitOverHTTP] = strings.Contains(string(commands), "remote-http")
	found[GitEncodings] = gitConverts(dir)

	info, err := os.Stat(filepath.Join(dir, "case"))
	found[Modes] = err == nil && info.Mode().Perm() == 0o700
	found[FineTimes] = err == nil && info.ModTime().Nanosecond() != 0
	found[ChangeTimes] = runtime.GOOS != "windows"

	// Wine claims to make a link, and makes none.
	link := filepath.Join(dir, "link")
	_ = os.Symlink("case", link)
	_, err = os.Readlink(link)
	found[Links] = err == nil
	return found
})

// gitConverts reports whether git can add a file in another encoding to a new repository in dir.
func gitConverts(dir string) bool {
	err := errors.Join(
		os.WriteFile(filepath.Join(dir, "latin"), []byte("\xe9"), 0o600),
		os.WriteFile(filepath.Join(dir, ".gitattributes"), []byte("latin working-tree-encoding=ISO-8859-1"), 0o600),
		exec.CommandContext(context.Background(), "git", "init", dir).Run(),
		exec.CommandContext(context.Background(), "git", "-C", dir, "add", "latin").Run(),
	)
	return err == nil
}

// Has reports whether a feature is here.
func Has(feature Feature) bool { return features()[feature] }

// Need skips a test unless all the features are here.
func Need(t testing.TB, features ...Feature) {
	t.Helper()
	for _, feature := range features {
		if !Has(feature) {
			t.Skipf("this system lacks the feature %q", feature)
		}
	}
}
