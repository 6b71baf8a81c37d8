// Package workspace is a project's folder with its repositories. [Find] gives its [Location], which says
// what a path means in it. A [Checkout] opens it for one call, and surveys its repositories. The paths that
// a snapshot's notes name are its keys: [KeysAtWrite] and [KeysAtPickup] turn them into files.
package workspace

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Location is where a workspace is, and where its user stands. All three paths
// are as [RealDir] gives them.
type Location struct {
	Root string
	// Start is the folder that relative paths are taken from.
	Start string
	// Home is empty if the user has no home folder.
	Home string
	// Confined says that the caller is not at the keyboard, and so may name only
	// files that are in a store.
	Confined bool
	// Named says that the caller gave the workspace's folder as the project.
	Named bool
}

// At returns the location of another workspace, for the same user.
func (l Location) At(root string) Location {
	l.Root = root
	return l
}

// Enclosing lists the folders above a repository's top that may be workspaces too, nearest first.
func (l Location) Enclosing() (roots []string) {
	if l.Root == l.Home || !exists(filepath.Join(l.Root, ".git")) {
		return nil
	}
	for dir := filepath.Dir(l.Root); !fsutil.IsTop(dir) && dir != l.Home; dir = filepath.Dir(dir) {
		if exists(StoreOf(dir)) || exists(filepath.Join(dir, ".git")) {
			roots = append(roots, dir)
		}
	}
	return roots
}

// StoreDir returns the path of the store, which may not exist.
func (l Location) StoreDir() string { return StoreOf(l.Root) }

// Slug returns a short name for the workspace: its folder's name and a hash of its path.
func (l Location) Slug() string { return filepath.Base(l.Root) + "-" + shortHash(l.Root) }

// shortHash returns six hexadecimal digits that stand for a path. Slugs and the
// vault's folder names hold them, so they must never change.
func shortHash(path string) string {
	sum := sha1.Sum([]byte(path))
	return hex.EncodeToString(sum[:3])
}

// Abs makes a path absolute. It takes a relative one from Start, and "~/" from Home.
func (l Location) Abs(path string) string { return fsutil.Abs(path, l.Start, l.Home) }

// Join returns the full path of a slash-separated path in the workspace.
func (l Location) Join(path string) string { return filepath.Join(l.Root, filepath.FromSlash(path)) }

// Relative returns a path as seen from the workspace's top, with slashes, and reports whether it lies inside.
func (l Location) Relative(path string) (relative string, inside bool) {
	return fsutil.Inside(l.Root, path)
}

// IsRoot reports whether a path, which may come from a snapshot, leads to Root.
func (l Location) IsRoot(path string) bool {
	// Looking such a path up could reach a network share.
	path = fsutil.Native(path)
	if strings.HasPrefix(filepath.ToSlash(path), "//") {
		return path == l.Root
	}
	if !filepath.IsAbs(path) && !strings.HasPrefix(path, "~") {
		return false
	}
	dir, err := RealDir(l.Abs(path))
	return err == nil && dir == l.Root
}

// ThroughRoot rewrites an absolute path that reaches the workspace in another spelling or through
// a link, as one under /tmp does on macOS, so that it starts with Root. It returns any other path as it is.
func (l Location) ThroughRoot(path string) string {
	full := filepath.Clean(fsutil.Native(path))
	if _, inside := l.Relative(path); inside || !filepath.IsAbs(full) {
		return path
	}
	if dir := lists.Find(fsutil.Upward(full), l.IsRoot); dir != "" {
		return filepath.Join(l.Root, strings.TrimPrefix(full, dir))
	}
	return path
}

// RealDir returns the absolute path of a folder, with links resolved, as the disk spells it.
// The empty path stands for the current folder.
func RealDir(dir string) (string, error) {
	dir, err := filepath.Abs(fsutil.Native(dir))
	if err != nil {
		return "", err
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}

	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", dir)
	}
	return fsutil.OnDisk(dir), nil
}

// StoreOf returns the path of a workspace's store.
func StoreOf(root string) string {
	return filepath.Join(root, filepath.FromSlash(protocol.StoreDir))
}

// RootOf returns the workspace whose store is dir. It reports false if dir is not named like a store.
func RootOf(dir string) (root string, ok bool) {
	root = filepath.Dir(filepath.Dir(dir))
	return root, StoreOf(root) == dir
}

// Search says how to find a workspace. Its fields are those of handoff.OpenOptions.
type Search struct {
	Dir      string
	Project  string
	Confined bool
}

