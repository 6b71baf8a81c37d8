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

	"golang.org/x/text/unicode/norm"
)

// treeScan is one pass over the working tree, which sorts its files into tracked
// and untracked ones. Its paths start at the repository's top, and its maps are
// keyed by [treeScan.key].
type treeScan struct {
	repo   *Repo
	config Settings
	// limit bounds visits, the files and folders that are looked at, unless it is zero.
	limit, visits int
	// foldCase and composeUnicode say which spellings the file system takes for one name.
	foldCase, composeUnicode bool
	// tracked holds the modes of the index's paths, and trackedDirs the folders that they are in.
	tracked     map[string]Mode
	trackedDirs map[string]bool

	// trackedOnDisk holds what the scan found at the tracked paths.
	trackedOnDisk map[string]fs.DirEntry
	// untracked holds the untracked files and repositories that are not ignored.
	untracked []Entry
	// ignored holds the ignored files and folders, but nothing of what lies in those.
	ignored []string
	// unseen holds what could not be read.
	unseen []Unseen
}

func (r *Repo) newScan(config Settings, items []indexEntry) *treeScan {
	s := &treeScan{
		repo:           r,
		config:         config,
		foldCase:       config.Enabled("core.ignorecase", false),
		composeUnicode: config.Enabled("core.precomposeunicode", false),
		tracked:        map[string]Mode{},
		trackedDirs:    map[string]bool{},
		trackedOnDisk:  map[string]fs.DirEntry{},
	}
	for _, item := range items {
		key := s.key(item.path)
		s.tracked[key] = item.mode
		for dir := path.Dir(key); dir != "." && !s.trackedDirs[dir]; dir = path.Dir(dir) {
			s.trackedDirs[dir] = true
		}
	}
	return s
}

// run scans the part of the working tree that is the workspace. The user's rules and the
// repository's are in force before any .gitignore.
func (s *treeScan) run(ctx context.Context) error {
	userRules, err := s.repo.fileOption(s.config, "core.excludesfile", "ignore")
	if err != nil {
		return err
	}
	repoRules := filepath.Join(s.repo.CommonDir, "info", "exclude")
	rules := ignoreRules{}.withFile(userRules, "", s.foldCase).withFile(repoRules, "", s.foldCase)
	return s.scanDir(ctx, "", rules, false)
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
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.unseen = append(s.unseen, Unseen{Path: path.Clean(dir), Why: whyUnreadable})
	}

	if slices.ContainsFunc(files, isIgnoreFile) {
		rules = rules.withFile(s.repo.fullPath(dir+".gitignore"), dir, s.foldCase)
	}
	for _, file := range files {
		s.visits++
		if s.limit > 0 && s.visits > s.limit {
			return nil
		}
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
	if mode, isTracked := s.tracked[key]; isTracked {
		s.trackedOnDisk[key] = file
		// Only a plain folder in a tracked file's place can hold untracked files.
		if !file.IsDir() || mode == Submodule || s.isRepository(name) {
			return nil
		}
	}

	ignored := dirIgnored || rules.ignores(name, file.IsDir())
	switch {
	case file.IsDir() && s.trackedDirs[key]:
		return s.scanDir(ctx, name+"/", rules, ignored)
	case ignored:
		s.ignored = append(s.ignored, name)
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
