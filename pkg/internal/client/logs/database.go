package logs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
)

// tables says how a format keeps many conversations in one database.
type tables struct {
	// schemas are those that are read. A database needs one of them, and may have several.
	schemas []schema
	// list returns the conversations that a person may have started. Each has its ID, Dir and Updated.
	// file is the database's.
	list func(ctx context.Context, db *database, file string, want selection) []Log
	// export writes a conversation as records for the format's reader, one a line.
	// A write that fails sets the database's err.
	export func(db *database, id string, printf func(string, ...any))
}

// selection narrows a list of conversations to the one with an id, or to so many that were written last.
// The zero value takes all.
type selection struct {
	id   string
	last int
}

// limit is the argument for a query's LIMIT.
func (s selection) limit() string { return strconv.Itoa(cmp.Or(s.last, -1)) }

// InDatabase reports whether the conversation has no file of its own, and its Path is "CLIENT:ID".
func (l Log) InDatabase() bool {
	f, _ := splitDatabasePath(l.Path)
	return f != nil
}

// splitDatabasePath returns no format for the path of a file.
func splitDatabasePath(path string) (_ *format, id string) {
	for _, f := range formats {
		if id, ok := strings.CutPrefix(path, f.client+":"); ok && f.tables != nil {
			return f, id
		}
	}
	return nil, ""
}

// listDatabase returns a database's conversations. They may come with [ErrNewerTables].
func (f *format) listDatabase(ctx context.Context, file string, want selection) (logs []Log, err error) {
	err = readDatabase(ctx, file, f.tables.schemas, func(db *database) {
		logs = f.tables.list(ctx, db, file, want)
		db.checkVersions(f.tables.schemas)
	})
	if err != nil {
		err = fmt.Errorf("%s: %w", file, err)
	}
	for i := range logs {
		logs[i].Client = f.client
		logs[i].Path = f.client + ":" + logs[i].ID
		logs[i].format = f
		logs[i].database = file
		logs[i].Unread = err
	}
	return slices.DeleteFunc(logs, func(log Log) bool { return !isPlainID(log.ID) }), err
}

// openInDatabase returns the workspace's conversation that has an id, or [ErrForeign].
func (f *format) openInDatabase(ctx context.Context, scope Scope, id string) (Log, error) {
	if !isPlainID(id) {
		return Log{}, foreign(f.client + ":" + id)
	}

	var failure error
	for _, candidate := range f.candidates(glob) {
		logs, err := f.listDatabase(ctx, candidate.Path, selection{id: id})
		failure = errors.Join(failure, err)
		for _, log := range logs {
			if isOurs, err := scope.admits(ctx, log); isOurs || err != nil {
				return log, err
			}
		}
	}
	return Log{}, cmp.Or(failure, foreign(f.client+":"+id))
}

// newestInDatabase is for a database that the user has named. It takes the workspace's newest
// conversation in it or, if it has none, its only one.
func newestInDatabase(ctx context.Context, scope Scope, file string) (Log, error) {
	var failure error
	for _, f := range formats {
		if f.tables == nil {
			continue
		}
		logs, err := f.listDatabase(ctx, file, selection{})
		if err != nil && !errors.Is(err, ErrNewerTables) {
			failure = cmp.Or(failure, err)
			continue
		}

		slices.SortStableFunc(logs, newestFirst)
		if len(logs) == 1 {
			return logs[0], nil
		}
		for _, log := range logs {
			if isOurs, err := scope.admits(ctx, log); isOurs || err != nil {
				return log, err
			}
		}
		return Log{}, cmp.Or(err, fmt.Errorf("%s holds no conversation of this workspace", file))
	}
	return Log{}, failure
}

// exportFrom returns the records of a conversation in a database. They fail if they are past limit bytes.
func (f *format) exportFrom(ctx context.Context, log Log, limit int64) *source {
	return tempSource(func(out io.Writer) error {
		err := readDatabase(ctx, log.database, f.tables.schemas, func(db *database) {
			f.tables.export(db, log.ID, func(format string, args ...any) {
				written, err := fmt.Fprintf(out, format, args...)
				if limit -= int64(written); limit < 0 {
					err = ErrTooLarge
				}
				db.err = cmp.Or(db.err, err)
			})
		})
		if err != nil {
			return fmt.Errorf("%s: %w", log.database, err)
		}
		return nil
	})
}

// oneLine returns stored JSON without line breaks, or null if there is none.
func oneLine(stored string) string {
	return cmp.Or(strings.ReplaceAll(stored, "\n", " "), "null")
}

// ErrSchema is the answer to a database that lacks a table or a column.
var ErrSchema = errors.New("its schema is not one that this release knows")

// ErrNewerTables comes with all that could be read of a database, if a later version of its program has added to it.
var ErrNewerTables = errors.New("it has newer tables than this release knows")

