package handoff

import (
	"context"
	"errors"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Info describes a workspace and its store.
type Info struct {
	Workspace string `json:"workspace"`
	Slug      string `json:"slug"`
	Store     string `json:"store"`
	// GitEngine is "system" or "embedded".
	GitEngine string `json:"git_engine"`
	// Vault is where the records go; it is empty without a repository.
	Vault string `json:"vault"`
	// Open, Loaded and Archived count the handoffs by status.
	Open         int                `json:"open"`
	Loaded       int                `json:"loaded"`
	Archived     int                `json:"archived"`
	RecordsBytes int64              `json:"records_bytes"`
	Warnings     []protocol.Finding `json:"warnings"`
}

// Info looks the workspace over. Trouble with git, the store's files or the
// records is in the warnings, each with its remedy.
func (w *Workspace) Info(ctx context.Context) (_ *Info, err error) {
	defer toPublicError(ctx, &err)
	s, err := w.open(ctx, purpose{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()

	entries, err := s.Store.Select(store.Filter{})
	if err != nil {
		return nil, err
	}
	counts := map[store.Status]int{}
	for _, e := range entries {
		counts[s.Store.Records.Status(e.ID)]++
	}

	s.Store.Tasks.WarnIfRecordsLarge()
	s.warnOfUnimported(ctx)
	if _, err := s.Checkout.Status(ctx); err != nil && !errors.Is(err, git.ErrNoRepository) {
		s.Warnings.Add(codes.GitUnavailable, "%v", err)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &Info{
		Workspace:    w.Root(),
		Slug:         w.Slug(),
		Store:        w.location.StoreDir(),
		GitEngine:    w.engine,
		Vault:        s.Store.Records.Vault,
		Open:         counts[store.StatusOpen],
		Loaded:       counts[store.StatusLoaded],
		Archived:     counts[store.StatusArchived],
		RecordsBytes: s.Store.Records.Size(),
		Warnings:     s.AllWarnings(),
	}, nil
}
