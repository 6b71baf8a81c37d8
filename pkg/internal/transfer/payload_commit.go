package transfer

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
)

// Commit checks a payload as a receiver would, writes it to the scratch repository
// as a commit on top of its base, and returns the commit's id. The same payload
// always gives the same commit, whoever sends it and whenever. It sets p.Version.
func (s *scratchRepo) Commit(p *payload) (string, error) {
	p.Version = p.version()
	if err := p.checkManifest(); err != nil {
		return "", err
	}
	if err := p.checkConsistent(); err != nil {
		return "", err
	}

	files, err := p.files()
	if err != nil {
		return "", err
	}
	sizes := listing{}
	for name, data := range files {
		sizes[name] = blob{size: int64(len(data))}
	}
	if err := sizes.checkSizes(); err != nil {
		return "", err
	}

	tree, err := s.writeTree(files)
	if err != nil {
		return "", err
	}
	return s.writeCommit(tree, p.Base, p.Created, "Handoff "+p.ID+"\n")
}

// files returns the content of each file in the payload's tree, by path.
func (p *payload) files() (map[string][]byte, error) {
	manifest, err := json.Marshal(p.payloadManifest)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{manifestFile: manifest}

	if p.State != nil {
		files[stateFile], err = json.Marshal(p.State)
		if err != nil {
			return nil, err
		}
	}
	for id, data := range p.Snapshots {
		files[snapshotPath(id)] = data
	}
	for sum, data := range p.Data {
		files[contentPath(sum)] = data
	}
	for i, member := range p.Repos {
		files[memberPath(i)] = p.Bundles[member]
	}
	return files, nil
}

// writeCommit writes a commit, whose parent may be empty, and returns its id. Nothing
// in it comes from the user or the clock.
func (s *scratchRepo) writeCommit(tree, parent string, at time.Time, message string) (string, error) {
	identity := fmt.Sprintf("handoff <%s> %d +0000", git.HandoffEmail, max(at.Unix(), 0))

	text := "tree " + tree + "\n"
	if parent != "" {
		text += "parent " + parent + "\n"
	}
	text += "author " + identity + "\n"
	text += "committer " + identity + "\n"
	return s.writeObject("commit", []byte(text+"\n"+message))
}

// writeTree writes files, given by their slash-separated paths, and returns the id of their tree.
func (s *scratchRepo) writeTree(files map[string][]byte) (string, error) {
	var entries []treeEntry
	folders := map[string]map[string][]byte{}
	for path, data := range files {
		if folder, rest, ok := strings.Cut(path, "/"); ok {
			if folders[folder] == nil {
				folders[folder] = map[string][]byte{}
			}
			folders[folder][rest] = data
			continue
		}

		id, err := s.writeObject("blob", data)
		if err != nil {
			return "", err
		}
		entries = append(entries, treeEntry{mode: modeFile, name: path, id: id})
	}

	for folder, nested := range folders {
		id, err := s.writeTree(nested)
		if err != nil {
			return "", err
		}
		entries = append(entries, treeEntry{mode: modeFolder, name: folder, id: id})
	}

	return s.writeTreeObject(entries)
}

// treeEntry is a file or a folder directly in a tree.
type treeEntry struct{ mode, name, id string }

// sortKey gives git's order, in which a folder's name counts as ending in a slash.
func (e treeEntry) sortKey() string {
	if e.mode == modeFolder {
		return e.name + "/"
	}
	return e.name
}

// writeTreeObject sorts the entries, writes them as one tree, and returns its id.
func (s *scratchRepo) writeTreeObject(entries []treeEntry) (string, error) {
	slices.SortFunc(entries, func(a, b treeEntry) int { return strings.Compare(a.sortKey(), b.sortKey()) })

	var tree []byte
	for _, entry := range entries {
		id, err := hex.DecodeString(entry.id)
		if err != nil {
			return "", err
		}
		tree = fmt.Appendf(tree, "%s %s\x00%s", entry.mode, entry.name, id)
	}
	return s.writeObject("tree", tree)
}
