package install

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// This file works out which file of a [client.Choice] a client reads. One that holds only what we
// put there does not count, so the answer is what the client would read without us. It also
// keeps our files from hiding the user's in this way.

// choose returns the uses that stand for a use of a client's usual file: first that of the file
// which it reads, and then those of the others that it chooses from.
func (s *setup) choose(usual use) []use {
	chosen := usual
	paths := []string{usual.path}
	for _, choice := range usual.client.Choices {
		entries := s.entriesOf(choice)
		own, below := findHolder(entries, usual.path)
		if own < 0 || choice.Unlike {
			continue
		}

		for _, entry := range entries {
			paths = lists.AppendNew(paths, filepath.Join(entry, below))
		}
		if chosen.path != usual.path {
			continue
		}
		rival, cover, err := s.findRival(usual.client, entries, own)
		if err != nil {
			chosen.err = err
		} else if rival >= 0 && (rival < own || cover == onlyOurs) {
			chosen.path = filepath.Join(entries[rival], below)
		}
	}

	// Hooks that are installed in the usual file move with the choice.
	if chosen.path != usual.path && !isAbsent(usual.path) {
		chosen.updateOnly = false
	}
	uses := []use{chosen}
	others := lists.Filter(paths, func(path string) bool { return path != chosen.path })
	return append(uses, lists.Map(others, usual.passedOver)...)
}

// entriesOf returns the paths that a choice has.
func (s *setup) entriesOf(choice client.Choice) []string {
	if until := s.userPath(choice.Until); until != "" && !isAbsent(until) {
		return nil
	}

	return lists.Filter(lists.Map(choice.Places, s.pathOf), func(path string) bool { return path != "" })
}

// entriesAbove returns the paths that a choice has above the project, up to its repository's top.
func (s *setup) entriesAbove(choice client.Choice) []string {
	if !choice.Upward || s.Scope != Project {
		return nil
	}

	folders := fsutil.Upward(absolute(s.Dir))
	top := slices.IndexFunc(folders, func(dir string) bool { return !isAbsent(filepath.Join(dir, ".git")) })
	if top < 0 {
		return nil
	}

	var entries []string
	for _, dir := range folders[1 : top+1] {
		for _, entry := range choice.Places {
			entries = append(entries, filepath.Join(dir, filepath.FromSlash(entry.Project)))
		}
	}
	return entries
}

// findHolder returns the index of the entry that is path or a folder around it, or -1, and the path
// as seen from there.
func findHolder(entries []string, path string) (index int, below string) {
	for i, entry := range entries {
		if below, isInside := fsutil.Inside(entry, path); isInside {
			return i, below
		}
	}
	return -1, ""
}

// findRival returns the index of the first entry that exists and is no name for entries[own], or
// -1. As for the clients, a link that leads nowhere does not exist. If the rival comes later,
// cover says whose entries[own] is. Otherwise that hides nothing, and cover is [theirs].
func (s *setup) findRival(c client.Client, entries []string, own int) (rival int, cover ownership, err error) {
	ownTarget := resolve(entries[own])
	for i, entry := range entries {
		target := resolve(entry)
		if target == ownTarget {
			continue
		}
		found, err := fsutil.Exists(target)
		if found && i > own {
			cover, err = s.ownerOf(c, entries[own])
		}
		if found || err != nil {
			return i, cover, err
		}
	}
	return -1, theirs, nil
}

// ownership says whose a file or a folder is.
type ownership int

const (
	theirs   ownership = iota
	mixed              // we created it, and others have added to it
	onlyOurs           // nothing would be left of it after an uninstall, or it does not exist
)

