package work

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/prose"
)

// Safe reports whether a path stays in the workspace and out of .git and the
// store, under every spelling that a file system may take for those names.
func Safe(name string) bool {
	if name != path.Clean(name) || name == "." || !filepath.IsLocal(name) || strings.ContainsRune(name, 0) ||
		(runtime.GOOS == "windows" && strings.Contains(name, `\`)) {
		return false
	}
	var parts []string
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '/' || r == '\\' }) {
		// NTFS drops a stream's name and trailing dots and spaces; HFS+ drops format characters.
		part, _, _ = strings.Cut(strings.ToLower(part), ":")
		part = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Cf, r) {
				return -1
			}
			return r
		}, part)
		if part = strings.TrimRight(part, ". "); part == ".git" || part == "git~1" {
			return false
		}
		parts = append(parts, part)
	}
	return !git.InStore(strings.Join(parts, "/"))
}

// ValidSum reports whether text is a SHA-256 in lower-case hexadecimal.
func ValidSum(text string) bool { return git.SHA256.IsID(text) }

// Check refuses a state that this package could not have made. Records and
// bundles are checked with it before anything in them is used.
func (s *State) Check() error {
	if s.Git != nil && s.Git.Commit != "" && !git.IsID(s.Git.Commit) {
		return fmt.Errorf("%s is not a commit id", prose.Code(s.Git.Commit))
	}
	if s.Folder != "" && !Safe(string(s.Folder)) {
		return fmt.Errorf("the folder %s leaves the repository", prose.Code(string(s.Folder)))
	}
	for _, list := range [][]File{s.Work, s.KeyFiles} {
		for i, f := range list {
			if err := f.check(); err != nil {
				return fmt.Errorf("%s %w", prose.Code(string(f.Path)), err)
			}
			if i > 0 && list[i-1].Path >= f.Path {
				return fmt.Errorf("%s is listed twice or out of order", prose.Code(string(f.Path)))
			}
		}
	}
	if err := s.checkNesting(); err != nil {
		return err
	}
	var files int
	var size int64
	for _, c := range s.Contents() {
		if c.Saved {
			files, size = files+1, size+c.Size
		}
	}
	if files > MaxSavedFiles || size > MaxSavedBytes {
		return fmt.Errorf("the saved work is past the limit of %d files and %d MiB", MaxSavedFiles, MaxSavedBytes>>20)
	}
	return nil
}

// checkNesting refuses a file that lies below another file or a link.
func (s *State) checkNesting() error {
	leaves := map[string]bool{}
	for _, f := range s.Work { // sorted, so a folder's name comes before what is in it
		if f.Kind != Regular && f.Kind != Link {
			continue
		}
		for dir := path.Dir(string(f.Path)); dir != "."; dir = path.Dir(dir) {
			if leaves[dir] {
				return fmt.Errorf("%s passes through the link or file %s", prose.Code(string(f.Path)), prose.Code(dir))
			}
		}
		leaves[string(f.Path)] = true
	}
	return nil
}

type flaw string

func (f flaw) Error() string { return string(f) }

func (f File) check() error {
	const maxPath = 4096
	switch {
	case len(f.Path) > maxPath:
		return flaw("is too long for a path")
	case f.Kind != Special && !Safe(string(f.Path)), f.Kind == Special && (f.Saved || f.Staged != nil):
		return flaw("leaves the workspace, or enters .git or the store")
	case f.Base.ID != "" && !git.IsID(f.Base.ID):
		return flaw("has a malformed base")
	case !f.valid() || (f.Staged != nil && !f.Staged.valid()):
		return flaw("has a malformed fingerprint, or one past the limits")
	}
	return nil
}

func (c Content) valid() bool {
	for _, id := range c.Blobs {
		if !git.IsID(id) {
			return false
		}
	}
	switch c.Kind {
	case Absent, Nested, Special:
		return !c.Saved && c.SHA256 == ""
	case Regular, Link:
		return c.Perm&^fs.ModePerm == 0 && c.Size >= 0 && (c.SHA256 == "" || ValidSum(c.SHA256)) &&
			(!c.Saved || (c.SHA256 != "" && c.Size <= MaxFileBytes))
	}
	return false
}
