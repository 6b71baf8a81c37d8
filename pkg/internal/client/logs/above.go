package logs

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// This file tells whether a conversation that started above a workspace has worked in it.

// maxSearchedBytes is how much of the end of such a log is searched for an edit.
const maxSearchedBytes = 16 << 20

// isAbove reports whether the workspace lies somewhere below a folder that a log names.
func (s Scope) isAbove(dir string) bool {
	dir = fsutil.Native(dir)
	info, err := os.Stat(dir)
	if err != nil || !filepath.IsAbs(dir) {
		return false
	}
	for _, parent := range parentsOf(s.Root) {
		if parentInfo, err := os.Stat(parent); err == nil && os.SameFile(info, parentInfo) {
			return true
		}
	}
	return false
}

// parentsOf returns the folders above a path, the nearest first.
func parentsOf(path string) (parents []string) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		parents = append(parents, filepath.Dir(path))
	}
	return parents
}

// isEditedBy reports whether the end of a log has an edit of a file in the workspace.
func (s Scope) isEditedBy(ctx context.Context, log Log) (bool, error) {
	f, src, err := log.open(ctx, maxConvertedBytes)
	if err != nil {
		return false, err
	}
	defer src.close()

	from := max(src.size-maxSearchedBytes, 0)
	if f.needsStart {
		from = 0
	}
	// Most such logs are about other projects. BenchmarkFindBesideLogsFromAbove needs them to go unparsed.
	if !src.namesFolder(ctx, from, filepath.Base(s.Root)) {
		return false, src.err
	}

	dir := log.Dir
	isEdited := false
	f.scan(ctx, src, from, nil, func(e Event) {
		switch {
		case e.Kind == Moved:
			dir = e.Text
		case e.Kind == Edit && !isEdited:
			isEdited = inWorkspace(s.Root, filepath.Dir(pathFrom(pathFrom(dir, e.Dir), e.Text)))
		}
	})
	return isEdited, src.err
}

// namesFolder reports whether a line at or after the offset from may hold a path through a folder of that name.
func (s *source) namesFolder(ctx context.Context, from int64, name string) bool {
	for l := range s.forward(ctx, from) {
		for _, end := range []string{"/", `\\`, `"`} {
			if strings.Contains(l.text, name+end) {
				return true
			}
		}
	}
	return false
}

// pathFrom returns a path of a log as it is if that is absolute, and else as seen from dir.
func pathFrom(dir, path string) string {
	if path = fsutil.Native(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(fsutil.Native(dir), path)
}
