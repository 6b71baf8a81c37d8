package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol/codes"
)

// SendOptions mean what they mean in handoff.SendOptions.
type SendOptions struct {
	Output, Remote, Branch string
	Exclude, AllowSecret   []string
	Members                []string
	AsSaved                bool
	Progress               io.Writer
}

// packer gathers what leaves the machine, for a send or an export. Its exported fields are the result of both.
type packer struct {
	Work
	// Drift is how the workspace stands to the handoff.
	Drift *drift.Report
	// Output is the full path of the file that it goes to, if it goes to one.
	Output string

	site    *Site
	options SendOptions
	snap    *store.Snapshot
	// carrier has no scratch repository in an export that has no work to show.
	carrier carrier
	payload *payload
	work    *selection
}

func newPacker(s *Site, snap *store.Snapshot, options SendOptions, through carrier) *packer {
	state := s.Store.Catalog.State(snap.ID, snap.Meta)
	return &packer{
		site:    s,
		options: options,
		snap:    snap,
		carrier: through,
		payload: &payload{
			manifest:  manifest{ID: snap.ID, Created: snap.Meta.Created, Folder: s.Checkout.Folder()},
			snapshots: map[string][]byte{},
			state:     state,
			bundles:   map[changes.Path][]byte{},
		},
		work: &selection{
			site:    s,
			options: options,
			carrier: through.member,
			share:   workspace.NewShare(snap.Meta.Only, state),
			state:   orEmpty(state),
			left:    account{},
		},
	}
}

// compareWithPresent sees to it that what leaves is what the user has before them. It refuses a handoff that
// the workspace has diverged from, unless it is wanted as it was saved, and warns of every other difference.
func (p *packer) compareWithPresent(ctx context.Context, compare Comparer) (err error) {
	if p.Drift, err = compare(ctx); err != nil {
		return err
	}

	var diverged, unknown, later []string
	own, _ := p.work.share.Split(p.work.state.Work)
	for _, f := range own {
		if f.Saved && p.site.Checkout.Survey(ctx).Ignores(f.Name()) {
			diverged = append(diverged, message.Code(f.Name())+" is now ignored by git.")
		}
	}

	unnamed := maps.Clone(p.Drift.Before)
	for _, f := range p.Drift.Findings {
		delete(unnamed, f.Path)
		switch line := cmp.Or(f.Cause, f.Message); {
		case drift.VerdictOf(f.Severity) == drift.Diverged:
			diverged = append(diverged, line)
		case drift.VerdictOf(f.Severity) == drift.Unknown:
			unknown = append(unknown, line)
		case !f.Is(codes.WorkspaceMoved) && !f.Is(codes.HeadDetached) && !f.Is(codes.WorkUnstaged):
			later = append(later, line)
		}
	}
	if len(diverged) > 0 {
		for _, path := range slices.Sorted(maps.Keys(unnamed)) {
			diverged = append(diverged, message.Code(path)+" differs between the recorded commit and HEAD.")
		}
	}

	if len(diverged) > 0 && !p.options.AsSaved {
		return message.Refused(codes.HandoffOutdated, "the workspace has changed since %s was written:%s",
			p.snap.ID, message.Indented(diverged)).
			WithRemedy("Write a new handoff to take the work as it is now, or add --as-saved to take it as it was.")
	}
	warn := func(code codes.Code, heading string, lines []string) {
		if len(lines) > 0 {
			p.site.Warnings.Add(code, "%s: %s", heading, message.Joined(lines, " "))
		}
	}
	warn(codes.HandoffOutdated, "the work leaves as it was saved, though the workspace has changed since", diverged)
	warn(codes.WorkUnverified, "it is not certain that what leaves is what the workspace has", unknown)
	warn(codes.LaterLeftBehind, "the handoff leaves as it was written, so these later changes stay here", later)
	return nil
}

// packWork adds the saved work that may leave to the payload.
func (p *packer) packWork(ctx context.Context) (err error) {
	for _, given := range p.options.Members {
		if len(p.work.membersAt(given)) == 0 {
			const cause = "%s is not a repository that the handoff records"
			return message.NotFound(codes.NotFound, cause, message.Code(given)).
				WithRemedy("`handoff show` lists them under repos")
		}
	}
	if p.payload.state != nil {
		p.payload.data, err = p.work.choose(ctx)
		return err
	}

	if err := p.site.Store.Records.Err(); err != nil {
		return message.Refused(codes.RecordsUnreadable, "its saved work cannot be read: %w", err)
	}
	p.site.Warnings.Add(codes.NoRecords, "%s has no saved work here, so no uncommitted file travels", p.snap.ID).
		WithRemedy("`handoff write` saves them")
	return p.work.withholdExcluded()
}

