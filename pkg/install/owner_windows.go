package install

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner has nothing to do where a file inherits its folder's access list.
func keepOwner(string, fs.FileInfo) {}

// isHardLinked reports whether a file has more than one name.
func isHardLinked(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()

	var info syscall.ByHandleFileInformation
	err = syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info)
	return info.NumberOfLinks > 1, err
}
