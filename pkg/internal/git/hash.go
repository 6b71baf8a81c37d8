package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// Format is a repository's object format, given by the length of its ids.
type Format int

// The object formats.
const (
	SHA1   Format = 40
	SHA256 Format = 64
)

var sha256Setting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^\s*objectformat\s*=\s*sha256`)
})

// Format tells the object format from a commit's id or, for an unborn branch,
// from the repository's configuration.
func (r *Repo) Format(commit string) Format {
	if commit != "" {
		return Format(len(commit))
	}
	if config, _ := os.ReadFile(filepath.Join(r.CommonDir, "config")); sha256Setting().Match(config) {
		return SHA256
	}
	return SHA1
}

// IsID reports whether text is an object id of this format.
func (f Format) IsID(text string) bool {
	return len(text) == int(f) && strings.Trim(text, "0123456789abcdef") == ""
}

// IsID reports whether text is an object id of either format.
func IsID(text string) bool { return SHA1.IsID(text) || SHA256.IsID(text) }

// newBlob returns a hash that gives a blob's id once size bytes are written to it.
func (f Format) newBlob(size int64) hash.Hash { return f.object("blob", size) }

// BlobID returns the id that git gives to this content.
func (f Format) BlobID(data []byte) string { return f.ObjectID("blob", data) }

// ObjectID is [Format.BlobID] for any kind of object.
func (f Format) ObjectID(kind string, data []byte) string {
	h := f.object(kind, int64(len(data)))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}

func (f Format) emptyTree() string { return hex.EncodeToString(f.object("tree", 0).Sum(nil)) }

func (f Format) object(kind string, size int64) hash.Hash {
	h := sha1.New()
	if f == SHA256 {
		h = sha256.New()
	}
	fmt.Fprintf(h, "%s %d\x00", kind, size)
	return h
}

// maxConverted bounds the files whose line ends BlobIDs converts in memory.
const maxConverted = 16 << 20

// BlobIDs reads size bytes and returns the ids that git may give them: first
// as they are, then, if they hold CRLF, as git stores them when it converts
// line ends. It copies what it reads to also, if that is not nil.
func (f Format) BlobIDs(r io.Reader, size int64, also io.Writer) ([]string, error) {
	if also != nil {
		r = io.TeeReader(r, also)
	}
	if size > maxConverted {
		h := f.newBlob(size)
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
	if crlf := []byte("\r\n"); bytes.Contains(data, crlf) && bytes.IndexByte(data, 0) < 0 {
		ids = append(ids, f.BlobID(bytes.ReplaceAll(data, crlf, crlf[1:])))
	}
	return ids
}
