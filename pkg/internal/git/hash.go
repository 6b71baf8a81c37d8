package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"strconv"
	"strings"
)

// Format is a repository's object format, given by the length of its ids.
type Format int

// The object formats.
const (
	SHA1   Format = 40
	SHA256 Format = 64
)

// IsID reports whether text is an object id of this format.
func (f Format) IsID(text string) bool {
	return len(text) == int(f) && strings.Trim(text, "0123456789abcdef") == ""
}

// IsID reports whether text is an object id of either format.
func IsID(text string) bool { return SHA1.IsID(text) || SHA256.IsID(text) }

// BlobID returns the id that git gives to this content.
func (f Format) BlobID(data []byte) string { return f.ObjectID("blob", data) }

// LFSPointerID returns the id of the pointer that Git LFS stores for content with this hash and size.
func (f Format) LFSPointerID(sum string, size int64) string {
	return f.BlobID(LFSPointer(sum, size))
}

// LFSPointer returns the text of that pointer.
func LFSPointer(sum string, size int64) []byte {
	return fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", sum, size)
}

// ObjectID is [Format.BlobID] for any kind of object.
func (f Format) ObjectID(kind string, data []byte) string {
	h := f.newObjectHash(kind, int64(len(data)))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}

// emptyTree returns the id of the tree with no entries, which git knows even
// where it is not stored.
func (f Format) emptyTree() string { return f.ObjectID("tree", nil) }

// newObjectHash returns a hash that gives an object's id once its size bytes of
// content are written to it.
func (f Format) newObjectHash(kind string, size int64) hash.Hash {
	h := sha1.New()
	if f == SHA256 {
		h = sha256.New()
	}
	h.Write([]byte(kind + " " + strconv.FormatInt(size, 10) + "\x00"))
	return h
}

// maxConvertedBytes bounds the content whose line ends [Format.BlobIDs] converts in memory.
const maxConvertedBytes = 16 << 20

// BlobIDs reads size bytes and returns the ids that git may give them. The first
// is that of the bytes as they are. Text with CRLF has a second, which git gives
// it when it converts line ends. What is read is copied to tee, unless that is nil.
func (f Format) BlobIDs(r io.Reader, size int64, tee io.Writer) ([]string, error) {
	if tee != nil {
		r = io.TeeReader(r, tee)
	}

	if size > maxConvertedBytes {
		h := f.newObjectHash("blob", size)
		_, err := io.CopyN(h, r, size)
		return []string{hex.EncodeToString(h.Sum(nil))}, err
	}

	data := make([]byte, size)
	_, err := io.ReadFull(r, data)
	return f.BlobIDsOf(data), err
}

// BlobIDsOf is [Format.BlobIDs] for content in memory.
func (f Format) BlobIDsOf(data []byte) []string {
	ids := []string{f.BlobID(data)}
	if bytes.Contains(data, []byte("\r\n")) && bytes.IndexByte(data, 0) < 0 {
		converted := bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		ids = append(ids, f.BlobID(converted))
	}
	return ids
}
