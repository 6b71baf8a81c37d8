package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/handoff/handoff/pkg/install/internal/settings"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/protocol/codes"
)

// settingsFile is a settings file as it was read, and the document that edits go to.
type settingsFile struct {
	// info is nil if there is no file.
	info fs.FileInfo
	// data is the content as it was read. Edits do not change it.
	data []byte
	// outline stands for data, if that is too large to be copied into the receipts.
	outline []byte
	doc     *settings.Doc
}

// readSettings reads and parses a place's file. One that does not exist is an
// empty document. If the file cannot be parsed, its data comes with the error.
func readSettings(p *place) (settingsFile, error) { return readSettingsAs(p.format(), p) }

func readSettingsAs(format settings.Format, p *place) (settingsFile, error) {
	file, err := readWithInfo(p.realPath)
	if errors.Is(err, fsutil.ErrTooLarge) {
		return file, unusableSettings(p, fmt.Errorf("it is larger than %d MiB", maxFileMiB))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}

	file.doc, err = settings.Parse(format, file.data)
	if err != nil {
		return file, unusableSettings(p, err)
	}
	if outline, whole := file.doc.Outline(); !whole {
		file.outline = outline
	}
	return file, nil
}

func readWithInfo(path string) (settingsFile, error) {
	data, err := readFile(path)
	if err != nil {
		return settingsFile{}, err
	}
	info, err := os.Stat(path)
	return settingsFile{info: info, data: data}, err
}

// format goes by the name that the client knows, as a link's target may have any name.
func (p *place) format() settings.Format { return settings.FormatOf(p.path) }

func (f settingsFile) exists() bool { return f.info != nil }

// edited reports whether the document now differs from what was read.
func (f settingsFile) edited() bool { return !bytes.Equal(f.doc.Bytes(), f.data) }

// unusableSettings returns the error for a file that cannot be parsed or edited.
func unusableSettings(p *place, reason error) error {
	return placeErrorf(codes.SettingsUnreadable,
		"%s is left alone: %v; mend it and try again, or edit it by hand", p.path, reason)
}

// checkStrictJSON returns an error if the place's first client would ignore the
// file for its comments or trailing commas.
func checkStrictJSON(p *place, file settingsFile) error {
	client := p.uses[0].client
	if !client.StrictJSON || !file.doc.IsLenientJSON() {
		return nil
	}
	return placeErrorf(codes.SettingsNotStrict,
		"%s has comments or trailing commas, so %s ignores it; take them out", p.path, client.Title)
}

// checkWritable refuses a file that is read-only or lies outside the project,
// unless the job is forced.
func (j *job) checkWritable(p *place, file settingsFile) error {
	const ownerWrite = 0o200
	readOnly := file.exists() && file.info.Mode()&ownerWrite == 0
	if readOnly && !j.Force {
		return placeErrorf(codes.SettingsReadOnly,
			"%s is left alone: it is read-only; pass --force, or edit it by hand", p.path)
	}
	return j.checkInsideProject(p)
}

// checkUnchanged refuses a file that has changed since it was read. Clients
// rewrite their settings while they run, and take no lock of ours.
func checkUnchanged(p *place, file settingsFile) error {
	now, err := digestOfFile(p.realPath)
	if err != nil || now == digest(file.data) {
		return err
	}
	return placeErrorf(codes.SettingsBusy, "%s is left alone: another program changed it just now; try again", p.path)
}

// writeSettings gives a file new content, unless it has changed since it was
// read. An existing file keeps its permissions and its other names.
func (j *job) writeSettings(p *place, file settingsFile, content []byte) error {
	if err := checkUnchanged(p, file); err != nil {
		return err
	}

	if !file.exists() && j.Scope == User {
		return writeFile(p.realPath, content, privateFileMode) // Clients add secrets later.
	}
	if !file.exists() {
		return writeFile(p.realPath, content, publicFileMode)
	}

	hardLinked, err := isHardLinked(p.realPath)
	if err != nil {
		return err
	}
	if hardLinked {
		return j.receipts.rewriteInPlace(rewrite{Path: p.realPath, Old: file.data, New: content})
	}
	return writeFile(p.realPath, content, file.info.Mode().Perm())
}

// backUp writes a file's content as it was read to backup, unless that is empty.
func backUp(file settingsFile, backup string) error {
	if backup == "" {
		return nil
	}
	return writeFile(backup, file.data, privateFileMode)
}

// deleteSettings removes a file, unless it has changed since it was read.
func deleteSettings(p *place, file settingsFile) error {
	if err := checkUnchanged(p, file); err != nil {
		return err
	}
	return os.Remove(p.realPath)
}

// mayHoldOurEntries reports whether a file for which [readSettings] has failed may hold anything
// of ours. One whose content is unknown may.
func (j *job) mayHoldOurEntries(p *place, file settingsFile, err error) bool {
	switch {
	case isAbsent(p.realPath):
		return false
	case len(j.receipts.of(p).Clients) > 0:
		return true
	case file.exists():
		// In UTF-16, each of the name's letters has a zero byte beside it.
		return bytes.Contains(bytes.ReplaceAll(file.data, []byte{0}, nil), []byte(serverName))
	default:
		return !errors.Is(err, fsutil.ErrNotRegular)
	}
}

// installedUses lists the uses of a place whose part is in the document.
func (j *job) installedUses(doc *settings.Doc, p *place) []use {
	var installed []use
	for _, u := range p.uses {
		if j.isInstalled(doc, u) {
			installed = append(installed, u)
		}
	}
	return installed
}

func (j *job) isInstalled(doc *settings.Doc, u use) bool {
	if u.part == Hooks {
		return len(j.ourHooks(doc, u.client)) > 0
	}
	_, ours := j.serverProgram(doc, u.client)
	return ours
}
