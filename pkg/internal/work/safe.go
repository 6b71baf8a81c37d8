package work

import (
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"github.com/handoff/handoff/pkg/internal/git"
)

// Safe reports whether a path stays in the workspace and out of .git and the
// store, under every spelling that a file system may take for those names.
func Safe(name string) bool {
	if name != path.Clean(name) || name == "." || !filepath.IsLocal(name) || strings.ContainsRune(name, 0) {
		return false
	}
	if runtime.GOOS == "windows" && strings.Contains(name, `\`) {
		return false
	}

	parts := make([]string, 0, 8) // on the stack, as BenchmarkManyUntracked needs
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '/' || r == '\\' }) {
		part = plainSpelling(part)
		// The second is the short name that Windows gives the first.
		if part == ".git" || part == "git~1" {
			return false
		}
		parts = append(parts, part)
	}
	return !git.InStore(strings.Join(parts, "/"))
}

// plainSpelling drops what some file system ignores in a name: letter case, a
// stream's name and trailing dots and spaces on NTFS, and format characters on HFS+.
func plainSpelling(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(name), ":")
	name = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
	return strings.TrimRight(name, ". ")
}
