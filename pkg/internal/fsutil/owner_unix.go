//go:build unix

package fsutil

import (
	"io/fs"
	"syscall"
)

func ownerOf(info fs.FileInfo) (user, group int) {
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid)
}
