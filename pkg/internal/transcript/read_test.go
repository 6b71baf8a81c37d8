package transcript

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // -rapid.seed=0 draws a new one
	testenv.Main(m)
}

// show writes an event in the form of the .events files in testdata.
func show(e Event) string {
	switch e.Kind {
	case Command:
		return fmt.Sprintf("command %q %s %d %q", e.Text, []string{"no-result", "passed", "failed"}[e.Outcome], e.Exit, e.Output)
	case Summary:
		return fmt.Sprintf("summary %q keeps %s", e.Text, strings.Replace(fmt.Sprint(e.Kept), fmt.Sprint(math.MaxInt), "all", 1))
	case Plan:
		return fmt.Sprint(map[bool]string{false: "plan ", true: "plan merge "}[e.Merge], e.Tasks)
	case End:
		return fmt.Sprintf("end %s %q", e.Stop, e.Text)
	case Usage:
		return fmt.Sprintf("usage context %.2f quota %.2f", e.Context, e.Quota)
	}
	return fmt.Sprintf("%s %q", map[Kind]string{Request: "request", Reply: "reply", Edit: "edit", Call: "call", Model: "model"}[e.Kind], e.Text)
}

func readAll(t *testing.T, content string) (log Log, events string, skipped Skipped) {
	t.Helper()
	dir := t.TempDir()
	testenv.Write(t, dir, "log", content)
	log, err := Open(t.Context(), dir, filepath.Join(dir, "log"))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if skipped, err = log.Read(t.Context(), nil, func(e Event) { out.WriteString(show(e) + "\n") }); err != nil {
		t.Fatal(err)
	}
	return log, out.String(), skipped
}

func fixtures(t testing.TB) []string {
	paths, _ := filepath.Glob("testdata/*.json*")
	if len(paths) < len(formats()) {
		t.Fatalf("some readers have no fixture: %q", paths)
	}
	return paths
}

func TestReaders(t *testing.T) {
	for _, path := range fixtures(t) {
		content := strings.ReplaceAll(testenv.Read(t, ".", path), "\r", "")
		want := strings.ReplaceAll(testenv.Read(t, ".", strings.TrimSuffix(path, filepath.Ext(path))+".events"), "\r", "")
		client, _, _ := strings.Cut(filepath.Base(path), ".")
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
		for form, text := range map[string]string{
			"plain": content, "BOM": "\uFEFF" + content, "CRLF": strings.ReplaceAll(content, "\n", "\r\n"), "UTF-16": utf16,
			"no final newline": strings.TrimSpace(content), "blank lines": "\n" + strings.ReplaceAll(content, "\n", "\n\n"),
			"unknown record": content + `{"type":"new","role":7,"payload":[],"data":null}` + "\n", "torn": content + `{"type":"user","mess`,
		} {
			log, got, skipped := readAll(t, text)
			if log.Client != client || got != want {
				t.Errorf("%s, %s: read as %s:\n%s\nwant:\n%s", path, form, log.Client, got, want)
			}
			if torn := form == "torn" && client != "opencode"; skipped.Long != 0 || (skipped.Broken == 1) != torn {
				t.Errorf("%s, %s: skipped %+v", path, form, skipped)
			}
		}
	}
}

func claudeLine(id, parent, text string) string {
	if parent != "null" {
		parent = `"` + parent + `"`
	}
	return `{"parentUuid":` + parent + `,"type":"user","message":{"content":"` + text + `"},"uuid":"` + id + `"}` + "\n"
}

func TestLongLines(t *testing.T) {
	filler := func(size int) string {
		return "first " + strings.Repeat("x", size-len(claudeLine("c", "a", `first \nlast`))+1) + `\nlast`
	}
	_, got, skipped := readAll(t, claudeLine("a", "null", "start")+claudeLine("b", "a", "rewound")+
		claudeLine("c", "a", filler(MaxLine))+claudeLine("d", "c", filler(MaxLine+2))+claudeLine("e", "d", "end"))
	if want := "request \"start\"\nrequest \"first\\n[…]\\nlast\"\nrequest \"end\"\n"; got != want || skipped != (Skipped{Long: 1}) {
		t.Errorf("got %.300s, skipped %+v", got, skipped)
	}
}

func TestDeepNestingIsSkipped(t *testing.T) {
	_, got, skipped := readAll(t, claudeLine("a", "null", "start")+`{"a":`+strings.Repeat("[", 1<<20)+strings.Repeat("]", 1<<20)+"}\n")
	if got != "request \"start\"\n" || skipped.Broken != 1 {
		t.Errorf("got %s, skipped %+v", got, skipped)
	}
}

func TestShrinkLeavesNoHalfKey(t *testing.T) {
	key := `-----BEGIN PRIVATE` + ` KEY-----\n` + strings.Repeat(`c2VjcmV0\n`, MaxText/5) + `-----END PRIVATE` + ` KEY-----`
	text := `{"a":"before\n` + key + `\nafter","b":1}`
	if got, err := shrink(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))); err != nil || got != `{"a":"before\n[…]\nafter","b":1}` {
		t.Errorf("got %.200s", got)
	}
}