// warnOfRecovered names the snapshots that leave whole, and were made from a conversation's log.
func (p *packer) warnOfRecovered(leaving ...*store.Snapshot) {
	recovered := lists.Filter(leaving, (*store.Snapshot).IsRecovered)
	if ids := lists.Map(recovered, (*store.Snapshot).Ref); len(ids) > 0 {
		p.site.Warnings.Add(codes.RecoveredLeaves,
			"these snapshots were recovered from a log, and quote the conversation: %s", message.Joined(ids, ", ")).
			WithRemedy("`handoff show ID` prints one")
	}
}

// sentRepo is a repository with the commits that the other side lacks.
type sentRepo struct {
	// path is empty for the workspace's own.
	path    string
	scratch *scratchRepo
	history
}

// open finds the unpushed commits of any of the state's repositories. It fails if the recorded commit is gone.
func (p *packer) open(ctx context.Context, recorded changes.Member) (*sentRepo, error) {
	sent := &sentRepo{scratch: p.carrier.scratch}
	if recorded.Path != "." {
		sent.path = string(recorded.Path)
		repo, err := p.site.Checkout.MemberRepo(sent.path)
		if err != nil {
			return nil, err
		}
		if sent.scratch, err = p.carrier.scratch.openMember(ctx, repo); err != nil {
			return nil, err
		}
	}
	if recorded.Commit == "" {
		return sent, nil
	}

	base, err := sent.scratch.resolveCommit(ctx, recorded.Commit)
	if err != nil {
		return nil, err
	}
	sent.history, err = sent.scratch.unpushedHistory(ctx, base)
	for i := range sent.commits {
		sent.commits[i].Repo = sent.path
	}
	return sent, err
}

// findUnpushed is [packer.open], but returns nil for a member that has no commit to send.
func (p *packer) findUnpushed(ctx context.Context, member changes.Member) (*sentRepo, error) {
	if member.Commit == "" {
		return nil, nil
	}
	sent, err := p.open(ctx, member)
	if errors.Is(err, git.ErrNoRepository) {
		p.site.Warnings.Add(codes.CommitUnknown, "the repository %s is gone, so none of its commits travel",
			message.Code(string(member.Path)))
		return nil, nil
	}
	if err != nil || len(sent.commits) == 0 {
		return nil, err
	}
	return sent, nil
}

// Work sorts a handoff's uncommitted files by whether their content travels. A file
// with a staged version may be in both lists.
type Work struct {
	Carried, LeftBehind []string
}

// workIn sorts the work as a bundle carries it: in the state, which marks what travels as saved.
func workIn(state *changes.State) (sorted Work) {
	for _, f := range state.Work {
		if f.Restorable() || hasCopy(f) {
			sorted.Carried = append(sorted.Carried, f.Name())
		}
		if !f.Restorable() || (f.Staged != nil && !f.Staged.Saved) {
			sorted.LeftBehind = append(sorted.LeftBehind, f.Name())
		}
	}
	return sorted
}

func hasCopy(f changes.File) bool { return f.Saved || (f.Staged != nil && f.Staged.Saved) }

// sortWork sets the Work of an export or a branch, and tells the sender what that medium cannot hold.
// The warning passes over what is withheld, as the user has asked for that or is told of it.
func (p *packer) sortWork(medium string) {
	left := p.work.left
	p.LeftBehind = slices.Sorted(maps.Keys(left))
	p.Carried = lists.Filter(changes.Names(p.work.state.Work), func(name string) bool { return left[name].why == "" })

	if names := slices.DeleteFunc(slices.Clone(p.LeftBehind), left.isWithheld); len(names) > 0 {
		p.site.Warnings.Add(codes.WorkLeftBehind, "%s cannot hold the work of %s, and only names it",
			medium, message.Codes(names)).
			WithRemedy("`handoff send %s --output FILE` takes submodules, other repositories and all other work",
				message.Arg(p.snap.ID))
	}
}

// account holds the work that stays behind, by the path of its file or repository.
type account map[string]staying

// staying is an entry of an [account].
type staying struct {
	// why follows the path after a colon.
	why string
	// isWithheld says that the work must not leave in any way. Other work only cannot leave in this one.
	isWithheld bool
}

// leave notes that work stays. A later reason replaces an earlier one.
func (a account) leave(name, why string) { a[name] = staying{why: why, isWithheld: a.isWithheld(name)} }

// withhold is [account.leave] for work that must not leave.
func (a account) withhold(name, why string) { a[name] = staying{why: why, isWithheld: true} }

func (a account) isWithheld(name string) bool { return a[name].isWithheld }

// list names the work that stays to the reader of an export or a branch, sorted by path.
func (a account) list() []render.LeftBehind {
	return lists.Map(slices.Sorted(maps.Keys(a)), func(name string) render.LeftBehind {
		return render.LeftBehind{Path: name, Why: a[name].why}
	})
}
