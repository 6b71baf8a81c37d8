package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"path/filepath"
	"reflect"
	"testing"
	"time"
)

func TestAddNeverReplaces(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	if err := MakeFolder(dir, func(s *Folder) error { return s.Add("id", []byte("first"), time.Now()) }); err != nil {
		t.Fatal(err)
	}
	s, err := OpenFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()

	err = s.Add("id", []byte("second"), time.Now())
	names, _ := s.Names()
	data, _ := s.Read("id.md")
	if !errors.Is(err, fs.ErrExist) || string(data) != "first" || len(names) != 2 {
		t.Errorf("%v, %q, %q", err, data, names)
	}
}

func TestFoldLowersExactlyTheASCIILetters(t *testing.T) {
	for c := range 256 {
		text := bytes.Repeat([]byte{byte(c)}, 11)
		want := c
		if 'A' <= c && c <= 'Z' {
			want += 'a' - 'A'
		}
		if got := NewQuery("word").fold(text); !bytes.Equal(got, bytes.Repeat([]byte{byte(want)}, 11)) {
			t.Errorf("%#x became %q", c, got)
		}
	}
}

func decode(data []byte) []Entry { return decodeIndex(bytes.NewReader(data), int64(len(data))) }

// FuzzIndex gives the decoder any content under a good checksum.
func FuzzIndex(f *testing.F) {
	whole := encodeIndex([]*Entry{
		{ID: "a", Summary: Summary{Title: "title", created: 5}},
		{ID: "b", stamp: stamp{size: 1, modified: 2, changed: 3}},
	})
	f.Add(whole[len(indexHeader()) : len(whole)-crc32.Size])
	f.Fuzz(func(t *testing.T, content []byte) {
		data := append([]byte(indexHeader()), content...)
		index := decode(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
		var entries []*Entry
		for i := range index {
			entries = append(entries, &index[i])
		}
		if again := decode(encodeIndex(entries)); index != nil && !reflect.DeepEqual(again, index) {
			t.Fatalf("%v came back as %v", index, again)
		}
	})
}
