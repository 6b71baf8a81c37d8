package handoff

import (
	"context"
	"io"
	"time"

	"github.com/handoff/handoff/pkg/internal/transfer"
)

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
func (w *Workspace) Offers(ctx context.Context, remote string, progress io.Writer) (_ []Offer, err error) {
	defer toPublicError(ctx, &err)
	s, err := openSession(ctx, w.config())
	if err != nil {
		return nil, err
	}
	defer s.Close()

	offers, err := transfer.Offers(ctx, site(s), remote, progress)
	if err != nil {
		return nil, err
	}
	return convert(offers, func(o transfer.Offer) Offer {
		local := s.Store.Catalog.Find(o.ID)
		known := local != nil && local.Title == o.Title && local.Created().Unix() == o.Created.Unix()
		return Offer{ID: o.ID, Title: o.Title, Created: o.Created, Known: known, Problem: o.Problem}
	}), nil
}

// Withdraw deletes from a remote every ref and branch that this clone has sent there for a task, and
// returns the id that ref stands for. An exact id works even if the handoff is no longer here. It
// removes nothing that another has pushed, and fails if a branch has to stay for that reason.
func (w *Workspace) Withdraw(ctx context.Context, ref, remote string) (id string, err error) {
	defer toPublicError(ctx, &err)
	s, ref, err := openFor(ctx, w.config(), ref)
	if err != nil {
		return "", err
	}
	defer s.Close()
	return transfer.Withdraw(ctx, site(s), ref, remote)
}
