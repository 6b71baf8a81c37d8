package handoff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	// Remote is the name of a git remote to fetch from, in place of a file. With no file, it is "origin".
	Remote string
	// Branch is a branch of that remote to take back, with its commits and any notes that were written on it.
	Branch string
	// Text, if not nil, is read in place of a file. It is an export, or the answer that an export asks for.
	Text io.Reader
	// Progress, if not nil, is shown git's progress meters.
	Progress io.Writer
}

// Received is a handoff that has arrived.
type Received struct {
	// Prompt has this machine's paths. Its Workspace is the same folder of the
	// repository that the handoff was sent from.
	Prompt
	// Sender is the git identity in the commit that brought it, which nothing verifies. A text has none.
	Sender string `json:"sender,omitempty"`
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
	// Steps are the shell lines to run, in order, before the prompt is used. Applied says that they were run.
	Steps   []string `json:"steps"`
	Applied bool     `json:"applied"`
}

// Receive adds a handoff: one that [Workspace.Send] packed, a branch that has come back, or a text. From is a
// file or, with a remote, an id, which defaults to the newest. It checks everything before it adds anything.
// It never touches the working tree, the index or a local branch. If it is cut short, calling it again
// completes it. It needs git. If the patch of a text does not apply, it returns both the result and an error.
func (w *Workspace) Receive(ctx context.Context, from string, opts ReceiveOptions) (*Received, error) {
	received, _, err := w.receive(ctx, from, opts)
	return received, publicError(ctx, err)
}

// ReceiveAndApply is [Workspace.Receive], and then takes the steps that bring the handoff into the checkout. What is
// in their way is stashed. Confirm, unless it is nil, is shown the handoff first, and an error from it leaves the
// checkout as it is. Once the handoff is received, an error comes with the result.
func (w *Workspace) ReceiveAndApply(
	ctx context.Context, from string, opts ReceiveOptions, confirm func(*Received) error,
) (*Received, error) {
	received, steps, err := w.receive(ctx, from, opts)
	if err == nil && confirm != nil && len(steps) > 0 {
		err = fromCallback(confirm(received))
	}
	if err != nil {
		return received, publicError(ctx, err)
	}
	for i, step := range steps {
		if err := w.takeStep(ctx, step, from, opts, received); err != nil {
			return received, publicError(ctx, message.From(ctx, err).After(
				fmt.Sprintf("the handoff was received, but step %d of %d has failed", i+1, len(steps))))
		}
	}
	received.Applied = true
	return received, nil
}

func (w *Workspace) receive(
	ctx context.Context, from string, opts ReceiveOptions,
) (*Received, []transfer.Step, error) {
	isNamedTwice := opts.Text != nil && from+opts.Remote+opts.Branch != ""
	if isNamedTwice || (opts.Branch != "" && from != "") {
		return nil, nil, message.Usage(codes.Usage, "give one source: a file, an id, a branch or a text")
	}
	if from == "" && opts.Text == nil {
		opts.Remote = cmp.Or(opts.Remote, transfer.DefaultRemote)
	}

	s, err := w.open(ctx, purpose{})
	if err != nil {
		return nil, nil, err
	}
	defer s.call.close()
	openAt := func(ctx context.Context, root string) (*transfer.Site, error) {
		other, err := s.call.openAt(ctx, root)
		if err != nil {
			return nil, err
		}
		return &other.Site, nil
	}
	r, err := transfer.Receive(ctx, &s.Site, openAt, transfer.Source{
		From:     from,
		Input:    opts.Text,
		Remote:   opts.Remote,
		Branch:   opts.Branch,
		Progress: opts.Progress,
	})
	if err != nil {
		return nil, nil, err
	}

	// The transcript stayed on the other machine, so the prompt does not name it.
	r.Snapshot.Meta.Transcript = ""
	prompt := newPrompt(r.Workspace, r.Snapshot, protocol.ParseOutline(r.Snapshot.Body), r.Goal, "")
	prompt.Warnings = r.Warnings
	return &Received{
		Prompt:      *prompt,
		Sender:      r.Sender,
		Ancestors:   orEmpty(r.Ancestors),
		Files:       orEmpty(r.Carried),
		LeftBehind:  orEmpty(r.LeftBehind),
		NewCommits:  r.NewCommits,
		AlreadyHere: r.AlreadyHere,
		Steps:       lists.Map(r.Steps, transfer.Step.Line),
	}, r.Steps, r.Incomplete
}

func (w *Workspace) takeStep(
	ctx context.Context, step transfer.Step, from string, opts ReceiveOptions, received *Received,
) error {
	switch {
	case step.Program == "git":
		return step.RunGit(ctx)
	case step.Args[0] == "receive":
		_, _, err := w.receive(ctx, from, opts)
		return err
	}

	there := *w
	there.location = w.location.At(step.Dir)
	restored, err := there.restore(ctx, received.ID, RestoreOptions{})
	if restored != nil && len(received.LeftBehind) > 0 && errors.Is(err, codes.WorkUnsaved) {
		return nil // a warning has named what the sender left behind
	}
	return err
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
