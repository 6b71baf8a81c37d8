package protocol_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"

	"github.com/handoff/handoff/protocol"
)

// vector is one file of testdata/vectors, whose README gives the format.
type vector struct {
	name  string
	want  map[string]any
	input []byte
}

func readVectors(t testing.TB, folder string) []vector {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("../testdata/vectors", folder, "*.txt"))
	if len(paths) == 0 {
		t.Fatalf("no vectors in %s", folder)
	}

	var vectors []vector
	for _, path := range paths {
		header, input, _ := bytes.Cut(readFile(t, path), []byte("\n====\n"))
		want := fromJSON[map[string]any](t, header)
		vectors = append(vectors, vector{name: filepath.Base(path), want: want, input: input})
	}
	return vectors
}

// compare checks every expectation of a vector. A nil list counts as empty.
func (v vector) compare(t *testing.T, results map[string]any) {
	t.Helper()
	results = viaJSON[map[string]any](t, results)

	for key, want := range v.want {
		if key == "about" || key == "file" {
			continue
		}

		got, present := results[key]
		if present && got == nil {
			got = []any{}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", key, toJSON(t, got), toJSON(t, want))
		}
	}
}

func readSchema(t *testing.T) *jsonschema.Resolved {
	t.Helper()
	schema := fromJSON[*jsonschema.Schema](t, readFile(t, "frontmatter.schema.json"))
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

func TestSnapshotVectors(t *testing.T) {
	schema := readSchema(t)
	spec := string(readFile(t, "SPEC.md"))

	for _, v := range readVectors(t, "snapshots") {
		t.Run(v.name, func(t *testing.T) {
			s := parse(t, v.input)

			var findings []map[string]any
			for _, f := range protocol.Validate(s, v.want["file"].(string)) {
				checkFinding(t, f, spec)
				findings = append(findings, map[string]any{"code": f.Code, "severity": f.Severity, "line": f.Line})
			}

			v.compare(t, map[string]any{
				"kind":         s.Kind,
				"meta":         s.Meta,
				"revision":     s.Meta.Git.Revision(),
				"body":         s.Body,
				"body_line":    s.BodyLine,
				"findings":     findings,
				"meets_schema": schema.Validate(v.want["meta"]) == nil,
			})
		})
	}
}

// checkFinding checks what holds for any finding. Spec is the text of SPEC.md.
func checkFinding(t *testing.T, f protocol.Finding, spec string) {
	t.Helper()
	if !strings.Contains(f.Message, ";") || strings.Contains(f.Message, "%!") {
		t.Errorf("%q does not give a cause and a remedy", f.Message)
	}

	// A front end without the CLI must be able to leave out a command of it.
	if strings.Contains(f.Message, "`handoff ") {
		if f.Message != f.Cause+"; "+f.Remedy || strings.Contains(f.Cause, "`handoff ") {
			t.Errorf("%q has the cause %q and the remedy %q", f.Message, f.Cause, f.Remedy)
		}
	}

	tableRow := fmt.Sprintf("| `%s` | %s |", f.Code, f.Severity)
	if !strings.Contains(spec, tableRow) {
		t.Errorf("SPEC.md does not list the %s %s", f.Severity, f.Code)
	}
}

// What Marshal writes must meet the schema for a reader that is not lenient.
func TestWrittenFrontmatterMeetsTheSchema(t *testing.T) {
	schema := readSchema(t)
	for _, v := range readVectors(t, "snapshots") {
		if v.want["meets_schema"] != true {
			continue
		}
		data := marshal(t, viaJSON[protocol.Meta](t, v.want["meta"]), "")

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
	check := func(structure reflect.Type, schema *jsonschema.Schema) {
		for field := range structure.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "-" && schema.Properties[name] == nil {
				t.Errorf("the schema lacks %s", name)
			}
		}
	}

	schema := readSchema(t).Schema()
	check(reflect.TypeFor[protocol.Meta](), schema)
	check(reflect.TypeFor[protocol.Git](), schema.Properties["git"])
	check(reflect.TypeFor[protocol.Repo](), schema.Properties["repos"].Items)
}

func TestBodyVectors(t *testing.T) {
	for _, v := range readVectors(t, "bodies") {
		t.Run(v.name, func(t *testing.T) {
			o := checkedOutline(t, string(v.input))

			var paths []string
			for _, ref := range o.KeyFiles {
				paths = append(paths, ref.Path)
			}

			var lifts []map[string]any
			for _, lift := range o.Lifts {
				lifts = append(lifts, map[string]any{"text": lift.Text, "answered": lift.Answered})
			}
			v.compare(t, map[string]any{
				"title":          o.Title,
				"goal":           o.Goal,
				"last_request":   o.LastRequest,
				"unknown":        o.UnknownHeadings,
				"sections":       o.Names(),
				"key_files":      paths,
				"constraints":    o.Constraints,
				"dead_ends":      o.DeadEnds,
				"decisions":      o.Decisions,
				"open_questions": o.OpenQuestions,
				"lifts":          lifts,
				"next_step":      o.NextStep,
				"spec":           o.Spec.String(),
				"tasks":          o.Tasks.String(),
				"lang":           o.Lang,
				"placeholders":   o.Placeholders,
			})
		})
	}
}

func TestNameVectors(t *testing.T) {
	type nameVectors struct {
		Tasks []struct{ Text, Task string }
		IDs   []struct {
			ID    string
			Valid bool
		}
	}
	names := fromJSON[nameVectors](t, readFile(t, "../testdata/vectors/names.json"))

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
