package vault

import (
	"path/filepath"
	"slices"

	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// Roots lists the paths at which handoffs were written in this workspace. Unlike a
// snapshot's own field, they never come from another machine.
func (r *Records) Roots() (roots []string) {
	dir := filepath.Join(rootsDir, r.Owner)
	for _, place := range r.places() {
		for _, name := range r.names(place, dir) {
			if root := r.read(place, filepath.Join(dir, name)); root != nil {
				roots = append(roots, string(root))
			}
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// rootFiles returns the file that notes a root, unless the place has it or the root is empty.
func (w *Writer) rootFiles(root string) []file {
	name := filepath.Join(rootsDir, w.Owner, changes.Sum([]byte(root)))
	if _, err := w.place.Lstat(name); err == nil || root == "" {
		return nil
	}
	return []file{{name: name, data: []byte(root)}}
}
