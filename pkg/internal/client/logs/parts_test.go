package logs

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// rollout returns a log of Codex with the given fields in its header, and a request for each text.
func rollout(header string, requests ...string) string {
	log := `{"type":"session_meta","payload":{` + header + "}}\n"
	for _, text := range requests {
		log += fmt.Sprintf(`{"type":"event_msg","payload":{"type":"user_message","message":%q}}`+"\n", text)
	}
	return log
}

func compress(t *testing.T, text string) string {
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoder.EncodeAll([]byte(text), nil))
}

func TestAThreadIsReadAcrossItsFiles(t *testing.T) {
	root := testenv.Dir(t)
	day := filepath.Join(testenv.Home(t), ".codex/sessions/2020/01/01")
	header := fmt.Sprintf(`"id":"one","cwd":%q`, root)
	base := fmt.Sprintf(`,"history_base":{"thread_id":"one","end_byte_offset":%d}`, len(rollout(header, "first")))
	second := filepath.Join(day, "rollout-2-one_two.jsonl")

	testenv.Write(t, "", second, rollout(header+base, "second"))
	if _, got, skipped := readPath(t, second); got != "request \"second\"\n" || skipped.Files != 1 {
		t.Errorf("without the first file: %s%+v", got, skipped)
	}

	testenv.Write(t, day, "rollout-1-one.jsonl.zst", compress(t, rollout(header, "first", "reverted")))
	testenv.Write(t, "", second, rollout(header+base, "second"))
	if _, got, skipped := readPath(t, second); got != "request \"first\"\nrequest \"second\"\n" || skipped.Files != 0 {
		t.Errorf("got %s%+v", got, skipped)
	}
	if got := Locate("codex", "one"); got != second {
		t.Errorf("located %q", got)
	}
	if got := findNames(t, root, ""); !slices.Equal(got, []string{filepath.Base(second)}) {
		t.Errorf("found %q", got)
	}

	// A snapshot still names the log as it was before its compression.
	log, err := OpenUntrusted(t.Context(), Scope{Root: root}, filepath.Join(day, "rollout-1-one.jsonl"))
	if err != nil || log.ID != "one" {
		t.Errorf("got %+v, %v", log, err)
	}
	if err := log.ReadLast(t.Context(), 10, func(Event) {}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestSubagentsAreReadWhereTheyEnded(t *testing.T) {
	const record = `{"timestamp":"2020-01-01T00:00:0%dZ","type":"event_msg","payload":{"type":%s}}` + "\n"
	reply := func(second int) string { return fmt.Sprintf(record, second, `"agent_message","message":"x"`) }
	edit := fmt.Sprintf(record, 2, `"patch_apply_end","success":true,"changes":{"a.go":{}}`)

	day := filepath.Join(testenv.Dir(t), "sessions", time.Now().Format(codexDayFolder))
	testenv.Write(t, day,
		"rollout-1-p.jsonl", rollout(`"id":"p"`)+reply(1)+reply(3),
		"rollout-2-a.jsonl", rollout(`"id":"a","parent_thread_id":"p"`, "a brief")+edit+reply(2),
		"rollout-3-b.jsonl", rollout(`"id":"b","parent_thread_id":"other"`)+edit)

	_, got, _ := readPath(t, filepath.Join(day, "rollout-1-p.jsonl"))
	if got != "reply \"x\"\nsubagent edit \"a.go\"\nreply \"x\"\n" {
		t.Errorf("got %s", got)
	}
}

func TestADamagedFirstLineLosesOnlyItself(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.jsonl")
	for _, path := range paths {
		client, variant, _ := strings.Cut(filepath.Base(path), ".")
		if variant != "jsonl" {
			continue
		}
		first, rest, _ := strings.Cut(strings.TrimSpace(testenv.Read(t, ".", path)), "\n")
		first = strings.TrimSpace(first)
		_, whole, _ := readPath(t, path)
		_, want, hasCommand := strings.Cut(whole, "\ncommand ")
		if !hasCommand {
			t.Fatalf("%s has no command", path)
		}

		for _, damaged := range []string{"torn" + first, first[:len(first)-1], first[:9], "{", "\x00\x00\x00\x00"} {
			log, got, skipped := readAll(t, damaged+"\n"+rest)
			if log.Client != client || skipped != (Skipped{Broken: 1}) || !strings.HasSuffix(got, want) {
				t.Errorf("%s after %q is read as %s, with %+v:\n%s", client, damaged, log.Client, skipped, got)
			}
		}
	}
}

func TestALogWithADamagedFirstLineIsFound(t *testing.T) {
	const (
		reply   = `{"type":"event_msg","payload":{"type":"agent_message","message":"x"}}` + "\n"
		message = `{"type":"message","message":{"role":"user","content":"x"}}` + "\n"
	)
	home := testenv.Home(t)
	root := testenv.Dir(t)
	torn := func(fields string) string { return strings.TrimSuffix(rollout(fields), "}}\n") + "\n" + reply }
	folder := fmt.Sprintf(`"cwd":%q`, root)
	testenv.Write(t, filepath.Join(home, ".codex/sessions/2020/01/01"),
		"rollout-torn.jsonl", torn(folder),
		"rollout-subagent.jsonl", torn(folder+`,"parent_thread_id":"p"`),
		"rollout-neighbour.jsonl", torn(strings.TrimSuffix(folder, `"`)),
		"rollout-lost.jsonl", "lost\n"+`{"type":"turn_context","payload":{`+folder+"}}\n"+reply)
	testenv.Write(t, home, ".factory/sessions/"+claudeSlug(root)+"/droid.jsonl", "lost\n"+message)

	got := findNames(t, root, "")
	slices.Sort(got)
	if !slices.Equal(got, []string{"droid.jsonl", "rollout-lost.jsonl", "rollout-torn.jsonl"}) {
		t.Errorf("found %q", got)
	}
	if _, _, skipped := readAll(t, "lost\n"+reply); skipped.Broken != 1 {
		t.Errorf("with no folder at all: %+v", skipped)
	}
}

func TestASecondWriterIsToldFromARewind(t *testing.T) {
	// Each record is its id and its parent's. The last one ends the branch that is read.
	for _, c := range []struct {
		name, records, read string
		forked              int
	}{
		{name: "a rewind", records: "ba cb da", read: "ad"},
		{name: "two rewinds", records: "ba cb db ed fa", read: "af"},
		{name: "two writers in turn", records: "xa ba yx cb zy dc", read: "abcd", forked: 3},
		{name: "a writer that starts later", records: "ba xa cb", read: "abc", forked: 1},
		{name: "three writers", records: "ba xa cb db ec", read: "abce", forked: 2},
		{name: "a rewind after a writer", records: "ba xa cb dc ec", read: "abce", forked: 1},
	} {
		log := claudeLine("a", "null", "a")
		for record := range strings.FieldsSeq(c.records) {
			log += claudeLine(record[:1], record[1:], record[:1])
		}
		_, events, skipped := readAll(t, log)
		read := strings.NewReplacer(`request "`, "", "\"\n", "").Replace(events)
		if read != c.read || skipped.Forked != c.forked {
			t.Errorf("%s: read %s, with %+v", c.name, read, skipped)
		}
	}
}

func TestARequestBetweenACallAndItsResultIsKept(t *testing.T) {
	const result = `{"parentUuid":"b","type":"user","uuid":"d","message":{"content":[{"type":"tool_result"}]}}`
	start := claudeLine("a", "null", "one") + claudeLine("b", "a", "two")
	_, got, _ := readAll(t, start+claudeLine("c", "a", "too")+result)
	if !strings.Contains(got, `request "too"`) {
		t.Errorf("got %s", got)
	}
}

func TestCursorsOlderTextIsRead(t *testing.T) {
	const log = "user:\n<user_query>\nAdd a route\n</user_query>\n\nassistant:\n[Thinking] Hm.\n" +
		"[Tool call] Write\n  path: a.go\n  contents: one\n  path: in the file\n\n[Tool call] Shell\n" +
		"  command: make \\\ntest\n  description: Test\n\n[Tool result] Write\n\nAdded it.\n"
	const want = "request \"Add a route\"\nedit \"a.go\"\ncommand \"make \\\\\\ntest\" no-result 0 \"\"\n" +
		"reply \"Added it.\"\n"

	for _, variant := range []string{"plain", "BOM", "CRLF", "UTF-16", "no final newline"} {
		if read, got, _ := readAll(t, variantsOf(log)[variant]); read.Client != "cursor" || got != want {
			t.Errorf("%s: got %s", variant, got)
		}
	}
}
