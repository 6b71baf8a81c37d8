package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"
	"golang.org/x/text/unicode/norm"
)

// treeScan is one pass over the working tree, which sorts its files into tracked
// and untracked ones. Its paths start at the repository's top, and its maps are
// keyed by [treeScan.key].
type treeScan struct {
	repo *Repo
	// foldCase and composeUnicode say which spellings the file system takes for one name.
	foldCase, composeUnicode bool
	// tracked holds the index's paths, and trackedDirs the folders that they are in.
	tracked, trackedDirs map[string]bool

	// trackedOnDisk holds what the scan found at the tracked paths.
	trackedOnDisk map[string]fs.DirEntry
	// untracked holds the untracked files and repositories that are not ignored.
	untracked []Entry
}

// scanTree scans the part of the working tree that is the workspace.
func (e *embedded) scanTree(ctx context.Context, idx *index.Index) (*treeScan, error) {
	s := &treeScan{
		repo:           e.Repo,
		foldCase:       e.config.enabled("core.ignorecase", false),
		composeUnicode: e.config.enabled("core.precomposeunicode", false),
		tracked:        map[string]bool{},
		trackedDirs:    map[string]bool{},
		trackedOnDisk:  map[string]fs.DirEntry{},
	}
	for _, entry := range idx.Entries {
		key := s.key(entry.Name)
		s.tracked[key] = true
		for dir := path.Dir(key); dir != "." && !s.trackedDirs[dir]; dir = path.Dir(dir) {
			s.trackedDirs[dir] = true
		}
	}

	if err := s.scanDir(ctx, "", e.globalIgnoreRules(), false); err != nil {
		return nil, err
	}
	return s, nil
}

// globalIgnoreRules returns the rules that are in force before any .gitignore:
// the user's, then the repository's.
func (e *embedded) globalIgnoreRules() ignoreRules {
	userRules := userFile("ignore")
	if file, set := e.config["core.excludesfile"]; set {
		userRules = expandHome(file)
	}
	repoRules := filepath.Join(e.CommonDir, "info", "exclude")
	return ignoreRules{}.withFile(userRules, "").withFile(repoRules, "")
}

// key returns one spelling for all the names that the file system takes to be the same.
func (s *treeScan) key(name string) string {
	if s.composeUnicode {
		name = norm.NFC.String(name)
	}
	if s.foldCase {
		name = strings.ToLower(name)
	}
	return name
}

// scanDir scans dir, which is empty or ends in a slash, under the rules of the
// folders above it. It follows no link. In an ignored folder it looks only for
// tracked files.
func (s *treeScan) scanDir(ctx context.Context, dir string, rules ignoreRules, ignored bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	files, err := os.ReadDir(s.repo.fullPath(dir))
	if err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	if slices.ContainsFunc(files, isIgnoreFile) {
		rules = rules.withFile(s.repo.fullPath(dir+".gitignore"), dir)
	}
	for _, file := range files {
		if err := s.visit(ctx, dir+file.Name(), file, rules, ignored); err != nil {
			return err
		}
	}
	return nil
}

// visit notes one entry of a folder, whose path is name, and scans it if it is a
// folder that may hold something to report.
func (s *treeScan) visit(ctx context.Context, name string, file fs.DirEntry, rules ignoreRules, dirIgnored bool) error {
	leadsToWorkspace := strings.HasPrefix(s.repo.Prefix, name+"/")
	relevant := leadsToWorkspace || s.repo.inWorkspace(name)
	if !relevant || file.Name() == ".git" {
		return nil
	}

	key := s.key(name)
	if s.tracked[key] {
		s.trackedOnDisk[key] = file
		// Only a plain folder in a tracked file's place can hold untracked files.
		if !file.IsDir() || s.isRepository(name) {
			return nil
		}
	}

	ignored := dirIgnored || rules.ignores(name, file.IsDir(), s.foldCase)
	switch {
	case file.IsDir() && s.trackedDirs[key]:
		return s.scanDir(ctx, name+"/", rules, ignored)
	case ignored:
		return nil
	case file.IsDir() && s.isRepository(name):
		s.untracked = append(s.untracked, untrackedEntry(name, true))
	case file.IsDir():
		return s.scanDir(ctx, name+"/", rules, false)
	case file.Type().IsRegular(), file.Type() == fs.ModeSymlink:
		s.untracked = append(s.untracked, untrackedEntry(name, false))
	}
	return nil
}

func (s *treeScan) isRepository(name string) bool {
	_, err := repoAt(s.repo.fullPath(name))
	return err == nil
}

// find returns what the scan found at a tracked path, or nil if nothing is there.
func (s *treeScan) find(name string) fs.DirEntry { return s.trackedOnDisk[s.key(name)] }

// isIgnoreFile reports whether git would read a file's rules, which it does not through a link.
func isIgnoreFile(file fs.DirEntry) bool {
	return file.Name() == ".gitignore" && file.Type().IsRegular()
}
