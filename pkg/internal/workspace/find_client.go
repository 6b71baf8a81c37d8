package workspace

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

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
	if err == nil && isTop(l.Root) {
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
		if projects := projectsOf(folders); len(projects) > 0 {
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

// projectsOf returns the workspaces that absolute folders lie in, by their roots.
func projectsOf(folders []string) map[string]Location {
	projects := map[string]Location{}
	for _, folder := range folders {
		if l, err := findFrom(folder, ""); err == nil && filepath.IsAbs(fsutil.Native(folder)) {
			projects[l.Root] = l
		}
	}
	return projects
}

// choose picks among a client's open projects: the only one, the one that a slug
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
