package faults

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// This file is the part of [TestNoWorkIsLost] that is about what leaves the machine.

// fitting returns the live tasks of this worktree that a command with no REF may take.
func (m *lossModel) fitting() []*modelHandoff {
	for _, branch := range []string{m.branch(), m.madeFrom[m.dir]} {
		found := slices.DeleteFunc(slices.Clone(m.handoffs), func(h *modelHandoff) bool {
			return h.dir != m.dir || h.branch != branch || !m.isLive(h)
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// departure is what an export and a send have in common.
type departure struct {
	id          string
	files, left []string
	drift       handoff.Drift
	// text is what has left, as far as the model can read it.
	text string
}

func (m *lossModel) depart(ref string, asSaved bool) (departure, error) {
	w := m.workspace()
	if m.random.IntN(3) > 0 {
		e, err := w.Export(m.Context(), ref, handoff.ExportOptions{AsSaved: asSaved})
		if err != nil {
			return departure{}, err
		}
		return departure{id: e.ID, files: e.Files, left: e.LeftBehind, drift: e.Drift, text: e.Text}, nil
	}

	opts := handoff.SendOptions{Output: filepath.Join(testenv.Dir(m), "out.bundle"), AsSaved: asSaved}
	if m.random.IntN(2) == 0 {
		opts = handoff.SendOptions{Remote: "origin", Branch: m.unique("sent"), AsSaved: asSaved}
	}
	s, err := w.Send(m.Context(), ref, opts)
	if err != nil {
		return departure{}, err
	}
	d := departure{id: s.ID, files: s.Files, left: s.LeftBehind, drift: s.Drift}
	if opts.Branch != "" {
		d.text, _ = m.git("show", "origin/"+opts.Branch)
		// The branch would hold the work for the model, which is to find it without.
		m.git("branch", "-rD", "origin/"+opts.Branch)
	} else if _, err := w.Receive(m.Context(), opts.Output, handoff.ReceiveOptions{}); err == nil {
		m.counts.add("received")
		m.expectSameHandoffs()
	}
	return d, nil
}

// expectSameHandoffs follows a receive of a handoff that is here already.
func (m *lossModel) expectSameHandoffs() {
	listed, err := m.workspace().List(m.Context(), handoff.ListOptions{Worktrees: true})
	if err != nil {
		m.Fatal(err)
	}
	for _, e := range listed.Entries {
		if h := m.find(e.ID); h == nil || h.archived.IsZero() == (e.Status == handoff.StatusArchived) {
			m.Fatalf("receiving one's own handoff has added or changed %s", e.ID)
		}
	}
}

func (m *lossModel) send() {
	ref, asSaved := m.anyRef(), m.random.IntN(4) == 0
	fitting := m.fitting()
	m.Log("send", ref, "as saved:", asSaved)
	d, err := m.depart(ref, asSaved)

	h := m.find(ref)
	if ref == "" && len(fitting) == 1 {
		h = fitting[0]
	}
	work, _ := m.uncommitted()
	head, _ := m.git("rev-parse", "HEAD")
	switch {
	case err == nil && ref == "" && (h == nil || h.id != d.id):
		m.Fatalf("%s has left, where %d tasks fit", d.id, len(fitting))
	case err == nil:
		m.counts.add("sent")
		m.expectAllNamed(d, work, head, asSaved)
	case errors.Is(err, codes.HandoffOutdated):
		m.counts.add("refused as outdated")
		stashes, _ := m.git("stash", "list", "--format=%H")
		isAsWritten := h != nil && h.dir == m.dir &&
			h.commit == head && maps.Equal(h.work, work) && h.stashes == stashes
		if asSaved || (isAsWritten && !strings.Contains(err.Error(), "index")) {
			m.Fatal(err)
		}
	case h != nil && (h.owesCommit || !errors.Is(err, codes.BaseMissing)):
		m.Fatal(err)
	}
}

// expectAllNamed checks what has left against the handoff, and against the workspace's work and HEAD.
func (m *lossModel) expectAllNamed(d departure, work map[string]string, head string, asSaved bool) {
	h := m.find(d.id)
	hasFinding := func(accept func(protocol.Finding) bool) bool { return slices.ContainsFunc(d.drift.Findings, accept) }
	if d.drift.Verdict == handoff.Diverged && !asSaved {
		m.Fatalf("%s has left, though it has diverged", d.id)
	}
	isAboutHead := func(f protocol.Finding) bool { return f.Path == "" && !f.Is(codes.WorkspaceMoved) }
	if head != h.commit && !hasFinding(isAboutHead) {
		m.Fatalf("HEAD has moved since %s, and only this is said: %v", d.id, d.drift.Findings)
	}

	for _, name := range modelFiles {
		saved, wasWork := h.work[name]
		_, isWork := work[name]
		if !wasWork {
			saved = h.base[name]
		}
		isNamed := hasFinding(func(f protocol.Finding) bool { return f.Path == name })
		if (wasWork || isWork) && m.read(name) != saved && !isNamed {
			m.Fatalf("%s differs from %s, and only this is said: %v", name, d.id, d.drift.Findings)
		}
		if wasWork && !slices.Contains(d.files, name) && !slices.Contains(d.left, name) {
			m.Fatalf("%s is neither sent nor left behind", name)
		}

		for _, line := range linesBeyond(saved, h.base[name]) {
			hasLeft := !slices.Contains(d.left, name)
			if hasLeft && d.text != "" && !strings.Contains(d.text+"\n", "+"+line) {
				m.Fatalf("%q of %s is missing from what has left", line, name)
			}
			if hasLeft && !asSaved && !strings.Contains(m.read(name), line) {
				m.Fatalf("%q has left, though %s no longer has it", line, name)
			}
		}
	}
}
