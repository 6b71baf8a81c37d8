//go:build !linux && !darwin

package store

// bulkReader looks at thousands of files of one folder. On this system it has no faster
// way than the store's own.
type bulkReader struct{ *Folder }

func (s *Folder) openBulk() (*bulkReader, error) { return &bulkReader{s}, nil }

func (d *bulkReader) close() {}

func (d *bulkReader) stamp(name string) (stamp, error) {
	info, err := d.Stat(name)
	if err != nil {
		return stamp{}, err
	}
	return stampOf(info), nil
}

// readAt fills buf from an offset of a file, and reports whether it could.
func (d *bulkReader) readAt(name string, buf []byte, offset int64) bool {
	f, err := d.root.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	n, _ := f.ReadAt(buf, offset)
	return n == len(buf)
}
