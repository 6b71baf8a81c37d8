//go:build !unix

package fsutil

import "io/fs"

func ownerOf(fs.FileInfo) (user, group int) { return 0, 0 }
