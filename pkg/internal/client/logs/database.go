package logs

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// tables says how a format keeps many conversations in one database.
type tables struct {
	// check fails unless the database has the tables and columns that are read.
	check func(db *database) error
	// list returns the conversations that a person may have started or, if id is not empty, the
	// one with that id. Each has its ID, Dir and Updated. file is the database's.
	list func(ctx context.Context, db *database, file, id string) ([]Log, error)
	// export writes a conversation as records for the format's reader, one a line.
	export func(db *database, id string, out io.Writer) error
}

// InDatabase reports whether the conversation has no file of its own, and its Path is "CLIENT:ID".
func (l Log) InDatabase() bool {
	_, _, ok := splitDatabasePath(l.Path)
	return ok
}

func splitDatabasePath(path string) (f format, id string, ok bool) {
	client, id, ok := strings.Cut(path, ":")
	if !ok {
		return format{}, "", false
	}
	for _, f := range formats() {
		if f.tables != nil && f.client == client {
			return f, id, true
		}
	}
	return format{}, "", false
}

// withDatabase calls read with a database of the format. Any error names the file.
func (f format) withDatabase(ctx context.Context, file string, read func(*database) error) error {
	db, err := openDatabase(ctx, file)
	if err == nil {
		defer db.Close()
		err = f.tables.check(db)
	}
	if err == nil {
		err = read(db)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

// listDatabase returns a database's conversations or, if id is not empty, the one with that id.
func (f format) listDatabase(ctx context.Context, file, id string) (logs []Log, err error) {
	err = f.withDatabase(ctx, file, func(db *database) error {
		all, err := f.tables.list(ctx, db, file, id)
		for _, log := range all {
			log.Client = f.client
			log.format = f.name()
			log.Path = f.client + ":" + log.ID
			log.database = file
			if isPlainID(log.ID) {
				logs = append(logs, log)
			}
		}
		return err
	})
	return logs, err
}

// openInDatabase returns the workspace's conversation that has an id, or [ErrForeign].
func (f format) openInDatabase(ctx context.Context, scope Scope, id string) (Log, error) {
	home, err := os.UserHomeDir()
	if err != nil || !isPlainID(id) {
		return Log{}, foreign(f.client + ":" + id)
	}

	var failure error
	for _, candidate := range f.candidates(home, f.patterns) {
		logs, err := f.listDatabase(ctx, candidate.Path, id)
		failure = errors.Join(failure, err)
		for _, log := range logs {
			if isOurs, err := scope.admits(ctx, log); isOurs || err != nil {
				return log, err
			}
		}
	}
	if failure != nil {
		return Log{}, failure
	}
	return Log{}, foreign(f.client + ":" + id)
}

// newestInDatabase is for a database that the user has named. It takes the workspace's newest
// conversation in it or, if it has none, its only one.
func newestInDatabase(ctx context.Context, scope Scope, file string) (Log, error) {
	var failure error
	for _, f := range formats() {
		if f.tables == nil {
			continue
		}
		logs, err := f.listDatabase(ctx, file, "")
		if err != nil {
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
		return Log{}, fmt.Errorf("%s holds no conversation of this workspace", file)
	}
	return Log{}, failure
}

// exportFrom returns the records of a conversation in a database. It fails if they are past limit bytes.
func (f format) exportFrom(ctx context.Context, log Log, limit int64) (*source, error) {
	return tempSource(func(file *os.File) error {
		out := bufio.NewWriter(&limitedWriter{to: file, left: limit})
		export := func(db *database) error { return f.tables.export(db, log.ID, out) }
		err := f.withDatabase(ctx, log.database, export)
		return errors.Join(err, out.Flush())
	})
}

// limitedWriter fails with [ErrTooLarge] once more than left bytes are written.
type limitedWriter struct {
	to   io.Writer
	left int64
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	if w.left -= int64(len(p)); w.left < 0 {
		return 0, ErrTooLarge
	}
	return w.to.Write(p)
}

// oneLine returns stored JSON without line breaks, or null if there is none.
func oneLine(stored string) string {
	return cmp.Or(strings.ReplaceAll(stored, "\n", " "), "null")
}
