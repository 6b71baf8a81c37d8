//go:build !unix

package durable

import "io/fs"

func ownerOf(fs.FileInfo) (user, group int) { return 0, 0 }