// Find returns the workspace of the query's Project if that is a folder, else the
// one that the environment names, else the one that Dir lies in. It creates nothing.
func Find(q Search) (Location, error) {
	l := Location{Start: q.Dir, Confined: q.Confined}
	if home, err := os.UserHomeDir(); err == nil {
		l.Home, _ = RealDir(home)
	}
	if q.Project != "" {
		if dir, err := RealDir(l.Abs(q.Project)); err == nil {
			l.Start = dir
			l.Named = true
			return l.At(l.enclosingRoot()), nil
		}
	}

	start, err := RealDir(l.Start)
	if err != nil {
		return l, message.NotFound(codes.NoProject, "the folder to start in cannot be opened: %w", err)
	}
	l.Start = start

	fromEnv := rootFromEnvironment()
	if fromEnv == "" {
		l.Root = l.enclosingRoot()
	} else if l.Root, err = RealDir(l.Abs(fromEnv)); err != nil {
		return l, message.NotFound(codes.NoProject,
			"HANDOFF_PROJECT_ROOT or PASSOFF_PROJECT_ROOT names no folder (%w)", err).
			WithRemedy("correct or unset it")
	}

	if q.Project != "" && q.Project != l.Slug() {
		return l, message.NotFound(codes.NoProject, "project %s is neither a folder nor this workspace's slug, %s",
			message.Code(q.Project), l.Slug()).
			WithRemedy("give the project's path")
	}
	if q.Confined && fromEnv == "" && (l.Root == l.Home || fsutil.IsTop(l.Root)) {
		return l, notAProject(l.Root)
	}
	return l, nil
}

func notAProject(root string) error {
	return message.Usage(codes.NoProject, "%s is not a project", root).
		WithRemedy("give the project's absolute path as `project`")
}

func rootFromEnvironment() string {
	return cmp.Or(os.Getenv("HANDOFF_PROJECT_ROOT"), os.Getenv("PASSOFF_PROJECT_ROOT"))
}

// enclosingRoot returns the nearest folder from Start upward that holds .git or a
// store, or else Start. The home folder, and a store at the file system's root,
// count only for someone who stands there: they would capture every folder below.
func (l Location) enclosingRoot() string {
	for _, dir := range fsutil.Upward(l.Start) {
		if dir == l.Home {
			break
		}
		if exists(filepath.Join(dir, ".git")) || (!fsutil.IsTop(dir) && exists(StoreOf(dir))) {
			return dir
		}
	}
	return l.Start
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// ClientSearch says how to find the workspace for a client's call to a server. Its
// fields are those of handoff.ClientOptions.
type ClientSearch struct {
	Project      string
	Default      string
	OpenFolders  func() ([]string, error)
	OtherFolders []string
}

// FindForClient returns a confined location, and never one at the file system's root.
func FindForClient(q ClientSearch) (Location, error) {
	l, err := q.find()
	l.Named = l.Named && q.Project != ""
	if err == nil && fsutil.IsTop(l.Root) {
		return l, notAProject(l.Root)
	}
	return l, err
}

func (q ClientSearch) find() (Location, error) {
	if q.Default != "" && q.Project == "" {
		return Find(Search{Project: q.Default, Confined: true})
	}
	if q.Default != "" || filepath.IsAbs(fsutil.Native(q.Project)) || rootFromEnvironment() != "" {
		return Find(Search{Dir: q.Default, Project: q.Project, Confined: true})
	}

	var open []string
	if q.OpenFolders != nil {
		var err error
		if open, err = q.OpenFolders(); err != nil {
			return Location{}, err
		}
	}
	clues := append([][]string{open}, client.ServerProjects()...)
	if _, err := findFrom("", ""); err != nil {
		clues = append(clues, q.OtherFolders)
	}
	for _, folders := range clues {
		projects := map[string]Location{}
		for _, folder := range folders {
			if l, err := findFrom(folder, ""); err == nil && filepath.IsAbs(fsutil.Native(folder)) {
				projects[l.Root] = l
			}
		}
		if len(projects) > 0 {
			return choose(projects, q.Project)
		}
	}
	return findFrom("", q.Project)
}

// findFrom refuses the home folder also where a model calls it ".".
func findFrom(dir, project string) (Location, error) {
	if filepath.Clean(project) == "." {
		project = ""
	}
	return Find(Search{Dir: dir, Project: project, Confined: true})
}

// choose picks among a client's open projects, given by their roots: the only one, the one that a slug
// names, or the one that the server was started in. It never guesses.
func choose(projects map[string]Location, project string) (Location, error) {
	for _, l := range projects {
		if len(projects) == 1 || project == l.Slug() {
			return findFrom(l.Start, project)
		}
	}
	if here, err := findFrom("", ""); err == nil {
		if l, isOpen := projects[here.Root]; isOpen {
			return findFrom(l.Start, project)
		}
	}

	roots := slices.Sorted(maps.Keys(projects))
	return Location{}, message.Usage(codes.NoProject, "several projects are open (%s)", strings.Join(roots, ", ")).
		WithRemedy("give the absolute path of the right one as `project`")
}
