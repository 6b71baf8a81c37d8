package install

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/durable"
)

const (
	// stampName is a file in each skill that we place, with the digest of the
	// others. It arrives with the folder and is committed with it, so it tells an
	// older version from an edited one on any machine, with no receipt.
	stampName = ".installed-by-handoff"
	// maxSkill is far above the size of any skill of ours.
	maxSkill = 4 << 20
)

// files is a skill's content by slash-separated path.
type files map[string]string

// readSkill reads a folder. Line ends are git's to change, and a file manager's
// droppings are no edit.
func readSkill(folder fs.FS) (content files, stamp string, err error) {
	content, size := files{}, int64(0)
	err = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == ".DS_Store" {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if size += info.Size() + 1024; size > maxSkill || !info.Mode().IsRegular() {
			content[path] = "(not read)\n"
			return nil
		}
		data, err := fs.ReadFile(folder, path)
		content[path] = strings.ReplaceAll(string(data), "\r\n", "\n")
		return err
	})
	stamp = content[stampName]
	delete(content, stampName)
	return content, stamp, err
}

func (f files) stamp() string {
	return digest(fmt.Appendf(nil, "%q", map[string]string(f))) + "\n"
}

func (j *job) skillNames() []string {
	var names []string
	entries, _ := fs.ReadDir(j.skills, ".") // embedded
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// skillFolder returns where a skill really is. A link to a copy that we placed
// is followed. Any other link is itself the place, so its target never changes.
func skillFolder(path string) string {
	if exists(filepath.Join(path, stampName)) {
		return resolve(path)
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

// skill is what is at a place, beside what should be.
type skill struct {
	state      State
	have, want files
	stamped    bool
}

func (j *job) inspectSkill(p *place) (s skill, err error) {
	source, _ := fs.Sub(j.skills, p.skill) // the name came from there
	if s.want, _, err = readSkill(source); err != nil {
		return s, err
	}
	if _, err := os.Lstat(p.real); errors.Is(err, fs.ErrNotExist) {
		s.state = Missing
		return s, nil
	} else if err != nil {
		return s, err
	}
	var stamp string
	s.have, stamp, err = readSkill(os.DirFS(p.real))
	switch s.stamped = stamp != ""; {
	case err == nil && maps.Equal(s.have, s.want):
		s.state = Current
	case err == nil && stamp == s.have.stamp():
		s.state = Outdated
	case s.stamped:
		s.state = Edited
	default:
		s.state = Foreign
	}
	return s, nil
}

func (s skill) inTheWay(p *place, remedy string) error {
	if s.state == Edited {
		return blocked("skill-edited", "%s has been edited, so it is left alone; %s it and keeps a backup", p.path, remedy)
	}
	return blocked("skill-foreign", "%s is another skill of the same name, so it is left alone; %s it and keeps a backup", p.path, remedy)
}

func (j *job) addSkill(p *place) error {
	s, err := j.inspectSkill(p)
	if err != nil {
		return err
	}
	r := j.ledger.receipt(p)
	if s.state == Current {
		r.Clients = withNew(r.Clients, p.clients()...)
		j.plan(p, Unchanged, nil)
		return nil
	}
	if err := j.confine(p); err != nil {
		return err
	}
	action, backup := Added, ""
	switch {
	case s.state == Missing:
		r.Clients = nil
	case s.state == Outdated:
		action = Updated
	case !j.Force:
		return s.inTheWay(p, "--force replaces")
	default:
		action, backup = Replaced, j.ledger.backupFor(p)
	}
	if s.state == Foreign {
		r.Backup = backup
	}
	r.Clients = withNew(r.Clients, p.clients()...)
	change := j.plan(p, action, func() error { return placeSkill(p.real, s.want, backup) })
	if change.Backup = backup; action != Added {
		for _, name := range withNew(slices.Sorted(maps.Keys(s.want)), slices.Sorted(maps.Keys(s.have))...) {
			change.Diff += j.diff(filepath.Join(p.path, name), s.have[name], s.want[name])
		}
	}
	return nil
}

// placeSkill builds the folder beside its place, so no client sees half of it.
func placeSkill(path string, content files, backup string) error {
	temp := durable.TempName(path)
	defer os.RemoveAll(temp) //nolint:errcheck // the next run sweeps it
	stamped := maps.Clone(content)
	stamped[stampName] = content.stamp()
	for name, text := range stamped {
		if err := writeFile(filepath.Join(temp, filepath.FromSlash(name)), []byte(text), 0o644); err != nil {
			return err
		}
	}
	if err := takeAway(path, backup); err != nil {
		return err
	}
	return move(temp, path)
}

// takeAway moves a skill to backup, or deletes it if that is empty.
func takeAway(path, backup string) error {
	if backup != "" {
		return move(path, backup)
	}
	return discard(path)
}

func (j *job) removeSkill(p *place) error {
	s, err := j.inspectSkill(p)
	if err != nil {
		return err
	}
	r := j.ledger.receipt(p)
	displaced := exists(r.Backup)
	if s.state == Foreign || s.state == Missing && !displaced {
		*r = receipt{}
		return nil
	}
	if j.keptForOthers(p) {
		return nil
	}
	if s.state == Current && !s.stamped {
		*r = receipt{}
		j.plan(p, Kept, nil).Reason = "another tool put it there, such as `npx skills`"
		return nil
	}
	if err := j.confine(p); err != nil {
		return err
	}
	action, backup := Removed, ""
	if s.state == Edited {
		if !j.Force {
			return s.inTheWay(p, "--force removes")
		}
		backup = j.ledger.backupFor(p)
	}
	if displaced {
		action = Restored
	}
	j.plan(p, action, func() error {
		if err := takeAway(p.real, backup); err != nil {
			return err
		}
		if displaced {
			return move(r.Backup, p.real)
		}
		for _, u := range p.uses {
			_ = os.Remove(u.path) // a link to it, which now leads nowhere
		}
		return nil
	}).Backup = backup
	return nil
}
