package keyfiles

import (
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/pkg/internal/workspace"
)

// Select returns the files that a path from the command line covers. The path counts
// from the folder that the user is in or, if it covers nothing from there, from the
// workspace's top, which is how findings show paths.
func Select(location workspace.Location, files []work.File, path string) (covered []work.File) {
	fromHere, _ := location.Relative(location.ThroughRoot(location.Abs(path)))
	fromTop := filepath.ToSlash(filepath.Clean(path))
	for _, name := range []string{fromHere, fromTop} {
		set := NewSet([]string{name})
		for _, f := range files {
			if name == "." || set.Covers(string(f.Path)) {
				covered = append(covered, f)
			}
		}
		if len(covered) > 0 {
			break
		}
	}
	return covered
}
