package handoff

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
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
	Known int `json:"known"`
	// OtherProjects counts the rows that are passed over, for the 20 largest of OtherProjectCount projects.
	OtherProjects     map[string]int     `json:"other_projects"`
	OtherProjectCount int                `json:"other_project_count"`
	Warnings          []protocol.Finding `json:"warnings"`
}

// Import turns another tool's handoffs of this workspace into snapshots, with their times, tags,
// clients, lineage and status. Their former ids then work as REFs. It only reads the database, and
// adds no handoff twice.
func (w *Workspace) Import(ctx context.Context, opts ImportOptions) (*Imported, error) {
	if !strings.EqualFold(opts.From, "passoff") {
		return nil, publicError(ctx, message.Usage(codes.Usage, "handoffs cannot be imported from %q", opts.From).
			WithRemedy("give --from passoff"))
	}
	return run(ctx, w, purpose{}, func(s *session) (*Imported, error) {
		database := logs.PassoffPath()
		if opts.Database != "" {
			database = s.Location.Abs(opts.Database)
		}
		rows, result, err := s.unimported(ctx, database)
		if err != nil {
			return nil, err
		}
		added, err := s.importRows(ctx, rows)
		if err != nil {
			return nil, err
		}
		result.Entries = lists.Map(added, s.entry)
		result.Warnings = s.AllWarnings()
		return result, nil
	})
}

// unimported returns the workspace's rows in a database of Passoff that are no snapshots yet, and
// what there is to say of the other rows.
func (s *session) unimported(ctx context.Context, path string) ([]logs.PassoffRow, *Imported, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, message.NotFound(codes.NotFound, "there is no database of Passoff at %s", message.Code(path)).
			WithRemedy("name it with --db or PASSOFF_DB_PATH")
	}
	all, others, err := logs.ReadPassoff(ctx, path, s.Location.Root, s.Location.Slug())
	if errors.Is(err, logs.ErrNewerTables) {
		s.Warnings.Add(codes.ImportUnreadable, "a part of %s cannot be imported: %v", message.Code(path), err).
			WithRemedy("upgrade handoff")
	} else if err != nil {
		return nil, nil, message.Refused(codes.ImportUnreadable, "%s cannot be imported: %w", message.Code(path), err).
			WithRemedy("give Passoff's db.sqlite with --db")
	}

	imported, err := s.Store.Lineage.Imported()
	rows := slices.DeleteFunc(all, func(row logs.PassoffRow) bool { return imported[row.ID] != nil })
	known := len(all) - len(rows)
	names := slices.Sorted(maps.Keys(others))
	slices.SortStableFunc(names, func(a, b string) int { return others[b] - others[a] })
	for _, name := range names[min(len(names), message.MaxListed):] {
		delete(others, name)
	}
	return rows, &Imported{Database: path, Known: known, OtherProjects: others, OtherProjectCount: len(names)}, err
}

// importRows makes snapshots of rows, in their order, and returns those that it has added. A row that
// is past the limits is left out with a warning.
func (s *session) importRows(ctx context.Context, rows []logs.PassoffRow) (added []*store.Entry, err error) {
	if len(rows) == 0 {
		return nil, nil
	}

	err = s.Store.Importing(ctx, func(tx *store.Tx) error {
		// Another process may have imported some of them before this one got the lock.
		imported, err := tx.Lineage.Imported()
		for _, row := range rows {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				break
			}
			if imported[row.ID] != nil {
				continue
			}

			in, err := s.importOf(row, imported[row.Parent])
			if err != nil {
				s.Warnings.Add(codes.TooLarge, "%s is not imported: %v", message.Code(row.ID), err)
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
func (s *session) importOf(row logs.PassoffRow, parent *store.Entry) (store.Import, error) {
	// The draft's warnings are kept apart, to be reworded with the row's id.
	apart := *s
	apart.Warnings = &message.Warnings{}
	d := &draft{session: &apart, options: WriteOptions{Tags: row.Tags}}
	content := row.Content
	if strings.TrimSpace(content) == "" {
		content = "# " + row.Title + "\n"
	}
	if err := d.clean([]byte(content)); err != nil {
		return store.Import{}, err
	}
	d.redact()

	title := d.field("title", row.Title, protocol.MaxTitleLength)
	in := store.Import{FormerID: row.ID, Body: d.Body, Archived: row.Archived, Meta: protocol.Meta{
		Created:            row.Created,
		Workspace:          s.Location.Root,
		SourceAgent:        d.field("agent", client.Canonical(row.From.Name), maxNameLength),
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
		to := caller{Name: client.Canonical(row.To.Name), Version: row.To.Version, Model: row.To.Model}
		in.Pickup = new(to.AsRecord())
		in.Pickup.At = row.Loaded
	}

	for _, warning := range d.Warnings.List() {
		cause, _, _ := strings.Cut(warning.Message, "; ")
		s.Warnings.Add(codes.Code(warning.Code), "in %s, %s", message.Code(row.ID), cause)
	}
	return in, nil
}
