package install

import (
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

const bareServers = "{\n  \"mine\": {\"command\": \"mine\"}\n}\n"

func checkOurServerIsBare(t *testing.T, dir, name string) {
	t.Helper()
	text := testenv.Read(t, dir, name)
	checkContains(t, text, `"mine": {`, "\n  \"handoff\": {")
	if strings.Contains(text, "mcpServers") {
		t.Errorf("a table hides the servers:\n%s", text)
	}
}

func TestOurServerJoinsThoseAtTheTopOfAFile(t *testing.T) {
	for _, name := range []string{".mcp.json", ".github/mcp.json"} {
		testenv.Home(t)
		dir := testenv.Dir(t)
		testenv.Write(t, dir, name, bareServers)

		mustRun(t, Install, projectOptions(dir, "claude"), "settings-hidden")
		checkFile(t, dir, name, bareServers)
		mustRun(t, Install, projectOptions(dir, "claude", "copilot"), "settings-hidden")
		checkOurServerIsBare(t, dir, name)

		testenv.Home(t) // A teammate has no receipts.
		mustRun(t, Uninstall, projectOptions(dir))
		checkFile(t, dir, name, bareServers)
	}
}

func TestInstallMendsATableOfOursThatHidesServers(t *testing.T) {
	testenv.Home(t)
	dir := testenv.Dir(t)
	opts := projectOptions(dir, "copilot")
	mustRun(t, Install, opts)
	editFile(t, dir, ".mcp.json", "{\n", "{\n  \"mine\": {\"command\": \"mine\"},\n")
	if problems := hiddenProblems(t, opts); len(problems) != 1 || problems[0].Severity != severityError {
		t.Errorf("%+v", problems)
	}

	mustRun(t, Install, opts)
	checkOurServerIsBare(t, dir, ".mcp.json")
	mustRun(t, Uninstall, opts)
	checkFile(t, dir, ".mcp.json", bareServers)
}
