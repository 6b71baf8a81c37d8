package transfer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// unapplied returns the error for a fault of a text's patch, and not of this machine.
func unapplied(format string, args ...any) error {
	return message.Refused(codes.PatchUnapplied, "only the notes were received, as "+format, args...).
		WithRemedy("the earlier work stands, and the patch is kept in the notes; " +
			"ask for the answer again, and receive that")
}

// textWork is the uncommitted work of a handoff that comes as a text.
type textWork struct {
	site  *Site
	state *changes.State
	data  map[string][]byte
	// files holds the versions of each file that the patch names, by its path in the workspace.
	files map[string]*versions
	// hasLineEnds says that some line of the patch ends in white space, so copying has not taken that away.
	hasLineEnds bool
}

// versions are those of a file: in the commit, in the parent's work, and after the patch.
type versions struct {
	base           git.Object
	format         git.Format
	committed, own patch.Side
	// onDisk is the file as git has checked it out, if that may have changed its line ends.
	onDisk []byte
	// patched is nil until the patch has changed the file.
	patched *patch.Side
}

// inherit takes a parent's state, without what only its writer could vouch for.
func (w *textWork) inherit(parent *changes.State) {
	*w.state = *parent
	w.state.Checks = nil
	w.state.Keys = nil
	w.state.KeyFiles = nil
	w.state.Blind = slices.DeleteFunc(slices.Clone(parent.Blind), isUnapplied)
	w.state.Work = slices.Clone(parent.Work)
	for _, content := range w.state.Contents() {
		if content.Saved {
			data, err := w.site.Store.Records.Object(content.SHA256)
			if content.Saved = err == nil; content.Saved {
				w.data[content.SHA256] = data
			}
		}
	}
}

// apply lays an answer's patch over the work. It changes nothing if it fails.
func (w *textWork) apply(ctx context.Context, answer render.Answer) error {
	if answer.Problem != "" {
		return unapplied("%s", answer.Problem)
	}
	patches, err := patch.ParsePasted(answer.Patch)
	if err != nil {
		return unapplied("in its patch, %w", err)
	}
	if len(patches) == 0 {
		return nil
	}
	if err := w.readVersions(ctx, patches); err != nil {
		return err
	}
	endsInSpace := func(line string) bool { return strings.TrimRight(line, " \t\r") != line }
	w.hasLineEnds = slices.ContainsFunc(answer.Patch, endsInSpace)
	size := 0
	for _, p := range patches {
		name := cmp.Or(p.To, p.From)
		if err := w.applyToFile(p, answer); err != nil {
			return unapplied("the patch of %s does not apply: %w", quoteName(name), err)
		}
		if size += len(w.files[name].patched.Data); size > changes.MaxSavedBytes {
			return unapplied("its files are past the limit of %d MiB", changes.MaxSavedBytes/mebibyte)
		}
	}

	state := *w.state
	state.Work = w.patchedWork(answer)
	if err := state.Check(); err != nil {
		return unapplied("in its patch, %w", err)
	}
	*w.state = state
	isNeeded := lists.Set(state.Objects())
	maps.DeleteFunc(w.data, func(sum string, _ []byte) bool { return !isNeeded[sum] })
	return nil
}

// readVersions sets files, with two calls of git for each repository. It turns the patches' paths into the workspace's.
func (w *textWork) readVersions(ctx context.Context, patches []patch.Pasted) error {
	survey := w.site.Checkout.SurveyWith(ctx, w.state.MemberPaths())
	w.files = map[string]*versions{}
	byView := map[*git.View][]string{}
	for i := range patches {
		for _, path := range []*string{&patches[i].From, &patches[i].To} {
			if *path == "" {
				continue
			}
			name, isInside := strings.CutPrefix("/"+*path, strings.TrimSuffix("/"+string(w.state.Folder), "/")+"/")
			if !isInside || !changes.Confined(name) {
				return unapplied("%s leaves the workspace, or enters .git or the store", quoteName(*path))
			}
			*path = name
			byView[survey.ViewOf(name)] = append(byView[survey.ViewOf(name)], name)
		}
	}

	for view, names := range byView {
		repo := w.state.RepoOf(names[0])
		if view.State == nil || !w.state.CoversWork() || view.Path != string(repo.Path) {
			return unapplied("no commit is known that the patch of %s was made on", quoteName(names[0]))
		}
		objects, err := view.Tree(ctx, repo.Commit, lists.SortedSet(names))
		if err != nil {
			return err
		}
		blobs := map[string][]byte{}
		ids := lists.Map(slices.Collect(maps.Values(objects)), func(o git.Object) string { return o.ID })
		err = view.Blobs(ctx, ids, changes.MaxFileBytes, func(id string, data []byte) { blobs[id] = data })
		if err != nil {
			return err
		}
		for _, name := range names {
			w.files[name] = w.versionsOf(name, objects[name], blobs)
			w.files[name].format = view.Format()
			_, isEdited := view.State.Find(name)
			if !isEdited && !bytes.Contains(blobs[objects[name].ID], []byte("\r")) {
				w.files[name].onDisk, _ = survey.Tree.Read(name) // a file that is not there has no line ends
			}
		}
	}
	return nil
}

