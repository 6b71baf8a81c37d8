package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/install/internal/settings"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// settingsFile is a place's settings as they were read, and the document that edits go to.
type settingsFile struct {
	*place
	// info is nil if there is no file.
	info fs.FileInfo
	// data is the content as it was read. Edits do not change it.
	data []byte
	// outline stands for data, if that is too large to be copied into the receipts.
	outline []byte
	doc     *settings.Doc
}

// readSettings reads and parses the place's file. One that does not exist is an
// empty document. If the file cannot be parsed, its data comes with the error.
// The format goes by the name that the client knows, as a link's target may have any name.
func (p *place) readSettings() (settingsFile, error) { return p.readSettingsAs(p.path) }

func (p *place) readSettingsAs(name string) (file settingsFile, err error) {
	file.place = p
	if file.data, err = readFile(p.realPath); err == nil {
		file.info, err = os.Stat(p.realPath)
	}
	if errors.Is(err, fsutil.ErrTooLarge) {
		return file, file.unusable(fmt.Errorf("it is larger than %d MiB", maxFileMiB))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}

	if file.doc, err = settings.Parse(name, file.data); err != nil {
		return file, file.unusable(err)
	}
	file.outline = file.doc.Outline()
	return file, nil
}

// snippet returns the place's file as it would be with only our entries in it.
func (p *place) snippet() string {
	doc, _ := settings.Parse(p.path, nil) // An empty file takes any entry.
	_ = settingsFile{place: p, doc: doc}.add(p.uses...)
	return string(doc.Bytes())
}

func (f settingsFile) exists() bool { return f.info != nil }

// edited reports whether the document now differs from what was read.
func (f settingsFile) edited() bool { return !bytes.Equal(f.doc.Bytes(), f.data) }

// unusable returns the error for a file that cannot be parsed or edited, or nil if there is no reason.
func (f settingsFile) unusable(reason error) error {
	if reason == nil {
		return nil
	}
	return message.Refused(codes.SettingsUnreadable,
		"%s is left alone: %v; mend it and try again, or edit it by hand", f.path, reason)
}

// unlessUnrelated returns the error of [place.readSettings], or nil if the file surely holds
// nothing of ours. One whose content is unknown may.
func (f settingsFile) unlessUnrelated(err error) error {
	mayHoldOurs := !errors.Is(err, fsutil.ErrNotRegular)
	if f.exists() {
		// In UTF-16, each of the name's letters has a zero byte beside it.
		mayHoldOurs = bytes.Contains(bytes.ReplaceAll(f.data, []byte{0}, nil), []byte(serverName))
	}
	if isAbsent(f.realPath) || (!mayHoldOurs && len(f.receipt().Clients) == 0) {
		return nil
	}
	return err
}

// checkStrictJSON returns an error if the place's first client would ignore the
// file for its comments or trailing commas.
func (f settingsFile) checkStrictJSON() error {
	c := f.uses[0].client
	if !c.StrictJSON || !f.doc.IsLenientJSON() {
		return nil
	}
	return message.Refused(codes.SettingsNotStrict,
		"%s has comments or trailing commas, so %s ignores it; take them out", f.path, c.Title)
}

// entries are what one use keeps in a settings file: a [server] or [hooks].
type entries interface {
	// isInstalled reports whether any of ours is there.
	isInstalled() bool
	// add puts ours in, or brings them up to date. What the user has added to them stays.
	add()
	// remove takes ours out, with whatever the original file lacked and is there only for their sake.
	remove(original *settings.Doc)
}

func (f settingsFile) entries(u use) entries {
	if u.part == Hooks {
		return hooks{client: u.client, isOverlay: u.isOverlay, doc: f.doc, setup: f.setup}
	}
	return f.server(u.client)
}

func (f settingsFile) server(c client.Client) server {
	return server{MCP: c.MCP, doc: f.doc, setup: f.setup}
}

// installedUses lists the uses of the place whose part is in the document.
func (f settingsFile) installedUses() []use {
	return slices.DeleteFunc(slices.Clone(f.uses), func(u use) bool { return !f.entries(u).isInstalled() })
}

