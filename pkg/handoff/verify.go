package handoff

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// VerifyOptions describe a check.
type VerifyOptions struct {
	// Paths are files and folders to check in place of the store.
	Paths []string
	// Require makes it an error to find no snapshot. Strict makes warnings fail.
	Require, Strict bool
	// Drift adds the newest snapshot's drift, where diverged is an error.
	Drift bool
}

// Report is the outcome of a check.
type Report struct {
	OK bool `json:"ok"`
	// Snapshots counts the files checked, latest.md aside.
	Snapshots int `json:"snapshots"`
	// Findings have paths relative to the repository's top, or without one to
	// the workspace, if they lie below it.
	Findings []protocol.Finding `json:"findings"`
}

// Verify checks snapshots against the format and for secrets. Without Drift it
// needs no records, so it works in any clone. It writes nothing.
func (w *Workspace) Verify(ctx context.Context, opts VerifyOptions) (*Report, error) {
	return run(ctx, w, purpose{ReadOnly: true}, func(s *session) (*Report, error) {
		v := &verifier{session: s, Report: Report{Findings: []protocol.Finding{}}}
		v.inOtherWorktrees = sync.OnceValue(s.Store.Lineage.IDsInOtherWorktrees)
		if len(opts.Paths) == 0 {
			if err := v.checkOwnStore(ctx); err != nil {
				return nil, err
			}
		}
		for _, path := range opts.Paths {
			if err := v.checkPath(ctx, s.Location.Abs(path)); err != nil {
				return nil, err
			}
		}
		if v.Snapshots == 0 {
			severity := protocol.SeverityWarning
			if opts.Require {
				severity = protocol.SeverityError
			}
			v.add(message.NewFinding(codes.NoSnapshots, severity, "there are no snapshots").
				WithRemedy("git ignores the store, so commit them for CI with `git add -f .agent/handoff/[0-9]*.md`"))
		}
		if opts.Drift {
			if err := v.checkDrift(ctx, opts.Paths); err != nil {
				return nil, err
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}

		// CI wants the paths from the repository's top.
		top := s.Location.At(s.Checkout.Top())
		for i, f := range v.Findings {
			if relative, inside := top.Relative(f.Path); inside {
				v.Findings[i].Path = relative
			}
		}
		v.OK = !slices.ContainsFunc(v.Findings, func(f protocol.Finding) bool {
			return f.Severity == protocol.SeverityError || (opts.Strict && f.Severity == protocol.SeverityWarning)
		})
		return &v.Report, nil
	})
}

// verifier collects findings under absolute paths.
type verifier struct {
	Report
	*session
	// inOtherWorktrees returns the ids that a task may have been continued from.
	inOtherWorktrees func() map[string]bool
	// sentOnBranch are the ids whose files git may have removed from the session's store.
	sentOnBranch []string
}

func (v *verifier) add(f *message.Finding) { v.Findings = append(v.Findings, f.Finding) }

func (v *verifier) checkOwnStore(ctx context.Context) error {
	own := v.Store.Catalog.Folder
	if own == nil {
		return nil
	}
	if own.Has(store.StateDir) {
		tracked, err := v.Checkout.TracksWithin(ctx, store.StatePath)
		if err != nil {
			v.add(message.NewFinding(codes.GitUnavailable, protocol.SeverityWarning,
				"git cannot tell whether it tracks the tool's private files: %v", err).In(own.Path(store.StateDir)))
		}
		if tracked {
			v.add(message.NewFinding(codes.StateTracked, protocol.SeverityError,
				"git tracks the tool's private files, which may hold saved work").
				In(own.Path(store.StateDir)).
				WithRemedy("run `git rm -r --cached %s`", store.StatePath))
		}
	}
	v.sentOnBranch = v.Store.Records.SentOnBranch()
	defer func() { v.sentOnBranch = nil }()
	return v.checkFolder(own)
}

// checkPath takes a file, a folder of snapshots, or a workspace, which stands for its store.
func (v *verifier) checkPath(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return store.ReadError(path, err)
	}
	dir := path
	if !info.IsDir() {
		dir = filepath.Dir(path)
	} else if _, err := os.Stat(workspace.StoreOf(path)); err == nil {
		dir = workspace.StoreOf(path)
	}
	if root, isStore := workspace.RootOf(dir); info.IsDir() && isStore && v.Location.IsRoot(root) {
		return v.checkOwnStore(ctx)
	}

	folder, err := store.OpenFolder(dir)
	if err != nil {
		return store.ReadError(dir, err)
	}
	defer folder.Close()
	if info.IsDir() {
		return v.checkFolder(folder)
	}

	v.Snapshots++
	if name := filepath.Base(path); name == protocol.LatestName {
		v.checkLatest(folder, true)
	} else {
		v.Findings = append(v.Findings, v.checkFile(folder, name)...)
	}
	return nil
}

