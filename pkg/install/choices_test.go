package install

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

const usersSettings = "{\n  \"mine\": 1\n}\n"

// hidingCase is a file of the user's that a client reads only while its usual one is absent.
type hidingCase struct {
	client string
	scope  Scope
	// theirs and usual are below the home folder or the project. edited gets our entry, and is theirs if empty.
	usual, theirs, edited string
}

var hidingCases = []hidingCase{
	{client: "amp", scope: User, usual: "xdg/amp/settings.json", theirs: "xdg/amp/settings.jsonc"},
	{client: "amp", scope: Project, usual: ".amp/settings.json", theirs: ".amp/settings.jsonc"},
	{client: "copilot", scope: Project, usual: ".mcp.json", theirs: ".github/mcp.json"},
	{client: "copilot", scope: User, usual: ".copilot/mcp-config.json", theirs: ".copilot/mcp-config"},
	{client: "copilot", scope: User, usual: ".copilot/mcp-config.json", theirs: "xdg/.copilot/mcp-config"},
	{
		client: "copilot", scope: User,
		usual: ".copilot/hooks", theirs: "xdg/.copilot/hooks/mine.json", edited: "xdg/.copilot/hooks/handoff.json",
	},
	{
		client: "antigravity", scope: User,
		usual: ".gemini/config/mcp_config.json", theirs: ".gemini/antigravity/mcp_config.json",
	},
}

// setUp gives a test a new home folder, and returns the folder of the case's scope.
func (c hidingCase) setUp(t *testing.T) (dir string, opts Options) {
	home := testenv.Home(t)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, "xdg"))
	t.Setenv("XDG_STATE_HOME", testenv.Dir(t))
	opts = options(c.client)
	if c.scope == Project {
		opts = projectOptions(testenv.Dir(t), c.client)
		home = opts.Dir
	}
	opts.Hooks = true
	return home, opts
}

func (c hidingCase) checkNothingIsHidden(t *testing.T, dir string) {
	t.Helper()
	checkAbsent(t, dir, c.usual)
	checkContains(t, testenv.Read(t, dir, c.theirs), `"mine": 1`)
	checkContains(t, testenv.Read(t, dir, cmp.Or(c.edited, c.theirs)), "handoff")
}

// hiddenProblems returns what doctor says of hidden settings.
func hiddenProblems(t *testing.T, opts Options) []Problem {
	t.Helper()
	opts.Scope = User
	report, err := check(t.Context(), opts)
	noError(t, err)
	return slices.DeleteFunc(report.Problems, func(p Problem) bool { return p.Code != "settings-hidden" })
}

func TestInstallEditsTheFileInUse(t *testing.T) {
	// These clients prefer the user's file to the usual one.
	preferred := []hidingCase{
		{client: "claude", scope: User, usual: ".claude.json", theirs: ".claude/.config.json"},
		{client: "opencode", scope: Project, usual: "opencode.json", theirs: "opencode.jsonc"},
		{client: "kilo", scope: User, usual: "xdg/kilo/kilo.json", theirs: "xdg/kilo/kilo.jsonc"},
	}
	for _, c := range slices.Concat(hidingCases, preferred) {
		t.Run(c.theirs, func(t *testing.T) {
			dir, opts := c.setUp(t)
			testenv.Write(t, dir, c.theirs, usersSettings)
			before := readTree(t, dir)

			mustRun(t, Install, opts)
			mustRun(t, Install, opts)
			c.checkNothingIsHidden(t, dir)
			if problems := hiddenProblems(t, opts); len(problems) > 0 {
				t.Errorf("%+v", problems)
			}

			mustRun(t, Uninstall, opts)
			checkTree(t, dir, before)
		})
	}
}

func TestInstallMendsAFileOfOursThatHidesTheUsers(t *testing.T) {
	for _, c := range hidingCases {
		t.Run(c.theirs, func(t *testing.T) {
			dir, opts := c.setUp(t)
			mustRun(t, Install, opts)
			testenv.Write(t, dir, c.theirs, usersSettings)

			problems := hiddenProblems(t, opts)
			if len(problems) != 1 || problems[0].Severity != severityError {
				t.Fatalf("%+v", problems)
			}
			checkContains(t, problems[0].Message, filepath.FromSlash(c.usual)+" hides", "`handoff install")

			opts.Hooks = false
			mustRun(t, Install, opts)
			c.checkNothingIsHidden(t, dir)

			mustRun(t, Uninstall, opts)
			checkFile(t, dir, c.theirs, usersSettings)
		})
	}
}

func TestMendingInACloneKeepsABackupOfOurEntry(t *testing.T) {
	testenv.Home(t)
	dir := testenv.Dir(t)
	testenv.Write(t, dir,
		".mcp.json", `{"mcpServers": {"handoff": {"command": "handoff", "args": ["serve", "--prefix", "x"]}}}`,
		".github/mcp.json", usersSettings)

	changes := mustRun(t, Install, projectOptions(dir, "copilot")).Changes
	checkAbsent(t, dir, ".mcp.json")
	backup := lists.Find(changes, func(c Change) bool { return c.Backup != "" }).Backup
	checkContains(t, testenv.Read(t, "", backup), "--prefix")
}

