//go:build linux || darwin

package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// bulkReader looks at thousands of files of one folder with bare system calls.
// Through package os, pickup misses its target in BenchmarkTenThousandSnapshots, and
// search takes two fifths longer.
type bulkReader struct {
	file *os.File
	fd   int
}

func (s *Folder) openBulk() (*bulkReader, error) {
	file, err := s.root.Open(".")
	if err != nil {
		return nil, err
	}
	return &bulkReader{file: file, fd: int(file.Fd())}, nil
}

func (d *bulkReader) close() { d.file.Close() }

func (d *bulkReader) stamp(name string) (stamp, error) {
	var st unix.Stat_t
	err := unix.Fstatat(d.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	return stamp{size: st.Size, modified: st.Mtim.Nano(), changed: st.Ctim.Nano()}, err
}

// readAt fills buf from an offset of a file, and reports whether it could.
func (d *bulkReader) readAt(name string, buf []byte, offset int64) bool {
	fd, err := unix.Openat(d.fd, name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	n, err := unix.Pread(fd, buf, offset)
	return unix.Close(fd) == nil && err == nil && n == len(buf)
}
