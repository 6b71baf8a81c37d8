package mcpserver_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/pkg/mcpserver"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type args = map[string]any

const body = "## Goal\nFix the parser & its <lexer>.\n\n## Key Files\n- `a.go`: the parser\n\n" +
	"## Constraints\n- No new dependency\n"

// session is the SDK's client, connected to a server of its own.
type session struct {
	*mcp.ClientSession
	t    *testing.T
	meta mcp.Meta
}

func inBothProtocols(t *testing.T, test func(t *testing.T, connect func(name string, roots ...string) *session)) {
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			test(t, func(name string, roots ...string) *session { return connect(t, version, name, roots) })
		})
	}
}

func connect(t *testing.T, version, name string, roots []string) *session {
	t.Helper()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	done := make(chan error)
	go func() { done <- mcpserver.Serve(t.Context(), serverIn, serverOut, mcpserver.Options{}) }()
	client := mcp.NewClient(&mcp.Implementation{Name: name, Version: "1.2"}, nil)
	for _, root := range roots {
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(root), "/")}
		client.AddRoots(&mcp.Root{URI: uri.String()}) //nolint:staticcheck // editors use it
	}

	pipes := &mcp.IOTransport{Reader: clientIn, Writer: clientOut}
	s, err := client.Connect(t.Context(), pipes, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil || s.InitializeResult().ProtocolVersion != version {
		t.Fatalf("connect with %s: %v", version, err)
	}
	t.Cleanup(func() {
		_ = s.Close()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return &session{ClientSession: s, t: t}
}

func (s *session) try(tool string, a args) (text string, result *mcp.CallToolResult) {
	s.t.Helper()
	result, err := s.CallTool(s.t.Context(), &mcp.CallToolParams{Name: "handoff_" + tool, Arguments: a, Meta: s.meta})
	if err != nil {
		s.t.Fatal(err)
	}
	return result.Content[0].(*mcp.TextContent).Text, result
}

// call also checks that the text is the structured result, and fits the schema.
func (s *session) call(tool string, a args) gjson.Result {
	s.t.Helper()
	text, result := s.try(tool, a)
	var fromText any
	err := json.Unmarshal([]byte(text), &fromText)
	if result.IsError || err != nil || toJSON(fromText) != toJSON(result.StructuredContent) {
		s.t.Fatalf("%s: %s\nstructured: %v", tool, text, result.StructuredContent)
	}
	for t, err := range s.Tools(s.t.Context(), nil) {
		var schema jsonschema.Schema
		if err != nil || json.Unmarshal([]byte(toJSON(t.OutputSchema)), &schema) != nil {
			s.t.Fatalf("no schema in %v: %v", t, err)
		}
		resolved, err := schema.Resolve(nil)
		if err != nil {
			s.t.Fatal(err)
		}
		if err := resolved.Validate(fromText); t.Name == "handoff_"+tool && err != nil {
			s.t.Errorf("%s does not fit its schema: %v", tool, err)
		}
	}
	return gjson.Parse(text)
}

func (s *session) refuses(tool string, a args, want string) {
	s.t.Helper()
	if text, result := s.try(tool, a); !result.IsError || !strings.Contains(text, want) {
		s.t.Errorf("%s %v: got %q, want an error with %q", tool, a, text, want)
	}
}

func toJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func has(t *testing.T, result gjson.Result, path, want string) {
	t.Helper()
	if got := result.Get(path).Raw; got != want {
		t.Errorf("%s is %s, want %s, in %s", path, got, want, result.Raw)
	}
}

func TestARelay(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, connect func(string, ...string) *session) {
		repo := testenv.Repo(t, "a.go", "one\n")
		t.Chdir(repo)
		t.Setenv("GEMINI_CLI", "1") // inherited, and outranked by the handshake
		claude := connect("claude-code")
		codex := connect("codex-mcp-client")
		codex.meta = mcp.Meta{"x-codex-turn-metadata": args{"model": "real-model"}}
		testenv.Write(t, repo, "a.go", "two\n")
		first := claude.call("create", args{
			"title": "Parser", "content": body, "tags": []string{"x"}, "from_model": "m1", "parent_id": nil,
		})
		id := first.Get("id")
		has(t, claude.call("list", nil), "items.0.[status,to_client,loaded_at,content]", `["open",null,null]`)

		testenv.Git(t, repo, "checkout", "a.go")
		loaded := codex.call("load", args{"latest": true, "to_model": "claimed", "project": first.Get("project").Str})
		has(t, loaded, "[id,created_at,project]", first.Get("[id,created_at,project]").Raw)
		has(t, loaded, "[from_client,from_client_ver,from_model,provenance,to_client,to_model,status,tags]",
			`["claude-code","1.2","m1","mcp","codex","real-model","loaded",["x"]]`)
		has(t, loaded, "drift.[verdict,findings.0.code]", `["diverged","work-lost"]`)
		namesParent := strings.Contains(loaded.Get("instructions").Str, id.Raw+" as `parent_id`")
		if !strings.Contains(loaded.Get("content").Str, body) || !namesParent {
			t.Errorf("loaded %s", loaded.Raw)
		}

		next := args{"title": "Lexer", "content": "## Goal\nTokenise emoji.\n", "parent_id": id.Str}
		second := codex.call("create", next).Get("id")
		has(t, claude.call("thread", args{"id": second.Str}), "items.#.from_client", `["claude-code","codex"]`)
		has(t, claude.call("thread", args{"id": second.Str, "direction": "descendants"}),
			`items.#(content%"*emoji*")#.id`, "["+second.Raw+"]")
		has(t, claude.call("search", args{"query": "EMOJI"}), `items.#(snippet%"*emoji*")#.id`, "["+second.Raw+"]")
		has(t, claude.call("list", args{"status": "loaded"}), "items.#.id", "["+id.Raw+"]")
		has(t, claude.call("list", args{"limit": 1}), "[items.#,total]", "[1,2]")
		has(t, claude.call("load", nil), "inherited.constraints.0.text", `"No new dependency"`)
	})
}

