//go:build !linux && !darwin

package store

import "os"

func (f *Folder) stampIn(_ *os.File, name string) stamp { return f.stamp(name) }
