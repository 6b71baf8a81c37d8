package logs

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // -rapid.seed=0 draws a new one
	testenv.Main(m)
}

// The words of the .events files in testdata.
var (
	outcomeNames = []string{
		NoResult: "no-result", Passed: "passed", Failed: "failed", Refused: "refused", Running: "running",
	}
	kindNames = []string{
		Request: "request", Reply: "reply", Summary: "summary", Recap: "recap", Title: "title", Edit: "edit",
		Call: "call", PullRequest: "pull-request", Moved: "moved", Branch: "branch", Model: "model",
		Trimmed: "trimmed",
	}
	occasionNames = []string{
		Queued: "queued", Refusal: "refusal", Denial: "denial", Answer: "answer", Approval: "approval", Goal: "goal",
		Local: "local",
	}
)

// formatEvent writes an event as a line of the .events files in testdata.
func formatEvent(e Event) string {
	if e.BySubagent {
		e.BySubagent = false
		return "subagent " + formatEvent(e)
	}
	if e.MidTurn {
		return fmt.Sprintf("note %q", e.Text)
	}

	switch e.Kind {
	case Command:
		return fmt.Sprintf("command %q %s %d %q", e.Text, outcomeNames[e.Outcome], e.Exit, e.Output)
	case Call:
		if e.Outcome == Failed {
			return fmt.Sprintf("call %q failed %q", e.Text, e.Output)
		}
	case Notice:
		return fmt.Sprintf("notice of %s %q", e.Subject, e.Text)
	case Remark:
		return fmt.Sprintf("%s %q %q", occasionNames[e.Occasion], e.Subject, e.Text)
	case Plan:
		if e.Merge {
			return fmt.Sprint("plan merge ", e.Tasks)
		}
		return fmt.Sprint("plan ", e.Tasks)
	case End:
		return fmt.Sprintf("end %s %q", e.Stop, e.Text)
	case Usage:
		return fmt.Sprintf("usage context %.2f quota %.2f", e.Context, e.Quota)
	}
	return fmt.Sprintf("%s %q", kindNames[e.Kind], e.Text)
}

// readAll writes a log to a file and reads it back, with a line for each event.
func readAll(t *testing.T, content string) (log Log, events string, skipped Skipped) {
	t.Helper()
	dir := t.TempDir()
	testenv.Write(t, dir, "log", content)
	return readPath(t, filepath.Join(dir, "log"))
}

func readPath(t *testing.T, path string) (log Log, events string, skipped Skipped) {
	t.Helper()
	log, err := Open(t.Context(), Scope{}, path)
	if err != nil {
		t.Fatal(err)
	}

	var out strings.Builder
	skipped, err = log.Read(t.Context(), nil, func(e Event) { out.WriteString(formatEvent(e) + "\n") })
	if err != nil {
		t.Fatal(err)
	}
	return log, out.String(), skipped
}

// fixtures returns the paths of the logs in testdata. Each is named after its client.
func fixtures(t testing.TB) []string {
	paths, _ := filepath.Glob("testdata/*.json*")
	for _, f := range formats {
		if own, _ := filepath.Glob("testdata/" + f.client + ".json*"); len(own) == 0 && f.tables == nil {
			t.Fatalf("%s has no fixture", f.client)
		}
	}
	return paths
}

// claudeLine returns a request in a log of Claude Code. The first has the parent "null".
func claudeLine(id, parent, text string) string {
	if parent != "null" {
		parent = `"` + parent + `"`
	}
	const record = `{"parentUuid":%s,"type":"user","message":{"content":"%s"},"uuid":"%s"}` + "\n"
	return fmt.Sprintf(record, parent, text, id)
}

// variantsOf returns a log in forms that must all yield the same events.
func variantsOf(content string) map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
	return map[string]string{
		"plain":            content,
		"BOM":              "\uFEFF" + content,
		"CRLF":             strings.ReplaceAll(content, "\n", "\r\n"),
		"UTF-16":           utf16,
		"no final newline": strings.TrimSpace(content),
		"blank lines":      "\n" + strings.ReplaceAll(content, "\n", "\n\n"),
		"unknown record":   content + `{"type":"new","role":7,"payload":[],"data":null}` + "\n",
		"torn":             content + `{"type":"user","mess`,
	}
}