func TestTasks(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, connect func(string, ...string) *session) {
		repo := testenv.Repo(t, "api/a.go", "one\n")
		t.Chdir(repo)
		s := connect("pi")
		first := s.call("create", args{"title": "Parser", "content": body, "only": []string{"api"}}).Get("id")
		lift := "## Constraints\n- **Lifted**: \"No new dependency\": it was approved.\n"
		testenv.Write(t, repo, "other.txt", "another task's\n")
		created := s.call("create", args{"title": "Parser", "content": lift})
		second := created.Get("id")
		has(t, created, "inherited.[constraints,lifted.#.why]", `[[],["it was approved."]]`)
		has(t, created, `warnings.#(code=="outside-share").severity`, `"warning"`)

		testenv.Git(t, repo, "switch", "-qc", "side")
		side := s.call("create", args{"title": "Lexer", "content": body}).Get("id")
		testenv.Git(t, repo, "switch", "-q", "main")
		has(t, s.call("load", nil), "[id,others.#.branch]", "["+second.Raw+`,["side"]]`)
		has(t, s.call("load", args{"latest": true}), "[id,warnings.#.code]", "["+side.Raw+`,["task-fits-better"]]`)
		has(t, s.call("list", nil), "items.#.superseded_by", "["+second.Raw+"]")

		has(t, s.call("done", nil), "items.#.id", "["+second.Raw+","+first.Raw+"]")
		has(t, s.call("list", args{"status": "live"}), "items.#.id", "["+side.Raw+"]")
		has(t, s.call("done", args{"id": "parser", "undo": true}), "items.#.status", `["loaded","open"]`)
	})
}

func TestWhatTheServerRemembersOnlyWarns(t *testing.T) {
	s := connect(t, "2025-06-18", "claude-code", []string{testenv.Repo(t)})
	first := s.call("create", args{"title": "Retry", "content": "x"}).Get("id").Str

	second := s.call("create", args{"title": "Retry, with jitter", "content": "x"})
	warning := second.Get(`warnings.#(code=="parent-possible").message`).Str
	if second.Get("parent_id").Str != "" || !strings.Contains(warning, first) || strings.Contains(warning, "--parent") {
		t.Errorf("got %s", second)
	}

	// A client that names its conversation has it continue what it loaded.
	s.meta = mcp.Meta{"threadId": "one"}
	s.call("load", args{"id": first})
	if third := s.call("create", args{"title": "Reworded", "content": "x"}); third.Get("parent_id").Str != first {
		t.Errorf("got %s", third)
	}
}

