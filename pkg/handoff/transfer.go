package handoff

import (
	"context"
	"io"
	"time"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/transfer"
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

// ReceiveOptions describe a receive.
type ReceiveOptions struct {
	// Remote is the name of a git remote to fetch from, in place of a file.
	Remote string
	// Progress, if not nil, is shown git's progress meters.
	Progress io.Writer
}

// Received is a handoff that has arrived.
type Received struct {
	// Prompt has this machine's paths. Its Workspace is the same folder of the
	// repository that the handoff was sent from.
	Prompt
	// Ancestors are the snapshots that it inherits from, nearest first.
	Ancestors []string `json:"ancestors"`
	// Files are the uncommitted changes that Restore can now redo; those
	// LeftBehind stayed with the sender.
	Files      []string `json:"files"`
	LeftBehind []string `json:"left_behind"`
	// NewCommits counts the commits that this repository lacked.
	NewCommits int `json:"new_commits"`
	// AlreadyHere says that this workspace had all of it.
	AlreadyHere bool `json:"already_here"`
	// Steps are the shell lines to run, in order, before the prompt is used.
	Steps []string `json:"steps"`
}

// Receive adds a handoff that [Workspace.Send] packed. From is a file or, with
// a remote, an id, which defaults to the newest. It checks everything before it
// adds anything, and never touches the working tree, the index or a branch. If
// it is cut short, calling it again completes it. It needs git.
func (w *Workspace) Receive(ctx context.Context, from string, opts ReceiveOptions) (*Received, error) {
	if from == "" && opts.Remote == "" {
		err := message.Usage(codes.Usage, "give the file that `handoff send` wrote, or --remote NAME")
		return nil, publicError(ctx, err)
	}
	return run(ctx, w, purpose{}, func(s *session) (*Received, error) {
		openAt := func(ctx context.Context, root string) (*transfer.Site, error) {
			other, err := s.call.openAt(ctx, root)
			if err != nil {
				return nil, err
			}
			return &other.Site, nil
		}
		r, err := transfer.Receive(ctx, &s.Site, openAt, from, opts.Remote, opts.Progress)
		if err != nil {
			return nil, err
		}
		// The transcript stayed on the other machine, so the prompt does not name it.
		r.Snapshot.Meta.Transcript = ""
		prompt := newPrompt(r.Workspace, r.Snapshot, protocol.ParseOutline(r.Snapshot.Body), r.Goal, "")
		prompt.Warnings = r.Warnings
		return &Received{
			Prompt:      *prompt,
			Ancestors:   orEmpty(r.Ancestors),
			Files:       orEmpty(r.Carried),
			LeftBehind:  orEmpty(r.LeftBehind),
			NewCommits:  r.NewCommits,
			AlreadyHere: r.AlreadyHere,
			Steps:       orEmpty(r.Steps),
		}, nil
	})
}

// Offer is a handoff that was sent to a remote.
type Offer struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Created time.Time `json:"created,omitzero"`
	// Known says that this repository has a snapshot of that id, time and title.
	Known bool `json:"known"`
	// Problem says why this release cannot receive it, if that shows already.
	Problem string `json:"problem,omitempty"`
}

// Offers lists the handoffs on a remote, newest first. It downloads them to
// find out, and keeps nothing. Progress, if not nil, is shown git's meters.
func (w *Workspace) Offers(ctx context.Context, remote string, progress io.Writer) ([]Offer, error) {
	return run(ctx, w, purpose{}, func(s *session) ([]Offer, error) {
		offers, err := transfer.Offers(ctx, &s.Site, remote, progress)
		if err != nil {
			return nil, err
		}
		return lists.Map(offers, func(o transfer.Offer) Offer {
			local := s.Store.Catalog.Find(o.ID)
			known := local != nil && local.Title == o.Title && local.Created().Unix() == o.Created.Unix()
			return Offer{ID: o.ID, Title: o.Title, Created: o.Created, Known: known, Problem: o.Problem}
		}), nil
	})
}
