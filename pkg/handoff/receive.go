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
