package handoff

import (
	"context"
	"errors"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/session"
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
	s, err := session.Open(ctx, w.config().WithReadOnly(true))
	if err != nil {
		return nil, err
	}
	defer s.Close()

	entries, err := s.Catalog.Select(catalog.Filter{})
	if err != nil {
		return nil, err
	}
	counts := map[catalog.Status]int{}
	for _, e := range entries {
		counts[s.Catalog.Status(e.ID)]++
	}

	s.Catalog.WarnIfRecordsLarge()
	warnOfUnimported(ctx, s)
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
		Vault:        s.Catalog.VaultPath(),
		Open:         counts[catalog.StatusOpen],
		Loaded:       counts[catalog.StatusLoaded],
		Archived:     counts[catalog.StatusArchived],
		RecordsBytes: s.Catalog.RecordsSize(),
		Warnings:     s.AllWarnings(),
	}, nil
}