// checkFolder checks a store or, in any other folder, the files that are meant as snapshots.
func (v *verifier) checkFolder(folder *store.Folder) error {
	names, err := folder.Names()
	if err != nil {
		return store.ReadError(folder.Path(""), err)
	}
	slices.Sort(names)

	for _, name := range names {
		if store.IsFingerprintsName(name) {
			v.checkFingerprints(folder, name)
		}
	}

	var snapshots []string
	for _, name := range slices.DeleteFunc(names, store.Expected) {
		if meantAsSnapshot(folder, name) {
			snapshots = append(snapshots, name)
			continue
		}
		v.add(message.NewFinding(codes.StrayFile, protocol.SeverityWarning, store.StrayMessage).In(folder.Path(name)))
		// Secrets are looked for only in a store, whose files may be committed together.
		if data, err := folder.Read(name); err == nil && isStore(folder) {
			v.Findings = append(v.Findings, findSecrets(folder.Path(name), data)...)
		}
	}
	check := func(i int) []protocol.Finding { return v.checkFile(folder, snapshots[i]) }
	results := fsutil.Parallel(len(snapshots), check)
	v.Findings = append(v.Findings, slices.Concat(results...)...)
	v.Snapshots += len(snapshots)

	if folder.Has(protocol.LatestName) {
		v.checkLatest(folder, false)
	} else if len(snapshots) > 0 && isStore(folder) {
		v.add(message.NewFinding(codes.LatestMissing, protocol.SeverityInfo,
			"it is missing, as after archiving or in a clone; the newest snapshot is used").
			In(folder.Path(protocol.LatestName)))
	}
	return nil
}

func isStore(folder *store.Folder) bool {
	_, named := workspace.RootOf(folder.Path(""))
	return named
}

// meantAsSnapshot reports whether a file has a snapshot's name, or a snapshot's frontmatter.
func meantAsSnapshot(folder *store.Folder, name string) bool {
	if !strings.HasSuffix(name, ".md") {
		return false
	}
	if protocol.ValidID(store.IDOf(name)) {
		return true
	}
	snap, _, err := folder.Load(name)
	return err == nil && (snap.Kind == protocol.KindSnapshot || snap.Kind == protocol.KindNewer)
}

// checkFingerprints checks the file that stands in for a snapshot's records on a branch.
func (v *verifier) checkFingerprints(folder *store.Folder, name string) {
	path := folder.Path(name)
	data, err := folder.ReadFingerprints(name)
	if err == nil {
		v.Findings = append(v.Findings, findSecrets(path, data)...)
		_, err = vault.ParseFingerprints(data)
	}
	if err != nil {
		v.add(message.NewFinding(codes.RecordsUnreadable, protocol.SeverityWarning, "it is not used: %v", err).
			In(path).WithRemedy("take it from the commit that brought it, or remove it"))
	}
}

// checkDrift adds the drift of the one file that was named, or else of the latest.
func (v *verifier) checkDrift(ctx context.Context, paths []string) error {
	ref := ""
	if len(paths) == 1 && strings.HasSuffix(paths[0], ".md") {
		ref = paths[0]
	}
	s, err := v.call.origin.open(ctx, purpose{Ref: ref, Loads: true, Quiet: true, Enclosing: true, ReadOnly: true})
	if known, ok := errors.AsType[*message.Error](err); ok && known.Kind != message.KindEnvironment {
		// The other checks have said why there is nothing to compare.
		return nil
	}
	if err != nil {
		return err
	}
	defer s.call.close()

	c := s.compare(s.Snapshot)
	if err := c.takeAddingCommit(ctx); err != nil {
		return err
	}
	report, err := c.Drift(ctx)
	if err != nil {
		return err
	}
	for _, f := range report.Findings {
		if f.Path == "" {
			f.Path = s.Snapshot.Path
		} else {
			f.Path = s.Location.Join(f.Path)
		}
		v.Findings = append(v.Findings, f)
	}
	return nil
}

// maxSecretsListed bounds the findings of secrets in one file.
const maxSecretsListed = 100

// checkFile makes every check that needs only a file and its neighbours' names. It is
// safe for concurrent use.
func (v *verifier) checkFile(folder *store.Folder, name string) []protocol.Finding {
	path := folder.Path(name)
	snap, data, err := folder.Load(name)
	if err != nil {
		failure := store.ReadError("it", err)
		text := strings.TrimPrefix(failure.Error(), "it: ")
		unreadable := message.NewFinding(failure.Code, protocol.SeverityError, "%s", text).In(path)
		return []protocol.Finding{unreadable.Finding}
	}

	// A file outside a store, and not named like a snapshot, is a copy that someone has
	// given a name of its own. That name need not match the frontmatter.
	if !isStore(folder) && !protocol.ValidID(store.IDOf(name)) {
		name = ""
	}
	findings := protocol.Validate(snap, name)
	findings = append(findings, v.checkParent(folder, snap, data)...)
	for i := range findings {
		findings[i].Path = path
	}
	return append(findings, findSecrets(path, data)...)
}

