package changes

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

const maxPathBytes = 4096

// Check refuses a state that this package could not have made. Records and
// bundles are checked with it before anything in them is used.
func (s *State) Check() error {
	if err := s.checkRepos(); err != nil {
		return err
	}
	if s.Folder != "" && !Safe(string(s.Folder)) {
		return fmt.Errorf("the folder %s leaves the repository", message.Code(string(s.Folder)))
	}
	if err := checkFiles(s.Work); err != nil {
		return err
	}
	if err := checkFiles(s.KeyFiles); err != nil {
		return err
	}
	if err := s.checkNesting(); err != nil {
		return err
	}
	if err := ValidateChecks(s.Checks); err != nil {
		return err
	}
	return s.checkLimits()
}

func (s *State) checkRepos() error {
	if len(s.Repos) > MaxMembers {
		return fmt.Errorf("there are more than %d repositories", MaxMembers)
	}
	for i, member := range s.Repos {
		if !Confined(string(member.Path)) || (i > 0 && s.Repos[i-1].Path >= member.Path) {
			return fmt.Errorf("the repository %s leaves the workspace, or is out of order",
				message.Code(string(member.Path)))
		}
	}

	for _, repo := range append([]Member{s.RepoOf("")}, s.Repos...) {
		if err := repo.check(); err != nil {
			return err
		}
	}
	return nil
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
			return fmt.Errorf("%s %w", message.Code(string(f.Path)), err)
		}
		if i > 0 && files[i-1].Path >= f.Path {
			return fmt.Errorf("%s is listed twice or out of order", message.Code(string(f.Path)))
		}
	}
	return nil
}

// checkNesting refuses a file that lies below another file or a link. The work
// must be sorted, so that such a file comes before what is below it.
func (s *State) checkNesting() error {
	files := map[string]bool{}
	for _, f := range s.Work {
		if !f.HasBytes() {
			continue
		}
		name := string(f.Path)
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if files[dir] {
				return fmt.Errorf("%s passes through the link or file %s", message.Code(name), message.Code(dir))
			}
		}
		files[name] = true
	}
	return nil
}

func (s *State) checkLimits() error {
	var saved quota
	for _, c := range s.Contents() {
		if c.Saved && !saved.take(c.Size) {
			return fmt.Errorf("the saved work is past the limit of %d files and %d MiB",
				MaxSavedFiles, MaxSavedBytes>>20)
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
	case wouldBeWritten && (f.Kind == Special || !Confined(string(f.Path))):
		return errors.New("leaves the workspace, or enters .git or the store")
	case f.Base.ID != "" && !git.IsID(f.Base.ID):
		return errors.New("has a malformed base")
	case !f.valid(), f.Staged != nil && !f.Staged.valid():
		return errors.New("has a malformed fingerprint, or one past the limits")
	}
	return nil
}

func (c Content) valid() bool {
	for _, id := range c.Blobs {
		if !git.IsID(id) {
			return false
		}
	}

	switch {
	case c.Cleaned != "" && !git.IsID(c.Cleaned):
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