func TestBadCallsSayHowToMendThem(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, connect func(string, ...string) *session) {
		t.Chdir(testenv.Repo(t, "notes.md", "private"))
		s := connect("pi")
		s.refuses("create", args{"content": body}, "`title` is required")
		s.refuses("create", args{"title": strings.Repeat("长", 121), "content": body}, "1 to 120 characters")
		s.refuses("create", args{"title": "t", "content": body, "tags": "a,b"}, "`tags` must be a list")
		s.refuses("create", args{"title": "t", "content": body, "from_client": "codex"}, `no argument "from_client"`)
		s.refuses("list", args{"limit": 51, "status": "done"}, "from 1 to 50; `status` must be one of open, loaded")
		s.refuses("list", args{"project": "other-123abc"}, "neither a folder nor")
		s.refuses("list", args{"project": strings.Repeat("../", 64)}, "is not a project")
		s.refuses("create", args{"title": "t", "content": " \n"}, "`content` must be a string that is not blank")
		s.refuses("load", args{"id": "notes.md"}, "not in a store")
		s.refuses("thread", args{"id": "nothing"}, "is no id")
		has(t, s.call("list", nil), "items", "[]")
	})
}

func TestRemediesNameToolsAndNoFlags(t *testing.T) {
	repo := testenv.Repo(t, "a.go", "one\n")
	t.Chdir(repo)
	s := connect(t, "2025-06-18", "pi", nil)
	expect := func(tool string, a args, want string) {
		t.Helper()
		if text, _ := s.try(tool, a); !strings.Contains(text, want) || strings.Contains(text, " --") {
			t.Errorf("%s: got %.400q, want %q and no flag", tool, text, want)
		}
	}

	expect("load", nil, "handoff_create makes a handoff")
	expect("create", args{"title": "t", "content": "---\nhandoff_version: 1\n---\n"}, "put the notes in `content`")
	expect("create", args{"title": "t", "content": strings.Repeat("line\n", 60_000)}, "kept in")
	secret := "ghp_" + strings.Repeat("aB3x9K", 6)
	expect("create", args{"title": "t", "content": body + secret}, "was replaced by a marker")
	expect("create", args{"title": "t", "content": body, "parent_id": "nothing"}, "handoff_list shows the ids")

	testenv.Write(t, repo, ".agent/handoff/261018-1230-text.md", "Notes without frontmatter.\n")
	expect("load", args{"id": "261018-1230-text"}, "handoff_create makes a snapshot")
}

func TestTheProjectIsFoundForEachCall(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, connect func(string, ...string) *session) {
		t.Chdir(testenv.Home(t))
		a := filepath.Join(testenv.Dir(t), "a b%")
		b := testenv.Repo(t, "sub/x", "")
		testenv.Write(t, a, "x", "")
		writesIn := func(s *session, project, want string) string {
			t.Helper()
			result := s.call("create", args{"title": "t", "content": body, "project": project})
			if path := result.Get("path").Str; filepath.Dir(path) != filepath.Join(want, ".agent", "handoff") {
				t.Errorf("wrote %s, want it in %s", path, want)
			}
			return result.Get("project").Str
		}
		plain := connect("pi")
		editor := connect("cursor-vscode", a)
		two := connect("cursor-vscode", a, b)

		plain.refuses("create", args{"title": "t", "content": body, "project": "."}, "`project`")
		two.refuses("list", nil, "several projects")
		writesIn(two, writesIn(editor, b, b), b)
		plain.meta = mcp.Meta{"x-codex-turn-metadata": args{"workspaces": args{a: args{}}}}
		writesIn(plain, "", a)
		t.Setenv("CLAUDE_PROJECT_DIR", filepath.Join(b, "sub"))
		writesIn(plain, "", b)
		writesIn(editor, "", a)
		t.Setenv("PASSOFF_PROJECT_ROOT", b)
		writesIn(editor, "", b)
	})
}

func TestABadLineAndAnEarlyEndLoseNothing(t *testing.T) {
	repo := testenv.Repo(t)
	in := `{"jsonrpc":"2.0","id":0,"method":"initialize",` +
		`"params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"x","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"torn":
{"jsonrpc":"2.0","id":"c","method":"tools/call",` +
		`"params":{"name":"passoff_create","arguments":{"title":"t","content":"x"}}}`
	var out bytes.Buffer
	options := mcpserver.Options{Prefix: "passoff", Project: repo}
	if err := mcpserver.Serve(t.Context(), strings.NewReader(in), &out, options); err != nil {
		t.Fatal(err)
	}
	replies := gjson.Parse("[" + strings.ReplaceAll(strings.TrimSpace(out.String()), "\n", ",") + "]")
	has(t, replies, `[#,#(error).error.code]`, "[3,-32700]")
	if _, err := os.Stat(replies.Get(`@reverse.0.result.structuredContent.path`).Str); err != nil {
		t.Errorf("%v in %s", err, &out)
	}
}
