package install

import (
	"bytes"
	"os"

	"github.com/handoff/handoff/pkg/install/internal/settings"
)

// planSettingsRemoval plans to take our server and hooks out of a settings
// file. It narrows the place's uses to those that it removes.
func (j *job) planSettingsRemoval(p *place) error {
	r := j.receipts.of(p)
	file, err := readSettings(p)
	if err != nil {
		if j.mayHoldOurEntries(p, file, err) {
			return err
		}
		return nil
	}

	installed := j.installedUses(file.doc, p)
	if len(installed) == 0 {
		j.receipts.forget(p)
		return nil
	}
	if j.keepIfShared(p) {
		return nil
	}
	if err := j.checkWritable(p, file); err != nil {
		return err
	}

	mustRestore, err := exists(r.Backup)
	if err != nil {
		return err
	}

	p.uses = installed
	content, keepFile, err := j.contentWithoutUs(p, file, r)
	if err != nil {
		return unusableSettings(p, err)
	}

	change := Change{Action: Removed, Diff: j.settingsDiff(p, file.data, content)}
	if mustRestore {
		change.Action = Restored
	}
	j.addStep(p, change, func() error {
		var err error
		if keepFile {
			err = j.writeSettings(p, file, content)
		} else {
			err = deleteSettings(p, file)
		}
		if err != nil || !mustRestore {
			return err
		}
		return os.Remove(r.Backup)
	})
	return nil
}

// contentWithoutUs returns what a file should hold after the uninstall: its
// original bytes if only we have changed it, and otherwise its present ones
// less our entries. keepFile is false if the file should be deleted instead.
func (j *job) contentWithoutUs(p *place, file settingsFile, r *receipt) (content []byte, keepFile bool, err error) {
	if original, ok := r.originalOf(file.data); ok {
		return original, r.Existed, nil
	}

	if err := j.removeEntries(file.doc, p, r); err != nil {
		return nil, false, err
	}
	content = file.doc.Bytes()

	isEmpty := len(bytes.Trim(content, "{} \t\r\n")) == 0
	if !isEmpty || r.Existed {
		return content, true, nil
	}

	// Deleting what a link leads to would break the link.
	info, err := os.Lstat(p.path)
	if err != nil || info.Mode().IsRegular() {
		return nil, false, err
	}
	return content, true, nil
}

// removeEntries takes the server or the hooks for each use of a place out of
// the document, along with the tables that were made only to hold them.
func (j *job) removeEntries(doc *settings.Doc, p *place, r *receipt) error {
	original, err := settings.Parse(p.format(), r.Original)
	if err != nil {
		return err
	}

	for _, u := range p.uses {
		if u.part == Hooks {
			err = j.removeHooks(doc, original, u.client)
		} else {
			err = removeServer(doc, original, u.client, r.Backup)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// deleteIfEmptyAndOurs deletes the table or list at path if it is empty and the
// original document did not have it.
func deleteIfEmptyAndOurs(doc, original *settings.Doc, path ...string) error {
	if original.Has(path...) || !doc.IsEmpty(path...) {
		return nil
	}
	return doc.Delete(path...)
}
