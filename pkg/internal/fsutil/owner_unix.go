//go:build unix

package fsutil

import (
	"io/fs"
	"syscall"
)

// OwnerOf returns the ids of a file's owner and group.
func OwnerOf(info fs.FileInfo) (user, group int) {
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid)
}

// IsHardLinked reports whether a file has more than one name.
func IsHardLinked(path string) (bool, error) {
	var stat syscall.Stat_t
	err := syscall.Stat(path, &stat)
	return stat.Nlink > 1, err
}
