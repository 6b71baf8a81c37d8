package fsutil

import (
	"io/fs"
	"syscall"
	"time"
)

// ChangeTime is when a file or its metadata last changed. Unlike the
// modification time it cannot be set back. It is zero where the system has none.
func ChangeTime(info fs.FileInfo) time.Time {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return time.Unix(stat.Ctimespec.Unix())
	}
	return time.Time{}
}
