package spelling

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// OnDisk gives each part of a slash-separated path the spelling that it has on the disk: its
// Unicode form and, where the disk ignores that, its letter case. A part that is not there stays as it is.
func OnDisk(disk fs.FS, name string) string {
	found := "."
	for part := range strings.SplitSeq(name, "/") {
		found = path.Join(found, partOnDisk(disk, found, part))
	}
	return found
}

// FullOnDisk is [OnDisk] for a clean, absolute path of this system.
func FullOnDisk(name string) string {
	top := filepath.VolumeName(name) + string(filepath.Separator)
	return filepath.Join(top, OnDisk(os.DirFS(top), filepath.ToSlash(strings.TrimPrefix(name, top))))
}

// partOnDisk lists the folder only if the part may have another spelling there.
func partOnDisk(disk fs.FS, folder, part string) string {
	isCaseless := isFoundInBothCases(disk, folder, part)
	if !isCaseless && !hasForms(part) {
		return part
	}

	entries, _ := fs.ReadDir(disk, folder)
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == part }) {
		return part
	}
	for _, e := range entries {
		if norm.NFC.String(e.Name()) == norm.NFC.String(part) || (isCaseless && Fold(e.Name()) == Fold(part)) {
			return e.Name()
		}
	}
	return part
}

// hasForms reports whether Unicode has both a composed and a decomposed form of a name.
func hasForms(name string) bool { return norm.NFC.String(name) != norm.NFD.String(name) }

func isFoundInBothCases(disk fs.FS, folder, name string) bool {
	upper := strings.ToUpper(name)
	lower := strings.ToLower(name)
	isFound := func(name string) bool {
		_, err := fs.Lstat(disk, path.Join(folder, name))
		return err == nil
	}
	return upper != lower && isFound(upper) && isFound(lower)
}

// IgnoresCase reports whether a workspace's disk ignores letter case. It tells by .git or .agent.
func IgnoresCase(workspace fs.FS) bool {
	return isFoundInBothCases(workspace, ".", ".git") || isFoundInBothCases(workspace, ".", ".agent")
}

// Evener returns what gives one spelling to the names that a person in a workspace means as the same:
// those in another Unicode form and, if the disk ignores that, in another letter case.
func Evener(workspace fs.FS) func(name string) string {
	if IgnoresCase(workspace) {
		return Fold
	}
	return norm.NFC.String
}

// Among returns a path as the known files spell it, given that it is one of them or one of their
// folders in some spelling that the workspace's disk takes. Otherwise it returns the path as it is.
func Among(workspace fs.FS, known func() []string, name string) string {
	if !hasForms(name) && !IgnoresCase(workspace) {
		return name
	}

	even := Evener(workspace)
	depth := strings.Count(name, "/") + 1
	evened := even(name)
	found := name
	for _, file := range known() {
		start := firstParts(file, depth)
		if start == name {
			return name
		}
		if even(start) == evened {
			found = start
		}
	}
	return found
}

// firstParts returns a path's first n parts, or all if it has no more.
func firstParts(name string, n int) string {
	for i := range len(name) {
		if name[i] == '/' {
			n--
		}
		if n == 0 {
			return name[:i]
		}
	}
	return name
}
