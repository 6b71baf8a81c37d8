package store

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// maxKeysRead bounds the snapshots whose key files are read to choose among them.
const maxKeysRead = 50

// Choice says how a snapshot was taken where no REF named one.
type Choice struct {
	// Why says why the newest one was passed over. It is empty if that was taken.
	Why string
}

// fitting returns this workspace's live snapshots that suit the user's place best,
// newest first: those of the current branch and, among them, of the current subfolder.
func (c *Store) fitting(ctx context.Context) []*Entry {
	return c.preferSubfolder(c.preferBranch(ctx, c.liveHere()))
}

// preferBranch drops the snapshots of other branches, if there is one of the current branch.
func (c *Store) preferBranch(ctx context.Context, entries []*Entry) []*Entry {
	if len(entries) < 2 {
		return entries
	}
	current := c.branch(ctx)
	if !slices.ContainsFunc(entries, func(e *Entry) bool { return e.Branch == current }) {
		return entries
	}
	return keep(entries, func(e *Entry) bool { return !branchesDiffer(e.Branch, current) })
}

// branch is the current one, or "" if that is not known. Commands that only read then take the
// newest handoff, and their comparison reports what is wrong with git.
func (c *Store) branch(ctx context.Context) string {
	branch, _ := c.config.Repository.Branch(ctx)
	return branch
}

// branchesDiffer is false if either branch is not known.
func branchesDiffer(a, b string) bool { return a != b && a != "" && b != "" }

// subfolder returns the folder of the workspace that the user is in, or "" for its top.
func (c *Store) subfolder() string {
	folder, inside := c.location.Relative(c.location.Start)
	if !inside || folder == "." {
		return ""
	}
	return folder
}

// preferSubfolder drops the snapshots whose key files all lie elsewhere, if there is one
// that has a key file in the user's subfolder.
func (c *Store) preferSubfolder(entries []*Entry) []*Entry {
	folder := c.subfolder()
	if folder == "" || len(entries) < 2 {
		return entries
	}
	overlaps := func(key string) bool {
		return strings.HasPrefix(key+"/", folder+"/") || strings.HasPrefix(folder+"/", key+"/")
	}

	var kept []*Entry
	anyIsHere := false
	for _, e := range entries[:min(len(entries), maxKeysRead)] {
		keys := c.keysOf(e)
		isHere := slices.ContainsFunc(keys, overlaps)
		if isHere || len(keys) == 0 {
			kept = append(kept, e)
		}
		anyIsHere = anyIsHere || isHere
	}
	if !anyIsHere {
		return entries
	}
	return kept
}

// keysOf returns a snapshot's share and its key files: as they were resolved or, without
// records, as they are written.
func (c *Store) keysOf(e *Entry) []string {
	snap, err := c.Load(e)
	if err != nil {
		return nil
	}
	keys := snap.Meta.Only
	if state := c.stateOf(e.ID); state != nil {
		for _, key := range state.Keys {
			keys = append(keys, string(key))
		}
		return keys
	}
	for _, ref := range protocol.ParseOutline(snap.Body).KeyFiles {
		keys = append(keys, filepath.ToSlash(filepath.Clean(ref.Path)))
	}
	return keys
}

// current resolves the empty REF: the newest of the live snapshots that fit best. If this
// workspace has none, that is its latest all the same.
func (c *Store) current(ctx context.Context) (*Snapshot, error) {
	latest, err := c.latest()
	if err != nil {
		return nil, err
	}
	better, why := c.betterThan(ctx, latest)
	if better == nil {
		latest.Choice = &Choice{}
		return latest, nil
	}

	snap, err := c.Load(better)
	if err != nil {
		return nil, err
	}
	snap.Choice = &Choice{Why: why}
	return snap, nil
}

// latestByName resolves the REF "latest", with a notice if the empty REF would give another.
func (c *Store) latestByName(ctx context.Context) (*Snapshot, error) {
	latest, err := c.latest()
	if err != nil {
		return nil, err
	}
	if better, why := c.betterThan(ctx, latest); better != nil {
		latest.Notices.Add(codes.TaskFitsBetter, "%s fits better than the latest handoff: %s", describe(better), why).
			WithRemedy("`handoff pickup %s` delivers it", message.Arg(better.ID))
	}
	return latest, nil
}

// betterThan returns the live snapshot to take in place of the latest, and why. It returns
// nil if there is none.
func (c *Store) betterThan(ctx context.Context, latest *Snapshot) (better *Entry, why string) {
	fitting := c.fitting(ctx)
	if len(fitting) == 0 || fitting[0].ID == latest.ID {
		return nil, ""
	}
	better = fitting[0]
	branch := BranchOf(latest.Meta.Git)
	current := c.branch(ctx)
	isLive := slices.ContainsFunc(c.liveHere(), func(e *Entry) bool { return e.ID == latest.ID })

	switch {
	case latest.Entry != nil && c.Successor(latest.Entry) != nil:
		return better, fmt.Sprintf("%s was continued by %s", latest.ID, c.Successor(latest.Entry).ID)
	case branchesDiffer(branch, current) && !branchesDiffer(better.Branch, current):
		return better, writtenOnOtherBranch(latest.ID, branch, current)
	case isLive && c.subfolder() != "":
		return better, fmt.Sprintf("%s has no key file in the current folder, %s", latest.ID,
			message.Code(c.subfolder()))
	}
	// The latest is a text that is not listed, such as a latest.md that names no snapshot.
	return nil, ""
}

func writtenOnOtherBranch(id, then, now string) string {
	return fmt.Sprintf("%s was written on %s, and this is %s", id, branchName(then), branchName(now))
}

func branchName(branch string) string {
	const maxLength = 100
	if branch == git.Detached {
		return "a detached HEAD"
	}
	return "the branch " + message.Code(message.Line(branch, maxLength))
}

// describe names a snapshot with its task.
func describe(e *Entry) string {
	const maxLength = 100
	return fmt.Sprintf("%s (task %s)", e.ID, message.Code(message.Line(e.Task, maxLength)))
}

// OtherTasks lists this workspace's live snapshots, newest first, without the given one and
// the one that it has led to.
func (c *Store) OtherTasks(snap *Snapshot) []*Entry {
	own := snap.ID
	if snap.Entry != nil {
		own = c.family().newestLine(snap.Entry).ID
	}
	return keep(c.liveHere(), func(e *Entry) bool { return e.ID != own })
}

// WarnOfChoice says which task was taken where no REF was given, if there are others.
func (c *Store) WarnOfChoice(snap *Snapshot) {
	if snap.Choice == nil {
		return
	}
	others := c.OtherTasks(snap)
	if snap.Choice.Why == "" && len(others) == 0 {
		return
	}

	text := snap.ID + " is taken, as the newest"
	if snap.Choice.Why != "" {
		text = fmt.Sprintf("%s is taken, and not the newest: %s", describe(snap.Entry), snap.Choice.Why)
	}
	if len(others) > 0 {
		text += ". Also live here: " + message.Codes(IDs(others))
	}
	c.warnings.Add(codes.TaskChosen, "%s", text).WithRemedy("give a task or an id to take another")
}
