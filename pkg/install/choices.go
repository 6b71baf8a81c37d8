package install

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// This file works out which file of an [client.Choice] a client reads. One that holds only what we
// put there does not count, so the answer is what the client would read without us.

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
			paths = appendNew(paths, filepath.Join(entry, below))
		}
		if chosen.path != usual.path {
			continue
		}
		inUse, err := s.entryInUse(usual.client, entries, own)
		if err != nil {
			chosen.err = err
			continue
		}
		chosen.path = filepath.Join(inUse, below)
	}

	// Hooks that are installed in the usual file move with the choice.
	if chosen.path != usual.path && !isAbsent(usual.path) {
		chosen.updateOnly = false
	}
	uses := []use{chosen}
	for _, path := range paths {
		if path != chosen.path {
			uses = append(uses, usual.passedOver(path))
		}
	}
	return uses
}

// entriesOf returns the paths that a choice has.
func (s *setup) entriesOf(choice client.Choice) []string {
	if until := s.userPath(choice.Until); until != "" && !isAbsent(until) {
		return nil
	}

	var entries []string
	for _, entry := range choice.Places {
		if path := s.pathOf(entry); path != "" {
			entries = append(entries, path)
		}
	}
	return entries
}

// entriesAbove returns the paths that a choice has above the project, up to its repository's top.
func (s *setup) entriesAbove(choice client.Choice) []string {
	if !choice.Upward || s.Scope != Project {
		return nil
	}

	var entries []string
	for dir := absolute(s.Dir); isAbsent(filepath.Join(dir, ".git")); {
		if isRoot(dir) {
			return nil
		}
		dir = filepath.Dir(dir)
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

// entryInUse returns the entry that a client reads. own is the index of the one that we would
// create, which is the answer if there is no other.
func (s *setup) entryInUse(c client.Client, entries []string, own int) (string, error) {
	rival, err := findRival(entries, own)
	if err != nil || rival < 0 {
		return entries[own], err
	}
	if rival < own {
		return entries[rival], nil
	}

	owner, err := s.ownerOf(c, entries[own])
	if err != nil || owner != onlyOurs {
		return entries[own], err
	}
	return entries[rival], nil
}

// findRival returns the index of the first entry that exists and is no name for entries[own], or
// -1. As for the clients, a link that leads nowhere does not exist.
func findRival(entries []string, own int) (int, error) {
	ownTarget := resolve(entries[own])
	for i, entry := range entries {
		target := resolve(entry)
		if target == ownTarget {
			continue
		}
		if found, err := fsutil.Exists(target); found || err != nil {
			return i, err
		}
	}
	return -1, nil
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
	info, err := lstat(top)
	if info == nil {
		return onlyOurs, err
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
	if p.isSkill() {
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
