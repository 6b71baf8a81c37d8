package protocol_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"

	"github.com/handoff/handoff/protocol"
)

func TestMain(m *testing.M) {
	time.Local = time.FixedZone("", 2*60*60) // as the vectors assume
	os.Exit(m.Run())
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decode[T any](t testing.TB, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
	return value
}

func encode(t testing.TB, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func parse(t testing.TB, data []byte) *protocol.Snapshot {
	t.Helper()
	s, err := protocol.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

type vector struct {
	name  string
	want  map[string]any
	input []byte
}

func vectors(t testing.TB, folder string) []vector {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("../testdata/vectors", folder, "*.txt"))
	if len(paths) == 0 {
		t.Fatalf("no vectors in %s", folder)
	}
	var all []vector
	for _, path := range paths {
		header, input, _ := bytes.Cut(read(t, path), []byte("\n====\n"))
		all = append(all, vector{filepath.Base(path), decode[map[string]any](t, header), input})
	}
	return all
}

// compare checks every expectation of a vector. A nil list counts as empty.
func (v vector) compare(t *testing.T, results map[string]any) {
	t.Helper()
	got := decode[map[string]any](t, encode(t, results))
	for key, want := range v.want {
		value, ok := got[key]
		if ok && value == nil {
			value = []any{}
		}
		if key != "about" && key != "file" && !reflect.DeepEqual(value, want) {
			t.Errorf("%s:\n got %s\nwant %s", key, encode(t, value), encode(t, want))
		}
	}
}

func schema(t *testing.T) *jsonschema.Resolved {
	t.Helper()
	resolved, err := decode[*jsonschema.Schema](t, read(t, "frontmatter.schema.json")).Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

func TestSnapshotVectors(t *testing.T) {
	schema := schema(t)
	spec := string(read(t, "SPEC.md"))
	for _, v := range vectors(t, "snapshots") {
		t.Run(v.name, func(t *testing.T) {
			s := parse(t, v.input)
			var findings []map[string]any
			for _, f := range protocol.Validate(s, v.want["file"].(string)) {
				findings = append(findings, map[string]any{"code": f.Code, "severity": f.Severity, "line": f.Line})
				if !strings.Contains(f.Message, ";") || strings.Contains(f.Message, "%!") {
					t.Errorf("%q does not give a cause and a remedy", f.Message)
				}
				if !strings.Contains(spec, "| `"+f.Code+"` | "+string(f.Severity)+" |") {
					t.Errorf("SPEC.md does not list the %s %s", f.Severity, f.Code)
				}
			}
			v.compare(t, map[string]any{
				"kind": s.Kind, "meta": s.Meta, "revision": s.Meta.Git.Revision(), "body": s.Body, "body_line": s.BodyLine,
				"findings": findings, "meets_schema": schema.Validate(v.want["meta"]) == nil,
			})
		})
	}
}

// What Marshal writes must meet the schema for a reader that is not lenient.
func TestWrittenFrontmatterMeetsTheSchema(t *testing.T) {
	schema := schema(t)
	for _, v := range vectors(t, "snapshots") {
		if v.want["meets_schema"] != true {
			continue
		}
		data, err := protocol.Marshal(decode[protocol.Meta](t, encode(t, v.want["meta"])), "")
		if err != nil {
			t.Fatal(err)
		}
		var front map[string]any
		if err := yaml.Unmarshal(data, &front); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(front); err != nil {
			t.Errorf("%s: %v", v.name, err)
		}
	}
}

func TestSchemaNamesEveryField(t *testing.T) {
	top := schema(t).Schema()
	for fields, properties := range map[reflect.Type]map[string]*jsonschema.Schema{
		reflect.TypeFor[protocol.Meta](): top.Properties,
		reflect.TypeFor[protocol.Git]():  top.Properties["git"].Properties,
	} {
		for field := range fields.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" && properties[name] == nil {
				t.Errorf("the schema lacks %s", name)
			}
		}
	}
}

func TestBodyVectors(t *testing.T) {
	for _, v := range vectors(t, "bodies") {
		t.Run(v.name, func(t *testing.T) {
			o := checkedOutline(t, string(v.input))
			var paths []string
			for _, ref := range o.KeyFiles {
				paths = append(paths, ref.Path)
			}
			v.compare(t, map[string]any{
				"title": o.Title, "goal": o.Goal, "sections": o.Names(), "key_files": paths,
				"constraints": o.Constraints, "dead_ends": o.DeadEnds, "next_step": o.NextStep,
				"spec": o.Spec.String(), "tasks": o.Tasks.String(), "lang": o.Lang, "placeholders": o.Placeholders,
			})
		})
	}
}

func TestNameVectors(t *testing.T) {
	names := decode[struct {
		Tasks []struct{ Text, Task string }
		IDs   []struct {
			ID    string
			Valid bool
		}
	}](t, read(t, "../testdata/vectors/names.json"))
	for _, c := range names.Tasks {
		if got := protocol.TaskName(c.Text); got != c.Task {
			t.Errorf("TaskName(%q) = %q, want %q", c.Text, got, c.Task)
		}
	}
	for _, c := range names.IDs {
		if got := protocol.ValidID(c.ID); got != c.Valid {
			t.Errorf("ValidID(%q) = %v", c.ID, got)
		}
	}
}
