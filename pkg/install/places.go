package install

import (
	"path/filepath"
	"slices"

	"github.com/handoff/handoff/pkg/internal/client"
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
	client client.Client
	part   Part
	// path is the name that this client knows the place by.
	path string
	// skill is the skill's name, if the part is one.
	skill string
	// updateOnly says that the part is kept up to date if it is there, but is not added.
	updateOnly bool
	// isPassedOver says that the client takes the part from another file.
	isPassedOver bool
	// isMarker says that the file is not settings, but the marker of an [client.FirstStart].
	isMarker bool
	// err says why it is not known whether the client reads this file or another.
	err error
}

// passedOver returns the use of a file that the client does not take the part from.
func (u use) passedOver(path string) use {
	return use{client: u.client, part: u.part, path: path, updateOnly: true, isPassedOver: true}
}

func (u use) isSame(other use) bool {
	return u.client.Name == other.client.Name && u.part == other.part && u.path == other.path
}

// realPath returns where the use's place really is.
func (u use) realPath() string {
	if u.part == Skill {
		return realSkillPath(u.path)
	}
	return resolve(u.path)
}

func (p *place) isSkill() bool { return p.skill != "" }

func (p *place) isMarker() bool { return p.uses[0].isMarker }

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

// places lists where the clients keep their skills and settings in the job's scope. For an
// uninstall, that includes where other variables had put them.
func (j *job) places(clients ...client.Client) []*place {
	var uses []use
	for _, c := range clients {
		uses = append(uses, j.uses(c)...)
		if j.uninstalling && j.Scope == User {
			uses = append(uses, j.formerUses(c)...)
		}
	}
	return groupUses(uses)
}

// groupUses makes one place of the uses whose paths lead to the same file or folder.
func groupUses(uses []use) []*place {
	var places []*place
	for _, u := range uses {
		realPath := u.realPath()
		p := findPlace(places, realPath)
		if p == nil {
			p = &place{path: u.path, realPath: realPath, skill: u.skill}
			places = append(places, p)
		}
		if !slices.ContainsFunc(p.uses, u.isSame) {
			p.uses = append(p.uses, u)
		}
	}
	return places
}

// uses lists what a client keeps where in the job's scope, with the files that it passes over.
func (j *job) uses(c client.Client) []use {
	override := j.overridingFile(c)

	var uses []use
	for _, usual := range j.usualUses(c) {
		chosen := j.choose(usual)
		if usual.part == Server && override != "" && override != usual.path {
			uses = append(uses, use{client: c, part: Server, path: override})
			for i, u := range chosen {
				chosen[i] = u.passedOver(u.path)
			}
		}
		uses = append(uses, chosen...)
	}

	// A marker comes before our entry and goes after it, as the run may be killed between the two.
	marker := use{client: c, part: Server, path: j.userPath(c.FirstStart.Marker), isMarker: true}
	switch {
	case marker.path == "":
		return uses
	case j.uninstalling:
		return append(uses, marker)
	default:
		return slices.Insert(uses, 0, marker)
	}
}

// overridingFile returns the file for a client's server that a variable names, or "".
func (j *job) overridingFile(c client.Client) string {
	for _, override := range c.MCP.Overrides {
		if path := j.userPath(override); path != "" {
			return path
		}
	}
	return ""
}

// usualUses lists what a client keeps where if it has no other files to choose from.
func (j *job) usualUses(c client.Client) []use {
	c.MCP.KeyOptional = c.MCP.KeyOptional && j.Scope == Project

	var uses []use
	for _, folder := range j.skillFolders(c) {
		for _, name := range j.skillNames() {
			uses = append(uses, use{client: c, part: Skill, path: filepath.Join(folder, name), skill: name})
		}
	}

	if path := j.pathOf(c.MCP.Place); path != "" {
		uses = append(uses, use{client: c, part: Server, path: path})
	}
	if path := j.userPath(c.MCP.Older); path != "" && !isAbsent(filepath.Dir(path)) {
		uses = append(uses, use{client: c, part: Server, path: path})
	}
	if path := j.pathOf(c.Hooks.Place); path != "" {
		uses = append(uses, use{client: c, part: Hooks, path: path, updateOnly: !j.Hooks})
	}
	return uses
}

// skillFolders lists the folders for a client's skills in the job's scope.
func (j *job) skillFolders(c client.Client) []string {
	folders := []string{j.pathOf(c.Skills.Place)}
	for _, beside := range c.Skills.Beside {
		folder := j.userPath(beside)
		above := filepath.Dir(folder)
		if folder != "" && (!isAbsent(above) || above == filepath.Dir(j.pathOf(c.MCP.Place))) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// pathOf returns the absolute path that an entry of the clients' table has in
// the job's scope, or "" if it has none there.
func (j *job) pathOf(entry client.Place) string {
	var path string
	switch {
	case j.Scope == Project && entry.Project != "":
		path = filepath.Join(j.Dir, filepath.FromSlash(entry.Project))
	case j.Scope == User && (entry.User.Default != "" || j.getenv(entry.User.Var) != ""):
		path = entry.User.PathWith(j.home, j.getenv)
	default:
		return ""
	}
	return absolute(path)
}

// userPath is [job.pathOf] for a file or folder that only the user's scope has.
func (j *job) userPath(folder client.Folder) string { return j.pathOf(client.Place{User: folder}) }

// checkInsideProject refuses a project's place that a link leads out of the
// project, unless the job is forced. The link may have come with a clone.
func (j *job) checkInsideProject(p *place) error {
	if j.Scope == User || j.Force {
		return nil
	}
	if isBelow(p.realPath, resolve(j.Dir)) {
		return nil
	}
	return placeErrorf(codes.OutsideProject,
		"%s is left alone: a link leads from it out of the project, to %s; pass --force if that is meant",
		p.path, p.realPath)
}
