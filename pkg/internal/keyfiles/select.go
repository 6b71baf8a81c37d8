package keyfiles

import (
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/workspace"
)

// Select returns the items whose paths a path from the command line covers. The path counts
// from the folder that the user is in or, if it covers nothing from there, from the
// workspace's top, which is how findings show paths.
func Select[T any](location workspace.Location, items []T, pathOf func(T) string, path string) (covered []T) {
	for _, name := range Readings(location, path) {
		set := NewSet([]string{name})
		for _, item := range items {
			if name == "." || set.Covers(pathOf(item)) {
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
func Readings(location workspace.Location, path string) []string {
	fromHere, _ := location.Relative(location.ThroughRoot(location.Abs(path)))
	return []string{fromHere, filepath.ToSlash(filepath.Clean(path))}
}
