package testenv

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

// Database runs a script in a new SQLite database. It stays open until the test ends, so all that
// the script wrote is only in its write-ahead log.
func Database(t testing.TB, path, script string) *sqlite3.Conn {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	conn, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })

	if err := conn.Exec("PRAGMA journal_mode = WAL;" + script); err != nil {
		t.Fatal(err)
	}
	return conn
}
