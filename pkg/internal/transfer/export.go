package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
)

const (
	// maxExportBytes bounds an export, unless its notes alone are longer.
	maxExportBytes = 256 << 10
	// frameBytes is the room that is kept for the words around the patch, and for naming what it lacks.
	frameBytes = 12 << 10
)

// Exported is a handoff as one text. Its [packer] has the rest of the result.
type Exported struct {
	Text string
	// Commits had not been pushed, and are only named.
	Commits []protocol.Commit

	*packer
	content render.Export
	patches []filePatch
}

// filePatch is the change to one file.
type filePatch struct {
	// path is the one in text. The text is empty if the change is too large to be shown.
	path, text string
	// leaks are the secrets that the text shows, also in the lines that it removes or keeps.
	leaks []leak
}

// Export words a handoff for a reader who has neither the tool nor the workspace, and writes it to
// the Output of the options if there is one. A secret in the patch refuses it.
func Export(
	ctx context.Context, s *Site, snap *store.Snapshot, compare Comparer, options SendOptions,
) (_ *Exported, err error) {
	defer sayOutcome(ctx, &err, "the handoff was not exported")
	e := &Exported{packer: newPacker(s, snap, options, carrier{}), content: render.Export{
		ID:        snap.ID,
		Meta:      snap.Meta,
		Body:      snap.Body,
		Inherited: s.Store.Lineage.Inherited(snap, protocol.ParseOutline(snap.Body)),
		Project:   filepath.Base(s.Checkout.Top()),
		Folder:    string(s.Checkout.Folder()),
	}}
	if err := e.compareWithPresent(ctx, compare); err != nil {
		return nil, err
	}
	e.warnOfRecovered(snap)
	if err := e.gather(ctx); err != nil {
		return nil, err
	}

	withoutPaths := pathRemover(s, snap)
	notes, _ := secrets.Redact(message.Plain(e.content.Notes()))
	patch, err := e.choosePatches(maxExportBytes - frameBytes - len(withoutPaths(notes)))
	if err != nil {
		return nil, err
	}
	e.sortWork("the export")
	// The notes now name the files that did not fit, too.
	e.Text = withoutPaths(s.redactNotes(message.Plain(e.content.Notes()))) + e.content.Ending(patch)

	if options.Output != "" {
		e.Output = s.Location.Abs(options.Output)
		err = outputFile{path: e.Output, kind: "an export", isOurs: isExport}.write(strings.NewReader(e.Text))
	}
	return e, err
}

func isExport(file io.Reader) bool {
	start, err := io.ReadAll(io.LimitReader(file, int64(len(render.ExportOpening))))
	return err == nil && string(start) == render.ExportOpening
}

// gather describes each repository, and makes the patches of its work. Notes alone need no git.
func (e *Exported) gather(ctx context.Context) (err error) {
	if !e.work.state.CoversWork() {
		if recorded := e.snap.Meta.Git; recorded.Revision() != "" {
			e.content.Repos = []render.ExportedRepo{{Branch: recorded.Branch, Commit: recorded.Revision()}}
		}
		return e.packWork(ctx)
	}
	e.content.HasRecords = true
	e.content.Checks = e.work.state.Checks

	if e.carrier, err = openCarrier(ctx, e.site.Checkout, "", nil); err != nil {
		return err
	}
	defer e.carrier.scratch.close()

	if err := e.packWork(ctx); err != nil {
		return err
	}
	for _, repo := range e.work.repos() {
		if err := e.gatherRepo(ctx, repo); err != nil {
			return err
		}
	}
	return nil
}

