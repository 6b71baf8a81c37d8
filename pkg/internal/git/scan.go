package git

import (
	"context"
	"errors"
	"fmt"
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
	scope
	// limit bounds visits, the files and folders that are looked at, unless it is zero.
	limit, visits int
	// foldCase and composeUnicode say which spellings the file system takes for one name.
	foldCase, composeUnicode bool
	// tracked holds the modes of the index's paths, and trackedDirs the folders that they are in.
	tracked     map[string]Mode
	trackedDirs map[string]bool

	// trackedOnDisk holds what the scan found at the tracked paths.
	trackedOnDisk map[string]fs.DirEntry
	// found holds the settings, what is untracked, what is ignored and what could not be read.
	found *Status
}

func newScan(within scope, config Settings, items []indexEntry) *treeScan {
	s := &treeScan{
		scope:          within,
		foldCase:       config.Enabled("core.ignorecase", false),
		composeUnicode: config.Enabled("core.precomposeunicode", false),
		tracked:        map[string]Mode{},
		trackedDirs:    map[string]bool{},
		trackedOnDisk:  map[string]fs.DirEntry{},
		found:          &Status{Settings: config},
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
	userRules, err := s.fileOption(s.found.Settings, "core.excludesfile", "ignore")
	if err != nil {
		return err
	}
	repoRules := filepath.Join(s.CommonDir, "info", "exclude")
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
	files, err := os.ReadDir(s.fullPath(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.found.Unseen = append(s.found.Unseen, Unseen{Path: path.Clean(dir), Why: whyUnreadable})
	}

	// Git reads no rules through a link.
	isIgnoreFile := func(file fs.DirEntry) bool { return file.Name() == ".gitignore" && file.Type().IsRegular() }
	if slices.ContainsFunc(files, isIgnoreFile) {
		rules = rules.withFile(s.fullPath(dir+".gitignore"), dir, s.foldCase)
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
	leadsToWorkspace := strings.HasPrefix(s.Prefix, name+"/")
	relevant := leadsToWorkspace || s.covers(name)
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
		s.found.Ignored = append(s.found.Ignored, name)
	case file.IsDir() && s.isRepository(name):
		s.found.Entries = append(s.found.Entries, untrackedEntry(name, true))
	case file.IsDir():
		return s.scanDir(ctx, name+"/", rules, false)
	case file.Type().IsRegular(), file.Type() == fs.ModeSymlink:
		s.found.Entries = append(s.found.Entries, untrackedEntry(name, false))
	}
	return nil
}

func (s *treeScan) isRepository(name string) bool {
	_, err := repoAt(s.fullPath(name))
	return err == nil
}

// maxFolderEntries bounds how many files and folders are looked at in a plain folder.
const maxFolderEntries = 50_000

// plainFolder reads a folder that is no repository as one without any commit, so that
// all its files are untracked. Ignore files count as they would for git.
type plainFolder struct {
	scope
	// engine knows the user's settings.
	engine Reader
}

func (f plainFolder) Status(ctx context.Context) (*Status, error) {
	config, err := f.Settings(ctx)
	if err != nil {
		return nil, err
	}
	scan := newScan(f.scope, config, nil)
	scan.limit = maxFolderEntries
	if err := scan.run(ctx); err != nil {
		return nil, err
	}

	status := scan.found
	status.LacksLinks = !linksByDefault
	if scan.visits > scan.limit {
		why := fmt.Sprintf("has more than %d files and folders outside any repository", scan.limit)
		status.Unseen = append(status.Unseen, Unseen{Path: ".", Why: why})
	}
	f.finish(status)
	return status, nil
}

func (f plainFolder) Settings(ctx context.Context) (Settings, error) { return f.engine.Settings(ctx) }

func (plainFolder) Conversions(context.Context, []string) (map[string]Conversion, error) {
	return nil, nil
}

func (plainFolder) Tracked(context.Context) ([]string, error) { return nil, nil }

func (plainFolder) Resolve(context.Context, string) (string, error) { return "", ErrUnknownCommit }

func (plainFolder) Distance(context.Context, string, string) (behind, ahead int, err error) {
	return 0, 0, nil
}

func (plainFolder) MergeBase(context.Context, string, string) (string, error) { return "", nil }

func (plainFolder) Branches(context.Context) ([]Branch, error) { return nil, nil }

func (plainFolder) Commits(context.Context, string, string) ([]Commit, error) { return nil, nil }

func (plainFolder) Diff(context.Context, string, string) ([]Change, error) { return nil, nil }

func (plainFolder) Tree(context.Context, string, []string) (map[string]Object, error) {
	return map[string]Object{}, nil
}

func (plainFolder) Adding(context.Context, string, string) (string, error) { return "", nil }

func (plainFolder) Header(context.Context, string) (Header, error) { return Header{}, ErrUnknownCommit }

func (plainFolder) Stashes(context.Context) ([]Stash, error) { return nil, nil }

func (plainFolder) Blobs(context.Context, []string, int64, func(string, []byte)) error { return nil }

func (plainFolder) CleanedIDs(context.Context, []string) map[string]string { return nil }
