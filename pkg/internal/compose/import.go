package compose

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/identity"
	"github.com/handoff/handoff/pkg/internal/passoff"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/session"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Unimported returns the workspace's rows in a database of Passoff that are no snapshots yet, and
// how many are.
func Unimported(ctx context.Context, s *session.Session, path string) (rows []passoff.Row, known int, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, 0, problem.NotFound(codes.NotFound, "there is no database of Passoff at %s", prose.Code(path)).
			WithRemedy("name it with --db or PASSOFF_DB_PATH")
	}
	all, err := passoff.Read(ctx, path, s.Location.Slug())
	if err != nil {
		return nil, 0, problem.Refused(codes.ImportUnreadable, "%s cannot be imported: %w", prose.Code(path), err).
			WithRemedy("give Passoff's db.sqlite with --db")
	}

	imported, err := s.Catalog.Imported()
	rows = slices.DeleteFunc(all, func(row passoff.Row) bool { return imported[row.ID] != nil })
	return rows, len(all) - len(rows), err
}

// Import makes snapshots of rows, in their order, and returns those that it has added. A row that
// is past the limits is left out with a warning.
func Import(ctx context.Context, s *session.Session, rows []passoff.Row) (added []*store.Entry, err error) {
	if len(rows) == 0 {
		return nil, nil
	}

	err = s.Catalog.Importing(ctx, func(tx *catalog.Tx) error {
		// Another process may have imported some of them before this one got the lock.
		imported, err := tx.Imported()
		for _, row := range rows {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				break
			}
			if imported[row.ID] != nil {
				continue
			}

			in, err := importOf(s, row, imported[row.Parent])
			if err != nil {
				s.Warnings.Add(codes.TooLarge, "%s is not imported: %v", prose.Code(row.ID), err)
				continue
			}
			e, err := tx.Import(in)
			if err != nil {
				return err
			}
			imported[row.ID] = e
			added = append(added, e)
		}
		return err
	})
	return added, err
}

// importOf cleans a row as a new body is cleaned. parent may be nil.
func importOf(s *session.Session, row passoff.Row, parent *store.Entry) (catalog.Import, error) {
	d := &Draft{options: Options{Tags: row.Tags}, session: s, warnings: &problem.Warnings{}}
	content := row.Content
	if strings.TrimSpace(content) == "" {
		content = "# " + row.Title + "\n"
	}
	if err := d.clean([]byte(content)); err != nil {
		return catalog.Import{}, err
	}
	d.redact()

	title := d.field("title", row.Title, protocol.MaxTitleLength)
	in := catalog.Import{FormerID: row.ID, Body: d.Body, Archived: row.Archived, Meta: protocol.Meta{
		Created:            row.Created,
		Workspace:          s.Location.Root,
		SourceAgent:        d.field("agent", agent.Canonical(row.From.Name), maxNameLength),
		SourceAgentVersion: d.field("agent's version", row.From.Version, maxNameLength),
		SourceModel:        d.field("model", row.From.Model, maxModelLength),
		Task:               cmp.Or(protocol.TaskName(title), "handoff"),
		Title:              title,
		Tags:               d.tags(),
	}}
	if parent != nil {
		in.Meta.Parent = parent.ID
	}
	if !row.Loaded.IsZero() {
		to := identity.Caller{Name: agent.Canonical(row.To.Name), Version: row.To.Version, Model: row.To.Model}
		in.Pickup = new(to.AsRecord())
		in.Pickup.At = row.Loaded
	}

	for _, warning := range d.warnings.List() {
		cause, _, _ := strings.Cut(warning.Message, "; ")
		s.Warnings.Add(codes.Code(warning.Code), "in %s, %s", prose.Code(row.ID), cause)
	}
	return in, nil
}
