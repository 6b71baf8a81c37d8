package secrets

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"image"
	"image/png"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
)

// written returns what a writer makes of a line of text.
func written(t *testing.T, open func(io.Writer) (io.Writer, io.Closer)) string {
	t.Helper()
	var out bytes.Buffer
	w, closer := open(&out)
	if _, err := io.WriteString(w, "text\n"); err != nil {
		t.Fatal(err)
	}
	if err := closer.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestUnsearchable(t *testing.T) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}

	for _, c := range []struct{ data, want string }{
		{want: "gzip", data: written(t, func(out io.Writer) (io.Writer, io.Closer) {
			w := gzip.NewWriter(out)
			return w, w
		})},
		{want: "zstd", data: written(t, func(out io.Writer) (io.Writer, io.Closer) {
			w, _ := zstd.NewWriter(out)
			return w, w
		})},
		{want: "Snappy", data: written(t, func(out io.Writer) (io.Writer, io.Closer) {
			w := snappy.NewBufferedWriter(out)
			return w, w
		})},
		{want: "zip", data: written(t, func(out io.Writer) (io.Writer, io.Closer) {
			archive := zip.NewWriter(out)
			w, _ := archive.Create("a.txt")
			return w, archive
		})},
		{want: "bzip2", data: "BZh91AY&SY\xc1\xc0\x80\xe2\x00\x00\x01"},
		{want: "SQLite", data: "SQLite format 3\x00\x10\x00\x01\x01"},
		{want: "DuckDB", data: "\x9a\x31\x07\xee\x42\x10\x55\x63DUCK\x40\x00\x00\x00"},
		{want: "LevelDB", data: strings.Repeat("\x00", 40) + "\x57\xfb\x80\x8b\x24\x75\x47\xdb"},

		// These can be searched.
		{data: written(t, func(out io.Writer) (io.Writer, io.Closer) {
			w := tar.NewWriter(out)
			_ = w.WriteHeader(&tar.Header{Name: "a.txt", Size: int64(len("text\n"))})
			return w, w
		})},
		{data: picture.String()},
		{data: "\x7fELF\x02\x01\x01\x00"},
		{data: ""},
		{data: "\x1f"},
		{data: "BZh91AY&SY starts a file of bzip2.\n"},
		{data: "A RUBBERDUCK\n"},
		{data: "REDIS001=cache\r\n"},
		{data: "# v2 git bundle\nis the \x1b[1mfirst\x1b[0m line.\n"},
	} {
		if got := Unsearchable([]byte(c.data)); got != c.want {
			t.Errorf("%q: got %q, want %q", c.data, got, c.want)
		}
	}
}