const (
	// magic starts every database.
	magic = "SQLite format 3\x00"
	// walByte is the place in the header that holds walMode if the database has a write-ahead log.
	walByte = 18
	walMode = 2
	// busyWait is how long to wait for a writer that locks readers out.
	busyWait = 5 * time.Second
)

// database is a database as it was when it was opened.
type database struct {
	conn *sqlite3.Conn
	// err is why a query has failed. Once it is set, no row is yielded, and [readDatabase] returns it.
	err error
}

// schema has the tables that one version of a program is read from.
type schema []table

// table is the name of a table, and those of the columns that are read with spaces between them.
type table struct{ name, columns string }

// databaseHeader returns the start of a file, up to [walByte]. It is empty for what is no regular file.
func databaseHeader(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	header, err := io.ReadAll(io.LimitReader(file, walByte+1))
	return string(header), err
}

// readDatabase calls read with another program's database, which has what its write-ahead log holds, and
// changes nothing. It fails with [ErrSchema] if the database lacks a part of each of the schemas.
func readDatabase(ctx context.Context, path string, schemas []schema, read func(*database)) error {
	header, err := databaseHeader(path)
	if err != nil {
		return err
	}
	if len(header) <= walByte || !strings.HasPrefix(header, magic) {
		return errors.New("it is no SQLite database")
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}

	// Without a log, no program has such a database open, and SQLite would leave a new log behind.
	options := "mode=ro"
	if _, err := os.Stat(path + "-wal"); header[walByte] == walMode && err != nil {
		options += "&immutable=1"
	}
	address := url.URL{Scheme: "file", Opaque: url.PathEscape(filepath.ToSlash(path)), RawQuery: options}
	conn, err := sqlite3.OpenFlags(address.String(), sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()

	conn.SetInterrupt(ctx)
	db := &database{conn: conn, err: errors.Join(conn.BusyTimeout(busyWait), conn.Exec("BEGIN"))}
	if lacks := lists.Map(schemas, db.require); !slices.Contains(lacks, nil) {
		db.err = cmp.Or(db.err, cmp.Or(lacks...))
	}
	if db.err == nil {
		read(db)
	}
	return db.err
}

// require returns [ErrSchema] if the database lacks a part of a schema.
func (db *database) require(s schema) error {
	for _, t := range s {
		var found []string
		for row := range db.rows("SELECT name FROM pragma_table_info(?)", t.name) {
			found = append(found, row.ColumnText(0))
		}
		if len(found) == 0 {
			return fmt.Errorf("%w: it has no table %s", ErrSchema, t.name)
		}
		for column := range strings.FieldsSeq(t.columns) {
			if !slices.Contains(found, column) {
				return fmt.Errorf("%w: its table %s has no column %s", ErrSchema, t.name, column)
			}
		}
	}
	return nil
}

// checkVersions must be the last read. It fails with [ErrNewerTables] if a table has rows, and is named as a later
// version of one that is read. Programs keep much else in a database, so an unknown name alone tells nothing.
func (db *database) checkVersions(schemas []schema) {
	const maxVersion = 99 // a higher number is a date, as in the name of a backup
	known := map[string]int{}
	for _, t := range slices.Concat(lists.Filter(schemas, func(s schema) bool { return db.require(s) == nil })...) {
		stem, version := splitVersion(t.name)
		known[stem] = max(known[stem], version)
	}

	var newer []string
	for row := range db.rows("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name") {
		name := row.ColumnText(0)
		if stem, version := splitVersion(name); known[stem] > 0 && known[stem] < version && version <= maxVersion {
			for range db.rows("SELECT 1 FROM " + name + " LIMIT 1") {
				newer = append(newer, name)
			}
		}
	}
	if db.err == nil && len(newer) > 0 {
		db.err = fmt.Errorf("%w (%s)", ErrNewerTables, message.Codes(newer))
	}
}

// splitVersion takes a name such as session_v2 or Items3 apart. One without a number is of version 1.
func splitVersion(name string) (stem string, version int) {
	stem = strings.TrimRight(name, "0123456789")
	version, _ = strconv.Atoi(name[len(stem):])
	return strings.TrimRight(strings.ToLower(stem), "_v"), max(version, 1)
}

// rows runs a query with arguments. Each row is valid only until the next.
func (db *database) rows(query string, args ...string) iter.Seq[*sqlite3.Stmt] {
	return func(yield func(*sqlite3.Stmt) bool) {
		if db.err != nil {
			return
		}
		statement, _, err := db.conn.Prepare(query)
		if err != nil {
			db.err = err
			return
		}
		defer func() { _ = statement.Close() }()

		for i, arg := range args {
			db.err = cmp.Or(db.err, statement.BindText(i+1, arg))
		}
		for db.err == nil && statement.Step() {
			if !yield(statement) {
				return
			}
		}
		db.err = cmp.Or(db.err, statement.Err())
	}
}
