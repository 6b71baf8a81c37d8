package handoff

import (
	"context"
	"io"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/transfer"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// SendOptions describe a send. Exactly one of Output and Remote is required.
type SendOptions struct {
	// Output is the file to write, and Remote the name of a git remote to push to.
	Output, Remote string
	// Branch, with Remote, is the name of a new branch to push: the recorded commit, and one more
	// with the work and the notes. Its reader needs no tool. It holds one repository.
	Branch string
	// Exclude names files and folders of the work whose content stays behind.
	Exclude []string
	// AllowSecret names the files and folders that may hold secrets. A
	// snapshot's id allows its text, and a commit's hash its message. Edits that git is told to overlook,
	// files that a filter may encrypt, compressed files and databases travel only if they are named here.
	AllowSecret []string
	// Members names the repositories in the workspace whose work and unpushed commits may go to
	// Remote, which is another repository's. A file takes all but those that git ignores. In a plain
	// folder, Remote is a member's, and is given as FOLDER:NAME.
	Members []string
	// AsSaved takes the handoff as it was saved, also if the workspace has diverged from it.
	AsSaved bool
	// Confirm is shown what is about to leave. An error from it ends the call
	// with nothing sent. A nil Confirm agrees.
	Confirm func(*Shipment) error
	// Progress, if not nil, is shown git's progress meters.
	Progress io.Writer
}

// Shipment is what a send takes off this machine.
type Shipment struct {
	// ID is the snapshot's, unless the remote has another handoff with that one.
	ID   string `json:"id"`
	Task string `json:"task"`
	// Ancestors are the snapshots that it inherits from, nearest first.
	Ancestors []string `json:"ancestors"`
	// Files are the uncommitted changes that travel. Of those LeftBehind, only
	// the name and a fingerprint do.
	Files      []string `json:"files"`
	LeftBehind []string `json:"left_behind"`
	// Commits are those that the destination may lack, newest first.
	Commits []Commit `json:"commits"`
	// Drift is how the workspace stands to the handoff. What came later stays here.
	Drift Drift `json:"drift"`
	// Bytes is the size of all of it, packed.
	Bytes int64 `json:"bytes"`
	// Output is the file's full path. Otherwise GitRef is pushed to the URLs of
	// Remote, which are given without credentials.
	Output string   `json:"output,omitempty"`
	Remote string   `json:"remote,omitempty"`
	URLs   []string `json:"urls,omitempty"`
	GitRef string   `json:"git_ref,omitempty"`
	// AlreadySent says that the remote had all of it, so nothing was pushed.
	AlreadySent bool `json:"already_sent"`
	// Command is the shell line to run on the other side.
	Command string `json:"command"`
	// Prompt is the text to give to whoever gets a branch.
	Prompt   string             `json:"prompt,omitempty"`
	Warnings []protocol.Finding `json:"warnings"`
}

// Send packs a handoff with its ancestors, its saved work and its unpushed
// commits, and writes that to a file or pushes it. A secret in any of them
// refuses the send. So does a workspace that has diverged from the handoff, and the empty ref unless
// exactly one task fits this branch. It needs git, and moves no ref here but the remote-tracking one of a new Branch.
func (w *Workspace) Send(ctx context.Context, ref string, opts SendOptions) (_ *Shipment, err error) {
	defer toPublicError(ctx, &err)
	if (opts.Output == "") == (opts.Remote == "") {
		return nil, message.Usage(codes.Usage, "give one destination: --output FILE or --remote NAME")
	}
	if opts.Branch != "" && (opts.Remote == "" || len(opts.Members) > 0) {
		return nil, message.Usage(codes.Usage, "--branch needs --remote NAME, and takes no --member")
	}
	s, err := w.open(ctx, purpose{Ref: ref, Loads: true, OneTask: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	snap := s.Snapshot
	s.Store.Lineage.WarnOfStanding(snap)

	sending, err := transfer.PrepareSend(ctx, s.site(), snap, opts.forTransfer())
	if err != nil {
		return nil, err
	}
	defer sending.Close()

	if opts.Confirm != nil && !sending.AlreadySent {
		if err := opts.Confirm(newShipment(s, snap, opts.Remote, sending)); err != nil {
			return nil, fromCallback(err)
		}
	}
	if err := sending.Dispatch(ctx); err != nil {
		return nil, err
	}
	return newShipment(s, snap, opts.Remote, sending), nil
}

func (o SendOptions) forTransfer() transfer.SendOptions {
	return transfer.SendOptions{
		Output:      o.Output,
		Remote:      o.Remote,
		Branch:      o.Branch,
		Exclude:     o.Exclude,
		AllowSecret: o.AllowSecret,
		Members:     o.Members,
		AsSaved:     o.AsSaved,
		Progress:    o.Progress,
	}
}

func newShipment(in *session, snap *store.Snapshot, remote string, s *transfer.Sending) *Shipment {
	return &Shipment{
		ID:          s.ID(),
		Task:        snap.Meta.Task,
		Ancestors:   orEmpty(s.Ancestors),
		Files:       orEmpty(s.Carried),
		LeftBehind:  orEmpty(s.LeftBehind),
		Commits:     orEmpty(s.Commits()),
		Drift:       newDrift(s.Drift()),
		Bytes:       s.Bytes,
		Output:      s.Output,
		Remote:      remote,
		URLs:        s.URLs,
		GitRef:      s.GitRef,
		AlreadySent: s.AlreadySent,
		Command:     s.Command,
		Prompt:      s.Prompt,
		Warnings:    in.AllWarnings(),
	}
}

// site gives package transfer what it needs of a session.
func (s *session) site() *transfer.Site {
	return &transfer.Site{
		Location: s.Location,
		Checkout: s.Checkout,
		Store:    s.Store,
		Warnings: s.Warnings,
		Compare: func(ctx context.Context, snap *store.Snapshot) (*drift.Report, error) {
			return s.compare(snap).Drift(ctx)
		},
		OpenAt: func(ctx context.Context, root string) (*transfer.Site, error) {
			other, err := s.call.openAt(ctx, root)
			if err != nil {
				return nil, err
			}
			return other.site(), nil
		},
	}
}

// Withdraw deletes from a remote every ref and branch that this clone has sent there for a task, and
// returns the id that ref stands for. An exact id works even if the handoff is no longer here. It
// removes nothing that another has pushed, and fails if a branch has to stay for that reason.
func (w *Workspace) Withdraw(ctx context.Context, ref, remote string) (id string, err error) {
	defer toPublicError(ctx, &err)
	s, err := w.open(ctx, purpose{Ref: ref})
	if err != nil {
		return "", err
	}
	defer s.Close()
	return transfer.Withdraw(ctx, s.site(), s.Ref, remote)
}
