package handoff

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/keyfiles"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/records"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
)

// WriteOptions describe a new snapshot. Only Body or File is required.
type WriteOptions struct {
	// Body is the Markdown. If it cannot be saved as a snapshot, it is kept in
	// a file that the error names.
	Body io.Reader
	// File is read in place of Body.
	File string

	// Task defaults to the title, else the branch. Title defaults to the body's
	// first heading.
	Task, Title string
	Tags        []string
	// Agent is who writes.
	Agent Agent
	// To is the agent that it is meant for.
	To string
	// Parent is the ref of the snapshot that this continues. It defaults to the
	// newest unarchived one of the same task, unless NoParent is set.
	Parent   string
	NoParent bool
	// Spec is the path, URL or ticket of the requirements, and Transcript the
	// path of the conversation's log.
	Spec, Transcript string
	// Session is the client's id for the conversation, by which its log is found
	// if Transcript is empty. Except after a handshake, it defaults to the id in
	// the environment.
	Session string

	// NoRedact keeps secrets in the text. NoSaveWork keeps only fingerprints of the work.
	NoRedact, NoSaveWork bool
	// Lang is the prompt's language; by default that of the body.
	Lang protocol.Lang
}

// Prompt is a snapshot with the text that a person pastes into the next agent.
type Prompt struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	// Workspace is the folder for the next agent to start in.
	Workspace string    `json:"workspace"`
	Created   time.Time `json:"created,omitzero"`
	Parent    string    `json:"parent,omitempty"`
	Text      string    `json:"prompt"`
	// SavedFiles counts the uncommitted files, deleted ones too, that Write saved.
	SavedFiles int                `json:"saved_files,omitempty"`
	Warnings   []protocol.Finding `json:"warnings"`
}

// Write saves a snapshot, with the git state and the uncommitted work, and
// makes it the latest. It refuses only a blank body, an unfilled template and
// one past the limits; whatever else is amiss is a warning.
func (w *Workspace) Write(ctx context.Context, opts WriteOptions) (*Prompt, error) {
	if opts.Parent != "" && opts.NoParent {
		return nil, fail(Usage, "usage", "a parent and no parent cannot both be asked for; leave one out")
	}
	if err := checkLang(opts.Lang); err != nil {
		return nil, err
	}
	raw, err := w.readBody(opts)
	if err != nil {
		return nil, err
	}
	prompt, err := w.write(ctx, raw, opts)
	if err != nil && opts.File == "" && opts.Body != nil {
		return nil, w.keepBody(ctx, err, raw, opts.Body)
	}
	return prompt, err
}

func (w *Workspace) write(ctx context.Context, raw []byte, opts WriteOptions) (*Prompt, error) {
	v, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	defer v.close()
	prefetch(v.status)
	prefetch(v.tracked)
	d, err := v.draft(raw, opts)
	if err != nil {
		return nil, err
	}
	return v.save(d, opts)
}

// save completes a draft with the facts of the workspace, and stores it.
func (v *view) save(d *draft, opts WriteOptions) (*Prompt, error) {
	status := v.describeGit(&d.meta)
	capture := v.capture(d, status, !opts.NoSaveWork)
	named := d.meta.Task != ""
	if !named && status != nil {
		d.meta.Task = protocol.TaskName(status.Branch)
	}
	d.meta.Task = cmp.Or(d.meta.Task, "handoff")

	c, err := v.begin()
	if err != nil {
		return nil, err
	}
	defer c.end()
	if opts.Parent != "" { // before the rescue can change what "latest" means
		d.meta.Parent = c.namedParent(opts.Parent)
	}
	_, rescueErr := c.rescue()
	if opts.Parent == "" && !opts.NoParent && named {
		if e := c.newest(c.listing.Entries, func(e *store.Entry) bool { return e.Task == d.meta.Task }); e != nil {
			d.meta.Parent = e.ID
		}
	}
	d.meta.Created = c.now()
	t, err := c.add(d.meta, d.body)
	if errors.Is(err, protocol.ErrTooLarge) {
		return nil, fail(Refused, "too-large", "%w", err)
	} else if err != nil {
		return nil, v.writeError(err)
	}

	// The snapshot is safe. The rest goes to the disk side by side.
	followed := make(chan error, 1)
	if rescueErr != nil {
		followed <- errors.Join(rescueErr, c.store.Sync())
	} else {
		go func() { followed <- errors.Join(c.store.SetLatest(t.data), c.store.Sync()) }()
	}
	capture.Created = d.meta.Created
	saved := c.record(records.Entry{ID: t.id, Snapshot: t.data, Written: t.entry.Written(), State: &capture.State, Data: capture.Data})
	if err := <-followed; err != nil {
		c.warn("latest-stale", c.store.Path(protocol.LatestName), "the snapshot is saved, but this file could not be replaced: %v", err)
	}
	prompt := v.prompt(t, d.outline, opts.Lang)
	if saved {
		prompt.SavedFiles = len(slices.DeleteFunc(slices.Clone(capture.Work), func(f work.File) bool { return !f.Saved && (f.Kind != work.Absent || opts.NoSaveWork) }))
		if err := c.writer.Prune(); err != nil {
			c.warn("records-unpruned", "", "old saved work could not be cleared: %v", err)
		}
	}
	prompt.Warnings = v.warnings
	return prompt, nil
}

