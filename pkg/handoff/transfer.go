package handoff

import (
	"context"
	"io"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/transfer"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// SendOptions describe a send. Exactly one of Output and Remote is required.
type SendOptions struct {
	// Output is the file to write, and Remote the name of a git remote to push to.
	Output, Remote string
	// Branch, with Remote, is the name of a branch to push: the recorded commit, and one more with the work
	// and the notes. It must be new, or end in a commit that this clone has sent or received for the task.
	// Its reader needs no tool. It holds one repository.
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
	// Sender is the git identity that the other side is told. It is empty if git has none.
	Sender string `json:"sender,omitempty"`
	// Return is the shell line that takes a branch back.
	Return string `json:"return,omitempty"`
	// Prompt is the text to give to whoever gets a branch.
	Prompt   string             `json:"prompt,omitempty"`
	Warnings []protocol.Finding `json:"warnings"`
}

// Send packs a handoff with its ancestors, its saved work and its unpushed
// commits, and writes that to a file or pushes it. A secret in any of them
// refuses the send. So does a workspace that has diverged from the handoff, and the empty ref unless
// exactly one task fits this branch. It needs git, and moves no ref here but the remote-tracking one of a Branch.
func (w *Workspace) Send(ctx context.Context, ref string, opts SendOptions) (*Shipment, error) {
	if (opts.Output == "") == (opts.Remote == "") {
		return nil, publicError(ctx, message.Usage(codes.Usage, "give one destination: --output FILE or --remote NAME"))
	}
	if opts.Branch != "" && (opts.Remote == "" || len(opts.Members) > 0) {
		return nil, publicError(ctx, message.Usage(codes.Usage, "--branch needs --remote NAME, and takes no --member"))
	}
	return run(ctx, w, purpose{Ref: ref, Loads: true, OneTask: true}, func(s *session) (*Shipment, error) {
		snap := s.Snapshot
		s.Store.Lineage.WarnOfStanding(snap)

		sending, err := transfer.PrepareSend(ctx, &s.Site, snap, s.compare(snap).Drift, transfer.SendOptions{
			Output:      opts.Output,
			Remote:      opts.Remote,
			Branch:      opts.Branch,
			Exclude:     opts.Exclude,
			AllowSecret: opts.AllowSecret,
			Members:     opts.Members,
			AsSaved:     opts.AsSaved,
			Progress:    opts.Progress,
		})
		if err != nil {
			return nil, err
		}
		defer sending.Close()

		if opts.Confirm != nil && !sending.AlreadySent {
			if err := opts.Confirm(s.shipment(sending, opts.Remote)); err != nil {
				return nil, fromCallback(err)
			}
		}
		if err := sending.Dispatch(ctx); err != nil {
			return nil, err
		}
		return s.shipment(sending, opts.Remote), nil
	})
}

func (s *session) shipment(sending *transfer.Sending, remote string) *Shipment {
	return &Shipment{
		ID:          sending.ID(),
		Task:        s.Snapshot.Meta.Task,
		Ancestors:   orEmpty(sending.Ancestors),
		Files:       orEmpty(sending.Carried),
		LeftBehind:  orEmpty(sending.LeftBehind),
		Commits:     orEmpty(sending.Commits()),
		Drift:       newDrift(sending.Drift),
		Bytes:       sending.Bytes,
		Output:      sending.Output,
		Remote:      remote,
		URLs:        sending.URLs,
		GitRef:      sending.GitRef,
		AlreadySent: sending.AlreadySent,
		Command:     sending.Command,
		Sender:      sending.Sender,
		Return:      sending.Return,
		Prompt:      sending.Prompt,
		Warnings:    s.AllWarnings(),
	}
}

// Withdraw deletes from a remote every ref and branch that this clone has sent there for a task, and
// returns the id that ref stands for. An exact id works even if the handoff is no longer here. It
// removes nothing that another has pushed, and fails if a branch has to stay for that reason.
func (w *Workspace) Withdraw(ctx context.Context, ref, remote string) (string, error) {
	return run(ctx, w, purpose{Ref: ref}, func(s *session) (string, error) {
		return transfer.Withdraw(ctx, &s.Site, s.Ref, remote)
	})
}

// ExportOptions describe an export.
type ExportOptions struct {
	// Output, if set, is a file to write it to. Only another export is replaced.
	Output string
	// Exclude and AllowSecret name files and folders of the work, as in [SendOptions].
	Exclude, AllowSecret []string
	// Members names the repositories that git ignores, and whose work may be shown.
	Members []string
	// AsSaved is as in [SendOptions].
	AsSaved bool
}

// Export is a handoff as one Markdown text that needs nothing else.
type Export struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Files are the uncommitted changes in its patch. Those LeftBehind are only named.
	Files      []string `json:"files"`
	LeftBehind []string `json:"left_behind"`
	// Unpushed are the commits that a reader's clone may lack, newest first. They are only named too.
	Unpushed []Commit `json:"unpushed"`
	// Drift is how the workspace stands to the handoff. What came later is not in the text.
	Drift Drift `json:"drift"`
	// Output is the file's full path, if one was written.
	Output   string             `json:"output,omitempty"`
	Warnings []protocol.Finding `json:"warnings"`
}

// Export words a handoff for a web chat, a pull request or a ticket: the notes, what they inherit, the
// branch and the commit, and the uncommitted work as a patch that `git apply` takes. Secrets and this
// machine's paths are taken out of the notes, and a secret in the patch refuses it. Past 256 KiB,
// files are named instead of shown. It marks nothing. It chooses and compares as [Workspace.Send] does.
func (w *Workspace) Export(ctx context.Context, ref string, opts ExportOptions) (*Export, error) {
	needs := purpose{Ref: ref, Loads: true, OneTask: true, Enclosing: true, ReadOnly: true}
	return run(ctx, w, needs, func(s *session) (*Export, error) {
		snap := s.Snapshot
		s.Store.Lineage.WarnOfStanding(snap)

		exported, err := transfer.Export(ctx, &s.Site, snap, s.compare(snap).Drift, transfer.SendOptions{
			Output:      opts.Output,
			Exclude:     opts.Exclude,
			AllowSecret: opts.AllowSecret,
			Members:     opts.Members,
			AsSaved:     opts.AsSaved,
		})
		if err != nil {
			return nil, err
		}
		return &Export{
			ID:         snap.ID,
			Text:       exported.Text,
			Files:      orEmpty(exported.Carried),
			LeftBehind: orEmpty(exported.LeftBehind),
			Unpushed:   orEmpty(exported.Commits),
			Drift:      newDrift(exported.Drift),
			Output:     exported.Output,
			Warnings:   s.AllWarnings(),
		}, nil
	})
}
