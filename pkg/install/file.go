package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/pkg/internal/settings"
)

const maxSettings = 64 << 20

// file is a settings file as it was read, and the document that edits go to.
type file struct {
	info fs.FileInfo // nil if there is no file
	data []byte
	doc  *settings.Doc
}

func readSettings(p *place) (f file, err error) {
	f.data, err = readFile(p.real, maxSettings)
	switch {
	case errors.Is(err, durable.ErrTooLarge):
		return f, unusable(p, fmt.Errorf("it is larger than %d MiB", maxSettings>>20))
	case err == nil:
		f.info, err = os.Stat(p.real)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	if f.doc, err = settings.Parse(settings.FormatOf(p.path), f.data); err != nil {
		return f, unusable(p, err)
	}
	return f, nil
}

func unusable(p *place, err error) error {
	return blocked("settings-unreadable", "%s is left alone: %v; mend it and try again, or edit it by hand", p.path, err)
}

// held lists the uses of a place whose part is in the document.
func (j *job) held(doc *settings.Doc, p *place) []use {
	return slices.DeleteFunc(slices.Clone(p.uses), func(u use) bool {
		if u.part == Hooks {
			return len(j.ourHooks(doc, u.client)) == 0
		}
		return j.serverArgv(doc, u.client) == nil
	})
}

func (j *job) addEntries(p *place) error {
	f, err := readSettings(p)
	var held []use
	if err == nil {
		held = j.held(f.doc, p)
	}
	p.uses = slices.DeleteFunc(p.uses, func(u use) bool {
		return !u.wanted && !slices.ContainsFunc(held, func(h use) bool { return h.part == u.part })
	})
	if len(p.uses) == 0 {
		return nil
	} else if err != nil {
		return err
	}
	foreign := slices.ContainsFunc(p.uses, func(u use) bool { return u.part == Server && j.serverState(f.doc, u.client) == Foreign })
	if foreign && !j.Force {
		return foreignServer(p, "--force replaces")
	}
	if err := j.edit(f.doc, p); err != nil {
		return unusable(p, err)
	}
	if err := commented(f, p); err != nil {
		warning := problemAt(p, err)
		warning.Severity = severityWarning
		j.result.Problems = append(j.result.Problems, warning)
	}
	return j.planAddition(p, f, len(held) > 0, foreign)
}

func (j *job) edit(doc *settings.Doc, p *place) error {
	for _, u := range p.uses {
		add := j.addServer
		if u.part == Hooks {
			add = j.addHooks
		}
		if err := add(doc, u.client); err != nil {
			return err
		}
	}
	return nil
}

func commented(f file, p *place) error {
	if c := p.uses[0].client; c.StrictJSON && f.doc.Lenient() {
		return blocked("settings-not-strict", "%s has comments or trailing commas, so %s ignores it; take them out", p.path, c.Title)
	}
	return nil
}

func (j *job) planAddition(p *place, f file, held, foreign bool) error {
	next := f.doc.Bytes()
	changed := !bytes.Equal(next, f.data)
	if err := j.writable(p, f); changed && err != nil {
		return err
	}
	r := j.ledger.receipt(p)
	r.Clients = withNew(r.Clients, p.clients()...)
	j.ledger.Programs = withNew(j.ledger.Programs, j.program())
	if !changed {
		j.plan(p, Unchanged, nil)
		return nil
	}
	action := Updated
	switch now := digest(f.data); {
	case !held:
		action = Added
		*r = receipt{Clients: p.clients(), Existed: f.info != nil, Original: f.data, Written: []string{digest(next)}}
	case slices.Contains(r.Written, now):
		r.Written = []string{now, digest(next)}
	default:
		r.Written = nil
	}
	backup := ""
	if foreign {
		action, backup = Replaced, j.ledger.backupFor(p)
		r.Backup = backup
	}
	change := j.plan(p, action, func() error {
		if foreign {
			if err := writeFile(backup, f.data, 0o600); err != nil {
				return err
			}
		}
		return j.store(p, f, next, true)
	})
	change.Backup, change.Diff = backup, j.diff(p.path, string(f.data), string(next))
	return nil
}

func (j *job) removeEntries(p *place) error {
	f, err := readSettings(p)
	r := j.ledger.receipt(p)
	if err != nil {
		if len(r.Clients) == 0 && !bytes.Contains(f.data, []byte(serverName)) {
			return nil // a broken file that we never touched is not our concern
		}
		return err
	}
	if len(j.held(f.doc, p)) == 0 {
		*r = receipt{}
		return nil
	}
	if j.keptForOthers(p) {
		return nil
	}
	if err := j.writable(p, f); err != nil {
		return err
	}
	p.uses = j.held(f.doc, p)
	action, next, keep := Removed, r.Original, r.Existed
	if !slices.Contains(r.Written, digest(f.data)) {
		if err := j.strip(f.doc, p, r); err != nil {
			return unusable(p, err)
		}
		_, notLink := os.Readlink(p.path)
		next = f.doc.Bytes()
		keep = keep || notLink == nil || len(bytes.Trim(next, "{} \t\r\n")) > 0
	}
	if !keep {
		next = nil
	}
	if exists(r.Backup) {
		action = Restored
	}
	j.plan(p, action, func() error {
		err := j.store(p, f, next, keep)
		if err == nil && action == Restored {
			err = os.Remove(r.Backup)
		}
		return err
	}).Diff = j.diff(p.path, string(f.data), string(next))
	return nil
}

// strip takes our entries out of a file that others have changed too.
func (j *job) strip(doc *settings.Doc, p *place, r *receipt) error {
	original, err := settings.Parse(settings.FormatOf(p.path), r.Original)
	if err != nil {
		return err
	}
	// prune removes a table that we made, once nothing is in it.
	prune := func(path ...string) error {
		if _, theirs := original.Get(path...); theirs || !doc.Hollow(path...) {
			return nil
		}
		return doc.Delete(path...)
	}
	for _, u := range p.uses {
		if u.part == Server {
			err = errors.Join(err, removeServer(doc, u.client, r.Backup), prune(u.client.MCP.Key))
			continue
		}
		err = errors.Join(err, j.removeHooks(doc, u.client, prune))
		// Hooks that were added since may need the version that we put in.
		_, versioned := original.Get("version")
		before, _ := original.Get("hooks")
		if now, _ := doc.Get("hooks"); u.client.Hooks.Shape != agent.Nested && !versioned && reflect.DeepEqual(now, before) {
			err = errors.Join(err, doc.Delete("version"))
		}
	}
	return err
}

func (j *job) writable(p *place, f file) error {
	if f.info != nil && f.info.Mode()&0o200 == 0 && !j.Force {
		return blocked("settings-read-only", "%s is left alone: it is read-only; pass --force, or edit it by hand", p.path)
	}
	return j.confine(p)
}

// store writes a file, or removes it if keep is false. Clients rewrite their
// settings while they run and take no lock of ours, so it looks once more first.
func (j *job) store(p *place, f file, data []byte, keep bool) error {
	if now, _ := readFile(p.real, maxSettings); !bytes.Equal(now, f.data) {
		return blocked("settings-busy", "%s is left alone: another program changed it just now; try again", p.path)
	}
	switch {
	case !keep:
		return os.Remove(p.real)
	case f.info != nil:
		return writeFile(p.real, data, f.info.Mode().Perm())
	case j.Scope == User:
		return writeFile(p.real, data, 0o600) // clients add secrets later
	}
	return writeFile(p.real, data, 0o644)
}

// snippet returns the file as it would be with only our entries in it.
func (j *job) snippet(p *place) string {
	doc, err := settings.Parse(settings.FormatOf(p.path), nil)
	if err != nil || j.edit(doc, p) != nil {
		return ""
	}
	return string(doc.Bytes())
}
