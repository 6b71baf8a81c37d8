package handoff

import (
	"context"
	"time"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
)

// sessionConfig says which workspace to open, and how.
type sessionConfig struct {
	Location workspace.Location
	// Engine is the git engine's name.
	Engine string
	Now    func() time.Time

	readOnly, needsStatus, enclosing, oneTask, settling bool
}

// WithReadOnly is for a call that promises to write nothing, not even the index.
func (c sessionConfig) WithReadOnly(readOnly bool) sessionConfig {
	c.readOnly = readOnly
	return c
}

// WithStatus is for a call that will ask for git's status, which is then started at once.
func (c sessionConfig) WithStatus() sessionConfig {
	c.needsStatus = true
	return c
}

// WithEnclosing is for a call that only reads, or restores. Inside a member that has no live
// handoff of its own, [openSnapshot] then turns to the enclosing workspace as [openReading] does.
func (c sessionConfig) WithEnclosing() sessionConfig {
	c.enclosing = true
	return c
}

// WithOneTask is for a call that must not guess. [openSnapshot] then refuses the empty REF unless exactly one task
// fits.
func (c sessionConfig) WithOneTask() sessionConfig {
	c.oneTask = true
	return c
}

func (c sessionConfig) withoutStatus() sessionConfig {
	c.needsStatus = false
	return c
}

func (c sessionConfig) at(root string) sessionConfig {
	c.Location = c.Location.At(root)
	return c
}

// session holds the parts that one call works with. It has no operations of its own.
type session struct {
	sessionConfig
	Checkout *workspace.Checkout
	Store    *store.Store
	Warnings *message.Warnings
	// CalledFrom is the worktree that the caller is in, if a REF has led from there to this one.
	CalledFrom string
	// others are the sessions that were opened from this one.
	others []*session
}

// openSession opens the configured workspace. It fails if ctx has ended. The caller
// closes the session.
func openSession(ctx context.Context, config sessionConfig) (*session, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	files, err := workspace.OpenCheckout(ctx, config.Location, config.Engine)
	if err != nil {
		return nil, err
	}
	if config.needsStatus {
		files.PrefetchSurvey(ctx)
	}

	s := &session{sessionConfig: config, Checkout: files, Warnings: &message.Warnings{}}
	s.Store, err = store.Open(ctx, &store.Config{
		Location: config.Location,
		Checkout: files,
		Warnings: s.Warnings,
		Now:      config.Now,
		ReadOnly: config.readOnly,
		SettleAt: config.settleAt,
	})
	if err != nil {
		files.Close()
		return nil, err
	}
	return s, nil
}

// settleAt is [store.Config.SettleAt]. A worktree that cannot be written keeps its edits until it can.
func (c sessionConfig) settleAt(ctx context.Context, root string) {
	if c.settling {
		return
	}
	c.settling = true
	s, err := openSession(ctx, c.at(root).withoutStatus())
	if err != nil {
		return
	}
	defer s.Close()
	if tx, err := s.Store.Begin(ctx); err == nil {
		tx.End()
	}
}

// OpenAt opens another workspace in the same way as this one, and with the same lifetime.
func (s *session) OpenAt(ctx context.Context, root string) (*session, error) {
	other, err := openSession(ctx, s.at(root))
	if err == nil {
		s.others = append(s.others, other)
	}
	return other, err
}

// Close releases the workspace.
func (s *session) Close() {
	for _, other := range s.others {
		other.Close()
	}
	s.Store.Close()
	s.Checkout.Close()
}

// AllWarnings returns what the call has to warn of so far. It is never nil.
func (s *session) AllWarnings() []protocol.Finding {
	return append(s.Store.Catalog.StoreWarnings(), s.Warnings.List()...)
}
