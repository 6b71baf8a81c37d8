package fsutil

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestBelow(t *testing.T) {
	for _, c := range []struct{ folder, name, want string }{
		{folder: "/src/app", name: "/src/app", want: "."},
		{folder: "/src/caf\u00e9", name: "/src/cafe\u0301/a/B", want: "a/B"},
		{folder: "/src/app", name: "/src/App/a"},
		{folder: "/src/app", name: "/src/apple"},
		{folder: "/src/app", name: "/src"},
		{folder: "C:/src/app", name: Slashed(`\\?\c:\SRC\app\A`), want: "A"},
		{folder: "C:/src/app", name: "/c/src/app/a", want: "a"},
		{folder: "C:/src/app", name: "/mnt/c/src/app/a", want: "a"},
		{folder: "C:/src/app", name: "/c:/src/app/a", want: "a"},
		{folder: "C:/src/app", name: "/d/src/app/a"},
		{folder: "//host/share", name: Slashed(`\\?\UNC\host\share\a`), want: "a"},
	} {
		if got, isInside := Below(c.folder, c.name); got != c.want || isInside != (c.want != "") {
			t.Errorf("%s in %s: got %q, %t", c.name, c.folder, got, isInside)
		}
	}
}

// caseless finds each name in lower case, as a disk that ignores case would.
type caseless struct{ fstest.MapFS }

func (c caseless) Lstat(name string) (fs.FileInfo, error) {
	return c.MapFS.Lstat(strings.ToLower(name))
}

func TestSpell(t *testing.T) {
	files := fstest.MapFS{".git": {}, "src/a.go": {}, "src/cafe\u0301": {}}
	known := func() []string { return []string{"Docs/gone.md"} }

	for _, c := range []struct {
		files               fs.FS
		spelled, amongKnown string
	}{
		{files: files, spelled: "SRC/A.go", amongKnown: "docs"},
		{files: caseless{files}, spelled: "src/a.go", amongKnown: "Docs"},
	} {
		disk := NewDisk(c.files)
		if got := disk.Spell("SRC/A.go"); got != c.spelled {
			t.Errorf("got %q, want %q", got, c.spelled)
		}
		if got := disk.Among(known, "docs"); got != c.amongKnown {
			t.Errorf("got %q, want %q", got, c.amongKnown)
		}
		if got := disk.Spell("src/caf\u00e9"); got != "src/cafe\u0301" {
			t.Errorf("got %+q, want the form on the disk", got)
		}
	}
}

func TestAPathIsInAFolderOnlyByWholeNames(t *testing.T) {
	for name, want := range map[string]bool{"app": true, "app/a": true, "apple": false, "a": false} {
		if Within(name, "app") != want || !Within(name, ".") {
			t.Errorf("Within is wrong on %s", name)
		}
		relative, isInside := Inside(filepath.FromSlash("/src/app"), filepath.Join("/src", name))
		if isInside != want || path.Join("app", relative) != name {
			t.Errorf("%s: got %q, %t", name, relative, isInside)
		}
	}
}

func TestAPathIsMadeAbsoluteFromTheStartOrTheHomeFolder(t *testing.T) {
	start := t.TempDir()
	home := t.TempDir()
	for _, c := range []struct{ name, home, want string }{
		{name: "a/../b", home: home, want: filepath.Join(start, "b")},
		{name: "~/a", home: home, want: filepath.Join(home, "a")},
		{name: "~/a", want: filepath.Join(start, "~", "a")},
		{name: home + "/a/", want: filepath.Join(home, "a")},
	} {
		if got := Abs(c.name, start, c.home); got != c.want {
			t.Errorf("%s is %s, not %s", c.name, got, c.want)
		}
	}
}

func TestUpwardGoesFromAPathToTheTop(t *testing.T) {
	top := filepath.VolumeName(t.TempDir()) + string(filepath.Separator)
	want := []string{filepath.Join(top, "a", "b"), filepath.Join(top, "a"), top}
	if got := Upward(want[0]); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
