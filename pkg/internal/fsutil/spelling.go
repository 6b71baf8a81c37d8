package fsutil

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/handoff/handoff/pkg/internal/lists"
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

// Abs makes a path of this system absolute. It takes a relative one from start, and "~/" from home, if there is one.
func Abs(name, start, home string) string {
	name = Native(name)
	if rest, ok := strings.CutPrefix(filepath.ToSlash(name), "~/"); ok && home != "" {
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(Native(start), name)
}

// IsTop reports whether a folder is the root of its file system.
func IsTop(dir string) bool { return dir == filepath.Dir(dir) }

// Upward returns a path and then each folder above it, the nearest first.
func Upward(name string) (paths []string) {
	for ; !IsTop(name); name = filepath.Dir(name) {
		paths = append(paths, name)
	}
	return append(paths, name)
}

// Within reports whether a path is the folder or lies in it. Both are clean and have slashes, and
// their bytes are compared. Every path lies in ".".
func Within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return folder == "." || (ok && (rest == "" || rest[0] == '/'))
}

// Below is [Within] for absolute paths that any system may have spelled, and also returns the path as
// seen from the folder, which is "." for the folder itself. It reads no disk, so it ignores letter
// case only below a drive, which is known to be of a system that does.
func Below(folder, name string) (rest string, isInside bool) {
	even := norm.NFC.String
	if HasDrive(folder) {
		name = withDrive(name)
		even = Fold
	}
	if folder == "." || !Within(even(name), even(folder)) {
		return "", false
	}
	rest = name[len(firstParts(name, strings.Count(folder, "/")+1)):]
	return path.Clean(strings.TrimPrefix(rest, "/")), true
}

// Inside returns a path of this system as seen from a folder, with slashes, and reports whether it
// is that folder or lies in it. It reads no disk.
func Inside(folder, name string) (relative string, isInside bool) {
	relative, err := filepath.Rel(folder, name)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// Disk tells how the paths in one folder are spelled. It lists each folder below that at most
// once, so it is of one moment. It is not safe for concurrent use.
type Disk struct {
	// IgnoresCase tells by .git or .agent, and so only for a workspace.
	IgnoresCase func() bool

	files fs.FS
	// listings holds, for each folder that was listed, its names by their folded spelling.
	listings map[string]map[string][]string
}

// NewDisk reads nothing yet.
func NewDisk(files fs.FS) *Disk {
	d := &Disk{files: files, listings: map[string]map[string][]string{}}
	d.IgnoresCase = sync.OnceValue(func() bool {
		return d.isFoundInBothCases(".", ".git") || d.isFoundInBothCases(".", ".agent")
	})
	return d
}

// OnDisk is [Disk.Spell] for a clean, absolute path of this system.
func OnDisk(name string) string {
	top := filepath.VolumeName(name) + string(filepath.Separator)
	return filepath.Join(top, NewDisk(os.DirFS(top)).Spell(filepath.ToSlash(strings.TrimPrefix(name, top))))
}

// Spell gives each part of a slash-separated path the spelling that it has on the disk: its
// Unicode form and, where the disk ignores that, its letter case. A part that is not there stays as it is.
func (d *Disk) Spell(name string) string {
	found := "."
	for part := range strings.SplitSeq(name, "/") {
		found = path.Join(found, d.spellPart(found, part))
	}
	return found
}

// spellPart lists the folder only if the part may have another spelling there.
func (d *Disk) spellPart(folder, part string) string {
	isCaseless := d.isFoundInBothCases(folder, part)
	if !isCaseless && !hasForms(part) {
		return part
	}

	candidates := d.listing(folder)[Fold(part)]
	if slices.Contains(candidates, part) {
		return part
	}
	isSame := func(name string) bool { return isCaseless || norm.NFC.String(name) == norm.NFC.String(part) }
	return cmp.Or(lists.Find(candidates, isSame), part)
}

func (d *Disk) listing(folder string) map[string][]string {
	if listing, isListed := d.listings[folder]; isListed {
		return listing
	}
	entries, err := fs.ReadDir(d.files, folder)
	if err != nil {
		return nil
	}

	listing := map[string][]string{}
	for _, e := range entries {
		folded := Fold(e.Name())
		listing[folded] = append(listing[folded], e.Name())
	}
	d.listings[folder] = listing
	return listing
}

// hasForms reports whether Unicode has both a composed and a decomposed form of a name.
func hasForms(name string) bool { return norm.NFC.String(name) != norm.NFD.String(name) }

func (d *Disk) isFoundInBothCases(folder, name string) bool {
	upper := strings.ToUpper(name)
	lower := strings.ToLower(name)
	isFound := func(name string) bool {
		_, err := fs.Lstat(d.files, path.Join(folder, name))
		return err == nil
	}
	return upper != lower && isFound(upper) && isFound(lower)
}

// Even gives one spelling to the names that a person in a workspace means as the same: those
// in another Unicode form and, if the disk ignores that, in another letter case.
func (d *Disk) Even(name string) string {
	if d.IgnoresCase() {
		return Fold(name)
	}
	return norm.NFC.String(name)
}

// Among returns a path as the known files spell it, if [Disk.Even] makes it one of them or one of
// their folders. Otherwise it returns the path as it is.
func (d *Disk) Among(known func() []string, name string) string {
	if !hasForms(name) && !d.IgnoresCase() {
		return name
	}
	if slices.ContainsFunc(known(), func(file string) bool { return Within(file, name) }) {
		return name
	}

	depth := strings.Count(name, "/") + 1
	evened := d.Even(name)
	for _, file := range known() {
		if start := firstParts(file, depth); d.Even(start) == evened {
			return start
		}
	}
	return name
}

// firstParts returns a path's first n parts, or all if it has no more.
func firstParts(name string, n int) string {
	return strings.Join(lists.First(strings.Split(name, "/"), n), "/")
}
