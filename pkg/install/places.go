package install

import (
	"cmp"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// place is a settings file or a skill's folder, with the clients that use it.
// It need not exist yet.
type place struct {
	setup *setup
	// path is the name that the first of its clients knows, and that messages show.
	path string
	// realPath is where links lead from there. It identifies the place.
	realPath string
	uses     []use
}

// use says that one client keeps one part of its set-up in a place.
type use struct {
	client client.Client
	part   Part
	// path is the name that this client knows the place by. A skill's ends in the skill's name.
	path string
	// updateOnly says that the part is kept up to date if it is there, but is not added.
	updateOnly bool
	// isUnwanted says that an install takes the part away.
	isUnwanted bool
	// isOverlay says that the file is one of [client.Hooks.Overlays].
	isOverlay bool
	// isPassedOver says that the client takes the part from another file.
	isPassedOver bool
	// isMarker says that the file is not settings, but the marker of an [client.FirstStart].
	isMarker bool
	// err says why it is not known whether the client reads this file or another.
	err error
}

// passedOver returns the use of a file that the client does not take the part from.
func (u use) passedOver(path string) use {
	u.path = path
	u.updateOnly = true
	u.isPassedOver = true
	u.err = nil
	return u
}

// realPath returns where the use's place really is. Of links to skills, only one to a copy
// that we placed is followed. Any other is itself the place, so its target never changes.
func (u use) realPath() string {
	if u.isFolder() && isAbsent(filepath.Join(u.path, stampName)) {
		return resolveParent(u.path)
	}
	return resolve(u.path)
}

// isFolder reports whether the part is a stamped folder, a skill or an extension, and no entry in settings.
func (u use) isFolder() bool {
	return u.part == Skill || (u.part == Hooks && u.client.Hooks.Shape == client.Extension)
}

func (p *place) isFolder() bool { return p.uses[0].isFolder() }

func (p *place) isMarker() bool { return p.uses[0].isMarker }

func (p *place) isUsedBy(name string) bool { return slices.Contains(p.clients(), name) }

// clients returns the names of the clients that use the place, each once.
func (p *place) clients() []string {
	return lists.AppendNew(nil, lists.Map(p.uses, func(u use) string { return u.client.Name })...)
}

// receipt returns the place's receipt for the caller to change. If there is none, it
// adds an empty one, which [receipts.finish] drops unless it has been filled in.
func (p *place) receipt() *receipt {
	byPath := p.setup.receipts.ByPath
	if byPath[p.realPath] == nil {
		byPath[p.realPath] = &receipt{}
	}
	return byPath[p.realPath]
}

// recordClients notes in the receipts that the place's clients use it.
func (p *place) recordClients() {
	p.receipt().Clients = lists.AppendNew(p.receipt().Clients, p.clients()...)
}

// forget drops the receipt of a place that holds nothing of ours.
func (p *place) forget() { delete(p.setup.receipts.ByPath, p.realPath) }

// inTheWay returns the error for a skill or a server that is [Edited] or [Foreign].
// remedy names the flag or command and what it does, as in "--force replaces".
func (p *place) inTheWay(state State, remedy string) error {
	const format = "%s %s, so it is left alone; %s it and keeps a backup"
	switch {
	case !p.isFolder():
		return message.Refused(codes.ServerForeign, format, p.path, `has another server named "handoff"`, remedy)
	case state == Edited:
		return message.Refused(codes.SkillEdited, format, p.path, "has been edited", remedy)
	default:
		return message.Refused(codes.SkillForeign, format, p.path, "is another's, of the same name", remedy)
	}
}

// findPlace returns the place with that real path, or nil.
func findPlace(places []*place, realPath string) *place {
	return lists.Find(places, func(p *place) bool { return p.realPath == realPath })
}

// places lists where the clients keep their skills and settings. For an uninstall,
// that includes where other variables had put them.
func (s *setup) places(clients ...client.Client) []*place {
	var uses []use
	for _, c := range clients {
		uses = append(uses, s.uses(c)...)
		if s.uninstalling && s.Scope == User {
			uses = append(uses, s.formerUses(c)...)
		}
	}
	return s.group(uses)
}

// group makes one place of the uses whose paths lead to the same file or folder.
func (s *setup) group(uses []use) []*place {
	var places []*place
	for _, u := range uses {
		realPath := u.realPath()
		p := findPlace(places, realPath)
		if p == nil {
			p = &place{setup: s, path: u.path, realPath: realPath}
			places = append(places, p)
		}
		isSame := func(v use) bool { return v.client.Name == u.client.Name && v.part == u.part && v.path == u.path }
		if !slices.ContainsFunc(p.uses, isSame) {
			p.uses = append(p.uses, u)
		}
	}
	return places
}

// placeAt returns the place of a settings file that is only to be read.
func (s *setup) placeAt(path string, c client.Client) *place {
	return &place{setup: s, path: path, realPath: resolve(path), uses: []use{{client: c}}}
}

// uses lists what a client keeps where, with the files that it passes over.
func (s *setup) uses(c client.Client) []use {
	override := cmp.Or(lists.Map(c.MCP.Overrides, s.userPath)...)

	var uses []use
	for _, usual := range s.usualUses(c) {
		chosen := s.choose(usual)
		if usual.part == Server && override != "" && override != usual.path {
			uses = append(uses, use{client: c, part: Server, path: override})
			for i, u := range chosen {
				chosen[i] = u.passedOver(u.path)
			}
		}
		uses = append(uses, chosen...)
	}

	// A marker comes before our entry and goes after it, as the run may be killed between the two.
	marker := use{client: c, part: Server, path: s.userPath(c.FirstStart.Marker), isMarker: true}
	switch {
	case marker.path == "":
		return uses
	case s.uninstalling:
		return append(uses, marker)
	default:
		return slices.Insert(uses, 0, marker)
	}
}

// usualUses lists what a client keeps where if it has no other files to choose from.
func (s *setup) usualUses(c client.Client) []use {
	c.MCP.KeyOptional = c.MCP.KeyOptional && s.Scope == Project

	var uses []use
	names, _ := fs.Glob(s.skills, "*") // Reading embedded files cannot fail.
	for _, folder := range s.skillFolders(c) {
		for _, name := range names {
			uses = append(uses, use{client: c, part: Skill, path: filepath.Join(folder, name)})
		}
	}

	if path := s.pathOf(c.MCP.Place); path != "" {
		uses = append(uses, use{client: c, part: Server, path: path})
	}
	if path := s.userPath(c.MCP.Older); path != "" && !isAbsent(filepath.Dir(path)) {
		uses = append(uses, use{client: c, part: Server, path: path})
	}
	for i, place := range append([]client.Place{c.Hooks.Place}, c.Hooks.Overlays...) {
		hooks := use{client: c, part: Hooks, path: s.pathOf(place), isOverlay: i > 0}
		hooks.updateOnly = slices.Contains(s.receipts.NoHooks[s.scopeKey()], c.Name)
		hooks.isUnwanted = s.NoHooks
		if hooks.path != "" && (!hooks.isOverlay || !isAbsent(hooks.path)) {
			uses = append(uses, hooks)
		}
	}
	return uses
}

// skillFolders lists the folders for a client's skills.
func (s *setup) skillFolders(c client.Client) []string {
	folders := []string{s.pathOf(c.Skills.Place)}
	for _, beside := range c.Skills.Beside {
		folder := s.userPath(beside)
		above := filepath.Dir(folder)
		if folder != "" && (!isAbsent(above) || above == filepath.Dir(s.pathOf(c.MCP.Place))) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// pathOf returns the absolute path that an entry of the clients' table has in
// the scope, or "" if it has none there.
func (s *setup) pathOf(entry client.Place) string {
	var path string
	switch {
	case s.Scope == Project && entry.Project != "":
		path = filepath.Join(s.Dir, filepath.FromSlash(entry.Project))
	case s.Scope == User && (entry.User.Default != "" || s.getenv(entry.User.Var) != ""):
		path = entry.User.PathWith(s.home, s.getenv)
	default:
		return ""
	}
	return absolute(path)
}

// userPath is [setup.pathOf] for a file or folder that only the user's scope has.
func (s *setup) userPath(folder client.Folder) string { return s.pathOf(client.Place{User: folder}) }

// variable is one that was set at an install. It lets an uninstall find what was installed while the
// clients' folders were in other places than they are now. The JSON keys are a stored format.
type variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// recordVariables notes in the receipts the variables that move a client's places.
// An uninstall works out those of earlier releases, which noted none.
func (s *setup) recordVariables(c client.Client) {
	rs := s.receipts
	if s.Scope == User && s.uninstalling {
		for _, path := range slices.Sorted(maps.Keys(rs.ByPath)) {
			if v, ok := s.variableBehind(c, path); ok {
				rs.Variables = lists.AppendNew(rs.Variables, v)
			}
		}
	} else if s.Scope == User {
		for _, name := range c.SetupVars() {
			if value := s.getenv(name); value != "" {
				rs.Variables = lists.AppendNew(rs.Variables, variable{Name: name, Value: absolute(value)})
			}
		}
	}
}

// variableBehind returns the variable that makes a file with a receipt the user's server settings
// of a client, if that is what it holds.
func (s *setup) variableBehind(c client.Client, path string) (variable, bool) {
	usual := c.MCP.User
	end := strings.LastIndex(path, string(filepath.Separator)+filepath.FromSlash(usual.Below))
	if usual.Var == "" || end <= 0 || !s.receipts.ByPath[path].names(c) {
		return variable{}, false
	}
	v := variable{Name: usual.Var, Value: path[:end]}

	// A project's settings name the program without a path. Of a file that cannot be read, only
	// the name tells.
	p := &place{setup: s, path: path, realPath: path}
	file, err := p.readSettings()
	if err != nil {
		return v, c.MCP.Project == "" || !strings.Contains(filepath.ToSlash(path), c.MCP.Project)
	}
	command := file.server(c).ourCommand()
	return v, command != "" && command != serverName
}

// formerUses lists the uses that the receipts know of and that a client had with no variable, or
// with one that was recorded.
func (s *setup) formerUses(c client.Client) []use {
	var uses []use
	for _, v := range append([]variable{{}}, s.receipts.Variables...) {
		if v.Name != "" && !slices.Contains(c.SetupVars(), v.Name) {
			continue
		}
		environment := map[string]string{v.Name: v.Value}
		former := *s
		former.getenv = func(name string) string { return environment[name] }
		for _, u := range former.uses(c) {
			if r := s.receipts.ByPath[u.realPath()]; r != nil && r.names(c) {
				uses = append(uses, u)
			}
		}
	}
	return uses
}