func TestAHidingFileWithOtherSettingsIsReportedAndKept(t *testing.T) {
	c := hidingCases[0]
	dir, opts := c.setUp(t)
	mustRun(t, Install, opts)
	testenv.Write(t, dir, c.theirs, usersSettings)
	editFile(t, dir, c.usual, "{", `{"later": 1,`)
	before := readTree(t, dir)

	result := mustRun(t, Install, opts, "settings-hidden")
	checkContains(t, result.Problems[0].Message, "merge the two")
	checkTree(t, dir, before)
	if problems := hiddenProblems(t, opts); len(problems) != 1 || result.OK() {
		t.Errorf("%+v", problems)
	}
	mustRun(t, Uninstall, opts, "settings-hidden")
}

func TestTheUsersOwnFirstFileStaysInUse(t *testing.T) {
	c := hidingCases[0]
	dir, opts := c.setUp(t)
	testenv.Write(t, dir, c.usual, "{}", c.theirs, usersSettings)

	mustRun(t, Install, opts)
	mustRun(t, Install, opts)
	checkContains(t, testenv.Read(t, dir, c.usual), "serve")
	checkFile(t, dir, c.theirs, usersSettings)
}

func TestALinkThatLeadsNowhereIsNotTheFileInUse(t *testing.T) {
	c := hidingCases[0]
	dir, opts := c.setUp(t)
	testenv.Write(t, dir, c.theirs, usersSettings)
	symlink(t, "gone.json", dir, c.usual)

	mustRun(t, Install, opts)
	checkAbsent(t, dir, "xdg/amp/gone.json")
	checkContains(t, testenv.Read(t, dir, c.theirs), "serve")
}

func TestNothingIsCreatedBeforeAFileThatCannotBeLookedAt(t *testing.T) {
	c := hidingCases[2]
	dir, opts := c.setUp(t)
	opts.Hooks = false
	breakPath(t, dir, c.theirs)

	if result, err := Install(t.Context(), opts); err != nil || result.OK() {
		t.Errorf("%+v, %v", result, err)
	}
	checkAbsent(t, dir, c.usual)
}

func TestAFileThatTheClientHasLeftIsNotEdited(t *testing.T) {
	home := testenv.Home(t)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, "xdg"))
	t.Setenv("COPILOT_HOME", filepath.Join(home, "moved"))
	testenv.Write(t, home,
		"xdg/.copilot/mcp-config", usersSettings,
		".gemini/antigravity/mcp_config.json", usersSettings,
		".gemini/config/.migrated", "")

	mustRun(t, Install, options("copilot", "antigravity"))
	checkFile(t, home, "xdg/.copilot/mcp-config", usersSettings)
	checkFile(t, home, ".gemini/antigravity/mcp_config.json", usersSettings)
	checkContains(t, testenv.Read(t, home, ".gemini/config/mcp_config.json"), "serve")
}

func TestAPlaceThatCouldOnlyHideIsRefused(t *testing.T) {
	for _, c := range []struct{ client, project, usual, theirs string }{
		{client: "claude", usual: ".mcp.json", theirs: ".github/mcp.json"},
		{client: "kiro", usual: ".kiro", theirs: ".amazonq/rules/mine.md"},
		{client: "amp", project: "part", usual: "part/.amp", theirs: ".amp/settings.jsonc"},
	} {
		for _, installedBefore := range []bool{false, true} {
			testenv.Home(t)
			repo := testenv.Repo(t)
			opts := projectOptions(filepath.Join(repo, c.project), c.client)
			opts.Force = true
			noError(t, os.MkdirAll(opts.Dir, 0o755))
			if installedBefore {
				mustRun(t, Install, opts)
			}
			testenv.Write(t, repo, c.theirs, usersSettings)

			result := mustRun(t, Install, opts, "settings-hidden")
			checkContains(t, result.Problems[0].Message, "would hide", "--scope user")
			checkAbsent(t, repo, c.usual)
			checkFile(t, repo, c.theirs, usersSettings)
		}
	}
}

func TestAVariableNamesTheServersFile(t *testing.T) {
	for _, c := range []struct{ client, variable, file string }{
		{client: "amp", variable: "AMP_SETTINGS_FILE", file: "named"},
		{client: "cline", variable: "CLINE_MCP_SETTINGS_PATH", file: "named"},
		{client: "cline", variable: "CLINE_DATA_DIR", file: "named/settings/cline_mcp_settings.json"},
		{client: "kiro", variable: "KIRO_HOME", file: "named/settings/mcp.json"},
	} {
		t.Run(c.variable, func(t *testing.T) {
			home := testenv.Home(t)
			t.Setenv(c.variable, filepath.Join(home, "named"))

			for _, change := range mustRun(t, Install, options(c.client)).Changes {
				if change.Parts[0] == Server && change.Path != filepath.Join(home, c.file) {
					t.Errorf("%+v", change)
				}
			}
			checkContains(t, testenv.Read(t, home, c.file), "serve")
		})
	}
}

func TestUninstallFollowsAFileThatTheClientHasMoved(t *testing.T) {
	home := testenv.Home(t)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, "xdg"))
	state := testenv.Dir(t)
	t.Setenv("XDG_STATE_HOME", state)
	testenv.Write(t, home, "xdg/.copilot/mcp-config", usersSettings)
	mustRun(t, Install, options("copilot"))

	testenv.Write(t, home, ".copilot/mcp-config", testenv.Read(t, home, "xdg/.copilot/mcp-config"))
	noError(t, os.Remove(filepath.Join(home, "xdg/.copilot/mcp-config")))
	symlink(t, "../../.copilot/mcp-config", home, "xdg/.copilot/mcp-config")

	mustRun(t, Uninstall, options("copilot"))
	checkFile(t, home, ".copilot/mcp-config", usersSettings)
	checkAbsent(t, state, "handoff")
}
