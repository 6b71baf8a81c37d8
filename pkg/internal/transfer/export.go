package transfer

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

const (
	// maxExportBytes bounds an export, unless its notes alone are longer.
	maxExportBytes = 256 << 10
	// frameBytes is the room that is kept for the words around the patch, and for naming what it lacks.
	frameBytes = 12 << 10
)

// Exported is a handoff as one text.
type Exported struct {
	Text string
	Work
	// Commits had not been pushed, and are only named.
	Commits []protocol.Commit
	// Output is the full path of the file that it was written to, if any.
	Output string
	// Drift is how the workspace stands to the handoff.
	Drift *drift.Report
}

// exporting is one call of Export.
type exporting struct {
	*packer
	Exported
	content render.Export
	patches []filePatch
}

// Export words a handoff for a reader who has neither the tool nor the workspace, and writes it to
// the Output of the options if there is one. A secret in the patch refuses it.
func Export(
	ctx context.Context, s *Site, snap *store.Snapshot, options SendOptions,
) (_ *Exported, err error) {
	defer sayOutcome(ctx, &err, "the handoff was not exported")
	e := &exporting{packer: newPacker(s, snap, options), content: render.Export{
		ID:        snap.ID,
		Meta:      snap.Meta,
		Body:      snap.Body,
		Inherited: s.Store.Lineage.Inherited(snap, protocol.ParseOutline(snap.Body)),
		Project:   filepath.Base(s.Checkout.Top()),
		Folder:    string(s.Checkout.Folder()),
	}}
	defer e.Close()

	if err := e.compareWithPresent(ctx); err != nil {
		return nil, err
	}
	e.warnOfRecovered(e.chain)
	if err := e.gather(ctx); err != nil {
		return nil, err
	}
	patch, err := e.choosePatches()
	if err != nil {
		return nil, err
	}
	e.Drift = e.drift
	e.content.LeftBehind = e.leftBehind
	e.Work = e.sortedWork()
	e.warnOfLeftBehind("the export")
	e.Text = e.notes(true) + e.content.Ending(patch)

	if options.Output != "" {
		e.Output = s.Location.Abs(options.Output)
		err = writeExport(e.Output, e.Text)
	}
	return &e.Exported, err
}

// gather describes each repository, and makes the patches of its work.
func (e *exporting) gather(ctx context.Context) (err error) {
	state := e.payload.State
	if state == nil || !state.CoversWork() {
		e.describeFromNotes()
		return e.packWork(ctx)
	}
	e.content.HasRecords = true
	e.content.Checks = state.Checks

	if e.scratch, _, err = openScratch(ctx, e.site.Checkout, "", nil); err != nil {
		return err
	}
	if err := e.packWork(ctx); err != nil {
		return err
	}
	for _, repo := range e.repos() {
		if err := e.gatherRepo(ctx, repo); err != nil {
			return err
		}
	}
	return nil
}

func (e *exporting) describeFromNotes() {
	if recorded := e.snap.Meta.Git; recorded.Revision() != "" {
		e.content.Repos = []render.ExportedRepo{{Branch: recorded.Branch, Commit: recorded.Revision()}}
	}
}

func (e *exporting) gatherRepo(ctx context.Context, repo changes.Member) error {
	isOwn := repo.Path == "."
	if isOwn && e.payload.State.IsOfPlainFolder() {
		e.leaveWorkOf(repo, "it lies in no repository")
		return nil
	}
	opened, err := e.open(ctx, repo)
	if errors.Is(err, git.ErrNoRepository) {
		e.leaveWorkOf(repo, "its repository is gone")
		return nil
	}
	if err != nil {
		return err
	}

	described := render.ExportedRepo{Path: opened.path, Branch: repo.Branch, Commit: repo.Commit}
	described.Operation = repo.Operation
	described.Pushed = opened.history.Prerequisites
	for _, commit := range opened.commits() {
		commit.Subject, _ = secrets.Redact(commit.Subject)
		e.Commits = append(e.Commits, commit)
		described.Unpushed = append(described.Unpushed, commit)
	}
	e.content.Repos = append(e.content.Repos, described)

	prefix := ""
	if !isOwn {
		prefix = e.fromTop(string(repo.Path)) + "/"
	}
	patches, err := opened.scratch.Patches(ctx, repo.Commit, prefix, e.filesOf(repo), maxExportBytes)
	e.patches = append(e.patches, patches...)
	return err
}

// choosePatches joins as many patches as fit, the shortest first, and leaves the other files behind.
func (e *exporting) choosePatches() (string, error) {
	room := maxExportBytes - frameBytes - len(e.notes(false))
	slices.SortStableFunc(e.patches, func(a, b filePatch) int { return cmp.Compare(len(a.Text), len(b.Text)) })

	var chosen []filePatch
	var leaks []leak
	for _, p := range e.patches {
		if p.Text == "" || len(p.Text) > room {
			e.leave(strings.TrimPrefix(p.Path, string(e.payload.Folder)+"/"), "it is too large to be shown")
			continue
		}
		room -= len(p.Text)
		chosen = append(chosen, p)
		leaks = append(leaks, p.Leaks...)
	}
	if err := e.refuseSecrets(leaks); err != nil {
		return "", err
	}

	var patch strings.Builder
	slices.SortFunc(chosen, func(a, b filePatch) int { return cmp.Compare(a.Path, b.Path) })
	for _, p := range chosen {
		patch.WriteString(p.Text)
	}
	return patch.String(), nil
}

// notes returns all that comes before the patch, without secrets and without this machine's paths.
func (e *exporting) notes(warn bool) string {
	text, found := secrets.Redact(message.Plain(e.content.Notes()))
	if warn && len(found) > 0 {
		e.site.Warnings.Add(codes.SecretRedacted, "%s in the notes replaced", message.Count(len(found), "secret"))
	}
	return e.withoutPaths(text)
}