// ownerOf says whose an entry of a client's choice is.
func (s *setup) ownerOf(c client.Client, entry string) (ownership, error) {
	top := resolve(entry)
	info, err := os.Lstat(top)
	if fsutil.IsMissing(err) {
		return onlyOurs, nil
	}
	if err != nil {
		return theirs, err
	}
	places := s.group(s.usualUses(c))
	if !info.IsDir() {
		return ownerOfPlace(findPlace(places, top))
	}
	if !slices.Contains(s.receipts.CreatedFolders, top) {
		return theirs, nil
	}

	owner := onlyOurs
	err = filepath.WalkDir(top, func(path string, found fs.DirEntry, err error) error {
		p := findPlace(places, path)
		if err != nil || (p == nil && found.IsDir()) {
			return err
		}
		if inner, err := ownerOfPlace(p); err != nil || inner != onlyOurs {
			owner = mixed
			return cmp.Or(err, fs.SkipAll)
		}
		if found.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return owner, err
}

// ownerOfPlace says whose an existing place is. p is nil for a path that is no place of ours.
func ownerOfPlace(p *place) (ownership, error) {
	if p == nil {
		return theirs, nil
	}
	if p.isFolder() {
		skill, err := p.compareSkill()
		if skill.stamped && skill.state != Edited {
			return onlyOurs, err
		}
		return theirs, err
	}

	if p.receipt().Existed {
		return theirs, nil
	}
	file, err := p.readSettings()
	if err != nil && file.exists() {
		return theirs, nil // We write nothing that cannot be parsed.
	}
	if err != nil {
		return theirs, err
	}
	installed := file.installedUses()
	if len(installed) == 0 {
		return theirs, nil
	}

	_, keepFile, err := file.without(installed)
	switch {
	case err != nil:
		return theirs, err
	case !keepFile:
		return onlyOurs, nil
	case len(p.receipt().Clients) > 0:
		return mixed, nil
	default:
		return theirs, nil
	}
}

// hiding says that a file or folder of ours keeps a client from reading one of the user's, or
// would if we created it.
type hiding struct {
	client client.Client
	// cover is ours, and hidden is the user's.
	cover, hidden string
	// owner is that of cover, and never [theirs].
	owner ownership
}

// findHiding returns what the place, or a folder around it, hides from any client. It returns nil if
// that is nothing. A client need not be in the run, as one client's file may hide another's.
func (p *place) findHiding() (*hiding, error) {
	for _, c := range client.All() {
		for _, choice := range c.Choices {
			for _, u := range p.uses {
				if h, err := p.setup.hidingIn(c, choice, u.path); h != nil || err != nil {
					return h, err
				}
			}
		}
	}
	return nil, nil
}

// hidingIn is [place.findHiding] for one choice, and one of the place's names.
func (s *setup) hidingIn(c client.Client, choice client.Choice, path string) (*hiding, error) {
	entries := s.entriesOf(choice)
	own, _ := findHolder(entries, path)
	if own < 0 {
		return nil, nil
	}

	entries = append(entries, s.entriesAbove(choice)...)
	rival, owner, err := s.findRival(c, entries, own)
	if err != nil || owner == theirs {
		return nil, err
	}
	return &hiding{client: c, cover: entries[own], hidden: entries[rival], owner: owner}, nil
}

// report returns the error for a cover that exists. installCommand mends one that is only ours.
func (h hiding) report(installCommand string) error {
	remedy := "handoff created it, and `" + installCommand + "` takes it away"
	if h.owner == mixed {
		remedy = "it holds more than handoff's entries, so merge the two by hand and delete one"
	}
	return message.Refused(codes.SettingsHidden, "%s hides %s from %s; %s", h.cover, h.hidden, h.client.Title, remedy)
}

// unhide plans to remove a place that is only ours, and reports the uses that have no other.
func (s *step) unhide(h hiding) error {
	homeless := &place{path: h.cover, uses: usesToInstall(s.uses, nil)}
	if len(homeless.uses) > 0 {
		s.problems = append(s.problems, homeless.problem(severityError, message.Refused(codes.SettingsHidden,
			"handoff is not set up in %s, which would hide %s from %s; "+
				"move what that holds to %[1]s and try again, or use --scope user",
			h.cover, h.hidden, h.client.Title)))
	}
	if isAbsent(s.realPath) {
		return nil
	}
	if err := s.checkInsideProject(); err != nil {
		return err
	}

	s.Change = Change{Action: Removed, Reason: fmt.Sprintf("it hid %s from %s", h.hidden, h.client.Title)}
	for _, c := range client.All() {
		if s.receipt().names(c) && !s.isUsedBy(c.Name) {
			s.Reason += ", and " + c.Title + " loses the server with it"
		}
	}
	if s.isFolder() {
		s.apply = s.clearSkill
		return nil
	}

	file, err := s.readSettings()
	if err != nil {
		return err
	}
	if _, unedited := s.receipt().originalOf(file.data); !unedited {
		s.planBackup() // The user may have added to our entry.
	}
	s.planContent(file, nil, false)
	return nil
}

// hidingProblems returns the problem, if there is one, with a client's place that hides the user's settings now.
func (p *place) hidingProblems(c client.Client) []Problem {
	if isAbsent(p.realPath) {
		return nil
	}
	h, err := p.findHiding()
	if err != nil {
		return []Problem{p.problem(severityError, err)}
	}
	if h == nil {
		return nil
	}

	// The client whose settings are hidden may keep its entry, in those.
	if p.receipt().names(h.client) {
		c = h.client
	}
	cover := &place{path: h.cover, uses: p.uses}
	return []Problem{cover.problem(severityError, h.report(p.setup.installCommand(c)))}
}

// What follows keeps the marker of a [client.FirstStart] beside our entry, so that our entry alone
// never makes a client take its user for one of an earlier version.

// addMarker plans to create a marker where the client would do so without us.
func (s *step) addMarker() error {
	if found, err := fsutil.Exists(s.realPath); found || err != nil {
		return err
	}
	if _, theirs, err := s.settingsAtFirstStart(); theirs || err != nil {
		return err
	}

	s.recordClients()
	s.Action = Added
	s.Reason = "without it, " + s.uses[0].client.Title + " would allow every shell command"
	s.apply = func() error { return writeFile(s.realPath, nil, publicFileMode) }
	return nil
}

// removeMarker plans to remove a marker that we created. It stays if the user has made
// settings since, which the client would otherwise take for those of an earlier version.
func (s *step) removeMarker() error {
	if len(s.receipt().Clients) == 0 {
		return nil
	}
	_, theirs, err := s.settingsAtFirstStart()
	if err != nil {
		return err
	}
	if theirs || isAbsent(s.realPath) {
		s.forget()
		return nil
	}

	s.Action = Removed
	s.apply = func() error {
		ours, _, err := s.settingsAtFirstStart()
		if err != nil {
			return err
		}
		if ours {
			return message.Refused(codes.FileError, "%s stays until handoff's entry is gone; try again then", s.path)
		}
		return os.Remove(s.realPath)
	}
	return nil
}

// settingsAtFirstStart reports whether the files that a marker's client looks at hold our entry, and
// whether they hold any other setting. One that cannot be parsed does.
func (p *place) settingsAtFirstStart() (ours, theirs bool, err error) {
	c := p.uses[0].client
	for _, folder := range c.FirstStart.Settings {
		file, err := p.setup.placeAt(p.setup.userPath(folder), c).readSettings()
		if err != nil && !file.exists() {
			return false, false, err
		}
		if err != nil {
			theirs = true
			continue
		}

		for key := range file.doc.Table() {
			if key == c.MCP.Key && file.server(c).isAlone() {
				ours = true
			} else if key != "$schema" {
				theirs = true
			}
		}
	}
	return ours, theirs, nil
}

// checkMarker returns an error if our entry is a client's only setting, and the marker is absent.
func (p *place) checkMarker(c client.Client) error {
	if found, err := fsutil.Exists(p.realPath); found || err != nil {
		return err
	}
	if ours, theirs, err := p.settingsAtFirstStart(); err != nil || theirs || !ours {
		return err
	}
	return message.Refused(codes.Outdated,
		"%s will allow every shell command once it starts, as %s is missing; run `%s`",
		c.Title, p.path, p.setup.installCommand(c))
}
