package settings

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

var (
	ourPath  = []string{"servers", "handoff"}
	ourEntry = map[string]any{"command": `C:\a "b"`, "args": []any{"serve"}}
)

// The names of a file of each format.
const (
	JSON = "settings.json"
	TOML = "settings.toml"
)

func parse(t testing.TB, format, text string) *Doc {
	t.Helper()
	d, err := Parse(format, []byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return d
}

func TestSetFollowsTheFilesHabits(t *testing.T) {
	for _, c := range []struct {
		name         string
		format       string
		before, want string
	}{
		{
			name:   "empty",
			format: JSON,
			before: "",
			want:   "{\n  \"s\": {\n    \"h\": {\n      \"k\": \"v\"\n    }\n  }\n}\n",
		},
		{
			name:   "minified",
			format: JSON,
			before: `{"n":12345678901234567890123}`,
			want:   `{"n":12345678901234567890123,"s":{"h":{"k":"v"}}}`,
		},
		{
			name:   "one line",
			format: JSON,
			before: `{ "s": { "a": 1.0 } }`,
			want:   `{ "s": { "a": 1.0, "h": {"k": "v"} } }`,
		},
		{
			name:   "BOM, tabs, CRLF and a comment",
			format: JSON,
			before: bom + "{\r\n\t\"s\": {\r\n\t\t\"a\": 1 // mine\r\n\t}\r\n}",
			want: bom + "{\r\n\t\"s\": {\r\n\t\t\"a\": 1, // mine\r\n" +
				"\t\t\"h\": {\r\n\t\t\t\"k\": \"v\"\r\n\t\t}\r\n\t}\r\n}",
		},
		{
			name:   "trailing comma",
			format: JSON,
			before: `{"s":{"a":1,},} // end`,
			want:   `{"s":{"a":1,"h":{"k":"v"},},} // end`,
		},
		{
			name:   "repeated key",
			format: JSON,
			before: `{"s":{},"s":{}}`,
			want:   `{"s":{},"s":{"h":{"k":"v"}}}`,
		},
		{
			name:   "table",
			format: TOML,
			before: "a = 1 # mine\r\n",
			want:   "a = 1 # mine\r\n\r\n[s.h]\r\nk = \"v\"\r\n",
		},
		{
			name:   "inline table",
			format: TOML,
			before: "s = { a = {} } # mine\n",
			want:   "s = { a = {}, h = { k = \"v\" } } # mine\n",
		},
		{
			name:   "header in a string",
			format: TOML,
			before: "a = '''\n[s.h]\n'''",
			want:   "a = '''\n[s.h]\n'''\n\n[s.h]\nk = \"v\"",
		},
		{
			name:   "replaced table",
			format: TOML,
			before: "[s.h]\nx = 1\n[s.h.env]\ny = 2\n# mine\n[b]\n",
			want:   "# mine\n[b]\n\n[s.h]\nk = \"v\"\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := parse(t, c.format, c.before)
			d.Set([]string{"s", "h"}, map[string]any{"k": "v"})
			if err := d.Err(); err != nil || string(d.Bytes()) != c.want {
				t.Errorf("got %q, %v\nwant %q", d.Bytes(), err, c.want)
			}
		})
	}
}

func TestDeleteKeepsTheNeighbours(t *testing.T) {
	for _, c := range []struct {
		format       string
		before, want string
	}{
		{
			format: JSON,
			before: "{\"s\": {\n  \"h\": 1,\n  // about a\n  \"a\": 2\n}}",
			want:   "{\"s\": {\n  // about a\n  \"a\": 2\n}}",
		},
		{
			format: JSON,
			before: "{\"s\": {\"a\": 2, // about a\n\"h\": 1}}",
			want:   "{\"s\": {\"a\": 2 // about a\n}}",
		},
		{format: JSON, before: `{"s":{"h":1/*,*/,"a":2}}`, want: `{"s":{/*,*/"a":2}}`},
		{format: TOML, before: "s.h.command = 'x'\ns.a = 1\n\"s\".'h'.args = [\n 'y',\n]\n", want: "s.a = 1\n"},
		{format: TOML, before: "[s]\nh = { command = 'x' }\na = 1\n", want: "[s]\na = 1\n"},
		{format: TOML, before: "s = { h.command = 'x', a = 1, h.args = [] }\n", want: "s = { a = 1 }\n"},
	} {
		d := parse(t, c.format, c.before)
		d.Delete("s", "h")
		if err := d.Err(); err != nil || string(d.Bytes()) != c.want {
			t.Errorf("%q: got %q, %v\nwant %q", c.before, d.Bytes(), err, c.want)
		}
	}
}

func TestBytesOfAnOlderEncodingStay(t *testing.T) {
	d := parse(t, JSON, `{"a": "caf`+"\xe9\"}")
	d.Set(ourPath, ourEntry)
	if err := d.Err(); err != nil || !strings.Contains(string(d.Bytes()), "caf\xe9") {
		t.Errorf("got %q, %v", d.Bytes(), err)
	}
}

