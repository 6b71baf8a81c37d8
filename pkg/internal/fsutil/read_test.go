package fsutil_test

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

func TestReadFile(t *testing.T) {
	root := newRoot(t, "five", "12345", "empty", "", "folder/file", "")
	for _, tc := range []struct {
		name    string
		limit   int64
		want    string
		wantErr error
	}{
		{name: "five", limit: 100, want: "12345"},
		{name: "five", limit: 5, want: "12345"},
		{name: "five", limit: 4, wantErr: fsutil.ErrTooLarge},
		{name: "empty", limit: 0, want: ""},
		{name: "folder", limit: 1 << 20, wantErr: fsutil.ErrNotRegular},
		{name: "missing", limit: 100, wantErr: fs.ErrNotExist},
	} {
		data, err := fsutil.ReadFile(root, tc.name, tc.limit)
		if string(data) != tc.want || !errors.Is(err, tc.wantErr) {
			t.Errorf("got %q, %v; want %+v", data, err, tc)
		}
	}
}

func TestReadFileFollowsNoLink(t *testing.T) {
	root := newRoot(t, "file", "content")
	symlink(t, root, "file", "link")

	if data, err := fsutil.ReadFile(root, "link", 100); !errors.Is(err, fsutil.ErrNotRegular) {
		t.Errorf("got %q, %v; want %v", data, err, fsutil.ErrNotRegular)
	}
}

func TestAFileThatHasGrownIsReadWholeOrRefused(t *testing.T) {
	content := strings.Repeat("x", 2000)
	root := newRoot(t, "file", content)

	used := bytes.NewBufferString("an earlier file")
	if data, err := fsutil.ReadRegular(used, root, "file", 1, 2000); err != nil || string(data) != content {
		t.Errorf("got %d bytes, %v", len(data), err)
	}
	if _, err := fsutil.ReadRegular(new(bytes.Buffer), root, "file", 1, 1999); !errors.Is(err, fsutil.ErrTooLarge) {
		t.Errorf("got %v, want %v", err, fsutil.ErrTooLarge)
	}
}

func TestNothingExistsBelowAFile(t *testing.T) {
	root := newRoot(t, "file", "")
	for name, want := range map[string]bool{"file": true, "file/below": false, "missing": false} {
		if got, err := fsutil.Exists(filepath.Join(root.Name(), name)); got != want || err != nil {
			t.Errorf("%s: got %t, %v", name, got, err)
		}
	}
	if _, err := fsutil.Names(root, "file"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("listing a file gave %v", err)
	}
}