func (e *Exported) gatherRepo(ctx context.Context, repo changes.Member) error {
	if repo.Path == "." && e.work.state.IsOfPlainFolder() {
		e.work.leaveWorkOf(repo.Path, "it lies in no repository")
		return nil
	}
	opened, err := e.open(ctx, repo)
	if errors.Is(err, git.ErrNoRepository) {
		e.work.leaveWorkOf(repo.Path, "its repository is gone")
		return nil
	}
	if err != nil {
		return err
	}

	for i, commit := range opened.commits {
		opened.commits[i].Subject, _ = secrets.Redact(commit.Subject)
	}
	e.Commits = append(e.Commits, opened.commits...)
	e.content.Repos = append(e.content.Repos, render.ExportedRepo{
		Path:      opened.path,
		Branch:    repo.Branch,
		Commit:    repo.Commit,
		Operation: repo.Operation,
		Unpushed:  opened.commits,
		Pushed:    opened.prerequisites,
	})

	// A file under a filter is shown as it was on the disk, since the reader may lack what undoes the filter.
	hasNoFilter := func(f packedFile) bool { return f.conversion != git.LFS && !f.conversion.MayEncrypt() }
	files := e.work.filesOf(repo.Path)
	if err := (tempIndex{scratch: opened.scratch, base: repo.Commit}).convert(ctx, files, hasNoFilter); err != nil {
		return err
	}

	format := opened.scratch.format
	blobs := lists.Map(files, func(f packedFile) string { return cmp.Or(f.base.ID, format.BlobID(nil)) })
	return opened.scratch.command().Objects(ctx, blobs, changes.MaxFileBytes, func(i int, old []byte) error {
		if opened.path != "" {
			files[i].path = e.site.fromTop(opened.path + "/" + files[i].path)
		}
		e.addPatch(files[i], old, format)
		return nil
	})
}

// addPatch compares a file with old, its content in the base, and adds nothing if they are the same.
//
// It does not ask `git diff --binary`. That prints the old content of a binary file too, a line from far above
// each hunk, and control characters as they are, so it would show secrets that the patch does not need.
func (e *Exported) addPatch(f packedFile, old []byte, format git.Format) {
	if f.base.ID != "" && (old == nil || f.base.Mode == git.Submodule) {
		e.patches = append(e.patches, filePatch{path: f.path})
		return
	}

	then := patch.Side{Mode: f.base.Mode, Data: old}
	switch exact := patch.MakeExact(f.path, then, patch.Side{Mode: f.mode, Data: f.data}, format); {
	case len(exact.Text) > maxExportBytes:
		e.patches = append(e.patches, filePatch{path: f.path})
	case exact.Text != "":
		e.patches = append(e.patches, filePatch{path: f.path, text: exact.Text, leaks: leaksInPatch(f, old, exact)})
	}
}

func leaksInPatch(f packedFile, old []byte, exact patch.Exact) []leak {
	isShown := func(s secret) bool { return exact.ShowsNew(s.line, s.lastLine) }
	shown := lists.Filter(findSecrets(f.path, f.data), isShown)
	for _, s := range findSecrets(f.path, old) {
		isSame := func(other secret) bool { return other.sum == s.sum }
		if !slices.ContainsFunc(shown, isSame) && exact.ShowsOld(s.line, s.lastLine) {
			shown = append(shown, s)
		}
	}
	return leaksAt(leak{path: f.path}, slices.Concat(secretsInName(f.path), shown))
}

// choosePatches joins as many patches as fit in room bytes, the shortest first, and leaves the other files behind.
func (e *Exported) choosePatches(room int) (string, error) {
	slices.SortStableFunc(e.patches, func(a, b filePatch) int { return cmp.Compare(len(a.text), len(b.text)) })

	var chosen []filePatch
	var leaks []leak
	for _, p := range e.patches {
		if p.text == "" || len(p.text) > room {
			e.work.left.leave(strings.TrimPrefix(p.path, string(e.payload.Folder)+"/"), "it is too large to be shown")
			continue
		}
		room -= len(p.text)
		chosen = append(chosen, p)
		leaks = append(leaks, p.leaks...)
	}
	e.content.LeftBehind = e.work.left.list()

	slices.SortFunc(chosen, func(a, b filePatch) int { return cmp.Compare(a.path, b.path) })
	texts := lists.Map(chosen, func(p filePatch) string { return p.text })
	return strings.Join(texts, ""), e.work.refuse(leaks)
}
