package fsutil

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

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
	for _, name := range candidates {
		if isCaseless || norm.NFC.String(name) == norm.NFC.String(part) {
			return name
		}
	}
	return part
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
	depth := strings.Count(name, "/") + 1
	if slices.ContainsFunc(known(), func(file string) bool { return firstParts(file, depth) == name }) {
		return name
	}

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
