package transfer

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// The formats that this package reads and writes. The second adds members.
const (
	firstVersion  = 1
	bundleVersion = 2
)

// The limits of a payload, beyond those of a snapshot and of saved work.
const (
	maxAncestors     = 10_000
	maxManifestBytes = 4 * mebibyte
	maxStateBytes    = 64 * mebibyte
	maxPayloadBytes  = 256 * mebibyte
	// maxListingBytes bounds what ls-tree may print for a payload.
	maxListingBytes = 8 * mebibyte
	// maxRefBytes bounds an escaped id. It leaves room in a file name for git's ".lock".
	maxRefBytes = 250
)

// manifest says which handoff a payload holds. Its JSON is a stored format.
type manifest struct {
	Version int    `json:"handoff_bundle"`
	ID      string `json:"id"`
	// Created and Title are the snapshot's, so that a payload can be listed without reading the rest.
	Created time.Time `json:"created"`
	Title   string    `json:"title,omitempty"`
	// Ancestors are the ids of the snapshots that it inherits from, nearest first.
	Ancestors []string `json:"ancestors,omitempty"`
	// Folder is the workspace's path below the repository's top.
	Folder changes.Path `json:"folder,omitempty"`
	// Repos are the members whose unpushed commits travel.
	Repos []changes.Path `json:"repos,omitempty"`
}

// ids lists the handoff and then its ancestors.
func (m *manifest) ids() []string { return append([]string{m.ID}, m.Ancestors...) }

// parseManifest reads and checks a manifest that is not trusted.
func parseManifest(data []byte) (m manifest, err error) {
	err = json.Unmarshal(data, &m)

	// The version is judged before the error, because a later one may give the other fields other types.
	switch {
	case m.Version > bundleVersion:
		const cause = "a newer handoff packed it (format %d, and this one reads %d)"
		return m, message.Refused(codes.BundleNewer, cause, m.Version, bundleVersion).WithRemedy("upgrade handoff")
	case m.Version < firstVersion:
		return m, notAHandoff()
	case err != nil:
		return m, damaged("%s cannot be read (%v)", manifestFile, err)
	}
	return m, m.checkManifest()
}

// checkManifest fails if the manifest is past a limit, or has an id or a folder that is not safe as a path.
func (m *manifest) checkManifest() error {
	if len(m.Ancestors) > maxAncestors {
		return message.Refused(codes.TooLarge, "the handoff has more than %d ancestors", maxAncestors).
			WithRemedy("write one with --no-parent and send that")
	}
	if len(git.EscapeID(m.ID)) > maxRefBytes {
		return message.Refused(codes.TooLarge, "the id %s is too long to name a git ref", quoteName(m.ID)).
			WithRemedy("give the snapshot a shorter name")
	}

	seen := map[string]bool{}
	for _, id := range m.ids() {
		if !protocol.ValidID(id) || seen[id] {
			return damaged("%s is no id, or is listed twice", quoteName(id))
		}
		seen[id] = true
	}

	if folder := string(m.Folder); folder != "" && !changes.Safe(folder) {
		return damaged("its folder %s leaves the repository, or enters .git or the store", quoteName(folder))
	}
	return nil
}

// payload is a handoff as it travels: its notes and its uncommitted work.
type payload struct {
	manifest
	// base is the commit that the handoff records, or "" if none travels.
	base string
	// snapshots holds the bytes of the handoff and of its ancestors, by id.
	snapshots map[string][]byte
	// state describes the uncommitted work. It is nil if the handoff has no records.
	state *changes.State
	// data holds the content that the state marks as saved, by its SHA-256 hash.
	data map[string][]byte
	// bundles holds the commits of each of Repos, as a git bundle.
	bundles map[changes.Path][]byte
}

// orEmpty lets the state of a handoff without records be read as one that has no work and no members.
func orEmpty(state *changes.State) *changes.State { return cmp.Or(state, &changes.State{}) }

// emptyState returns a state that is known to have no work and no members. It has not looked at the key files.
func emptyState() *changes.State {
	return &changes.State{Repos: []changes.Member{}, Work: []changes.File{}}
}

