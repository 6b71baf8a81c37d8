package fsutil

import (
	"io/fs"
	"os"
	"syscall"
)

// OwnerOf returns zeros, as a file inherits its folder's access list here.
func OwnerOf(fs.FileInfo) (user, group int) { return 0, 0 }

// IsHardLinked reports whether a file has more than one name.
func IsHardLinked(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()

	var info syscall.ByHandleFileInformation
	err = syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info)
	return info.NumberOfLinks > 1, err
}
