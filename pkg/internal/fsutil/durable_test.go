package fsutil_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// newRoot returns a new folder that holds the files, given as name and content in turn.
func newRoot(t *testing.T, files ...string) *os.Root {
	t.Helper()
	dir := testenv.Dir(t)
	testenv.Write(t, dir, files...)

	root, err := os.OpenRoot(dir)
	must(t, err)
	t.Cleanup(func() { _ = root.Close() })
	return root
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// symlink makes a link at name, or skips the test where the user may not.
func symlink(t *testing.T, root *os.Root, target, name string) {
	t.Helper()
	testenv.Need(t, testenv.Links)
	must(t, os.Symlink(target, filepath.Join(root.Name(), name)))
}

func expectContent(t *testing.T, root *os.Root, name, want string) {
	t.Helper()
	if got := testenv.Read(t, root.Name(), name); got != want {
		t.Errorf("%s holds %.40q, want %.40q", name, got, want)
	}
}

// expectNames checks all that the folder holds, and so that no temporary file is left.
func expectNames(t *testing.T, root *os.Root, want ...string) {
	t.Helper()
	got, err := fsutil.Names(root, ".")
	must(t, err)

	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestPutCreatesAndReplaces(t *testing.T) {
	root := newRoot(t)
	for _, content := range []string{"a long first version", "short", ""} {
		must(t, fsutil.Put(root, "file", []byte(content), 0o600))
		must(t, fsutil.SyncDir(root, "."))

		expectContent(t, root, "file", content)
		expectNames(t, root, "file")
	}
}

func TestPutLeavesAnEarlierReaderTheOldContent(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows may refuse to replace a file that is open")
	}
	root := newRoot(t, "file", "old")
	reader, err := root.Open("file")
	must(t, err)
	defer reader.Close()

	must(t, fsutil.Put(root, "file", []byte("new"), 0o600))

	if data, err := io.ReadAll(reader); err != nil || string(data) != "old" {
		t.Errorf("the reader got %q, %v", data, err)
	}
}

func TestPutReplacesALinkAndNotItsTarget(t *testing.T) {
	root := newRoot(t, "target", "old")
	symlink(t, root, "target", "link")

	must(t, fsutil.Put(root, "link", []byte("new"), 0o600))

	expectContent(t, root, "link", "new")
	expectContent(t, root, "target", "old")
}

func TestAFailedPutLeavesNothingBehind(t *testing.T) {
	root := newRoot(t, "folder/file", "kept")

	if err := fsutil.Put(root, "folder", []byte("new"), 0o600); err == nil {
		t.Error("a folder was replaced")
	}

	expectContent(t, root, "folder/file", "kept")
	expectNames(t, root, "folder")
}

func TestCreateNeverReplaces(t *testing.T) {
	root := newRoot(t)
	must(t, fsutil.Create(root, "file", []byte("first"), 0o600))

	if err := fsutil.Create(root, "file", []byte("second"), 0o600); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v, want %v", err, fs.ErrExist)
	}

	expectContent(t, root, "file", "first")
	expectNames(t, root, "file")
}

func TestCreateTakesABrokenLinkForAName(t *testing.T) {
	root := newRoot(t)
	symlink(t, root, "missing", "link")

	if err := fsutil.Create(root, "link", []byte("new"), 0o600); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v, want %v", err, fs.ErrExist)
	}

	expectNames(t, root, "link")
}

func TestOneOfManyRacingCreatesWins(t *testing.T) {
	const (
		rounds  = 100 // a check and then a rename loses the race only now and then
		writers = 8
	)
	contentOf := func(writer int) string { return strings.Repeat(fmt.Sprintln("writer", writer), 1000) }

	for range rounds {
		root := newRoot(t)
		errs := make([]error, writers)
		start := make(chan struct{})
		var group sync.WaitGroup
		for i := range writers {
			group.Go(func() {
				<-start
				errs[i] = fsutil.Create(root, "file", []byte(contentOf(i)), 0o600)
			})
		}
		close(start)
		group.Wait()

		var winners []int
		for i, err := range errs {
			if !errors.Is(err, fs.ErrExist) {
				must(t, err)
				winners = append(winners, i)
			}
		}
		if len(winners) != 1 {
			t.Fatalf("the writers that succeeded are %v, want one", winners)
		}
		expectContent(t, root, "file", contentOf(winners[0]))
		expectNames(t, root, "file")
	}
}

func TestNoLinkLeadsAWriteOutOfTheRoot(t *testing.T) {
	root := newRoot(t)
	outside := newRoot(t)
	symlink(t, root, outside.Name(), "out")

	if err := fsutil.Put(root, "out/put", nil, 0o600); err == nil {
		t.Error("Put followed the link")
	}
	if err := fsutil.Create(root, "out/created", nil, 0o600); err == nil {
		t.Error("Create followed the link")
	}

	expectNames(t, outside)
}

func TestTemporaryNamesAreRecognised(t *testing.T) {
	temp := fsutil.TempName(filepath.Join("folder", "file"))
	if filepath.Dir(temp) != "folder" || !fsutil.IsTemp(filepath.Base(temp)) {
		t.Errorf("%s is not a temporary name beside the file", temp)
	}

	base := filepath.Base(temp)
	for path, want := range map[string]bool{
		base:                  true,
		"folder/" + base:      true,
		base + "/file":        true,
		"folder/file":         false,
		"folder/notes" + base: false,
	} {
		if got := fsutil.InTemp(path); got != want {
			t.Errorf("InTemp(%q) is %v", path, got)
		}
	}
}

func TestFoldersAreMadeAsFarAsTheyAreMissing(t *testing.T) {
	root := newRoot(t, "a/file", "kept")
	for range 2 {
		must(t, fsutil.MakeFolders(root, filepath.Join("a", "b", "c"), 0o777))
		must(t, fsutil.MakeFolder(filepath.Join(root.Name(), "d"), 0o777))
	}

	must(t, fsutil.Put(root, "a/b/c/new", nil, 0o600))
	expectContent(t, root, "a/file", "kept")
	expectNames(t, root, "a", "d")
}
