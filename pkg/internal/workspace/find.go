package workspace

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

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

	l, err := l.withDefaultRoot()
	if err != nil {
		return l, err
	}
	if q.Project != "" && q.Project != l.Slug() {
		return l, message.NotFound(codes.NoProject, "project %s is neither a folder nor this workspace's slug, %s",
			message.Code(q.Project), l.Slug()).
			WithRemedy("give the project's path")
	}
	if q.Confined && rootFromEnvironment() == "" && (l.Root == l.Home || isTop(l.Root)) {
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

// withDefaultRoot resolves Start, and sets the root that counts when no project is named.
func (l Location) withDefaultRoot() (Location, error) {
	start, err := RealDir(l.Start)
	if err != nil {
		return l, message.NotFound(codes.NoProject, "the folder to start in cannot be opened: %w", err)
	}
	l.Start = start

	named := rootFromEnvironment()
	if named == "" {
		return l.At(l.enclosingRoot()), nil
	}
	root, err := RealDir(l.Abs(named))
	if err != nil {
		return l, message.NotFound(codes.NoProject,
			"HANDOFF_PROJECT_ROOT or PASSOFF_PROJECT_ROOT names no folder (%w)", err).
			WithRemedy("correct or unset it")
	}
	return l.At(root), nil
}

// enclosingRoot returns the nearest folder from Start upward that holds .git or a
// store, or else Start. The home folder, and a store at the file system's root,
// count only for someone who stands there: they would capture every folder below.
func (l Location) enclosingRoot() string {
	for dir := l.Start; dir != l.Home; dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			return dir
		}
		if isTop(dir) {
			break
		}
		if exists(StoreOf(dir)) {
			return dir
		}
	}
	return l.Start
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
