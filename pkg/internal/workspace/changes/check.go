package changes

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

const maxPathBytes = 4096

// Check refuses a state that this package could not have made. Records and
// bundles are checked with it before anything in them is used.
func (s *State) Check() error {
	if err := cmp.Or(s.checkRepos(), checkFiles(s.Work), checkFiles(s.KeyFiles)); err != nil {
		return err
	}
	if err := cmp.Or(s.checkNesting(), ValidateChecks(s.Checks)); err != nil {
		return err
	}

	var saved quota
	if slices.ContainsFunc(s.Contents(), func(c *Content) bool { return c.Saved && !saved.take(c.Size) }) {
		return fmt.Errorf("the saved work is past the limit of %d files and %d MiB", MaxSavedFiles, MaxSavedBytes>>20)
	}
	return nil
}

func (s *State) checkRepos() error {
	if len(s.Repos) > MaxMembers {
		return fmt.Errorf("there are more than %d repositories", MaxMembers)
	}
	err := s.RepoOf("").check()
	for i, member := range s.Repos {
		if !Confined(string(member.Path)) || (i > 0 && s.Repos[i-1].Path >= member.Path) {
			return fmt.Errorf("the repository %s leaves the workspace, or is out of order",
				message.Code(string(member.Path)))
		}
		err = cmp.Or(err, member.check())
	}
	if err == nil && s.Folder != "" && !Safe(string(s.Folder)) {
		return fmt.Errorf("the folder %s leaves the repository", message.Code(string(s.Folder)))
	}
	return err
}

func (h Head) check() error {
	if len(h.Trunks) > git.MaxTrunkTips {
		return fmt.Errorf("there are more than %d trunks", git.MaxTrunkTips)
	}
	ids := append([]string{h.Commit, h.Origin, h.Autostash}, h.Trunks...)
	for _, stash := range h.Stashes {
		ids = append(ids, stash.ID)
	}
	for _, id := range ids {
		if id != "" && !git.IsID(id) {
			return fmt.Errorf("%s is not a commit id", message.Code(id))
		}
	}
	return nil
}

func checkFiles(files []File) error {
	for i, f := range files {
		if err := f.check(); err != nil {
			return fmt.Errorf("%s %w", message.Code(f.Name()), err)
		}
		if i > 0 && files[i-1].Path >= f.Path {
			return fmt.Errorf("%s is listed twice or out of order", message.Code(f.Name()))
		}
	}
	return nil
}

// checkNesting refuses a file that lies below another file or a link. The work must have passed checkFiles.
func (s *State) checkNesting() error {
	for _, f := range lists.Filter(s.Work, File.HasBytes) {
		for dir := path.Dir(f.Name()); dir != "."; dir = path.Dir(dir) {
			if above := s.Find(dir); above != nil && above.HasBytes() {
				return fmt.Errorf("%s passes through the link or file %s", message.Code(f.Name()), message.Code(dir))
			}
		}
	}
	return nil
}

// check returns an error whose text follows the file's name.
func (f File) check() error {
	// An unsafe path is recorded as special, and must then have no content to write.
	wouldBeWritten := f.Kind != Special || f.Saved || f.Staged != nil
	switch {
	case len(f.Path) > maxPathBytes:
		return errors.New("is too long for a path")
	case wouldBeWritten && (f.Kind == Special || !Confined(f.Name())):
		return errors.New("leaves the workspace, or enters .git or the store")
	case f.Base.ID != "" && !git.IsID(f.Base.ID):
		return errors.New("has a malformed base")
	case !f.valid(), f.Staged != nil && !f.Staged.valid():
		return errors.New("has a malformed fingerprint, or one past the limits")
	}
	return nil
}

func (c Content) valid() bool {
	isMalformed := func(id string) bool { return !git.IsID(id) }
	switch {
	case slices.ContainsFunc(c.Blobs, isMalformed), c.Cleaned != "" && isMalformed(c.Cleaned):
		return false
	case c.Kind == Absent, c.Kind == Nested, c.Kind == Special:
		return !c.Saved && c.SHA256 == ""
	case !c.HasBytes(), c.Perm&^fs.ModePerm != 0, c.Size < 0:
		return false
	case c.SHA256 == "":
		return !c.Saved
	}
	return git.SHA256.IsID(c.SHA256) && (!c.Saved || c.Size <= MaxFileBytes)
}

// ValidateChecks refuses checks that no release could have recorded.
func ValidateChecks(checks []protocol.Check) error {
	if len(checks) > protocol.MaxChecks || slices.ContainsFunc(checks, isMalformedCheck) {
		return errors.New("its checks are malformed, or past the limits")
	}
	return nil
}

func isMalformedCheck(c protocol.Check) bool {
	isLine := func(text string) bool { return text == message.Line(text, protocol.MaxCheckText) }
	results := []string{protocol.CheckPassed, protocol.CheckFailed, protocol.CheckUnknown}
	return !isLine(c.Command) || !isLine(c.Summary) || c.EditsAfter < 0 || !slices.Contains(results, c.Result)
}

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

	var parts []string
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
