package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// This file has the reads after which a call goes on. Only what is missing counts as absent: any
// other failure is reported to [Config.OnProblem].

func (r *Records) note(place *os.Root, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.OnProblem(fmt.Errorf("some records in %s cannot be read: %w", place.Name(), err))
	}
}

func (r *Records) names(place *os.Root, dir string) []string {
	names, err := fsutil.Names(place, dir)
	r.note(place, err)
	return names
}

func (r *Records) read(place *os.Root, name string) []byte {
	data, err := fsutil.ReadFile(place, name, maxRecordBytes)
	r.note(place, err)
	return data
}

// stat returns nil if there is no such file.
func (r *Records) stat(place *os.Root, name string) fs.FileInfo {
	info, err := place.Lstat(name)
	r.note(place, err)
	return info
}
