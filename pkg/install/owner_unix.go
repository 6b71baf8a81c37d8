//go:build unix

package install

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives a file the owner and group of the one it replaced, if it may.
func keepOwner(path string, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = os.Lchown(path, int(stat.Uid), int(stat.Gid))
	}
}

// isHardLinked reports whether a file has more than one name.
func isHardLinked(path string) (bool, error) {
	var stat syscall.Stat_t
	err := syscall.Stat(path, &stat)
	return stat.Nlink > 1, err
}
