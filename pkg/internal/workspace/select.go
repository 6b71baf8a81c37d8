package workspace

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// Select returns the items whose paths a path from the command line covers. The path counts
// from the folder that the user is in or, if it covers nothing from there, from the
// workspace's top, which is how findings show paths.
func Select[T any](location Location, items []T, pathOf func(T) string, path string) (covered []T) {
	known := make([]string, len(items))
	for i, item := range items {
		known[i] = pathOf(item)
	}

	for _, name := range Readings(location, known, path) {
		set := NewKeySet([]string{name})
		for i, item := range items {
			if name == "." || set.Covers(known[i]) {
				covered = append(covered, item)
			}
		}
		if len(covered) > 0 {
			break
		}
	}
	return covered
}

// Readings returns the two paths from the workspace's top that [Select] tries.
func Readings(location Location, known []string, path string) []string {
	fromHere, _ := location.Relative(location.ThroughRoot(location.Abs(path)))
	readings := []string{fromHere, filepath.ToSlash(filepath.Clean(path))}
	for i, name := range readings {
		readings[i] = Respell(location, known, name)
	}
	return readings
}

// Respell returns a path of the workspace as the known files spell it or, failing that, as the disk does.
func Respell(location Location, known []string, name string) string {
	isKnown := func(file string) bool { return fsutil.Within(file, name) }
	if !changes.Safe(name) || slices.ContainsFunc(known, isKnown) {
		return name
	}
	disk := fsutil.NewDisk(os.DirFS(location.Root))
	return disk.Among(func() []string { return known }, disk.Spell(name))
}
