package install

import (
	"slices"

	"github.com/handoff/handoff/pkg/install/internal/settings"
)

// planSettingsInstall plans to add our server and hooks to a settings file, or
// to bring them up to date. It narrows the place's uses to those that it covers.
func (j *job) planSettingsInstall(p *place) error {
	file, err := readSettings(p)
	if err != nil {
		return j.unreadableForInstall(p, file, err)
	}

	installed := j.installedUses(file.doc, p)
	p.uses = usesToInstall(p.uses, installed)
	if len(p.uses) == 0 {
		return nil
	}
	if err := j.keepBareServers(p, file.doc); err != nil {
		return unusableSettings(p, err)
	}
	if len(p.uses) == 0 {
		return nil
	}

	replacesServer := j.hasForeignServer(file.doc, p)
	if replacesServer && !j.Force {
		return foreignServer(p, "--force replaces")
	}
	if err := j.addEntries(file.doc, p); err != nil {
		return unusableSettings(p, err)
	}
	if err := checkStrictJSON(p, file); err != nil {
		j.result.Problems = append(j.result.Problems, newProblem(p, severityWarning, err))
	}

	if !file.edited() {
		j.recordClients(p)
		j.addStep(p, Change{Action: Unchanged}, nil)
		return nil
	}
	if err := j.checkWritable(p, file); err != nil {
		return err
	}

	action := Updated
	if len(installed) == 0 {
		action = Added
		j.receipts.of(p).recordOriginal(file)
	} else {
		j.receipts.of(p).recordUpdate(file)
	}
	if replacesServer {
		action = Replaced
	}
	j.recordClients(p)
	j.planWrite(p, file, action)
	return nil
}

// unreadableForInstall returns the error of [readSettings], unless we have nothing to add to the
// file or to update in it. Such a file may be as broken as it likes.
func (j *job) unreadableForInstall(p *place, file settingsFile, err error) error {
	if wanted := usesToInstall(slices.Clone(p.uses), nil); len(wanted) > 0 {
		p.uses = wanted
		return err
	}
	if j.mayHoldOurEntries(p, file, err) {
		return err
	}
	return nil
}

// usesToInstall drops each use that only asks for an update of a part that is
// not installed.
func usesToInstall(uses, installed []use) []use {
	return slices.DeleteFunc(uses, func(u use) bool {
		partIsInstalled := slices.ContainsFunc(installed, func(other use) bool { return other.part == u.part })
		return u.updateOnly && !partIsInstalled
	})
}

func (j *job) hasForeignServer(doc *settings.Doc, p *place) bool {
	return slices.ContainsFunc(p.uses, func(u use) bool {
		return u.part == Server && j.serverState(doc, u.client) == Foreign
	})
}

// addEntries puts the server or the hooks for each use of a place into the document.
func (j *job) addEntries(doc *settings.Doc, p *place) error {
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

// recordClients notes in the receipts that a settings file's clients use it,
// and which program it runs.
func (j *job) recordClients(p *place) {
	j.receipts.of(p).addClients(p)
	j.receipts.Programs = appendNew(j.receipts.Programs, j.program())
}

// planWrite plans to write a file's edited document. If the action is
// [Replaced], a backup of the file is written first.
func (j *job) planWrite(p *place, file settingsFile, action Action) {
	content := file.doc.Bytes()
	change := Change{Action: action, Diff: j.settingsDiff(p, file.data, content)}
	if action == Replaced {
		change.Backup = j.receipts.newBackupPath(p)
		j.receipts.of(p).Backup = change.Backup
	}

	j.addStep(p, change, func() error {
		if err := backUp(file, change.Backup); err != nil {
			return err
		}
		return j.writeSettings(p, file, content)
	})
}

// snippet returns a place's file as it would be with only our entries in it, or
// "" if they cannot be written.
func (j *job) snippet(p *place) string {
	doc, err := settings.Parse(p.format(), nil)
	if err != nil {
		return ""
	}
	if err := j.addEntries(doc, p); err != nil {
		return ""
	}
	return string(doc.Bytes())
}
