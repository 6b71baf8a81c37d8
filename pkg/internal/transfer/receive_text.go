package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// unappliedWhy is the blind spot of a handoff whose patch did not apply.
const unappliedWhy = "lacks the edits that the notes describe, as their patch could not be applied"

const foreignRemedy = "give what `handoff send` or `handoff export` made, or the answer that an export asks for"

// readText makes the payload of an export or an answer. If its patch does not apply, the notes arrive all the same.
func (r *receiving) readText(ctx context.Context, input io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(input, store.MaxFileBytes+1))
	switch {
	case err != nil:
		return err
	case isBundle(data):
		return message.Usage(codes.Usage, "a bundle cannot come from a stream").WithRemedy("give its file")
	case len(data) > store.MaxFileBytes:
		return message.Refused(codes.BundleForeign, "it is not a git bundle, and is past a text's limit of %d MiB",
			store.MaxFileBytes/mebibyte).
			WithRemedy(foreignRemedy)
	}

	answer := render.ParseAnswer(data)
	parent, err := r.parentOf(ctx, answer)
	if err != nil {
		return err
	}
	work, err := r.workUnder(ctx, answer, parent)
	if err != nil {
		return err
	}
	for _, doubt := range answer.Doubts {
		r.site.Warnings.Add(codes.AnswerInDoubt, "%s", doubt).WithRemedy("check the text against what has arrived")
	}
	if err := work.apply(ctx, answer); errors.Is(err, codes.PatchUnapplied) {
		r.Incomplete = err
		answer.Body += answer.UnappliedPatch()
		work.state.Blind = append(work.state.Blind, changes.BlindSpot{Path: ".", Why: unappliedWhy})
	} else if err != nil {
		return err
	}
	return r.packText(answer, parent, work)
}

// parentOf returns the handoff that a text continues. That is nil for an export whose task is not known here.
func (r *receiving) parentOf(ctx context.Context, answer render.Answer) (*store.Snapshot, error) {
	handoffs := r.site.Store
	outline := protocol.ParseOutline(answer.Body)
	named := cmp.Or(answer.ID, answer.Parent)
	hasSection := slices.ContainsFunc(outline.Sections, func(s protocol.Section) bool { return s.Name != "" })
	if answer.Body == "" || (named == "" && !hasSection) {
		return nil, message.Refused(codes.BundleForeign, "it is not a git bundle, and has no notes of a handoff").
			WithRemedy(foreignRemedy)
	}

	for _, id := range []string{answer.ID, answer.Parent} {
		if handoffs.Catalog.Find(id) != nil {
			return handoffs.Refs.Resolve(ctx, id)
		}
	}
	switch {
	case protocol.ValidID(answer.ID):
		return nil, nil
	case named != "":
		return nil, message.NotFound(codes.NotFound, "it continues %s, which is not here", quoteName(named)).
			WithRemedy("receive it where that was exported, or correct the id in its first line")
	}
	parent, err := handoffs.Refs.ResolveOne(ctx, "")
	if err != nil {
		return nil, message.From(ctx, err).Reword("it does not say which handoff it continues").
			WithRemedy("start it with the line \"%s. It continues ID.\"", render.ExportOpening)
	}
	return parent, nil
}

// workUnder returns the work that a text's patch is laid over: its parent's, unless it names another commit.
func (r *receiving) workUnder(ctx context.Context, answer render.Answer, parent *store.Snapshot) (*textWork, error) {
	work := &textWork{site: r.site, data: map[string][]byte{}, state: emptyState()}
	head := changes.Head{Branch: answer.Branch, Commit: answer.Commit}
	if parent != nil {
		state := r.site.Store.Catalog.State(parent.ID, parent.Meta)
		if state != nil && state.Git != nil && state.Folder != r.site.Checkout.Folder() {
			return nil, message.Refused(codes.OtherWorktree, "it continues a handoff of another folder").
				WithRemedy("receive it in %s", filepath.Join(r.site.Checkout.Top(), string(state.Folder)))
		}
		if state != nil && (state.IsOfPlainFolder() || strings.HasPrefix(state.RepoOf("").Commit, head.Commit)) {
			work.inherit(state)
			return work, nil
		}
		head.Branch = cmp.Or(head.Branch, store.BranchOf(parent.Meta.Git))
		head.Commit = cmp.Or(head.Commit, parent.Meta.Git.Revision())
	}
	if head.Commit == "" {
		return work, nil
	}

	commit, err := r.carrier.scratch.command().Resolve(ctx, head.Commit)
	if errors.Is(err, git.ErrUnknownCommit) {
		return nil, r.carrier.scratch.missingBase("commit " + git.Short(head.Commit))
	}
	work.state.Git = &changes.Head{Branch: head.Branch, Commit: commit}
	work.state.Folder = r.site.Checkout.Folder()
	return work, err
}

