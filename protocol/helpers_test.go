package protocol_test

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/handoff/handoff/protocol"
)

func TestMain(m *testing.M) {
	time.Local = time.FixedZone("", 2*60*60) // The vectors assume +02:00.
	os.Exit(m.Run())
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func fromJSON[T any](t testing.TB, data []byte) T {
	t.Helper()
	var value T
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
	return value
}

func toJSON(t testing.TB, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// viaJSON returns what value becomes when it is written as JSON and read as a T.
func viaJSON[T any](t testing.TB, value any) T {
	t.Helper()
	return fromJSON[T](t, toJSON(t, value))
}

// sameJSON compares two values by what they marshal to.
func sameJSON(t testing.TB, a, b any) bool {
	t.Helper()
	return reflect.DeepEqual(viaJSON[any](t, a), viaJSON[any](t, b))
}

func parse(t testing.TB, data []byte) *protocol.Snapshot {
	t.Helper()
	s, err := protocol.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func marshal(t testing.TB, meta protocol.Meta, body string) []byte {
	t.Helper()
	data, err := protocol.Marshal(meta, body)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// validMeta returns frontmatter with the required fields and no others.
func validMeta() protocol.Meta {
	created := time.Date(2026, 3, 9, 16, 42, 10, 0, time.UTC)
	return protocol.Meta{
		Created:     created,
		Snapshot:    protocol.FileName(created, "a", 1),
		Workspace:   "/w",
		SourceAgent: "pi",
		Task:        "a",
	}
}
