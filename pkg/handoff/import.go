package handoff

import (
	"context"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/message"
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
		return nil, message.Usage(codes.Usage, "handoffs cannot be imported from %q", opts.From).
			WithRemedy("give --from passoff")
	}
	s, err := openSession(ctx, w.config())
	if err != nil {
		return nil, err
	}
	defer s.Close()

	result := &Imported{Database: logs.PassoffPath(), Entries: []Entry{}}
	if opts.Database != "" {
		result.Database = s.Location.Abs(opts.Database)
	}
	rows, known, err := unimported(ctx, s, result.Database)
	if err != nil {
		return nil, err
	}
	added, err := importRows(ctx, s, rows)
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
func warnOfUnimported(ctx context.Context, s *session) {
	if rows, _, _ := unimported(ctx, s, logs.PassoffPath()); len(rows) > 0 {
		s.Warnings.Add(codes.ImportWaiting, "Passoff has %s of this project that can be imported",
			message.Count(len(rows), "handoff")).
			WithRemedy("run `handoff import --from passoff`")
	}
}