// now is the time for a new snapshot: whole seconds, unless it takes a fraction
// to come after the newest one. That keeps the order in the files themselves.
func (c *change) now() time.Time {
	now := time.Now()
	second := now.Truncate(time.Second)
	for _, e := range c.listing.Entries {
		if e.Rank().Before(second) {
			break
		}
		if e.Rank().Before(second.Add(time.Second)) {
			after := e.Rank().Truncate(time.Millisecond).Add(time.Millisecond).In(now.Location())
			if now.After(after) {
				return now.Truncate(time.Millisecond)
			}
			return after
		}
	}
	return second
}

func (c *change) namedParent(ref string) string {
	kept := c.warnings
	t, err := c.resolve(ref)
	if c.warnings = kept; err != nil || t.entry == nil {
		c.warn("parent-unknown", "", "the parent %s names no single handoff here, so none is recorded; `handoff list` shows the ids", prose.Code(prose.Line(ref, 100)))
		return ""
	}
	return t.id
}

// describeGit fills in the git state. It returns nil if there is none to be had.
func (v *view) describeGit(meta *protocol.Meta) *git.Status {
	status, err := v.status()
	if err != nil {
		if !errors.Is(err, git.ErrNoRepository) {
			v.warn("git-unavailable", "", "no git state is recorded and no work is saved: %v", err)
		}
		return nil
	}
	dirty := slices.ContainsFunc(status.Entries, func(e git.Entry) bool { return !strings.HasPrefix(e.Path+"/", ".agent/") })
	meta.Git = &protocol.Git{
		Branch: status.Branch, Head: git.Short(status.Commit), Commit: status.Commit, Dirty: &dirty, Operation: v.repo.Operation(),
	}
	return status
}

// capture fingerprints the work and the draft's key files.
func (v *view) capture(d *draft, status *git.Status, save bool) *work.Capture {
	keys := v.keysAtWrite(d, status)
	capture, err := work.Take(v.ctx, work.Source{Tree: v.tree(status), Git: v.git, Status: status, KeyFiles: keys.files, Save: save})
	if err != nil {
		v.warn("work-unsaved", "", "staged content could not be read: %v", err)
	}
	if status != nil {
		capture.Folder = work.Path(strings.TrimSuffix(v.repo.Prefix, "/"))
	}
	for _, key := range keys.listed[:min(len(keys.listed), keyfiles.Max)] {
		capture.Keys = append(capture.Keys, work.Path(key))
	}
	if len(capture.Unsaved) > 0 {
		v.warn("work-unsaved", "", "only fingerprints are kept of %s: the limits are %d MiB a file, and %d MiB and %d files a snapshot",
			prose.Codes(capture.Unsaved), work.MaxFileBytes>>20, work.MaxSavedBytes>>20, work.MaxSavedFiles)
	}
	if len(capture.Unverified) > 0 {
		v.warn("work-unverified", "", "neither saved nor fingerprinted, as nested repositories, unreadable or past %d MiB of hashing: %s",
			work.MaxHashedBytes>>20, prose.Codes(capture.Unverified))
	}
	return capture
}
