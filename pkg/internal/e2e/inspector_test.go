package e2e

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestTheInspectorUsesEveryTool(t *testing.T) {
	w := newWorld(t, "a.go", "package a\n")
	w.useHandoff()
	inspect := func(args ...string) result {
		return w.run("mcp-inspector", append([]string{"--cli", "handoff", "serve", "--method"}, args...)...)
	}
	use := func(tool, path string, args ...string) string {
		t.Helper()
		r := inspect(append([]string{"tools/call", "--tool-name", "handoff_" + tool, "--tool-arg"}, args...)...)
		value := gjson.Get(r.stdout, "structuredContent."+path)
		if r.code != 0 || !value.Exists() {
			t.Fatalf("%s: %s", tool, r)
		}
		return value.String()
	}
	listed := inspect("tools/list")
	w.expect("the tools", gjson.Get(listed.stdout, "tools.#.name").Raw+listed.stderr, "handoff_create", "handoff_load", "handoff_list", "handoff_search", "handoff_thread")
	id := use("create", "id", "title=Parser", "content=Parse zebras.", `tags=["x"]`)
	w.expect("load", use("load", "[id,drift.verdict,content]", "latest=true"), id, `"same"`, "zebras")
	w.expect("list", use("list", "items.0.id", "status=loaded", "limit=5"), id)
	w.expect("search", use("search", "items.0.snippet", "query=zebras"), "zebras")
	w.expect("thread", use("thread", "items.0.provenance", "id="+id), "mcp")
	w.expect("a bad call", inspect("tools/call", "--tool-name", "handoff_list", "--tool-arg", "limit=99").String(), "from 1 to 50")
}
