package transfer

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/protocol/codes"
)

// writeExport writes a file that only its owner can read. It replaces only an empty one or another export.
func writeExport(path, text string) error {
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return message.Environment(codes.IO, "%w", err).WithRemedy("make that folder, or give --output another")
	}
	defer dir.Close()

	name := filepath.Base(path)
	if !isReplaceableExport(dir, name) {
		return message.Refused(codes.OutputExists, "%s exists and is not an export", path).
			WithRemedy("give --output another name")
	}
	return fsutil.Put(dir, name, []byte(text), 0o600)
}

func isReplaceableExport(dir *os.Root, name string) bool {
	info, err := dir.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return errors.Is(err, fs.ErrNotExist)
	}
	file, err := dir.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()

	start, err := io.ReadAll(io.LimitReader(file, int64(len(render.ExportOpening))))
	return err == nil && (len(start) == 0 || string(start) == render.ExportOpening)
}
