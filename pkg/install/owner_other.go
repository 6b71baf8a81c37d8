//go:build !unix

package install

import "io/fs"

// keepOwner has nothing to do where a file inherits its folder's access list.
func keepOwner(string, fs.FileInfo) {}