// add puts the entries of these uses into the document.
func (f settingsFile) add(uses ...use) error {
	for _, u := range uses {
		f.entries(u).add()
	}
	return f.unusable(f.doc.Err())
}

// remove takes a use's entries out of the document. If ours displaced another
// server, that is taken from the backup and put back.
func (f settingsFile) remove(u use, original *settings.Doc) error {
	if path := f.receipt().Backup; u.part == Server && !isAbsent(path) {
		// A backup may be named after a link's target, so its name does not tell its format.
		backup := &place{setup: f.setup, path: path, realPath: path}
		saved, err := backup.readSettingsAs(f.path)
		if err != nil {
			return err
		}
		if theirs := saved.server(u.client).entry(); saved.doc.Has(theirs...) {
			f.doc.Set(f.server(u.client).entry(), saved.doc.Get(theirs...))
			return f.doc.Err()
		}
	}
	f.entries(u).remove(original)
	return f.doc.Err()
}

// removeUnwanted takes out the hooks that are to be left out, from a file that keeps our server.
func (f settingsFile) removeUnwanted(installed []use) error {
	for _, u := range lists.Filter(installed, func(u use) bool { return u.isUnwanted }) {
		original, err := settings.Parse(f.path, f.receipt().Original)
		if err != nil {
			return f.unusable(err)
		}
		f.entries(u).remove(original)
	}
	return f.unusable(f.doc.Err())
}

// without returns what the file should hold after these uses are uninstalled: its
// original bytes if only we have changed it, and otherwise its present ones
// less our entries. keepFile is false if the file should be deleted instead.
func (f settingsFile) without(uses []use) (content []byte, keepFile bool, err error) {
	r := f.receipt()
	if original, ok := r.originalOf(f.data); ok {
		return original, r.Existed, nil
	}

	original, err := settings.Parse(f.path, r.Original)
	if err != nil {
		return nil, false, err
	}
	for _, u := range uses {
		if err := f.remove(u, original); err != nil {
			return nil, false, err
		}
	}
	content = f.doc.Bytes()

	isEmpty := len(bytes.Trim(content, "{} \t\r\n")) == 0
	if !isEmpty || r.Existed {
		return content, true, nil
	}

	// Deleting what a link leads to would break the link.
	info, err := os.Lstat(f.path)
	if err != nil || info.Mode().IsRegular() {
		return nil, false, err
	}
	return content, true, nil
}

// replace gives the file new content, or deletes it if keepFile is false. An existing file keeps
// its permissions and its other names.
func (f settingsFile) replace(content []byte, keepFile bool) error {
	// Clients rewrite their settings while they run, and take no lock of ours.
	switch now, err := digestOfFile(f.realPath); {
	case err != nil:
		return err
	case now != fsutil.Sum(f.data):
		return message.Refused(codes.SettingsBusy,
			"%s is left alone: another program changed it just now; try again", f.path)
	case !keepFile:
		return os.Remove(f.realPath)
	case !f.exists() && f.setup.Scope == User:
		return writeFile(f.realPath, content, privateFileMode) // Clients add secrets later.
	case !f.exists():
		return writeFile(f.realPath, content, publicFileMode)
	}

	hardLinked, err := fsutil.IsHardLinked(f.realPath)
	if err != nil {
		return err
	}
	if hardLinked {
		return rewrite{Path: f.realPath, Old: f.data, New: content}.carryOut(f.setup.receipts.pathOf(rewriteName))
	}
	return writeFile(f.realPath, content, f.info.Mode().Perm())
}

