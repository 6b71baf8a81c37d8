package install

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// The receipts are written out here, so that a change to one of their keys fails.
func TestStoredReceiptsGiveTheOriginalBack(t *testing.T) {
	const original = `{"mcpServers": {  }}`
	const written = `{"mcpServers": {"handoff": {"command": "/old/renamed", "args": ["serve"]}}}`
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	sum := fsutil.Sum([]byte(written))

	for name, wayBack := range map[string]string{
		"a copy":  fmt.Sprintf(`"original": %q, "written": [%q]`, encode(original), sum),
		"an undo": fmt.Sprintf(`"undo": {"written": %q, "head": 16, "middle": %q, "tail": 2}`, sum, encode("  ")),
	} {
		t.Run(name, func(t *testing.T) {
			home := resolve(testenv.Home(t))
			state := testenv.Dir(t)
			t.Setenv("XDG_STATE_HOME", state)
			testenv.Write(t, home, ".cursor/mcp.json", written)
			noError(t, os.Mkdir(filepath.Join(home, "created"), 0o755))
			testenv.Write(t, state, "handoff/receipts.json", fmt.Sprintf(
				`{"version": 1, "receipts": {%q: {"clients": ["cursor"], "existed": true, %s}},
				"programs": ["/old/renamed"], "folders": [%q], "busy": null}`,
				filepath.Join(home, ".cursor/mcp.json"), wayBack, filepath.Join(home, "created")))

			mustRun(t, Uninstall, options("cursor"))
			checkFile(t, home, ".cursor/mcp.json", original)
			checkAbsent(t, home, "created")
			checkAbsent(t, state, "handoff/receipts.json")
		})
	}
}