// packText sets the payload: the handoff that is here already with these notes and this work, or else a new one.
func (r *receiving) packText(answer render.Answer, parent *store.Snapshot, work *textWork) (err error) {
	p := &payload{base: work.state.RepoOf("").Commit, state: work.state, data: work.data}
	p.Folder = r.site.Checkout.Folder()
	r.payload = p
	answer.Body = r.site.redactNotes(answer.Body)

	now := r.site.Store.Now().Truncate(time.Second)
	meta := childOf(answer.Parent, protocol.Meta{}, cmp.Or(answer.Created, now), answer.Body)
	if parent != nil {
		known, last := r.findAnswer(answer, parent, work.state)
		if known != nil {
			p.ID = known.ID
			p.snapshots = map[string][]byte{p.ID: known.Data}
			p.state.Created = known.Meta.Created
			return nil
		}
		meta = childOf(last.ID, last.Meta, now, answer.Body)
		meta.Repos = parent.Meta.Repos
	} else {
		meta.Task = cmp.Or(protocol.TaskName(answer.Task), meta.Task)
		inherited, _ := secrets.Redact(answer.Inherited)
		answer.Body += inherited
	}

	p.ID = answer.ID
	for n := 1; !protocol.ValidID(p.ID) || r.site.Store.Catalog.Find(p.ID) != nil; n++ {
		p.ID = store.IDOf(protocol.FileName(meta.Created, meta.Task, n))
	}
	meta.Snapshot = p.ID + ".md"
	meta.Workspace = r.site.Location.Root
	if head := work.state.Git; head != nil {
		meta.Git = describe(head.Branch, head.Commit, len(work.state.Work) > 0)
	}
	p.state.Created = meta.Created
	data, err := protocol.Marshal(meta, answer.Body)
	if err != nil {
		return message.Refused(codes.TooLarge, "%w", err)
	}
	p.snapshots = map[string][]byte{p.ID: data}
	return p.checkManifest()
}

// findAnswer returns the snapshot that has an answer's notes and work, if that is its parent or came of that. It also
// returns the one for a new snapshot to continue: the parent, or an earlier try at the answer whose patch failed.
func (r *receiving) findAnswer(
	answer render.Answer, parent *store.Snapshot, work *changes.State,
) (known, last *store.Snapshot) {
	handoffs := r.site.Store
	last = parent
	withoutPaths := pathRemover(r.site, parent)
	line := handoffs.Lineage.Line(parent)
	for _, id := range line[max(slices.Index(line, parent.ID), 0):] {
		snap, err := handoffs.Texts.Load(handoffs.Catalog.Find(id))
		if err != nil {
			continue
		}
		state := orEmpty(handoffs.Catalog.State(id, snap.Meta))
		body, _ := secrets.Redact(snap.Body)
		hasNotes := answer.HasNotes(body) || answer.HasNotes(withoutPaths(body))
		if hasNotes && maps.Equal(sumsOf(state), sumsOf(work)) {
			return snap, last
		}
		if snap.Meta.Parent == last.ID && slices.ContainsFunc(state.Blind, isUnapplied) {
			last = snap
		}
	}
	return nil, last
}

func isUnapplied(spot changes.BlindSpot) bool { return spot.Why == unappliedWhy }

// sumsOf returns the hash of each file of the work, by its path.
func sumsOf(state *changes.State) map[changes.Path]string {
	sums := map[changes.Path]string{}
	for _, f := range lists.Filter(state.Work, func(f changes.File) bool { return !f.Is(f.Base) }) {
		sums[f.Path] = f.SHA256
	}
	return sums
}