func TestReaders(t *testing.T) {
	readFile := func(path string) string { return strings.ReplaceAll(testenv.Read(t, ".", path), "\r", "") }

	for _, path := range fixtures(t) {
		client, _, _ := strings.Cut(filepath.Base(path), ".")
		want := readFile(strings.TrimSuffix(path, filepath.Ext(path)) + ".events")

		for variant, content := range variantsOf(readFile(path)) {
			log, got, skipped := readAll(t, content)
			if log.Client != client || got != want {
				t.Errorf("%s, %s: read as %s:\n%s\nwant:\n%s", path, variant, log.Client, got, want)
			}

			// Nothing after the end of a document is read.
			wantBroken := variant == "torn" && !strings.HasSuffix(path, ".json")
			if skipped.Long != 0 || (skipped.Broken == 1) != wantBroken {
				t.Errorf("%s, %s: skipped %+v", path, variant, skipped)
			}
		}
	}
}

func TestMissingParentKeepsEarlierRecords(t *testing.T) {
	_, got, _ := readAll(t, claudeLine("a", "null", "one")+claudeLine("b", "gone", "two"))
	if got != "request \"one\"\nrequest \"two\"\n" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyTheLastBranchIsRead(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var log strings.Builder
		// Records are numbered from 1, and branches[i] is the events from the root to record i.
		branches := []string{""}
		for i := range rapid.IntRange(1, 30).Draw(r, "records") {
			id := fmt.Sprint(i + 1)
			parent := rapid.IntRange(0, i).Draw(r, "parent")
			parentID := "null"
			if parent > 0 {
				parentID = fmt.Sprint(parent)
			}
			log.WriteString(claudeLine(id, parentID, id))
			branches = append(branches, branches[parent]+`request "`+id+"\"\n")
		}

		_, got, _ := readAll(t, log.String())
		if got != branches[len(branches)-1] {
			r.Fatalf("log:\n%s\ngot:\n%s", &log, got)
		}
	})
}

func TestTailIsBounded(t *testing.T) {
	const noiseLine = `{"type":"noise"}` + "\n"
	noise := strings.Repeat(noiseLine, ShortTail/16) // a little more than ShortTail
	log, _, _ := readAll(t, claudeLine("a", "null", "far away")+noise+claudeLine("b", "a", "near"))

	events, whole, err := log.Tail(t.Context(), ShortTail, func([]Event) bool { return false })
	if err != nil || whole || len(events) != 1 || events[0].Text != "near" {
		t.Errorf("got %v, %v", events, err)
	}
}

func TestProgressRisesToTheSize(t *testing.T) {
	noiseLine := `{"type":"` + strings.Repeat("n", 1000) + `"}` + "\n"
	content := claudeLine("a", "null", "start") + strings.Repeat(noiseLine, 3000)
	log, _, _ := readAll(t, content)

	var seen []int64
	progress := func(done, _ int64) { seen = append(seen, done) }
	if _, err := log.Read(t.Context(), progress, func(Event) {}); err != nil {
		t.Fatal(err)
	}
	if len(seen) < 4 || !slices.IsSorted(seen) || seen[len(seen)-1] != int64(len(content)) {
		t.Errorf("progress: %v", seen)
	}
}

func TestOpenRefusesOtherFiles(t *testing.T) {
	if _, err := Open(t.Context(), Scope{}, "event.go"); !errors.Is(err, ErrUnknownFormat) {
		t.Errorf("a text file: %v", err)
	}
	if _, err := Open(t.Context(), Scope{}, "testdata"); !errors.Is(err, fsutil.ErrNotRegular) {
		t.Errorf("a folder: %v", err)
	}
}

