package transfer

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// This file sees to it that what leaves is what the user has before them.

// compareWithPresent refuses a handoff that the workspace has diverged from, unless it is wanted as it was saved.
// It warns of every other difference.
func (p *packer) compareWithPresent(ctx context.Context) (err error) {
	p.drift, err = p.site.Compare(ctx, p.snap)
	if err != nil {
		return err
	}

	diverged := p.ignoredSince(ctx)
	var unknown, later []string
	for _, f := range p.drift.Findings {
		line := cmp.Or(f.Cause, f.Message)
		switch drift.VerdictOf(f.Severity) {
		case drift.Diverged:
			diverged = append(diverged, line)
		case drift.Unknown:
			unknown = append(unknown, line)
		default:
			if !f.Is(codes.WorkspaceMoved) && !f.Is(codes.HeadDetached) && !f.Is(codes.WorkUnstaged) {
				later = append(later, line)
			}
		}
	}

	if len(diverged) > 0 {
		diverged = append(diverged, p.changedByCommits()...)
	}

	warn := func(code codes.Code, heading string, lines []string) {
		if len(lines) > 0 {
			p.site.Warnings.Add(code, "%s: %s", heading, message.Joined(lines, " "))
		}
	}
	if len(diverged) > 0 && !p.options.AsSaved {
		return message.Refused(codes.HandoffOutdated, "the workspace has changed since %s was written:%s",
			p.snap.ID, message.Indented(diverged)).
			WithRemedy("Write a new handoff to take the work as it is now, or add --as-saved to take it as it was.")
	}
	warn(codes.HandoffOutdated, "the work leaves as it was saved, though the workspace has changed since", diverged)
	warn(codes.WorkUnverified, "it is not certain that what leaves is what the workspace has", unknown)
	warn(codes.LaterLeftBehind, "the handoff leaves as it was written, so these later changes stay here", later)
	if !p.options.AsSaved {
		p.dropUnstagedVersions(ctx)
	}
	return nil
}

// changedByCommits words each file that differs from the handoff, and that has no finding of its own.
func (p *packer) changedByCommits() (lines []string) {
	unnamed := maps.Clone(p.drift.Before)
	for _, f := range p.drift.Findings {
		delete(unnamed, f.Path)
	}
	for _, path := range slices.Sorted(maps.Keys(unnamed)) {
		lines = append(lines, message.Code(path)+" differs between the recorded commit and HEAD.")
	}
	return lines
}

// ignoredSince words each file of the task's saved work that git has been told to ignore since.
func (p *packer) ignoredSince(ctx context.Context) (lines []string) {
	state := p.payload.State
	if state == nil {
		return nil
	}
	survey := p.site.Checkout.Survey(ctx)
	own, _ := workspace.NewShare(p.snap.Meta.Only, state).Split(state.Work)
	for _, f := range own {
		if f.Saved && survey.Ignores(f.Name()) {
			lines = append(lines, message.Code(f.Name())+" is now ignored by git.")
		}
	}
	return lines
}

// dropUnstagedVersions takes out the earlier versions of files that the index held then, and holds no longer.
func (p *packer) dropUnstagedVersions(ctx context.Context) {
	if p.payload.State == nil {
		return
	}
	survey := p.site.Checkout.Survey(ctx)
	for i, f := range p.payload.State.Work {
		if entry, _ := survey.Find(f.Name()); f.Staged != nil && !f.OnlyStaged() && !f.Staged.In(entry.Index) {
			p.payload.State.Work[i].Staged = nil
		}
	}
}

// warnOfRecovered names the snapshots that leave whole, and were made from a conversation's log.
func (p *packer) warnOfRecovered(leaving []*store.Snapshot) {
	var lines []string
	for _, snap := range leaving {
		if isRecovered(snap) {
			lines = append(lines, snap.ID)
		}
	}
	if len(lines) > 0 {
		p.site.Warnings.Add(codes.RecoveredLeaves,
			"these snapshots were recovered from a log, and quote the conversation: %s", message.Joined(lines, ", ")).
			WithRemedy("`handoff show ID` prints one")
	}
}

func isRecovered(snap *store.Snapshot) bool {
	return snap.Meta.Provenance == protocol.ProvenanceTranscript
}
