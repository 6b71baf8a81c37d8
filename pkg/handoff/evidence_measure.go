package handoff

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/protocol"
)

// measured is a [shell.Workspace] that has asked git and the disk.
type measured struct {
	digest *digest.Digest
	// changedAt has each file that git lists or has lost since, with the time of its last change.
	changedAt map[string]time.Time
	// isWhole says that git has told of every repository.
	isWhole bool
	moves   []git.HeadLog
	// isOnOtherBranch says that the log names another branch than the one that is checked out.
	isOnOtherBranch bool
}

// measureChecks returns a conversation's checks, with what has happened to the workspace since each.
func measureChecks(ctx context.Context, s *session, d *digest.Digest) []protocol.Check {
	since, hasRuns := d.Checks.Since()
	if !hasRuns {
		return nil
	}

	m := measured{digest: d, changedAt: map[string]time.Time{}, isWhole: true}
	m.isOnOtherBranch = otherBranch(ctx, s, d) != ""
	for _, view := range s.Checkout.Survey(ctx).Views() {
		m.isWhole = m.addFiles(ctx, view, since) == nil && m.isWhole
	}

	// Git knows nothing of a file that the agent made and removed again.
	for _, file := range d.EditedAfter(0) {
		m.changedAt[file] = time.Time{}
	}
	files := slices.Collect(maps.Keys(m.changedAt))
	times := fsutil.Parallel(len(files), func(i int) time.Time { return changeTime(s.Location.Root, files[i]) })
	for i, file := range files {
		m.changedAt[file] = times[i]
	}
	return d.Checks.Checks(m)
}

// addFiles notes a repository's tracked and uncommitted files, and those that it has had since a time.
func (m *measured) addFiles(ctx context.Context, view *git.View, since time.Time) error {
	if view.State == nil {
		return view.Err
	}
	files, err := view.Tracked(ctx)
	for _, file := range slices.Concat(files, git.PathsOf(view.State.Entries)) {
		if !git.InStore(file) {
			m.changedAt[file] = time.Time{}
		}
	}
	if err != nil || view.Repo == nil {
		return err
	}

	moves, err := view.Repo.HeadLog()
	m.moves = append(m.moves, moves)
	if then := moves.At(since).Commit; then != "" && !since.IsZero() {
		var changes []git.Change
		changes, err = view.Diff(ctx, then, view.State.Commit)
		for _, change := range changes {
			m.changedAt[change.Path] = time.Time{}
		}
	}
	return err
}

// changeTime returns when a file was last written. For one that is gone, it is when its folder last changed.
func changeTime(root, file string) time.Time {
	for name := file; ; name = path.Dir(name) {
		info, err := os.Lstat(filepath.Join(root, filepath.FromSlash(name)))
		switch {
		case err == nil && name == file && info.IsDir():
			return time.Time{} // a member, whose own files count
		case err == nil:
			return info.ModTime()
		case name == ".":
			return time.Time{}
		}
	}
}

func (m measured) EditsAfter(step int, at time.Time) (count int, measured bool) {
	logged := m.digest.EditedAfter(step)
	if at.IsZero() {
		return len(logged), false
	}

	for _, changed := range m.changedAt {
		if changed.After(at) {
			count++
		}
	}
	for _, file := range logged {
		if !m.changedAt[file].After(at) {
			count++
		}
	}
	return count, m.isWhole
}

func (m measured) SwitchedAfter(at time.Time) bool {
	wasElsewhere := func(moves git.HeadLog) bool { return !at.IsZero() && moves.At(at).IsOtherBranch }
	return m.isOnOtherBranch || slices.ContainsFunc(m.moves, wasElsewhere)
}

// otherBranch returns the branch that is checked out, if the conversation was last on another of this worktree.
func otherBranch(ctx context.Context, s *session, d *digest.Digest) string {
	now, err := s.Checkout.Branch(ctx)
	if err != nil || now == "" || now == git.Detached || d.Branch == "" || now == d.Branch {
		return ""
	}
	// In a member, or in a folder above, the log names the branch of another repository.
	if there, err := git.Locate(cmp.Or(d.Dir, s.Location.Root), ""); err == nil && there.Top != s.Checkout.Top() {
		return ""
	}
	return now
}