// FuzzReaders gives every reader any bytes. None may panic or break what [Event] promises.
func FuzzReaders(f *testing.F) {
	for _, path := range fixtures(f) {
		data, _ := os.ReadFile(path)
		f.Add(data)
	}

	f.Fuzz(func(t *testing.T, data []byte) {
		for _, format := range formats {
			src := &source{file: bytes.NewReader(data), size: int64(len(data))}
			var rewound rangeSet
			if format.findRewinds != nil {
				format.findRewinds(src.backward(t.Context(), 0), rewound.add)
			}

			format.scan(t.Context(), src, 0, rewound, func(e Event) {
				if !isWellFormed(e) {
					t.Errorf("%s yields %+v", format.client, e)
				}
			})
			if src.err != nil {
				t.Error(src.err)
			}
		}
	})
}

func isWellFormed(e Event) bool {
	switch e.Kind {
	case Request, Reply, Summary:
		return e.Text != ""
	case End:
		return e.Stop != ""
	}
	return Request <= e.Kind && e.Kind <= Trimmed
}

func TestWhatTheUserTypesForTheClientIsARemark(t *testing.T) {
	const user = `{"type":"user","message":{"content":%q}}` + "\n"
	compact := "<command-name>/compact</command-name><command-args>%s</command-args>"
	log := fmt.Sprintf(user+user+user,
		fmt.Sprintf(compact, ""), fmt.Sprintf(compact, "keep the rule"), "<bash-input>git reset</bash-input>")

	_, got, _ := readAll(t, log)
	if strings.Count(got, "\n") != 2 || !strings.Contains(got, "/compact keep the rule") ||
		!strings.Contains(got, "! git reset") {
		t.Error(got)
	}
}

func TestQwensNewerLabelsGiveTheExitCode(t *testing.T) {
	r := qwenResult(gjson.Parse(`{"error":"Directory: (root)\nOutput (stdout and stderr combined): FAIL\n` +
		`Execution Error: (none)\nExit Code: 2\nSignal: (none)"}`))
	if r != exited(2, "FAIL") {
		t.Errorf("%+v", r)
	}

	const unlabelled = "Command: wc -l\nOutput: 42\n"
	if r := qwenResult(gjson.Parse(fmt.Sprintf(`{"output":%q}`, unlabelled))); r != failedIf(false, unlabelled) {
		t.Errorf("a number in the output is taken for the exit code: %+v", r)
	}
}

func TestACommandThatDidNotEndHasNoResult(t *testing.T) {
	// Each log runs "make", and has a place for the output.
	const gemini = `{"projectHash":"0"}` + "\n" +
		`{"id":"1","type":"gemini","toolCalls":[{"name":"run_shell_command","args":{"command":"make"},` +
		`"status":"success","result":[{"functionResponse":{"response":{"output":%q}}}]}]}`
	const claude = `{"type":"assistant","message":{"content":` +
		`[{"type":"tool_use","id":"1","name":"Bash","input":{"command":"make"}}]}}` + "\n" +
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":%q}]}}`

	for _, c := range []struct{ log, output, want string }{
		{log: gemini, output: "Command was automatically cancelled", want: "no-result"},
		{log: gemini, output: "Command moved to background", want: "no-result"},
		{log: gemini, output: "Output: half\nSignal: 9\nProcess Group PGID: 1", want: "no-result"},
		{log: gemini, output: "Output: Command done\nProcess Group PGID: 1", want: "passed"},
		{log: claude, output: "Command running in background with ID: 1", want: "running"},
	} {
		_, got, _ := readAll(t, fmt.Sprintf(c.log, c.output))
		if !strings.HasPrefix(got, `command "make" `+c.want) {
			t.Errorf("%q: %s", c.output, got)
		}
	}
}

func TestGeminiEndsWithTheLastCopyOfAReply(t *testing.T) {
	_, got, _ := readAll(t, `{"projectHash":"0"}
{"id":"1","type":"gemini","content":"Half"}
{"id":"1","type":"gemini","content":"Whole"}
{"id":"1","type":"gemini","content":"Whole"}`)
	if got != "reply \"Half\"\nreply \"Whole\"\n" {
		t.Errorf("got %s", got)
	}
}
