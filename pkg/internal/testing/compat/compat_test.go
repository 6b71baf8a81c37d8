package compat

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// moduleRoot is the repository's top, as seen from this package.
const moduleRoot = "../../../.."

func TestMain(m *testing.M) { testenv.Main(m) }

// facts is a set of one-line statements about what programs can rely on.
type facts map[string]bool

func (f facts) add(words ...string) { f[strings.Join(words, " ")] = true }

// checkBaselines fails for each line of each release's baseline that no longer
// holds, unless breaks.txt lists it. New facts pass, as a release may add to the interface.
func checkBaselines(t *testing.T, name string, now facts) {
	t.Helper()
	if release := os.Getenv("HANDOFF_TEST_RECORD"); release != "" {
		record(t, filepath.Join(moduleRoot, "testdata", release, "interface", name), now)
	}

	baselines, err := filepath.Glob(filepath.Join(moduleRoot, "testdata", "release-*", "interface", name))
	if err != nil || len(baselines) == 0 {
		t.Fatalf("no release has the baseline %s (%v)", name, err)
	}
	breaks := strings.Split(testenv.Read(t, "", "breaks.txt"), "\n")
	for _, baseline := range baselines {
		for line := range strings.Lines(testenv.Read(t, "", baseline)) {
			fact := strings.TrimSpace(line)
			if isListed := slices.Contains(breaks, fact); isListed && now[fact] {
				t.Errorf("breaks.txt lists what still holds: %s", fact)
			} else if !isListed && !now[fact] {
				t.Errorf("%s promises what no longer holds: %s", baseline, fact)
			}
		}
	}
}

// record writes the baseline of a new release. It never replaces one.
func record(t *testing.T, path string, now facts) {
	t.Helper()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("%s exists, and a baseline never changes", path)
	}
	lines := slices.Sorted(maps.Keys(now))
	testenv.Write(t, "", path, strings.Join(lines, "\n")+"\n")
}

func TestTheChangelogNamesEachBreak(t *testing.T) {
	changelog := testenv.Read(t, moduleRoot, "CHANGELOG.md")
	for line := range strings.Lines(testenv.Read(t, "", "breaks.txt")) {
		if name, isHeading := strings.CutPrefix(strings.TrimSpace(line), "# "); isHeading &&
			!strings.Contains(changelog, name) {
			t.Errorf("the changelog does not name %s", name)
		}
	}
}
