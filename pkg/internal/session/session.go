// Package session opens a workspace for one call of the library.
package session

import (
	"context"
	"time"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/checkout"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
)

// Config says which workspace to open, and how.
type Config struct {
	Location workspace.Location
	// Engine is the git engine's name.
	Engine string
	Now    func() time.Time

	readOnly, needsStatus, enclosing, oneTask, settling bool
}

// WithReadOnly is for a call that promises to write nothing, not even the index.
func (c Config) WithReadOnly(readOnly bool) Config {
	c.readOnly = readOnly
	return c
}

// WithStatus is for a call that will ask for git's status, which is then started at once.
func (c Config) WithStatus() Config {
	c.needsStatus = true
	return c
}

// WithEnclosing is for a call that only reads, or restores. Inside a member that has no live
// handoff of its own, [OpenRef] then turns to the enclosing workspace as [OpenReading] does.
func (c Config) WithEnclosing() Config {
	c.enclosing = true
	return c
}

// WithOneTask is for a call that must not guess. [OpenRef] then refuses the empty REF unless exactly one task fits.
func (c Config) WithOneTask() Config {
	c.oneTask = true
	return c
}

func (c Config) withoutStatus() Config {
	c.needsStatus = false
	return c
}

func (c Config) at(root string) Config {
	c.Location = c.Location.At(root)
	return c
}

// Session holds the parts that one call works with. It has no operations of its own.
type Session struct {
	Config
	Checkout *checkout.Checkout
	Catalog  *catalog.Catalog
	Warnings *problem.Warnings
	// CalledFrom is the worktree that the caller is in, if a REF has led from there to this one.
	CalledFrom string
	// others are the sessions that were opened from this one.
	others []*Session
}

// Open opens the configured workspace. It fails if ctx has ended. The caller
// closes the session.
func Open(ctx context.Context, config Config) (*Session, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	files, err := checkout.Open(ctx, config.Location, config.Engine)
	if err != nil {
		return nil, err
	}
	if config.needsStatus {
		files.PrefetchSurvey(ctx)
	}

	s := &Session{Config: config, Checkout: files, Warnings: &problem.Warnings{}}
	s.Catalog, err = catalog.Open(ctx, catalog.Config{
		Location:   config.Location,
		Repository: files,
		Warnings:   s.Warnings,
		Now:        config.Now,
		ReadOnly:   config.readOnly,
		SettleAt:   config.settleAt,
	})
	if err != nil {
		files.Close()
		return nil, err
	}
	return s, nil
}

// settleAt is [catalog.Config.SettleAt]. A worktree that cannot be written keeps its edits until it can.
func (c Config) settleAt(ctx context.Context, root string) {
	if c.settling {
		return
	}
	c.settling = true
	s, err := Open(ctx, c.at(root).withoutStatus())
	if err != nil {
		return
	}
	defer s.Close()
	if tx, err := s.Catalog.Begin(ctx); err == nil {
		tx.End()
	}
}

// OpenAt opens another workspace in the same way as this one, and with the same lifetime.
func (s *Session) OpenAt(ctx context.Context, root string) (*Session, error) {
	other, err := Open(ctx, s.at(root))
	if err == nil {
		s.others = append(s.others, other)
	}
	return other, err
}

// Close releases the workspace.
func (s *Session) Close() {
	for _, other := range s.others {
		other.Close()
	}
	s.Catalog.Close()
	s.Checkout.Close()
}

// AllWarnings returns what the call has to warn of so far. It is never nil.
func (s *Session) AllWarnings() []protocol.Finding {
	return append(s.Catalog.StoreWarnings(), s.Warnings.List()...)
}
