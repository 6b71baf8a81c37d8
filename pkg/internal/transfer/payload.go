package transfer

import (
	"encoding/json"
	"slices"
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
)

// payloadManifest says which handoff a payload holds. Its JSON is a stored format.
type payloadManifest struct {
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

// payload is a handoff as it travels: its notes and its uncommitted work.
type payload struct {
	payloadManifest
	// Base is the commit that the handoff records, or "" if none travels.
	Base string
	// Snapshots holds the bytes of the handoff and of its ancestors, by id.
	Snapshots map[string][]byte
	// State describes the uncommitted work. It is nil if the handoff has no records.
	State *changes.State
	// Data holds the content that State marks as saved, by its SHA-256 hash.
	Data map[string][]byte
	// Bundles holds the commits of each of Repos, as a git bundle.
	Bundles map[changes.Path][]byte
}

// Rename gives one of the snapshots another id, also in its text and in that of its child.
func (p *payload) Rename(from, to string) {
	ids := p.IDs()
	at := slices.Index(ids, from)
	if at > 0 {
		p.Snapshots[ids[at-1]] = store.Relabel(p.Snapshots[ids[at-1]], from, to)
	}
	p.Snapshots[to] = store.Relabel(p.Snapshots[from], from, to)
	delete(p.Snapshots, from)

	ids[at] = to
	p.ID = ids[0]
	p.Ancestors = ids[1:]
}

// recordedCommit returns the commit that a state was taken on, or "" if there was none.
func recordedCommit(state *changes.State) string {
	if state.Git == nil {
		return ""
	}
	return state.Git.Commit
}

// IDs lists the handoff and then its ancestors.
func (m *payloadManifest) IDs() []string { return append([]string{m.ID}, m.Ancestors...) }

// parseManifest reads and checks a manifest that is not trusted.
func parseManifest(data []byte) (payloadManifest, error) {
	var m payloadManifest
	err := json.Unmarshal(data, &m)

	// The version is judged before the error, because a later one may give the other fields other types.
	if m.Version > bundleVersion {
		const cause = "a newer handoff packed it (format %d, and this one reads %d)"
		return m, message.Refused(codes.BundleNewer, cause, m.Version, bundleVersion).WithRemedy("upgrade handoff")
	}
	if m.Version < firstVersion {
		return m, notAHandoff()
	}
	if err != nil {
		return m, damaged("%s cannot be read (%v)", manifestFile, err)
	}
	return m, m.checkManifest()
}

// checkManifest fails if the manifest is past a limit, or has an id or a folder that is not safe as a path.
func (m *payloadManifest) checkManifest() error {
	if len(m.Ancestors) > maxAncestors {
		return message.Refused(codes.TooLarge, "the handoff has more than %d ancestors", maxAncestors).
			WithRemedy("write one with --no-parent and send that")
	}
	if len(git.EscapeID(m.ID)) > maxRefBytes {
		const shownLength = 60
		shown := message.Code(message.Line(m.ID, shownLength))
		return message.Refused(codes.TooLarge, "the id %s is too long to name a git ref", shown).
			WithRemedy("give the snapshot a shorter name")
	}

	seen := map[string]bool{}
	for _, id := range m.IDs() {
		if !protocol.ValidID(id) || seen[id] {
			return damaged("%s is no id, or is listed twice", quoteName(id))
		}
		seen[id] = true
	}

	folder := string(m.Folder)
	if folder != "" && !changes.Safe(folder) {
		return damaged("its folder %s leaves the repository, or enters .git or the store", quoteName(folder))
	}
	return nil
}

// checkConsistent fails unless the snapshots, the base and the work belong to one handoff.
func (p *payload) checkConsistent() error {
	meta, err := p.checkSnapshots()
	if err != nil {
		return err
	}
	if err := p.checkMembers(); err != nil {
		return err
	}
	if p.State != nil {
		return p.checkState(meta)
	}

	// Without a state, only the snapshot names the commit, and it may abbreviate the id.
	recorded := meta.Git.Revision()
	isRecorded := recorded != "" && strings.HasPrefix(p.Base, recorded)
	if p.Base != "" && !isRecorded {
		return damaged("its commits are not those that the snapshot records")
	}
	return nil
}

// checkSnapshots fails unless each snapshot can be read, and each ancestor is the
// parent of the snapshot before it. It returns the handoff's own metadata.
func (p *payload) checkSnapshots() (protocol.Meta, error) {
	var own protocol.Meta
	expectedID := p.ID
	for _, id := range p.IDs() {
		snapshot, err := protocol.Parse(p.Snapshots[id])
		if err != nil {
			return own, damaged("%s cannot be read (%v)", id, err)
		}
		if snapshot.Kind != protocol.KindSnapshot {
			return own, damaged("%s is not a snapshot", id)
		}
		if id != expectedID {
			return own, damaged("%s is not an ancestor of %s", id, p.ID)
		}

		if id == p.ID {
			own = snapshot.Meta
		}
		expectedID = strings.TrimSuffix(snapshot.Meta.Parent, ".md")
	}
	return own, nil
}

// checkState fails unless the state was taken for the snapshot with this metadata
// and on the base, and its content has the sizes that it states.
func (p *payload) checkState(meta protocol.Meta) error {
	if !p.State.Created.Equal(meta.Created) || p.Base != recordedCommit(p.State) {
		return damaged("its saved work belongs to another snapshot or commit")
	}

	for _, file := range p.State.Work {
		for _, content := range []*changes.Content{&file.Content, file.Staged} {
			if content == nil || !content.Saved {
				continue
			}
			if int64(len(p.Data[content.SHA256])) != content.Size {
				return damaged("the saved content of %s is not of its stated size", message.Code(string(file.Path)))
			}
		}
	}
	return nil
}
