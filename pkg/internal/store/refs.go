package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Refs resolves the ways in which a command can name a snapshot.
type Refs struct {
	*Config
	records *Records
	catalog *Catalog
	texts   *Texts
	lineage *Lineage
	tasks   *Tasks
}

// LatestRef is the REF that stands for latest.md.
const LatestRef = "latest"

// Resolve loads what a REF stands for. The empty REF is the task that fits best. Any other
// is, in this order: "latest", an exact id, a path, a task, an id in Passoff, or the unique
// start of an id.
func (r *Refs) Resolve(ctx context.Context, ref string) (*Snapshot, error) {
	switch ref {
	case "":
		return r.current(ctx)
	case LatestRef, protocol.LatestName:
		return r.latestByName(ctx)
	}
	if e := r.catalog.Find(strings.TrimSuffix(ref, ".md")); e != nil {
		return r.texts.loadByID(e)
	}
	path := r.Location.Abs(ref)
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return r.loadFileOrTask(ctx, path, r.tasks.named(ref))
	}

	listing, err := r.catalog.List()
	if err != nil {
		return nil, err
	}
	if task := r.tasks.named(ref); task != "" {
		return r.loadTask(ctx, task)
	}
	if strings.HasPrefix(ref, logs.PassoffIDPrefix) {
		if imported, _ := r.lineage.Imported(); imported[ref] != nil {
			return r.texts.loadByID(imported[ref])
		}
	}
	return r.loadByPrefix(listing, ref)
}

// ResolveOne is [Refs.Resolve], but refuses the empty REF unless exactly one task fits.
func (r *Refs) ResolveOne(ctx context.Context, ref string) (*Snapshot, error) {
	if ref != "" {
		return r.Resolve(ctx, ref)
	}
	e, err := r.tasks.only(ctx)
	if errors.Is(err, codes.NoHandoff) {
		// A store may hold nothing but a latest.md.
		if latest, latestErr := r.latest(); latestErr == nil && latest.Entry == nil {
			return latest, nil
		}
	}
	if err != nil {
		return nil, err
	}
	if latest, err := r.latest(); err == nil && latest.ID == e.ID {
		return latest, nil
	}
	return r.texts.loadByID(e)
}

// resolveStored is [Refs.Resolve] for a call that needs a known snapshot. No file
// hides a task from it.
func (r *Refs) resolveStored(ctx context.Context, ref string) (*Snapshot, error) {
	if task := r.taskRef(ref); task != "" {
		return r.loadTask(ctx, task)
	}
	// A path into this workspace's store stands for the file's name.
	path := r.Location.Abs(ref)
	root, inStore := workspace.RootOf(filepath.Dir(path))
	if inStore && strings.HasSuffix(ref, ".md") && r.Location.IsRoot(root) {
		ref = filepath.Base(path)
	}
	snap, err := r.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	return snap, snap.RequireStored()
}

// taskRef returns the task that [Refs.resolveStored] takes a REF for, or "".
func (r *Refs) taskRef(ref string) string {
	if ref == LatestRef || r.catalog.Find(ref) != nil {
		return ""
	}
	return r.tasks.named(ref)
}

// loadFileOrTask loads a file. If its name is also that of a task, it says so, and takes
// the task if the file cannot be loaded.
func (r *Refs) loadFileOrTask(ctx context.Context, path, task string) (*Snapshot, error) {
	snap, err := r.texts.loadFile(path)
	if task == "" {
		return snap, err
	}
	if err != nil {
		return r.loadTask(ctx, task)
	}
	snap.Notices.Add(codes.TaskShadowed, "this file is taken, and not the task %s", message.Code(task)).In(path).
		WithRemedy("give the id %s for that", message.Arg(r.tasks.headOf(ctx, task).ID))
	return snap, nil
}

func (r *Refs) loadByPrefix(listing *Listing, ref string) (*Snapshot, error) {
	matches := lists.Filter(listing.Entries, func(e *Entry) bool { return strings.HasPrefix(e.ID, ref) })
	switch {
	case len(matches) == 1:
		return r.texts.Load(matches[0])
	case len(matches) > 1:
		return nil, message.Usage(codes.AmbiguousRef, "%s is the start of %d ids; give more of one:%s",
			message.Code(ref), len(matches), candidates(matches))
	case len(listing.Entries) == 0:
		return nil, message.NotFound(codes.NotFound, "%s is no id, file or task, and %s has no handoffs",
			message.Code(ref), r.Location.Root).
			WithRemedy("`handoff write` makes one")
	}
	return nil, message.NotFound(codes.NotFound, "%s is no id, file or task in %s. The newest handoffs are:%s",
		message.Code(ref), r.Location.Root, candidates(listing.Entries))
}