// numbered returns the nth id, counted from 1, for snapshots that have the same one. An id is a minute and a task,
// so two people can choose the same. Whoever comes second to a remote or a store gets a number after it.
func numbered(id string, n int) string {
	if n == 1 {
		return id
	}
	return id + "-" + strconv.Itoa(n)
}

// rename gives one of the snapshots another id, also in its text and in that of its child.
func (p *payload) rename(from, to string) {
	ids := p.ids()
	at := slices.Index(ids, from)
	if at > 0 {
		p.snapshots[ids[at-1]] = store.Relabel(p.snapshots[ids[at-1]], from, to)
	}
	p.snapshots[to] = store.Relabel(p.snapshots[from], from, to)
	delete(p.snapshots, from)

	ids[at] = to
	p.ID = ids[0]
	p.Ancestors = ids[1:]
}

// lowestVersion returns the lowest format whose readers take the payload rightly. Those of
// format 1 would restore a member's work onto any commit, and drop its commits.
func (p *payload) lowestVersion() int {
	state := orEmpty(p.state)
	inMember := func(f changes.File) bool { return state.RepoOf(f.Name()).Path != "." }
	if len(p.Repos) > 0 || state.IsOfPlainFolder() || slices.ContainsFunc(state.Work, inMember) {
		return bundleVersion
	}
	return firstVersion
}

// checkConsistent fails unless the snapshots, the members, the base and the work belong to one handoff.
func (p *payload) checkConsistent() error {
	meta, err := p.checkSnapshots()
	if err != nil {
		return err
	}
	for i, path := range p.Repos {
		if !slices.Contains(orEmpty(p.state).MemberPaths(), string(path)) || slices.Contains(p.Repos[:i], path) {
			return damaged("%s is not a repository of the handoff, or is listed twice", quoteName(string(path)))
		}
	}

	if p.state == nil {
		// Without a state, only the snapshot names the commit, and it may abbreviate the id.
		recorded := meta.Git.Revision()
		if p.base != "" && (recorded == "" || !strings.HasPrefix(p.base, recorded)) {
			return damaged("its commits are not those that the snapshot records")
		}
		return nil
	}

	if !p.state.Created.Equal(meta.Created) || p.base != p.state.RepoOf("").Commit {
		return damaged("its saved work belongs to another snapshot or commit")
	}
	for _, file := range p.state.Work {
		for _, content := range file.Versions() {
			if content.Saved && int64(len(p.data[content.SHA256])) != content.Size {
				return damaged("the saved content of %s is not of its stated size", message.Code(file.Name()))
			}
		}
	}
	return nil
}

// checkSnapshots fails unless each snapshot can be read, and each ancestor is the
// parent of the snapshot before it. It returns the handoff's own metadata.
func (p *payload) checkSnapshots() (own protocol.Meta, err error) {
	expectedID := p.ID
	for _, id := range p.ids() {
		snapshot, err := protocol.Parse(p.snapshots[id])
		switch {
		case err != nil:
			return own, damaged("%s cannot be read (%v)", id, err)
		case snapshot.Kind != protocol.KindSnapshot:
			return own, damaged("%s is not a snapshot", id)
		case id != expectedID:
			return own, damaged("%s is not an ancestor of %s", id, p.ID)
		case id == p.ID:
			own = snapshot.Meta
		}
		expectedID = strings.TrimSuffix(snapshot.Meta.Parent, ".md")
	}
	return own, nil
}

// foldersOfWork lists the folders that the saved work lies in, as paths from the
// repository's top. It leaves out a path that the work itself replaces, and one
// with a line break, which cannot be put on a line of git's input.
func (p *payload) foldersOfWork() (folders []string) {
	seen := map[string]bool{".": true}

	// The work is sorted, so the entry that replaces a path comes before those below that path.
	for _, file := range orEmpty(p.state).Work {
		name := path.Join(string(p.Folder), file.Name())
		seen[name] = true
		for folder := path.Dir(name); file.Saved && !seen[folder]; folder = path.Dir(folder) {
			seen[folder] = true
			if !strings.ContainsAny(folder, "\r\n") {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}
