package changes

import (
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
)

// Safe reports whether a path may be looked up on this system: it is confined, and its
// name is one that the system allows.
func Safe(name string) bool { return Confined(name) && isAllowedName(name) }

// Confined reports whether a path stays in the workspace and out of .git and the store, under
// every spelling that a file system may take for those names. Every system gives the same answer.
func Confined(name string) bool {
	leaves := path.IsAbs(name) || fsutil.Within(name, "..")
	if name != path.Clean(name) || name == "." || leaves || strings.ContainsRune(name, 0) {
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

// isAllowedName reports whether this system can have a file at a confined path. Windows would
// take some names for a device, a stream, a folder or another file.
func isAllowedName(name string) bool {
	switch runtime.GOOS {
	case "darwin":
		return utf8.ValidString(name)
	case "windows":
		isForbidden := func(r rune) bool { return r < ' ' || strings.ContainsRune(`<>:"|?*\`, r) }
		losesItsEnd := strings.Contains(name+"/", "./") || strings.Contains(name+"/", " /")
		isDevice := !filepath.IsLocal(name)
		return utf8.ValidString(name) && !strings.ContainsFunc(name, isForbidden) && !losesItsEnd && !isDevice
	}
	return true
}
