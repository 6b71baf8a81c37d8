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

func parse(t testing.TB, format Format, text string) *Doc {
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
		format       Format
		before, want string
	}{
		{"empty", JSON, "", "{\n  \"s\": {\n    \"h\": {\n      \"k\": \"v\"\n    }\n  }\n}\n"},
		{"minified", JSON, `{"n":12345678901234567890123}`, `{"n":12345678901234567890123,"s":{"h":{"k":"v"}}}`},
		{"one line", JSON, `{ "s": { "a": 1.0 } }`, `{ "s": { "a": 1.0, "h": {"k": "v"} } }`},
		{
			"BOM, tabs, CRLF and a comment", JSON,
			bom + "{\r\n\t\"s\": {\r\n\t\t\"a\": 1 // mine\r\n\t}\r\n}",
			bom + "{\r\n\t\"s\": {\r\n\t\t\"a\": 1, // mine\r\n\t\t\"h\": {\r\n\t\t\t\"k\": \"v\"\r\n\t\t}\r\n\t}\r\n}",
		},
		{"trailing comma", JSON, `{"s":{"a":1,},} // end`, `{"s":{"a":1,"h":{"k":"v"},},} // end`},
		{"repeated key", JSON, `{"s":{},"s":{}}`, `{"s":{},"s":{"h":{"k":"v"}}}`},
		{"table", TOML, "a = 1 # mine\r\n", "a = 1 # mine\r\n\r\n[s.h]\r\nk = \"v\"\r\n"},
		{"inline table", TOML, "s = { a = {} } # mine\n", "s = { a = {}, h = { k = \"v\" } } # mine\n"},
		{"header in a string", TOML, "a = '''\n[s.h]\n'''", "a = '''\n[s.h]\n'''\n\n[s.h]\nk = \"v\""},
		{"replaced table", TOML, "[s.h]\nx = 1\n[s.h.env]\ny = 2\n# mine\n[b]\n", "# mine\n[b]\n\n[s.h]\nk = \"v\"\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := parse(t, c.format, c.before)
			if err := d.Set([]string{"s", "h"}, map[string]any{"k": "v"}); err != nil || string(d.Bytes()) != c.want {
				t.Errorf("got %q, %v\nwant %q", d.Bytes(), err, c.want)
			}
		})
	}
}

func TestDeleteKeepsTheNeighbours(t *testing.T) {
	for _, c := range []struct {
		format       Format
		before, want string
	}{
		{JSON, "{\"s\": {\n  \"h\": 1,\n  // about a\n  \"a\": 2\n}}", "{\"s\": {\n  // about a\n  \"a\": 2\n}}"},
		{JSON, "{\"s\": {\"a\": 2, // about a\n\"h\": 1}}", "{\"s\": {\"a\": 2 // about a\n}}"},
		{JSON, `{"s":{"h":1/*,*/,"a":2}}`, `{"s":{/*,*/"a":2}}`},
		{TOML, "s.h.command = 'x'\ns.a = 1\n\"s\".'h'.args = [\n 'y',\n]\n", "s.a = 1\n"},
		{TOML, "[s]\nh = { command = 'x' }\na = 1\n", "[s]\na = 1\n"},
		{TOML, "s = { h.command = 'x', a = 1, h.args = [] }\n", "s = { a = 1 }\n"},
	} {
		d := parse(t, c.format, c.before)
		if err := d.Delete("s", "h"); err != nil || string(d.Bytes()) != c.want {
			t.Errorf("%q: got %q, %v\nwant %q", c.before, d.Bytes(), err, c.want)
		}
	}
}

func TestBytesOfAnOlderEncodingStay(t *testing.T) {
	d := parse(t, JSON, `{"a": "caf`+"\xe9\"}")
	if err := d.Set(ourPath, ourEntry); err != nil || !strings.Contains(string(d.Bytes()), "caf\xe9") {
		t.Errorf("got %q, %v", d.Bytes(), err)
	}
}

func TestBadFilesAreExplained(t *testing.T) {
	for _, c := range []struct {
		format     Format
		text, want string
	}{
		{JSON, "{\n  \"a\": 1\n  \"b\": 2\n}", "line 3"},
		{JSON, `{"a":`, "line"},
		{JSON, `[]`, "JSON object"},
		{JSON, "\xff\xfe{\x00}\x00", "UTF-8"},
		{JSON, strings.Repeat("[", 1<<20), "nested"},
		{JSON, `{"servers": []}`, `"servers" is not a table`},
		{TOML, "a = 1\nb = \n", "line 2"},
		{TOML, "[[servers]]\n", `"servers" is not a table`},
	} {
		d, err := Parse(c.format, []byte(c.text))
		if err == nil {
			err = d.Set(ourPath, ourEntry)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.text, err, c.want)
		}
	}
}

// others prints every value of the file but our entry.
func others(d *Doc) string {
	fresh, _ := Parse(d.format, d.Bytes())
	top, _ := fresh.Get()
	table := top.(map[string]any)
	servers, _ := table["servers"].(map[string]any)
	if delete(servers, "handoff"); len(servers) == 0 {
		delete(table, "servers")
	}
	return fmt.Sprintf("%q", table)
}

func FuzzEdit(f *testing.F) {
	for _, seed := range []string{
		"", "// only a comment", "{ /* c */ }", `{"servers":{"handoff":1,"b":[2,],},}`, "{\r\n\t\"servers\": {\r\n\t\t\"a\": 1 // c\r\n\t}\r\n}",
	} {
		f.Add(seed, false)
	}
	for _, seed := range []string{
		"", "a = nan", "servers = {}\n", "servers = { a = 1, # c\n}\n", "servers.a.b = 1\n[x]\n", "[servers.handoff]\nx = 1\n[[servers.handoff.y]]\n[z]",
	} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, isTOML bool) {
		d, err := Parse(map[bool]Format{false: JSON, true: TOML}[isTOML], []byte(text))
		if err != nil {
			return
		}
		before := others(d)
		servers, hadServers := d.Get("servers")
		siblings, isTable := servers.(map[string]any)
		_, hadEntry := d.Get(ourPath...)
		if err := d.Set(ourPath, ourEntry); err != nil {
			if !hadServers || isTable || string(d.Bytes()) != text {
				t.Fatalf("Set: %v", err)
			}
			return
		}
		if got, _ := d.Get(ourPath...); !reflect.DeepEqual(got, ourEntry) || others(d) != before {
			t.Fatalf("Set gave %q", d.Bytes())
		}
		if err := d.Delete(ourPath...); err != nil || others(d) != before {
			t.Fatalf("Delete gave %q, %v", d.Bytes(), err)
		}
		if len(siblings) > 0 && !hadEntry && string(d.Bytes()) != text {
			t.Fatalf("Set and Delete gave %q", d.Bytes())
		}
	})
}
