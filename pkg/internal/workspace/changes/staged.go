package changes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
)

// This file captures the work that only git holds: in the index, and in an autostash.

// takeStaged adds the versions and the modes that only a repository's index holds.
func (c *Capture) takeStaged(ctx context.Context, view *git.View) error {
	var versions []*Content
	for _, e := range view.State.Entries {
		if e.Untracked || e.Nested || e.Index.ID == "" || e.Index == e.Head {
			continue
		}
		f := c.Find(e.Path)
		if f == nil || f.Kind == Special {
			continue
		}
		if e.Unstaged && e.Index.ID != e.Head.ID && !f.In(e.Index) {
			f.Staged = contentOf(e.Index)
			versions = append(versions, f.Staged)
		}

		stagesMode := e.Index.Mode != git.Symlink && e.Index.Mode != cmp.Or(e.Head.Mode, git.Regular)
		if stagesMode && f.Kind == Regular && (view.State.IgnoresModes || e.Index.Mode != f.Mode()) {
			f.StagedMode = e.Index.Mode
		}
	}
	if !c.save {
		return nil
	}

	err := c.readBlobs(ctx, view, versions)
	for _, f := range c.Work {
		if f.Staged != nil && !f.Staged.Saved && c.survey.ViewOf(string(f.Path)) == view {
			c.Unsaved = append(c.Unsaved, string(f.Path)+" (as staged)")
		}
	}
	return err
}

// takeAutostash adds the edits that a rebase or a merge has put aside. They are the work
// that is due back when it ends.
func (c *Capture) takeAutostash(ctx context.Context, view *git.View) {
	autostash := view.State.Operation.Autostash
	if autostash == "" {
		return
	}

	var added []File
	changes, err := view.StashedChanges(ctx, autostash)
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	conversions, conversionErr := view.Conversions(ctx, paths)
	for _, change := range changes {
		isFile := change.From.Mode != git.Submodule && change.To.Mode != git.Submodule
		if !isFile || !Safe(change.Path) || c.overlapsWork(change.Path) || conversions[change.Path] != "" {
			c.AddBlindSpot(change.Path, "has edits in the autostash that are not covered")
			continue
		}
		f := File{Path: Path(change.Path), Content: *contentOf(change.To), Base: change.From, InAutostash: true}
		added = append(added, f)
	}

	var versions []*Content
	for i := range added {
		if added[i].HasBytes() {
			versions = append(versions, &added[i].Content)
		}
	}
	if err := errors.Join(err, conversionErr, c.readBlobs(ctx, view, versions)); err != nil {
		c.AddBlindSpot(view.Path, fmt.Sprintf("has an autostash that cannot be read (%v)", err))
	}
	c.Work = append(c.Work, added...)
	sortFiles(c.Work)
}

// overlapsWork reports whether the work has a path, a file in the place of one of its
// folders, or anything below it.
func (c *Capture) overlapsWork(name string) bool {
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if c.Find(dir) != nil {
			return true
		}
	}
	at, _ := c.search(name + "/")
	return at < len(c.Work) && fsutil.Within(string(c.Work[at].Path), name)
}

// readBlobs completes versions that git has, and saves them as far as that is asked for and fits.
func (c *Capture) readBlobs(ctx context.Context, view *git.View, versions []*Content) error {
	var ids []string
	byID := map[string][]*Content{}
	for _, version := range versions {
		id := version.Blobs[0]
		if byID[id] == nil {
			ids = append(ids, id)
		}
		byID[id] = append(byID[id], version)
	}
	if len(ids) == 0 {
		return nil
	}

	return view.Blobs(ctx, ids, MaxFileBytes, func(id string, data []byte) {
		for _, version := range byID[id] {
			version.Size = int64(len(data))
			version.SHA256 = Sum(data)
			version.Saved = c.save && c.quota.take(version.Size)
			if version.Saved {
				c.Data[version.SHA256] = data
			}
		}
	})
}

// contentOf returns as much of a fingerprint as git's object gives without being read.
func contentOf(object git.Object) *Content {
	blobs := []string{object.ID}
	switch object.Mode {
	case 0:
		return &Content{Kind: Absent}
	case git.Symlink:
		return &Content{Kind: Link, Blobs: blobs}
	case git.Executable:
		return &Content{Kind: Regular, Perm: 0o755, Blobs: blobs}
	}
	return &Content{Kind: Regular, Perm: 0o644, Blobs: blobs}
}

// OnlyStaged reports whether the index held the only copy of the file's work.
func (f File) OnlyStaged() bool { return f.Staged != nil && (f.Kind == Absent || f.In(f.Base)) }

// WasUnindexed reports whether the file's removal from the index was staged, while it stayed on the disk.
func (f File) WasUnindexed() bool { return f.Indexed != nil && !*f.Indexed }

// ChmodFlag returns the flag with which `git update-index` stages the file's mode again.
func (f File) ChmodFlag() string {
	if f.StagedMode == git.Executable {
		return "--chmod=+x"
	}
	return "--chmod=-x"
}