// addSettings plans to add our server and hooks to a settings file, or to bring
// them up to date. It narrows the place's uses to those that it covers.
func (s *step) addSettings() error {
	file, err := s.readSettings()
	if wanted := usesToInstall(s.uses, nil); err != nil && len(wanted) > 0 {
		s.uses = wanted
		return err
	}
	if err != nil {
		return file.unlessUnrelated(err) // With nothing to add or to update, it may be as broken as it likes.
	}

	installed := file.installedUses()
	if err := file.removeUnwanted(installed); err != nil {
		return err
	}
	if s.uses = usesToInstall(s.uses, installed); len(s.uses) > 0 {
		s.keepBareServers(file)
	}
	if len(s.uses) == 0 {
		return nil
	}

	replacesServer := slices.ContainsFunc(s.uses, func(u use) bool {
		return u.part == Server && file.server(u.client).state() == Foreign
	})
	if replacesServer && !s.setup.Force {
		return s.inTheWay(Foreign, "--force replaces")
	}
	if err := file.add(s.uses...); err != nil {
		return err
	}
	if err := file.checkStrictJSON(); err != nil {
		s.problems = append(s.problems, s.problem(severityWarning, err))
	}

	if !file.edited() && len(file.installedUses()) == 0 {
		return nil // an overlay that has none of our events
	}

	s.Action = Unchanged
	if file.edited() {
		if err := s.planEdit(file, len(installed) == 0, replacesServer); err != nil {
			return err
		}
	}
	s.recordClients()
	s.setup.receipts.Programs = lists.AppendNew(s.setup.receipts.Programs, s.setup.command())
	return nil
}

// planEdit plans to write a file's edited document, and records how to undo that.
func (s *step) planEdit(file settingsFile, isFirst, replacesServer bool) error {
	if err := s.checkWritable(file); err != nil {
		return err
	}

	if isFirst {
		s.Action = Added
		s.receipt().recordOriginal(file)
	} else {
		s.Action = Updated
		s.receipt().recordUpdate(file)
	}
	if replacesServer {
		s.Action = Replaced
		s.planBackup()
		s.receipt().Backup = s.Backup
	}
	s.planContent(file, file.doc.Bytes(), true)
	return nil
}

// usesToInstall returns the uses, less those that are unwanted or only ask for an update of a part that is not
// installed.
func usesToInstall(uses, installed []use) []use {
	return slices.DeleteFunc(slices.Clone(uses), func(u use) bool {
		isInstalled := slices.ContainsFunc(installed, func(other use) bool { return other.part == u.part })
		return u.isUnwanted || (u.updateOnly && !isInstalled)
	})
}

// removeSettings plans to take our server and hooks out of a settings file. It
// narrows the place's uses to those that it removes.
func (s *step) removeSettings() error {
	// What keeps this from being told also fails the removal, which says so.
	if h, err := s.findHiding(); err == nil && h != nil && h.owner == mixed {
		s.problems = append(s.problems, s.problem(severityWarning, h.report("")))
	}

	file, err := s.readSettings()
	if err != nil {
		return file.unlessUnrelated(err)
	}
	installed := file.installedUses()
	if len(installed) == 0 {
		s.forget()
		return nil
	}
	if s.keepIfShared() {
		return nil
	}
	if err := s.checkWritable(file); err != nil {
		return err
	}
	if s.Action, err = s.removal(); err != nil {
		return err
	}

	s.uses = installed
	content, keepFile, err := file.without(installed)
	if err != nil {
		return file.unusable(err)
	}
	s.planContent(file, content, keepFile)
	return nil
}

// checkWritable refuses a file that is read-only or lies outside the project,
// unless the run is forced.
func (s *step) checkWritable(file settingsFile) error {
	const ownerWrite = 0o200
	readOnly := file.exists() && file.info.Mode()&ownerWrite == 0
	if readOnly && !s.setup.Force {
		return message.Refused(codes.SettingsReadOnly,
			"%s is left alone: it is read-only; pass --force, or edit it by hand", s.path)
	}
	return s.checkInsideProject()
}

// planContent plans to give a settings file this content, or to delete it if keepFile is false.
// The step's backup is written first, and a backup that it has restored is removed last.
func (s *step) planContent(file settingsFile, content []byte, keepFile bool) {
	if s.setup.DryRun {
		s.Diff = fileDiff(s.path, file.data, content, s.snippet()+strings.Join(s.setup.receipts.Programs, " "))
	}
	s.apply = func() error {
		if s.Backup != "" {
			if err := writeFile(s.Backup, file.data, privateFileMode); err != nil {
				return err
			}
		}
		if err := file.replace(content, keepFile); err != nil || s.Action != Restored {
			return err
		}
		return os.Remove(s.receipt().Backup)
	}
}
