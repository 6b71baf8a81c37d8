package store

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"
	"time"
)

func TestAddNeverReplaces(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	if err := makeFolder(dir, func(s *Folder) error { return s.add("id", []byte("first"), time.Now()) }); err != nil {
		t.Fatal(err)
	}
	s, err := OpenFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()

	err = s.add("id", []byte("second"), time.Now())
	names, _ := s.Names()
	data, _ := s.Read("id.md")
	if !errors.Is(err, fs.ErrExist) || string(data) != "first" || len(names) != 2 {
		t.Errorf("%v, %q, %q", err, data, names)
	}
}
