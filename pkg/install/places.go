package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/agent"
)

// place is a settings file or a skill's folder, with the clients that use it.
type place struct {
	// path is the name that the first client knows; real is where links lead.
	path, real string
	skill      string // the skill's name; empty for a settings file
	uses       []use
}

// use is one client's part in a place.
type use struct {
	client agent.Client
	part   Part
	path   string
	// wanted says to add the part. Otherwise it is only kept up to date.
	wanted bool
}

func (p *place) clients() []string {
	var names []string
	for _, u := range p.uses {
		names = withNew(names, u.client.Name)
	}
	return names
}

func (p *place) parts() []Part {
	var parts []Part
	for _, u := range p.uses {
		parts = withNew(parts, u.part)
	}
	return parts
}

// withNew appends the items that the list lacks.
func withNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// locate returns a place's path in the job's scope, or "" if it has none there.
func (j *job) locate(p agent.Place) (path string) {
	switch {
	case j.Scope == Project && p.Project != "":
		path, _ = filepath.Abs(filepath.Join(j.Dir, filepath.FromSlash(p.Project)))
	case j.Scope == User && p.User.Default != "":
		path, _ = filepath.Abs(p.User.Path(j.home))
	}
	return path
}

// places lists where the clients keep what we give them. Paths that lead to the
// same file are one place.
func (j *job) places(clients []agent.Client) []*place {
	var places []*place
	add := func(skill, target string, u use) {
		i := slices.IndexFunc(places, func(p *place) bool { return p.real == target })
		if i < 0 {
			i, places = len(places), append(places, &place{path: u.path, real: target, skill: skill})
		}
		places[i].uses = append(places[i].uses, u)
	}
	for _, c := range clients {
		for _, name := range j.skillNames() {
			path := filepath.Join(j.locate(c.Skills.Place), name)
			add(name, skillFolder(path), use{c, Skill, path, true})
		}
		for _, u := range j.settingsOf(c) {
			add("", resolve(u.path), u)
		}
	}
	return places
}

func (j *job) settingsOf(c agent.Client) []use {
	server := j.locate(c.MCP.Place)
	uses := []use{{c, Server, server, true}}
	if c.MCP.JSONC && exists(server+"c") {
		uses = []use{{c, Server, server + "c", true}, {c, Server, server, false}}
	}
	if older := j.locate(agent.Place{User: c.MCP.Older}); older != "" && exists(filepath.Dir(older)) {
		uses = append(uses, use{c, Server, older, true})
	}
	uses = append(uses, use{c, Hooks, j.locate(c.Hooks.Place), j.Hooks})
	return slices.DeleteFunc(uses, func(u use) bool { return u.path == "" })
}

// found reports whether a client shows on this machine.
func found(c agent.Client, home string) bool {
	return exists(c.Dir.Path(home)) || exists(c.MCP.User.Path(home)) ||
		c.MCP.Older.Default != "" && exists(filepath.Dir(c.MCP.Older.Path(home))) ||
		onPath(c.Command) != ""
}

// confine refuses a place that a link leads out of the project, because the
// link may have come with a clone.
func (j *job) confine(p *place) error {
	if j.Scope == User || j.Force || strings.HasPrefix(p.real, resolve(j.Dir)+string(filepath.Separator)) {
		return nil
	}
	return blocked("outside-project", "%s is left alone: a link leads from it out of the project, to %s; pass --force if that is meant", p.path, p.real)
}

// keptForOthers plans to leave a place that clients outside this job still use.
// A clone comes with no receipts, so a client's own settings are evidence too.
func (j *job) keptForOthers(p *place) bool {
	r := j.ledger.receipt(p)
	others := slices.DeleteFunc(slices.Clone(r.Clients), func(name string) bool { return slices.Contains(p.clients(), name) })
	var titles []string
	for _, c := range agent.All() {
		if slices.Contains(others, c.Name) || !slices.Contains(p.clients(), c.Name) && j.reliesOn(c, p) {
			titles = append(titles, c.Title)
		}
	}
	if len(titles) > 0 {
		r.Clients = others
		j.plan(p, Kept, nil).Reason = "still used by " + strings.Join(titles, ", ")
	}
	return len(titles) > 0
}

func (j *job) reliesOn(c agent.Client, shared *place) bool {
	places := j.places([]agent.Client{c})
	if !slices.ContainsFunc(places, func(p *place) bool { return p.real == shared.real }) {
		return false
	}
	leaving := j.places(j.clients)
	return slices.ContainsFunc(places, func(p *place) bool {
		owners := j.ledger.receipt(p).Clients
		if p.skill != "" || len(owners) > 0 && !slices.Contains(owners, c.Name) ||
			slices.ContainsFunc(leaving, func(l *place) bool { return l.real == p.real }) {
			return false
		}
		f, err := readSettings(p)
		return err == nil && len(j.held(f.doc, p)) > 0
	})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// resolve follows every link in a path, also one whose target is yet to be made.
func resolve(path string) string {
	path, _ = filepath.Abs(path)
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		return target
	}
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return path // reading it will say what is wrong
	}
	for range 40 {
		path = filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
		if target, err = os.Readlink(path); err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return path
}
