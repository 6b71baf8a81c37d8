package transfer

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

// branchNotes are the snapshots of a branch, as one chain.
type branchNotes struct {
	// ids are oldest first.
	ids  []string
	byID map[string]*branchNote
	// sentFrom are the branches that the newest snapshot of each send was written on.
	sentFrom []string
}

// branchNote is a snapshot on a branch.
type branchNote struct {
	meta protocol.Meta
	body string
	// commit brought it. data is the file, if it was sent, and nil if someone has written it on the branch.
	commit string
	data   []byte
}

// readNotes reads each version of each text in the store. What was sent stays as it is. Whatever else
// says something new continues the notes before it, as its writer may have had no tool.
func (b *returnedBranch) readNotes(ctx context.Context) (*branchNotes, error) {
	edits := lists.Filter(b.edits, func(edit fileEdit) bool {
		return path.Dir(edit.path) == path.Join(b.folder, protocol.StoreDir) && !store.Expected(path.Base(edit.path))
	})
	notes := &branchNotes{byID: map[string]*branchNote{}}
	bodies := map[string]bool{"": true}
	size := 0
	blobs := lists.Map(edits, func(edit fileEdit) string { return edit.blob })
	return notes, b.scratch.command().Objects(ctx, blobs, store.MaxFileBytes, func(i int, data []byte) error {
		edit := edits[i]
		snap, err := protocol.Parse(data)
		if size += len(data); data == nil || err != nil || size > maxPayloadBytes {
			return tooLarge(quoteName(edit.path), protocol.MaxBytes)
		}
		id := strings.TrimSuffix(path.Base(edit.path), path.Ext(edit.path))
		body, _ := protocol.CleanBody(data)
		note := &branchNote{meta: snap.Meta, body: body, commit: edit.commit}

		switch {
		case b.wasSent[edit.commit] && snap.Kind == protocol.KindSnapshot && protocol.ValidID(id):
			note.data = data
			notes.addSent(id, note)
		case !bodies[body] && !strings.Contains(body, "\x00"):
			notes.addWritten(id, note, b.times[edit.commit])
		}
		bodies[body] = true
		return nil
	})
}

func (n *branchNotes) last() *branchNote {
	if len(n.ids) == 0 {
		return nil
	}
	return n.byID[n.ids[len(n.ids)-1]]
}

// addSent keeps the newest snapshot of a commit last. The files of one come by name, and not by age.
func (n *branchNotes) addSent(id string, note *branchNote) {
	last := n.last()
	n.byID[id] = note
	if last != nil && last.commit == note.commit && last.meta.Created.After(note.meta.Created) {
		n.ids = slices.Insert(n.ids, len(n.ids)-1, id)
		return
	}
	if last != nil && last.commit == note.commit && last.data != nil {
		n.sentFrom = n.sentFrom[:len(n.sentFrom)-1]
	}
	n.ids = append(n.ids, id)
	n.sentFrom = append(n.sentFrom, store.BranchOf(note.meta.Git))
}

func (n *branchNotes) addWritten(id string, note *branchNote, committed time.Time) {
	written := note.meta
	parent := written
	parentID := written.Parent
	isNewer := !written.Created.IsZero()
	if last := n.last(); last != nil {
		parent = last.meta
		parentID = n.ids[len(n.ids)-1]
		isNewer = written.Created.After(parent.Created)
	}

	note.meta = childOf(parentID, parent, committed)
	// A time that is not newer shows that the frontmatter was copied, or left as it was.
	if isNewer && !written.Created.After(committed.Add(store.ClockSlack)) {
		note.meta.Created = written.Created
		note.meta.SourceAgent = cmp.Or(written.SourceAgent, note.meta.SourceAgent)
		note.meta.SourceModel = written.SourceModel
	}
	for count := 1; !protocol.ValidID(id) || n.byID[id] != nil; count++ {
		id = store.IDOf(protocol.FileName(note.meta.Created, note.meta.Task, count))
	}
	n.ids = append(n.ids, id)
	n.byID[id] = note
}

// childOf returns the frontmatter of notes that continue a snapshot, and come from a writer who is not known.
func childOf(parentID string, parent protocol.Meta, created time.Time) protocol.Meta {
	if !created.After(parent.Created) {
		created = parent.Created.Add(time.Millisecond)
	}
	return protocol.Meta{
		Created:     created,
		Workspace:   protocol.SentWorkspace,
		SourceAgent: client.Unknown,
		Task:        cmp.Or(parent.Task, "handoff"),
		Tags:        parent.Tags,
		Parent:      parentID,
		Spec:        parent.Spec,
		Only:        parent.Only,
	}
}

func describe(branch, commit string, isDirty bool) *protocol.Git {
	return &protocol.Git{Branch: branch, Head: git.Short(commit), Commit: commit, Dirty: &isDirty}
}
