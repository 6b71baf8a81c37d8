package handoff

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/client/shell"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Evidence is what the conversation's log showed when a handoff was written, apart from
// the agent's own account. It is empty if the log was not known.
type Evidence struct {
	// Checks are the last runs of up to twelve tests, linters and builds, the newest first.
	Checks []Check `json:"checks"`
}

// Check is the last run of a test runner, a linter or a build.
type Check = protocol.Check

const (
	// maxEvidenceBytes is how much of the end of a log is read for its checks.
	maxEvidenceBytes = 16 << 20
	// maxEarlierWords bounds the user's words from before a compaction, in bytes.
	maxEarlierWords = 6000
)

// consultLog gives a draft the checks at the end of its log and the snapshots that it held, and warns of claims
// that the checks contradict. If the log shows a compaction, it returns the user's words from before that.
// A log that is not known, or cannot be read, gives nothing.
func (d *draft) consultLog(ctx context.Context) (earlierWords string) {
	if d.Meta.Transcript == "" {
		return ""
	}
	finder := d.findLogs(RecoverOptions{})
	log, err := logs.Open(ctx, finder.Scope, d.Meta.Transcript)
	if err != nil {
		return ""
	}
	recent := digest.New(finder.Scope, log.Dir)
	if log.ReadLast(ctx, maxEvidenceBytes, recent.Add) != nil {
		return ""
	}

	d.Holder = store.Holder{ID: cmp.Or(log.ID, d.Holder.ID), Logged: recent.Held}
	d.Checks = d.measureChecks(ctx, recent)
	warnOfClaims(d.Warnings, d.Outline, d.Checks, "run it again; if it still fails, write the handoff again and say so")

	if !recent.Compacted {
		return ""
	}
	whole := finder.readOrWarn(ctx, log, nil)
	if whole == nil {
		return ""
	}
	d.Holder.Logged = whole.Digest.Held
	return whole.Digest.WordsBeforeCompaction(maxEarlierWords)
}

// recordedChecks returns the checks in the snapshot's records, and warns of claims
// that they contradict. A recovered snapshot says so itself.
func (c *comparison) recordedChecks() []protocol.Check {
	if c.state == nil {
		return nil
	}
	if !c.snap.IsRecovered() {
		warnOfClaims(c.Warnings, c.outline, c.state.Checks, "do not rely on the claim before you have run it")
	}
	return c.state.Checks
}

func warnOfClaims(warnings *message.Warnings, outline *protocol.Outline, recorded []protocol.Check, remedy string) {
	const maxQuoted = 120

	// The sections that say what is wanted, or what was tried, claim nothing.
	lines := linesOf(outline, "", protocol.SectionCompleted, protocol.SectionVerification)
	for _, check := range recorded {
		if claim := shell.Claim(lines, check); claim != "" {
			warnings.Add(codes.ClaimContradicted, "the notes say “%s”, but in the log %s",
				message.Line(strings.TrimLeft(claim, "-* "), maxQuoted), render.Check(check)).
				WithRemedy("%s", remedy)
		}
	}
}

// linesOf returns the lines of the sections that have one of some names.
func linesOf(outline *protocol.Outline, names ...protocol.SectionName) (lines []string) {
	for _, section := range outline.Sections {
		if slices.Contains(names, section.Name) {
			lines = append(lines, strings.Split(section.Text, "\n")...)
		}
	}
	return lines
}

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
func (s *session) measureChecks(ctx context.Context, d *digest.Digest) []protocol.Check {
	since, hasRuns := d.Checks.Since()
	if !hasRuns {
		return nil
	}

	m := measured{digest: d, changedAt: map[string]time.Time{}, isWhole: true}
	m.isOnOtherBranch = s.otherBranch(ctx, d.Bearings) != ""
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

// hasLeftBranch reports whether git shows that a conversation went on after its logged branch was left.
func (s *session) hasLeftBranch(d digest.Bearings) bool {
	repo, err := s.Checkout.Repo()
	if err != nil || d.BranchAt.IsZero() {
		return false
	}
	moves, _ := repo.HeadLog() // without it, the log's word stands
	return moves.Left(d.Branch, d.BranchAt, d.Time)
}

// otherBranch returns the branch that is checked out, if the conversation was last on another of this worktree.
func (s *session) otherBranch(ctx context.Context, d digest.Bearings) string {
	now, err := s.Checkout.Branch(ctx)
	if err != nil || now == "" || now == git.Detached || d.Branch == "" || now == d.Branch || s.hasLeftBranch(d) {
		return ""
	}
	// In a member, or in a folder above, the log names the branch of another repository.
	there, err := git.Locate(cmp.Or(d.Dir, s.Location.Root), "")
	if err == nil && !s.Location.At(s.Checkout.Top()).IsRoot(there.Top) {
		return ""
	}
	return now
}
