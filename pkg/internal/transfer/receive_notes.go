package transfer

import (
	"cmp"
	"context"
	"path"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

// branchNote is a snapshot on a branch.
type branchNote struct {
	id   string
	meta protocol.Meta
	body string
	// commit brought it. data is the file, if it was sent, and nil if someone has written it on the branch.
	commit string
	data   []byte
}

// readNotes reads each version of each text in the store. What was sent stays as it is. Whatever else
// says something new continues the notes before it, as its writer may have had no tool.
func (b *returnedBranch) readNotes(ctx context.Context) error {
	edits := lists.Filter(b.edits, func(edit fileEdit) bool {
		return path.Dir(edit.path) == path.Join(b.folder, protocol.StoreDir) && !store.Expected(path.Base(edit.path))
	})
	b.notes = map[string]*branchNote{}
	bodies := map[string]bool{"": true}
	size := 0
	blobs := lists.Map(edits, func(edit fileEdit) string { return edit.blob })
	return b.scratch.command().Objects(ctx, blobs, store.MaxFileBytes, func(i int, data []byte) error {
		edit := edits[i]
		snap, err := protocol.Parse(data)
		if size += len(data); data == nil || err != nil || size > maxPayloadBytes {
			return tooLarge(quoteName(edit.path), protocol.MaxBytes)
		}
		id := strings.TrimSuffix(path.Base(edit.path), path.Ext(edit.path))
		body, _ := protocol.CleanBody(data)
		note := &branchNote{id: id, meta: snap.Meta, body: body, commit: edit.commit}

		switch {
		case b.wasSent[edit.commit] && snap.Kind == protocol.KindSnapshot && protocol.ValidID(id):
			note.data = data
			b.addSent(note)
		case !bodies[body] && !strings.Contains(body, "\x00"):
			b.addWritten(note)
		}
		bodies[body] = true
		return nil
	})
}

// addSent keeps the newest snapshot of a commit last. The files of one come by name, and not by age.
func (b *returnedBranch) addSent(note *branchNote) {
	b.notes[note.id] = note
	isSameCommit := b.last != nil && b.last.commit == note.commit
	if isSameCommit && b.last.meta.Created.After(note.meta.Created) {
		return
	}
	if isSameCommit && b.last.data != nil {
		b.sentFrom = b.sentFrom[:len(b.sentFrom)-1]
	}
	b.last = note
	b.sentFrom = append(b.sentFrom, store.BranchOf(note.meta.Git))
}

func (b *returnedBranch) addWritten(note *branchNote) {
	written := note.meta
	committed := b.times[note.commit]
	parent := cmp.Or(b.last, &branchNote{id: written.Parent, meta: written})
	note.meta = childOf(parent.id, parent.meta, committed, note.body)

	// A time that is not newer shows that the frontmatter was copied, or left as it was.
	isNewer := written.Created.After(parent.meta.Created) || (b.last == nil && !written.Created.IsZero())
	if isNewer && !written.Created.After(committed.Add(store.ClockSlack)) {
		note.meta.Created = written.Created
		note.meta.SourceAgent = cmp.Or(written.SourceAgent, note.meta.SourceAgent)
		note.meta.SourceModel = written.SourceModel
	}
	for count := 1; !protocol.ValidID(note.id) || b.notes[note.id] != nil; count++ {
		note.id = store.IDOf(protocol.FileName(note.meta.Created, note.meta.Task, count))
	}
	b.notes[note.id] = note
	b.last = note
}

// childOf returns the frontmatter of notes that continue a snapshot, and come from a writer who is not known.
func childOf(parentID string, parent protocol.Meta, created time.Time, body string) protocol.Meta {
	if !created.After(parent.Created) {
		created = parent.Created.Add(time.Millisecond)
	}
	return protocol.Meta{
		Created:     created,
		Workspace:   protocol.SentWorkspace,
		SourceAgent: client.Unknown,
		Task:        cmp.Or(parent.Task, "handoff"),
		Title:       cmp.Or(message.Line(protocol.ParseOutline(body).Title, protocol.MaxTitleLength), parent.Title),
		Tags:        parent.Tags,
		Parent:      parentID,
		Spec:        parent.Spec,
		Only:        parent.Only,
	}
}

func describe(branch, commit string, isDirty bool) *protocol.Git {
	return &protocol.Git{Branch: branch, Head: git.Short(commit), Commit: commit, Dirty: &isDirty}
}
