package faults

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// This file is the part of [TestNoWorkIsLost] that is about what comes back into the checkout.

// comeBack ends a sequence. It brings some of its handoffs into whatever the checkout has become, between further
// edits and commands of git's.
func (m *lossModel) comeBack() {
	for range 4 {
		oneOf(m, m.edit, m.useGit)()
		m.edit()
		if len(m.handoffs) > 0 {
			oneOf(m, m.mergeWithMarkers, m.receiveAndApply)(oneOf(m, m.handoffs...))
		}
	}
}

func (m *lossModel) files() map[string]string {
	files := map[string]string{}
	for _, name := range modelFiles {
		files[name] = m.read(name)
	}
	return files
}

// mergeWithMarkers expects each uncommitted line to stay, a conflict to show the saved lines, and an undo to be exact.
func (m *lossModel) mergeWithMarkers(h *modelHandoff) {
	before := m.files()
	work, base := m.uncommitted()
	m.Log("restore with markers", h.id)
	restored, _ := m.workspace().Restore(m.Context(), h.id, handoff.RestoreOptions{Merge: true, Markers: true})
	if restored == nil {
		return
	}
	for name, text := range work {
		for _, line := range linesBeyond(text, base[name]+h.base[name]) {
			if !strings.Contains(m.read(name), line) {
				m.Fatalf("the merge has taken %q out of %s", line, name)
			}
		}
	}
	for _, name := range restored.Conflicted {
		m.counts.add("conflicts")
		for _, line := range linesBeyond(h.work[name], h.base[name]) {
			if slices.Contains(restored.Written, name) && !strings.Contains(m.read(name), line) {
				m.Fatalf("the conflict in %s lacks %q", name, line)
			}
		}
	}

	if restored.Undo == "" {
		return
	}
	m.counts.add("merges undone")
	if _, err := m.workspace().UndoRestore(m.Context(), handoff.RestoreOptions{}); err != nil {
		m.Fatal(err)
	}
	if after := m.files(); !maps.Equal(after, before) {
		m.Fatalf("the undo has left %q of %q", after, before)
	}
}

// receiveAndApply sends a handoff in one of three ways, and takes it back. Each uncommitted line must then be in
// its file or in a stash, and the handoff's own in the checkout.
func (m *lossModel) receiveAndApply(h *modelHandoff) {
	ctx, w := m.Context(), m.workspace()
	from := filepath.Join(testenv.Dir(m), "handoff")
	var opts handoff.ReceiveOptions
	var shipment *handoff.Shipment
	var exported *handoff.Export
	var err error
	switch m.random.IntN(3) {
	case 0:
		shipment, err = w.Send(ctx, h.id, handoff.SendOptions{Output: from, AsSaved: true})
	case 1:
		exported, err = w.Export(ctx, h.id, handoff.ExportOptions{Output: from, AsSaved: true})
	default:
		from = ""
		opts.Branch = m.unique("back")
		shipment, err = w.Send(ctx, h.id, handoff.SendOptions{Remote: "origin", Branch: opts.Branch, AsSaved: true})
	}
	if err != nil {
		return
	}

	work, base := m.uncommitted()
	m.Log("receive and apply", h.id, from, opts.Branch)
	_, err = w.ReceiveAndApply(ctx, from, opts, nil)
	kept := ""
	stashes, _ := m.git("stash", "list", "--format=%H")
	for stash := range strings.FieldsSeq(stashes) {
		tracked, _ := m.git("grep", "-h", "-e", "", stash)
		untracked, _ := m.git("grep", "-h", "-e", "", stash+"^3")
		kept += tracked + "\n" + untracked + "\n"
	}
	for name, text := range work {
		for _, line := range linesBeyond(text, base[name]) {
			if !strings.Contains(m.read(name)+kept, line) {
				m.Fatalf("%q of %s is neither there nor in a stash", line, name)
			}
		}
	}

	if err != nil {
		m.Log(err)
		m.counts.add("applies that failed")
		return
	}
	m.counts.add("applied")
	left := cmp.Or(shipment, &handoff.Shipment{}).LeftBehind
	if exported != nil {
		left = exported.LeftBehind
	}
	for name, lines := range h.owed {
		found := m.read(name)
		if slices.Contains(left, name) {
			// Work may be pruned once it was committed, even if a later commit has removed its file.
			found, _ = m.git("log", "--all", "--patch", "--", name)
		}
		if missing := linesBeyond(strings.Join(lines, ""), found+"\n"); len(missing) > 0 {
			m.Fatalf("%s has arrived without %q of %s", h.id, missing, name)
		}
	}
}
