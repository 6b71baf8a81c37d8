package e2e

import (
	"testing"

	"github.com/tidwall/gjson"
)

// inspect has the MCP Inspector send one request to the real server.
func (s *sandbox) inspect(method string, args ...string) result {
	return s.run("mcp-inspector", append([]string{"--cli", "handoff", "serve", "--method", method}, args...)...)
}

// callTool has the Inspector call a tool with arguments of the form name=value.
func (s *sandbox) callTool(tool string, args ...string) result {
	return s.inspect("tools/call", append([]string{"--tool-name", tool, "--tool-arg"}, args...)...)
}

// toolOutput calls a tool, which must succeed, and returns what its structured
// content has at a gjson path.
func (s *sandbox) toolOutput(tool, path string, args ...string) string {
	s.t.Helper()
	r := s.callTool(tool, args...)
	value := gjson.Get(r.stdout, "structuredContent."+path)
	if r.code != 0 || !value.Exists() {
		s.t.Fatalf("%s: %s", tool, r)
	}
	return value.String()
}

func TestTheInspectorUsesEveryTool(t *testing.T) {
	s := newSandbox(t, "a.go", "package a\n")
	s.putHandoffOnPath()

	listed := s.inspect("tools/list")
	s.expect("the tools", gjson.Get(listed.stdout, "tools.#.name").Raw+listed.stderr,
		"handoff_create", "handoff_load", "handoff_done", "handoff_list", "handoff_search", "handoff_thread")

	id := s.toolOutput("handoff_create", "id", "title=Parser", "content=Parse zebras.", `tags=["x"]`)
	s.expect("load", s.toolOutput("handoff_load", "[id,drift.verdict,content]", "latest=true"), id, `"same"`, "zebras")
	s.expect("list", s.toolOutput("handoff_list", "items.0.id", "status=loaded", "limit=5"), id)
	s.expect("search", s.toolOutput("handoff_search", "items.0.snippet", "query=zebras"), "zebras")
	s.expect("thread", s.toolOutput("handoff_thread", "items.0.provenance", "id="+id), "mcp")
	s.expect("done", s.toolOutput("handoff_done", "items.0.status", "id="+id), "archived")

	s.expect("a bad call", s.callTool("handoff_list", "limit=99").String(), "from 1 to 50")
}