func TestBadFilesAreExplained(t *testing.T) {
	for _, c := range []struct {
		format     string
		text, want string
	}{
		{format: JSON, text: "{\n  \"a\": 1\n  \"b\": 2\n}", want: "line 3"},
		{format: JSON, text: `{"a":`, want: "line"},
		{format: JSON, text: `[]`, want: "JSON object"},
		{format: JSON, text: "\xff\xfe{\x00}\x00", want: "UTF-8"},
		{format: JSON, text: strings.Repeat("[", 1<<20), want: "nested"},
		{format: JSON, text: `{"servers": []}`, want: `"servers" is not a table`},
		{format: TOML, text: "a = 1\nb = \n", want: "line 2"},
		{format: TOML, text: "[[servers]]\n", want: `"servers" is not a table`},
	} {
		err := parseAndSet(c.format, c.text)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestNoEditFollowsOneThatFailed(t *testing.T) {
	const text = `{"a": 1, "b": null}`
	d := parse(t, JSON, text)
	d.Append([]string{"b"}, "x")
	d.Set([]string{"a", "c"}, "x")
	d.Delete("a")

	if err := d.Err(); err == nil || err.Error() != `"b" is not a list` || string(d.Bytes()) != text {
		t.Errorf("got %q, %v", d.Bytes(), err)
	}
}

func TestAppendCreatesAListOrExtendsIt(t *testing.T) {
	d := parse(t, JSON, `{"a": [1.50, true, null]}`)
	d.Append([]string{"a"}, "x")
	d.Append([]string{"b", "c"}, d.List("a"))

	const want = `{"a": [1.50, true, null, "x"], "b": {"c": [[1.50, true, null, "x"]]}}`
	if d.Err() != nil || string(d.Bytes()) != want {
		t.Errorf("got %q, %v", d.Bytes(), d.Err())
	}
}

func TestOnlyAListWithNothingInItIsEmpty(t *testing.T) {
	d := parse(t, JSON, `{"a": { }, "b": [], "comment": [/**/], "inner": [[]], "text": "", "number": 1}`)
	for key := range d.Table() {
		if got, want := d.IsEmpty(key), len(key) == 1; got != want || d.IsEmpty(key, "missing") {
			t.Errorf("%s: got %v", key, got)
		}
	}
}

func TestALargeValueStaysOutOfTheOutlineUntilItIsAskedFor(t *testing.T) {
	large := strings.Repeat("x", minFoldedBytes)
	d := parse(t, JSON, `{"a":"`+large+`"}`)
	d.Set([]string{"b"}, 1)
	if size := len(d.Outline()); size == 0 || size > 100 || string(d.Bytes()) != `{"a":"`+large+`","b":1}` {
		t.Errorf("the outline has %d bytes, and the file %d", size, len(d.Bytes()))
	}
	if d.Get("a") != large || d.Outline() != nil {
		t.Error("the value is still folded")
	}
}

// parseAndSet returns the first error in reading a text and putting our entry in it.
func parseAndSet(format, text string) error {
	d, err := Parse(format, []byte(text))
	if err != nil {
		return err
	}
	d.Set(ourPath, ourEntry)
	return d.Err()
}

// otherValues prints every value of the file but our entry.
func otherValues(format string, d *Doc) string {
	fresh, _ := Parse(format, d.Bytes())
	table := fresh.Table()

	servers, _ := table["servers"].(map[string]any)
	delete(servers, "handoff")
	if len(servers) == 0 {
		delete(table, "servers")
	}
	return fmt.Sprintf("%q", table)
}

func FuzzEdit(f *testing.F) {
	jsonSeeds := []string{
		"",
		"// only a comment",
		"{ /* c */ }",
		`{"servers":{"handoff":1,"b":[2,],},}`,
		"{\r\n\t\"servers\": {\r\n\t\t\"a\": 1 // c\r\n\t}\r\n}",
	}
	tomlSeeds := []string{
		"",
		"a = nan",
		"servers = {}\n",
		"servers = { a = 1, # c\n}\n",
		"servers.a.b = 1\n[x]\n",
		"[servers.handoff]\nx = 1\n[[servers.handoff.y]]\n[z]",
	}
	for _, seed := range jsonSeeds {
		f.Add(seed, false)
	}
	for _, seed := range tomlSeeds {
		f.Add(seed, true)
	}

	f.Fuzz(func(t *testing.T, text string, isTOML bool) {
		format := JSON
		if isTOML {
			format = TOML
		}
		if d, err := Parse(format, []byte(text)); err == nil {
			checkSetAndDelete(t, d, format, text)
		}
	})
}

// checkSetAndDelete checks that adding and removing our entry changes no other
// value of a document parsed from text. Beside other servers, it changes no byte.
func checkSetAndDelete(t *testing.T, d *Doc, format, text string) {
	before := otherValues(format, d)
	hadServers := d.Has("servers")
	siblings, isTable := d.Get("servers").(map[string]any)
	hadEntry := d.Has(ourPath...)

	d.Set(ourPath, ourEntry)
	if err := d.Err(); err != nil {
		mayFail := hadServers && !isTable
		if !mayFail || string(d.Bytes()) != text {
			t.Fatalf("Set: %v", err)
		}
		return
	}
	got := d.Get(ourPath...)
	if !reflect.DeepEqual(got, ourEntry) || otherValues(format, d) != before {
		t.Fatalf("Set gave %q", d.Bytes())
	}

	d.Delete(ourPath...)
	if err := d.Err(); err != nil || otherValues(format, d) != before {
		t.Fatalf("Delete gave %q, %v", d.Bytes(), err)
	}
	if len(siblings) > 0 && !hadEntry && string(d.Bytes()) != text {
		t.Fatalf("Set and Delete gave %q", d.Bytes())
	}
}
