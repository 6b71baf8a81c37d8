package logs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// This file reads other programs' SQLite databases, also while they write to them. It changes none.

// ErrSchema is the answer to a database that lacks a table or a column.
var ErrSchema = errors.New("its schema is not one that this release knows")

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
type database struct{ conn *sqlite3.Conn }

// databaseRow is the current row of a query. What it returns is valid only until the next.
type databaseRow = *sqlite3.Stmt

// isDatabase reports whether a file is a database.
func isDatabase(path string) bool {
	header, _ := readHeader(path)
	return strings.HasPrefix(string(header), magic)
}

func readHeader(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, walByte+1))
}

// openDatabase starts to read a database, with what its write-ahead log holds. The caller must close it.
func openDatabase(ctx context.Context, path string) (*database, error) {
	header, err := readHeader(path)
	if err != nil {
		return nil, err
	}
	if len(header) <= walByte || !strings.HasPrefix(string(header), magic) {
		return nil, errors.New("it is no SQLite database")
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}

	// Without a log, no program has such a database open, and SQLite would leave a new log behind.
	options := "mode=ro"
	if _, err := os.Stat(path + "-wal"); header[walByte] == walMode && err != nil {
		options += "&immutable=1"
	}
	address := url.URL{Scheme: "file", Opaque: url.PathEscape(filepath.ToSlash(path)), RawQuery: options}
	conn, err := sqlite3.OpenFlags(address.String(), sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	if err != nil {
		return nil, err
	}

	conn.SetInterrupt(ctx)
	if err := errors.Join(conn.BusyTimeout(busyWait), conn.Exec("BEGIN")); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &database{conn: conn}, nil
}

// Close ends the reading.
func (db *database) Close() { _ = db.conn.Close() }

// Require fails with [ErrSchema] unless a table has these columns.
func (db *database) Require(table string, columns ...string) error {
	var found []string
	err := db.Each("SELECT name FROM pragma_table_info(?)", []string{table}, func(row databaseRow) error {
		found = append(found, row.ColumnText(0))
		return nil
	})
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return fmt.Errorf("%w: it has no table %s", ErrSchema, table)
	}
	for _, column := range columns {
		if !slices.Contains(found, column) {
			return fmt.Errorf("%w: its table %s has no column %s", ErrSchema, table, column)
		}
	}
	return nil
}

// Each runs a query with arguments, and calls visit for each row until that fails.
func (db *database) Each(query string, args []string, visit func(databaseRow) error) error {
	statement, _, err := db.conn.Prepare(query)
	if err != nil {
		return err
	}
	defer func() { _ = statement.Close() }()

	for i, arg := range args {
		if err := statement.BindText(i+1, arg); err != nil {
			return err
		}
	}
	for statement.Step() {
		if err := visit(statement); err != nil {
			return err
		}
	}
	return statement.Err()
}

// databaseChanged returns when a database or its log was last written to, or zero if it does not exist.
func databaseChanged(path string) (changed time.Time) {
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err == nil && info.ModTime().After(changed) {
			changed = info.ModTime()
		}
	}
	return changed
}
