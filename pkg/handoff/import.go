package handoff

import (
	"context"
	"strings"

	"github.com/handoff/handoff/pkg/internal/compose"
	"github.com/handoff/handoff/pkg/internal/passoff"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/session"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// ImportOptions are the choices for [Workspace.Import].
type ImportOptions struct {
	// From names the other tool. The only one is "passoff".
	From string
	// Database is its file. If it is empty, the tool's own is read.
	Database string
}

// Imported is what [Workspace.Import] did.
type Imported struct {
	Database string `json:"database"`
	// Entries are the new snapshots, oldest first.
	Entries []Entry `json:"imported"`
	// Known counts the workspace's rows that had been imported before.
	Known    int                `json:"known"`
	Warnings []protocol.Finding `json:"warnings"`
}

// Import turns another tool's handoffs of this workspace into snapshots, with their times, tags,
// clients, lineage and status. Their former ids then work as REFs. It only reads the database, and
// adds no handoff twice.
func (w *Workspace) Import(ctx context.Context, opts ImportOptions) (_ *Imported, err error) {
	defer toPublicError(ctx, &err)
	if !strings.EqualFold(opts.From, "passoff") {
		return nil, problem.Usage(codes.Usage, "handoffs cannot be imported from %q", opts.From).
			WithRemedy("give --from passoff")
	}
	s, err := session.Open(ctx, w.config())
	if err != nil {
		return nil, err
	}
	defer s.Close()

	result := &Imported{Database: passoff.DefaultPath(), Entries: []Entry{}}
	if opts.Database != "" {
		result.Database = s.Location.Abs(opts.Database)
	}
	rows, known, err := compose.Unimported(ctx, s, result.Database)
	if err != nil {
		return nil, err
	}
	added, err := compose.Import(ctx, s, rows)
	if err != nil {
		return nil, err
	}

	result.Known = known
	for _, e := range added {
		result.Entries = append(result.Entries, newEntry(s, e))
	}
	result.Warnings = s.AllWarnings()
	return result, nil
}

// warnOfUnimported mentions the rows that wait in Passoff's own database, if that can be read.
func warnOfUnimported(ctx context.Context, s *session.Session) {
	if rows, _, _ := compose.Unimported(ctx, s, passoff.DefaultPath()); len(rows) > 0 {
		s.Warnings.Add(codes.ImportWaiting, "Passoff has %s of this project that can be imported",
			prose.Count(len(rows), "handoff")).
			WithRemedy("run `handoff import --from passoff`")
	}
}