func (w *textWork) versionsOf(name string, base git.Object, blobs map[string][]byte) *versions {
	side := func(mode git.Mode, data []byte, isKnown bool) patch.Side {
		if mode != 0 && !isKnown {
			return patch.Side{Mode: mode, Missing: "its content is not here, or is too large"}
		}
		return patch.Side{Mode: mode, Data: data}
	}
	data, isKnown := blobs[base.ID]
	v := &versions{base: base, committed: side(base.Mode, data, isKnown)}
	v.own = v.committed
	if f := w.state.Find(name); f != nil {
		v.own = side(f.Mode(), w.data[f.SHA256], f.Saved)
	}
	return v
}

// applyToFile tries the version that the text's form calls for, and then the other, as a model may have taken either.
// A patch that has too little context to say which is not applied.
func (w *textWork) applyToFile(p patch.Pasted, answer render.Answer) (err error) {
	from := w.files[cmp.Or(p.From, p.To)]
	candidates := []patch.Side{from.own, from.committed}
	switch {
	case from.patched != nil:
		candidates = []patch.Side{*from.patched}
	case w.state.Find(cmp.Or(p.From, p.To)) == nil:
		candidates = candidates[:1]
	case answer.IsExport:
		slices.Reverse(candidates)
	}

	var results []patch.Side
	for _, isAnchored := range []bool{true, false} {
		err = nil
		for i, old := range candidates {
			result, whyNot := p.Apply(old, isAnchored)
			if err = cmp.Or(err, whyNot); whyNot != nil {
				continue
			}
			// An answer that has repeated a part of the work has not thereby dropped the rest.
			if i > 0 && !answer.IsExport && result.Mode != 0 && from.own.Mode != 0 && from.own.Missing == "" {
				own := bytes.ReplaceAll(from.own.Data, []byte("\r\n"), []byte("\n"))
				result.Data = patch.Overlay(old.Data, patch.AsCheckedOut(own, old.Data), result.Data)
			}
			results = append(results, result)
		}
		if len(results) > 1 && !isAnchored && !patch.SameButForSpace(results[0].Data, results[1].Data) {
			return errors.New("it has too few lines of context to tell whether it keeps the earlier work")
		}
		if len(results) > 0 {
			w.keep(p, results[0], answer)
			return nil
		}
	}
	return err
}

// keep notes a file's new version. Its lines get back the ends that they had in the work, if the text has lost those.
func (w *textWork) keep(p patch.Pasted, result patch.Side, answer render.Answer) {
	name := cmp.Or(p.To, p.From)
	to := w.files[name]
	hasID, isExact := p.Check(result, to.format)
	if !isExact && !w.hasLineEnds {
		result.Data = patch.WithEndsOf(to.own.Data, result.Data)
	}
	if hasID && !isExact && answer.IsExport && w.site.Store.Catalog.Find(answer.ID) == nil {
		w.site.Warnings.Add(codes.AnswerInDoubt, "%s is not exactly as it was exported", message.Code(name)).
			WithRemedy("copying may have changed its white space, so ask for the export as a file")
	}
	result.Data = patch.AsCheckedOut(patch.AsCheckedOut(result.Data, to.own.Data), to.onDisk)

	to.patched = &result
	if p.IsRename() {
		w.files[p.From].patched = &patch.Side{}
	}
}

// patchedWork returns the work with the patched files. The patch of an export is all the work that it does not name as
// left behind, so the rest is dropped.
func (w *textWork) patchedWork(answer render.Answer) []changes.File {
	work := []changes.File{}
	var dropped []string
	for _, f := range w.state.Work {
		covers := func(name string) bool { return fsutil.Within(f.Name(), name) }
		isBehind := slices.ContainsFunc(answer.LeftBehind, covers)
		switch v := w.files[f.Name()]; {
		case v != nil && v.patched != nil:
		case answer.IsExport && !isBehind && f.Restorable() && !f.Is(f.Base):
			dropped = append(dropped, f.Name())
		default:
			work = append(work, f)
		}
	}
	if len(dropped) > 0 {
		w.site.Warnings.Add(codes.WorkLeftBehind, "its patch no longer has the work in %s", message.Codes(dropped)).
			WithRemedy("`handoff restore` of the handoff before it brings that back")
	}

	for name, v := range w.files {
		if v.patched == nil {
			continue
		}
		f := changes.File{Path: changes.Path(name), Base: v.base}
		f.Content = changes.ContentOf(git.Object{Mode: v.patched.Mode})
		if f.HasBytes() {
			f.Size = int64(len(v.patched.Data))
			f.SHA256 = fsutil.Sum(v.patched.Data)
			f.Blobs = v.format.BlobIDsOf(v.patched.Data)
			f.Saved = true
			w.data[f.SHA256] = v.patched.Data
		}
		// A file keeps permissions that git does not know, such as those of a private one.
		if before := w.state.Find(name); before != nil && before.Mode() == f.Mode() {
			f.Perm = before.Perm
		}
		if !f.Is(v.base) {
			work = append(work, f)
		}
	}
	slices.SortFunc(work, func(a, b changes.File) int { return cmp.Compare(a.Path, b.Path) })
	return work
}