func TestMissingParentKeepsEarlierRecords(t *testing.T) {
	if _, got, _ := readAll(t, claudeLine("a", "null", "one")+claudeLine("b", "gone", "two")); got != "request \"one\"\nrequest \"two\"\n" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyTheLastBranchIsRead(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var log strings.Builder
		paths := []string{""} // paths[i] is the events from the root to record i
		for i := range rapid.IntRange(1, 30).Draw(r, "records") {
			parent, id := rapid.IntRange(0, i).Draw(r, "parent"), fmt.Sprint(i+1)
			log.WriteString(claudeLine(id, map[bool]string{true: "null", false: fmt.Sprint(parent)}[parent == 0], id))
			paths = append(paths, paths[parent]+`request "`+id+"\"\n")
		}
		if _, got, _ := readAll(t, log.String()); got != paths[len(paths)-1] {
			r.Fatalf("log:\n%s\ngot:\n%s", &log, got)
		}
	})
}

func TestBothDirectionsSeeTheSameLines(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var lines []string
		for i, size := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 9, blockSize - 12, blockSize - 2, blockSize - 1, blockSize, blockSize + 1, 2 * blockSize}), 0, 5).Draw(r, "sizes") {
			lines = append(lines, strings.Repeat(fmt.Sprint(i), size))
		}
		text := strings.Join(lines, "\n")
		src := &source{file: strings.NewReader(text), size: int64(len(text))}
		forward, backward := slices.Collect(src.forward(t.Context(), 0)), slices.Collect(src.backward(t.Context()))
		slices.Reverse(backward)
		same := slices.EqualFunc(forward, strings.Fields(text), func(l line, want string) bool { return l.text == want })
		if src.err != nil || !same || !slices.Equal(forward, backward) {
			r.Fatalf("%d lines forward, %d backward: %v", len(forward), len(backward), src.err)
		}
	})
}

func TestTailIsBounded(t *testing.T) {
	log, _, _ := readAll(t, claudeLine("a", "null", "far away")+strings.Repeat(`{"type":"noise"}`+"\n", ShortTail/16)+claudeLine("b", "a", "near"))
	events, err := log.Tail(t.Context(), ShortTail, func([]Event) bool { return false })
	if err != nil || len(events) != 1 || events[0].Text != "near" {
		t.Errorf("got %v, %v", events, err)
	}
}

func TestProgressRisesToTheSize(t *testing.T) {
	content := claudeLine("a", "null", "start") + strings.Repeat(`{"type":"`+strings.Repeat("n", 1000)+`"}`+"\n", 3000)
	log, _, _ := readAll(t, content)
	var seen []int64
	if _, err := log.Read(t.Context(), func(done, _ int64) { seen = append(seen, done) }, func(Event) {}); err != nil {
		t.Fatal(err)
	}
	if len(seen) < 4 || !slices.IsSorted(seen) || seen[len(seen)-1] != int64(len(content)) {
		t.Errorf("progress: %v", seen)
	}
}

func TestOpenRefusesOtherFiles(t *testing.T) {
	if _, err := Open(t.Context(), ".", "README.md"); !errors.Is(err, ErrUnknownFormat) {
		t.Errorf("a text file: %v", err)
	}
	if _, err := Open(t.Context(), ".", "testdata"); !errors.Is(err, ErrNotFile) {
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
		for _, format := range formats() {
			src := &source{file: bytes.NewReader(data), size: int64(len(data))}
			var gone dropped
			if format.rewinds != nil {
				format.rewinds(src.backward(t.Context()), gone.add)
			}
			format.scan(t.Context(), src, 0, gone, func(e Event) {
				if e.Kind < Request || e.Kind > Usage || e.Kind <= Summary && e.Text == "" || e.Kind == End && e.Stop == "" {
					t.Errorf("%s yields %+v", format.client, e)
				}
			})
			if src.err != nil {
				t.Error(src.err)
			}
		}
	})
}

func TestACommandThatDidNotEndHasNoResult(t *testing.T) {
	const gemini = `{"projectHash":"0"}
{"id":"1","type":"gemini","toolCalls":[{"name":"run_shell_command","args":{"command":"make"},"status":"success","result":[{"functionResponse":{"response":{"output":%q}}}]}]}`
	const claude = `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{"command":"make"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":%q}]}}`
	for _, c := range []struct{ log, output, want string }{
		{gemini, "Command was automatically cancelled", "no-result"},
		{gemini, "Command moved to background", "no-result"},
		{gemini, "Output: half\nSignal: 9\nProcess Group PGID: 1", "no-result"},
		{gemini, "Output: Command done\nProcess Group PGID: 1", "passed"},
		{claude, "Command running in background with ID: 1", "no-result"},
	} {
		if _, got, _ := readAll(t, fmt.Sprintf(c.log, c.output)); !strings.HasPrefix(got, `command "make" `+c.want) {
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