func (v *verifier) checkParent(folder *store.Folder, snap *protocol.Snapshot, data []byte) []protocol.Finding {
	parent := strings.TrimSuffix(snap.Meta.Parent, ".md")
	if parent == "" || (protocol.ValidID(parent) && folder.Has(parent+".md")) {
		return nil
	}

	severity := protocol.SeverityWarning
	cause := "the parent %q is not in this folder, so nothing is inherited from it here"
	if slices.Contains(v.sentOnBranch, parent) {
		severity = protocol.SeverityInfo
		cause = "the parent %q was sent on a branch, and only the vault has it here"
	} else if v.inOtherWorktrees()[parent] {
		severity = protocol.SeverityInfo
		cause = "the parent %q is in another worktree, so a clone that gets only this folder inherits nothing from it"
	}
	missing := message.NewFinding(codes.ParentMissing, severity, cause, parent).
		At("", lineOf(data, "parent:")).
		WithRemedy("add its file")
	return []protocol.Finding{missing.Finding}
}

func lines(data []byte) []string { return strings.Split(protocol.Decode(data), "\n") }

// lineOf finds the first line that starts with a key, or returns 0.
func lineOf(data []byte, key string) int {
	return 1 + slices.IndexFunc(lines(data), func(line string) bool {
		return strings.HasPrefix(strings.ToLower(line), key)
	})
}

func findSecrets(path string, data []byte) (findings []protocol.Finding) {
	found := secrets.Find(protocol.Decode(data))
	for _, secret := range lists.First(found, maxSecretsListed) {
		f := message.NewFinding(codes.Secret, protocol.SeverityError, "this is a secret (%s)", secret.Kind).
			At(path, secret.Line).
			WithRemedy("remove it, and revoke it if the file was shared")
		findings = append(findings, f.Finding)
	}
	return findings
}

// checkLatest compares latest.md with the snapshot that it names. A true copy has that
// snapshot's findings, so they are repeated only if latest.md was asked for alone.
func (v *verifier) checkLatest(folder *store.Folder, alone bool) {
	path := folder.Path(protocol.LatestName)
	latest, data, err := folder.Load(protocol.LatestName)
	if errors.Is(err, store.ErrLink) {
		v.add(message.NewFinding(codes.LatestLink, protocol.SeverityError,
			"it is a link, and must be a copy: writing to it would change a snapshot").
			In(path).
			WithRemedy("remove it"))
		return
	}
	named := ""
	if err == nil {
		named = store.IDOf(latest.Meta.Snapshot)
	}

	isCopy := protocol.ValidID(named) && v.checkCopy(folder, named, latest, data)
	if !isCopy || alone {
		v.Findings = append(v.Findings, v.checkFile(folder, protocol.LatestName)...)
		return
	}
	listing, err := folder.Scan()
	if err == nil && len(listing.Entries) > 0 && listing.Entries[0].ID != named {
		v.add(message.NewFinding(codes.LatestStale, protocol.SeverityInfo,
			"it is not the newest snapshot, %s, as after archiving that one", listing.Entries[0].ID).In(path))
	}
}

// checkCopy reports whether latest.md's bytes are a copy of a snapshot, and adds a
// finding if they are not.
func (v *verifier) checkCopy(folder *store.Folder, id string, parsed *protocol.Snapshot, latest []byte) bool {
	path := folder.Path(protocol.LatestName)
	own, err := folder.Read(id + ".md")
	if err != nil && slices.Contains(v.sentOnBranch, id) {
		v.Snapshots++
		return false
	}
	if err != nil {
		v.add(message.NewFinding(codes.LatestDiffers, protocol.SeverityError,
			"the snapshot that it names, %s.md, is missing", id).
			At(path, lineOf(latest, "snapshot:")).
			WithRemedy("copy latest.md to that name"))
		return false
	}
	if store.SameText(own, latest) {
		return true
	}

	line := firstDifference(lines(own), lines(latest))
	snap, err := protocol.Parse(own)
	switch {
	case err != nil || !store.IsSameSnapshot(snap, parsed):
		v.add(message.NewFinding(codes.LatestDiffers, protocol.SeverityError,
			"it names %s.md, and is no version of that snapshot", id).
			At(path, line).
			WithRemedy("give both the same `created`, or let the next `handoff write` save it as a snapshot"))
	case snap.Meta.Workspace == protocol.SentWorkspace && parsed.Meta.Workspace != protocol.SentWorkspace:
		v.add(message.NewFinding(codes.SentCopy, protocol.SeverityInfo,
			"it is the original of %s.md, which came on a sent branch", id).In(path))
	default:
		v.add(message.NewFinding(codes.LatestAmended, protocol.SeverityInfo,
			"it or %s.md was edited, which counts as an edit of both", id).At(path, line))
	}
	return false
}

// firstDifference returns the number of the first line that differs, or of the shorter text's last.
func firstDifference(a, b []string) int {
	line := 1
	for line < len(a) && line < len(b) && a[line-1] == b[line-1] {
		line++
	}
	return line
}
