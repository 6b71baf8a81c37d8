//go:build linux || darwin

package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// stampIn is [Folder.stamp] for a folder that is open as dir. Through package os, pickup would miss its
// target in BenchmarkTenThousandSnapshots.
func (*Folder) stampIn(dir *os.File, name string) stamp {
	var st unix.Stat_t
	if unix.Fstatat(int(dir.Fd()), name, &st, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return stamp{}
	}
	return stamp{size: st.Size, modified: st.Mtim.Nano(), changed: st.Ctim.Nano()}
}
