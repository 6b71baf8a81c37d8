package fsutil

import (
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// driveMounts are the folders below which Cygwin, WSL and Git Bash show the drives by their letters.
var driveMounts = []string{"/cygdrive/", "/mnt/", "/"}

// Fold gives one spelling to all the names that some disk takes for the same.
func Fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// Slashed gives a path of any system forward slashes, and drops the mark of a long path.
func Slashed(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if share, ok := strings.CutPrefix(name, "//?/UNC/"); ok {
		return "//" + share
	}
	return strings.TrimPrefix(name, "//?/")
}

// HasDrive reports whether a path with slashes starts at a drive, as C:/src does.
func HasDrive(name string) bool { return len(name) > 2 && name[1:3] == ":/" }

// withDrive turns /c/src, /mnt/c/src and /C:/src into C:/src. It leaves any other path as it is.
func withDrive(name string) string {
	for _, mount := range driveMounts {
		rest, isMounted := strings.CutPrefix(name, mount)
		drive, below, _ := strings.Cut(rest, "/")
		drive = strings.ToUpper(strings.TrimSuffix(drive, ":"))
		if isMounted && len(drive) == 1 && 'A' <= drive[0] && drive[0] <= 'Z' {
			return drive + ":/" + below
		}
	}
	return name
}

// Native returns a path in the form that this system's own programs use. Only Windows has others.
func Native(name string) string {
	if runtime.GOOS != "windows" {
		return name
	}
	return filepath.FromSlash(withDrive(Slashed(name)))
}

// Below returns a path as seen from a folder, which is "." for the folder itself, and reports
// whether it lies there. Both are clean and have slashes. It reads no disk, so it ignores letter
// case only below a drive, which is known to be of a system that does.
func Below(folder, name string) (rest string, isInside bool) {
	isSame := func(a, b string) bool { return a == b || norm.NFC.String(a) == norm.NFC.String(b) }
	if HasDrive(folder) {
		name = withDrive(name)
		isSame = func(a, b string) bool { return Fold(a) == Fold(b) }
	}

	rest = name
	for part := range strings.SplitSeq(folder, "/") {
		var first string
		first, rest, _ = strings.Cut(rest, "/")
		if !isSame(first, part) {
			return "", false
		}
	}
	return path.Clean(rest), true
}

// Within reports whether a path is the folder or lies in it. Every path lies in ".".
func Within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return folder == "." || (ok && (rest == "" || rest[0] == '/'))
}

// Inside returns a path of this system as seen from a folder, with slashes, and reports whether it
// is that folder or lies in it. It reads no disk.
func Inside(folder, name string) (relative string, isInside bool) {
	relative, err := filepath.Rel(folder, name)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}
