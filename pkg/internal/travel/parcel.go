package travel

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
)

// Version is the format that this package reads and writes.
const Version = 1

// The names in a parcel's tree.
const (
	manifestFile = "manifest.json"
	stateFile    = "state.json"
	snapshotsDir = "snapshots"
	contentDir   = "content"
)

// The limits of a parcel, beyond those of a snapshot and of saved work.
const (
	maxAncestors     = 10_000
	maxManifestBytes = 4 << 20
	maxStateBytes    = 64 << 20
	maxParcelBytes   = 256 << 20
)

// Manifest says what a parcel is. Its JSON is a stored format.
type Manifest struct {
	Version int    `json:"handoff_bundle"`
	ID      string `json:"id"`
	// Created and Title are the snapshot's, for listing without unpacking.
	Created time.Time `json:"created"`
	Title   string    `json:"title,omitempty"`
	// Ancestors come nearest first.
	Ancestors []string `json:"ancestors,omitempty"`
	// Folder is the workspace's path below the repository's top.
	Folder work.Path `json:"folder,omitempty"`
}

// Parcel is a handoff as it travels.
type Parcel struct {
	Manifest
	// Base is the recorded commit, if there is one.
	Base string
	// Snapshots holds the bytes of the handoff and its ancestors, by id.
	Snapshots map[string][]byte
	// State is nil without records. Data holds its saved content by hash.
	State *work.State
	Data  map[string][]byte
}

// IDs lists the handoff and then its ancestors.
func (m *Manifest) IDs() []string { return append([]string{m.ID}, m.Ancestors...) }

func parseManifest(data []byte) (m Manifest, err error) {
	// A later version may give the other fields other types.
	switch err := json.Unmarshal(data, &m); {
	case m.Version > Version:
		return m, refuse(Newer, "a newer handoff packed it (format %d, and this one reads %d); upgrade handoff", m.Version, Version)
	case m.Version != Version:
		return m, notAHandoff()
	case err != nil:
		return m, damaged("%s cannot be read (%v)", manifestFile, err)
	}
	return m, m.check()
}

func notAHandoff() error {
	return refuse(Foreign, "it holds no handoff; give what `handoff send` made")
}

func (m *Manifest) check() error {
	if len(m.Ancestors) > maxAncestors {
		return refuse(TooLarge, "the handoff has more than %d ancestors; write one with --no-parent and send that", maxAncestors)
	}
	if len(Escape(m.ID)) > maxRefBytes {
		return refuse(TooLarge, "the id %s is too long to name a git ref; give the snapshot a shorter name", prose.Code(prose.Line(m.ID, 60)))
	}
	seen := map[string]bool{}
	for _, id := range m.IDs() {
		if !protocol.ValidID(id) || seen[id] {
			return damaged("%s is no id, or is listed twice", prose.Code(prose.Clip(id, 100)))
		}
		seen[id] = true
	}
	if m.Folder != "" && !work.Safe(string(m.Folder)) {
		return damaged("its folder %s leaves the repository, or enters .git or the store", prose.Code(prose.Clip(string(m.Folder), 100)))
	}
	return nil
}

// check makes sure that the parts belong together.
func (p *Parcel) check() error {
	var meta protocol.Meta
	parent := p.ID
	for _, id := range p.IDs() {
		snap, err := protocol.Parse(p.Snapshots[id])
		switch {
		case err != nil:
			return damaged("%s cannot be read (%v)", id, err)
		case snap.Kind != protocol.KindSnapshot:
			return damaged("%s is not a snapshot", id)
		case id != parent:
			return damaged("%s is not an ancestor of %s", id, p.ID)
		case id == p.ID:
			meta = snap.Meta
		}
		parent = strings.TrimSuffix(snap.Meta.Parent, ".md")
	}
	if p.State == nil {
		if revision := meta.Git.Revision(); p.Base != "" && (revision == "" || !strings.HasPrefix(p.Base, revision)) {
			return damaged("its commits are not those that the snapshot records")
		}
		return nil
	}
	if !p.State.Created.Equal(meta.Created) || p.Base != Recorded(p.State) {
		return damaged("its saved work belongs to another snapshot or commit")
	}
	for _, f := range p.State.Work {
		for _, c := range []*work.Content{&f.Content, f.Staged} {
			if c != nil && c.Saved && int64(len(p.Data[c.SHA256])) != c.Size {
				return damaged("the saved content of %s is not of its stated size", prose.Code(string(f.Path)))
			}
		}
	}
	return nil
}

// Recorded returns the commit that a state was taken on, or "".
func Recorded(state *work.State) string {
	if state.Git == nil {
		return ""
	}
	return state.Git.Commit
}
