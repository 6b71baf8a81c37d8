package install

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/protocol/codes"
)

// place is a settings file or a skill's folder, with the clients that use it.
// It need not exist yet.
type place struct {
	// path is the name that the first of its clients knows, and that messages show.
	path string
	// realPath is where links lead from there. It identifies the place.
	realPath string
	// skill is the skill's name. It is empty for a settings file.
	skill string
	uses  []use
}

// use says that one client keeps one part of its set-up in a place.
type use struct {
	client agent.Client
	part   Part
	// path is the name that this client knows the place by.
	path string
	// updateOnly says that the part is kept up to date if it is there, but is not added.
	updateOnly bool
}

func (p *place) isSkill() bool { return p.skill != "" }

// clients returns the names of the clients that use the place, each once.
func (p *place) clients() []string {
	var names []string
	for _, u := range p.uses {
		names = appendNew(names, u.client.Name)
	}
	return names
}

// parts returns the parts that the place is used for, each once.
func (p *place) parts() []Part {
	var parts []Part
	for _, u := range p.uses {
		parts = appendNew(parts, u.part)
	}
	return parts
}

// appendNew appends the items that the list lacks.
func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// findPlace returns the place with that real path, or nil.
func findPlace(places []*place, realPath string) *place {
	for _, p := range places {
		if p.realPath == realPath {
			return p
		}
	}
	return nil
}

// places lists where the clients keep their skills and settings in the job's
// scope. Paths that lead to the same file or folder are one place.
func (j *job) places(clients ...agent.Client) []*place {
	var places []*place
	add := func(u use, realPath, skill string) {
		p := findPlace(places, realPath)
		if p == nil {
			p = &place{path: u.path, realPath: realPath, skill: skill}
			places = append(places, p)
		}
		p.uses = append(p.uses, u)
	}

	for _, c := range clients {
		for _, folder := range j.skillFolders(c) {
			for _, name := range j.skillNames() {
				path := filepath.Join(folder, name)
				add(use{client: c, part: Skill, path: path}, realSkillPath(path), name)
			}
		}
		for _, u := range j.settingsUses(c) {
			add(u, resolve(u.path), "")
		}
	}
	return places
}

// skillFolders lists the folders for a client's skills in the job's scope.
func (j *job) skillFolders(c agent.Client) []string {
	folders := []string{j.pathOf(c.Skills.Place)}
	for _, beside := range c.Skills.Beside {
		folder := j.pathOf(agent.Place{User: beside})
		above := filepath.Dir(folder)
		if folder != "" && (!isAbsent(above) || above == filepath.Dir(j.pathOf(c.MCP.Place))) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// settingsUses lists the files for a client's server and hooks in the job's scope.
func (j *job) settingsUses(c agent.Client) []use {
	var uses []use
	add := func(part Part, path string, updateOnly bool) {
		if path != "" {
			uses = append(uses, use{client: c, part: part, path: path, updateOnly: updateOnly})
		}
	}

	// A .jsonc file takes the place of the .json one, which may still hold an entry of ours.
	serverPath := j.pathOf(c.MCP.Place)
	jsoncPath := serverPath + "c"
	hasJSONC := c.MCP.JSONC && !isAbsent(jsoncPath)
	if hasJSONC {
		add(Server, jsoncPath, false)
	}
	add(Server, serverPath, hasJSONC)

	olderPath := j.pathOf(agent.Place{User: c.MCP.Older})
	if olderPath != "" && !isAbsent(filepath.Dir(olderPath)) {
		add(Server, olderPath, false)
	}

	add(Hooks, j.pathOf(c.Hooks.Place), !j.Hooks)
	return uses
}

// pathOf returns the absolute path that an entry of the clients' table has in
// the job's scope, or "" if it has none there.
func (j *job) pathOf(entry agent.Place) string {
	var path string
	switch {
	case j.Scope == Project && entry.Project != "":
		path = filepath.Join(j.Dir, filepath.FromSlash(entry.Project))
	case j.Scope == User && entry.User.Default != "":
		path = entry.User.Path(j.home)
	default:
		return ""
	}
	return absolute(path)
}

// checkInsideProject refuses a project's place that a link leads out of the
// project, unless the job is forced. The link may have come with a clone.
func (j *job) checkInsideProject(p *place) error {
	if j.Scope == User || j.Force {
		return nil
	}
	if strings.HasPrefix(p.realPath, resolve(j.Dir)+string(filepath.Separator)) {
		return nil
	}
	return placeErrorf(codes.OutsideProject,
		"%s is left alone: a link leads from it out of the project, to %s; pass --force if that is meant",
		p.path, p.realPath)
}
