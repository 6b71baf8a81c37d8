//go:build !linux && !darwin

package fsutil

import (
	"io/fs"
	"time"
)

// ChangeTime is zero on this system, which keeps no such time.
func ChangeTime(fs.FileInfo) time.Time { return time.Time{} }
