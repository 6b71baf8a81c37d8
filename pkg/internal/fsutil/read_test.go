package fsutil_test

import (
	"errors"
	"io/fs"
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
