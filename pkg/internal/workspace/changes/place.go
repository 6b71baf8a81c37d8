package changes

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
)

// noBlobs, in place of a format, asks for a fingerprint without git's ids.
const noBlobs git.Format = 0

// place is one file, as a name below a root. It is safe for concurrent use.
type place struct {
	root *os.Root
	name string
}

func (p place) look() Content {
	info, err := p.root.Lstat(p.name)
	switch {
	case missing(err), err == nil && info.IsDir():
		return Content{Kind: Absent}
	case err != nil:
		return Content{Kind: Special}
	case info.Mode().IsRegular():
		perm := info.Mode().Perm()
		// Windows says 0666, which on another system would let anyone write.
		if runtime.GOOS == "windows" {
			perm &^= 0o022
		}
		return Content{Kind: Regular, Perm: perm, Size: info.Size()}
	case info.Mode().Type() == fs.ModeSymlink:
		return Content{Kind: Link, Size: info.Size()}
	}
	return Content{Kind: Special, IsDevice: info.Mode()&fs.ModeDevice != 0}
}

func (p place) read(seen Content) ([]byte, error) {
	switch seen.Kind {
	case Link:
		target, err := p.root.Readlink(p.name)
		return []byte(filepath.ToSlash(target)), err
	case Regular:
		return fsutil.ReadRegular(p.root, p.name, seen.Size, MaxFileBytes)
	}
	return nil, &fs.PathError{Op: "read", Path: p.name, Err: fsutil.ErrNotRegular}
}

// hash completes the fingerprint of a file or a link, and returns the very bytes that it
// hashed if they are few enough to save. What cannot be read becomes [Special].
func (p place) hash(c *Content, format git.Format) []byte {
	if c.Size > MaxFileBytes {
		if err := p.hashLarge(c, format); err != nil {
			*c = Content{Kind: Special}
		}
		return nil
	}

	data, err := p.read(*c)
	if err != nil {
		*c = Content{Kind: Special}
		return nil
	}
	c.Size = int64(len(data))
	c.SHA256 = Sum(data)
	if format != noBlobs {
		c.Blobs = format.BlobIDsOf(data)
	}
	return data
}

// hashLarge hashes a file as a stream.
func (p place) hashLarge(c *Content, format git.Format) error {
	f, err := p.root.Open(p.name)
	if err != nil {
		return err
	}
	defer f.Close()

	sum := sha256.New()
	if format == noBlobs {
		_, err = io.CopyN(sum, f, c.Size)
	} else {
		c.Blobs, err = format.BlobIDs(f, c.Size, sum)
	}
	c.SHA256 = hex.EncodeToString(sum.Sum(nil))
	return err
}