// candidates lists the first few entries for the end of a message, one a line.
func candidates(entries []*Entry) string {
	const most, titleWidth = 10, 60
	var b strings.Builder
	for _, e := range lists.First(entries, most) {
		b.WriteString("\n  " + e.ID + "  " + message.Line(e.Title, titleWidth))
	}
	if len(entries) > most {
		b.WriteString(message.Advicef("\n  and more; see `handoff list`"))
	}
	return b.String()
}

// loadTask loads what the name of a known task stands for.
func (r *Refs) loadTask(ctx context.Context, task string) (*Snapshot, error) {
	e := r.tasks.headOf(ctx, task)
	snap, err := r.texts.loadByID(e)
	if err == nil && !r.lineage.IsLive(e) {
		snap.Notices.Add(codes.TaskNotLive, "the task %s has no live handoff, so its newest is taken",
			message.Code(task))
	}
	return snap, err
}

// ParentByRef returns the snapshot that a new one continues if its writer gives a REF. It
// returns nil if that stands for no known snapshot.
func (r *Refs) ParentByRef(ctx context.Context, ref string) *Entry {
	snap, err := r.resolveStored(ctx, ref)
	if err != nil {
		return nil
	}
	// An amended latest.md is delivered under its snapshot's id, and is by now one of its own.
	parent := snap.Entry
	for next := r.lineage.Successor(parent); next != nil && isRescueOf(next, parent); next = r.lineage.Successor(next) {
		parent = next
	}
	return parent
}

// storedEntry resolves a REF to a known snapshot, and passes its notices on.
func (r *Refs) storedEntry(ctx context.Context, ref string) (*Entry, error) {
	snap, err := r.resolveStored(ctx, ref)
	if err != nil {
		return nil, err
	}
	r.Warnings.Include(snap.Notices.List()...)
	return snap.Entry, nil
}

// Choice says how a snapshot was taken where no REF named one.
type Choice struct {
	// Why says why the newest one was passed over. It is empty if that was taken.
	Why string
}

// current resolves the empty REF: the newest of the live snapshots that fit best. If this
// workspace has none, that is its latest all the same.
func (r *Refs) current(ctx context.Context) (*Snapshot, error) {
	latest, err := r.latest()
	if err != nil {
		return nil, err
	}
	better, why := r.betterThan(ctx, latest)
	if better == nil {
		latest.Choice = &Choice{}
		return latest, nil
	}

	snap, err := r.texts.Load(better)
	if err != nil {
		return nil, err
	}
	snap.Choice = &Choice{Why: why}
	return snap, nil
}

// latestByName resolves the REF "latest", with a notice if the empty REF would give another.
func (r *Refs) latestByName(ctx context.Context) (*Snapshot, error) {
	latest, err := r.latest()
	if err != nil {
		return nil, err
	}
	if better, why := r.betterThan(ctx, latest); better != nil {
		latest.Notices.Add(codes.TaskFitsBetter, "%s fits better than the latest handoff: %s", describe(better), why).
			WithRemedy("`handoff pickup %s` delivers it", message.Arg(better.ID))
	}
	return latest, nil
}

// betterThan returns the live snapshot to take in place of the latest, and why. It returns
// nil if there is none.
func (r *Refs) betterThan(ctx context.Context, latest *Snapshot) (better *Entry, why string) {
	fitting := r.tasks.fitting(ctx)
	if len(fitting) == 0 || fitting[0].ID == latest.ID {
		return nil, ""
	}
	better = fitting[0]
	branch := BranchOf(latest.Meta.Git)
	current := r.tasks.branch(ctx)
	isLive := slices.ContainsFunc(r.lineage.liveHere(), func(e *Entry) bool { return e.ID == latest.ID })

	switch {
	case latest.Entry != nil && r.lineage.Successor(latest.Entry) != nil:
		return better, fmt.Sprintf("%s was continued by %s", latest.ID, r.lineage.Successor(latest.Entry).ID)
	case branchesDiffer(branch, current) && !branchesDiffer(better.Branch, current):
		return better, writtenOnOtherBranch(latest.ID, branch, current)
	case isLive && r.tasks.subfolder() != "":
		return better, fmt.Sprintf("%s has no key file in the current folder, %s", latest.ID,
			message.Code(r.tasks.subfolder()))
	}
	// The latest is a text that is not listed, such as a latest.md that names no snapshot.
	return nil, ""
}

// LatestAndCurrent returns what the REF "latest" stands for, and the id of what the empty
// REF does. They are nil and empty if the workspace has no handoff to pick up.
func (r *Refs) LatestAndCurrent(ctx context.Context) (latest *Snapshot, currentID string, err error) {
	latest, err = r.latest()
	if errors.Is(err, codes.NoHandoff) {
		return nil, "", nil
	}
	if err != nil {
		return nil, "", err
	}
	if better, _ := r.betterThan(ctx, latest); better != nil {
		return latest, better.ID, nil
	}
	return latest, latest.ID, nil
}
