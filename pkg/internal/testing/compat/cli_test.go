package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// run runs the real binary in dir, and returns its output and its exit status.
func run(t *testing.T, dir string, args ...string) (stdout []byte, status int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Binary(t), args...)
	cmd.Dir = dir
	stdout, err := cmd.Output()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return stdout, cmd.ProcessState.ExitCode()
}

// TestFlags reads the commands and their flags from the help, which is made
// from the same table as the parser.
func TestFlags(t *testing.T) {
	commandLine := regexp.MustCompile(`(?m)^  ([a-z]+) `)
	flagLine := regexp.MustCompile(`(?m)^  (-[\w-]+(?:, -[\w-]+)*)( [A-Z]+\b)?`)
	dir := testenv.Dir(t)
	now := facts{}
	addFlags := func(command string, help []byte) {
		for _, flag := range flagLine.FindAllStringSubmatch(string(help), -1) {
			kind := "switch"
			if flag[2] != "" {
				kind = "value"
			}
			for name := range strings.SplitSeq(flag[1], ", ") {
				now.add(command, name, kind)
			}
		}
	}

	overview, _ := run(t, dir, "--help")
	addFlags("handoff", overview)
	_, others, _ := strings.Cut(string(overview), "Other commands:")
	others, _, _ = strings.Cut(others, ".")
	otherLines := regexp.MustCompile(`[a-z]+`).ReplaceAllString(others, "\n  $0 ")
	for _, command := range commandLine.FindAllStringSubmatch(string(overview)+otherLines, -1) {
		help, _ := run(t, dir, command[1], "--help")
		now.add(command[1])
		addFlags(command[1], help)
	}
	checkBaselines(t, "flags.txt", now)
}

const (
	firstBody = "# Parser\n## Goal\nFix the parser.\n## Key Files\n- `key.go`\n## Constraints\n- Do not push.\n" +
		"## Decisions & Dead Ends\n- Dead end: a regular expression.\n"
	secondBody   = "# Parser\n## Goal\nFinish the lexer.\n## Key Files\n- `key.go`\n"
	passoffTable = `CREATE TABLE handoffs (id, project, title, content, tags, from_client, from_client_ver, from_model,
		to_client, to_client_ver, to_model, parent_id, created_at, loaded_at, status)`
	piLog = `{"type":"session","id":"s","cwd":%s}
{"type":"message","timestamp":"2026-01-02T03:04:05Z","message":{"role":"user","content":"Fix the parser"}}
{"type":"message","timestamp":"2026-01-02T03:04:06Z","message":{"role":"assistant","content":"I have begun."}}
`
)

// TestJSON takes a project through every command that prints JSON, and notes
// each exit status and the type of each key.
func TestJSON(t *testing.T) {
	home := testenv.Home(t)
	dir := testenv.Repo(t, "key.go", "package key\n", "wip.go", "package wip\n")
	remote := testenv.Dir(t)
	testenv.Git(t, remote, "init", "-q", "--bare")
	testenv.Git(t, dir, "remote", "add", "origin", remote)
	testenv.Write(t, home,
		"first.md", firstBody,
		"second.md", secondBody,
		"skill/.agents/skills/dbk-list/SKILL.md", "Someone else's.\n",
		".pi/agent/sessions/app/s.jsonl", fmt.Sprintf(piLog, strconv.Quote(dir)))

	now := facts{}
	// The words of a line that start with "~/" are files of the home folder. A ref is one that
	// a release did without, and that the changelog now asks for.
	step := func(line string, ref ...string) {
		t.Helper()
		args := append(strings.Fields(line+" --json"), ref...)
		for i, arg := range args {
			if name, ok := strings.CutPrefix(arg, "~/"); ok {
				args[i] = filepath.Join(home, name)
			}
		}
		stdout, status := run(t, dir, args...)
		label := strings.TrimSpace("handoff "+line) + ":"
		now.add(label, "exits", strconv.Itoa(status))
		addShape(t, now, label, stdout)
	}

	step("--version")
	step("template")
	step("pickup")
	step("list --status none")
	step("write")
	testenv.Write(t, dir, "wip.go", "package wip // edited\n")
	step("write other --file ~/first.md")
	step("write --file ~/first.md --agent claude --model m --tag t --to codex --spec key.go")
	step("write --file ~/second.md --agent codex")
	step("")
	step("prompt")

	testenv.Write(t, dir, "wip.go", "package wip // edited again\n")
	step("pickup --agent pi --model m")
	step("pickup --strict")
	step("diff")
	step("restore")
	step("restore --force")
	step("show")
	step("list")
	step("search parser")
	step("thread")
	step("verify")
	step("verify --strict")

	step("send --output ~/out.bundle", "latest")
	step("send --output ~/out.bundle --yes", "latest")
	step("send --remote origin --yes", "latest")
	step("receive --remote origin --list")
	step("receive ~/out.bundle")
	step("send --remote origin --withdraw", "latest")

	step("recover --list")
	step("recover")
	step("transcript")

	step("archive other")
	step("archive other --undo")
	step("clear --yes")
	step("delete --all --yes")

	step("install --client claude --hooks --dry-run")
	step("install --client claude --hooks")
	step("install --client codex --scope project --project ~/skill")
	step("doctor")
	step("uninstall")

	testenv.Write(t, dir, "wip.go", "package wip // once more\n")
	step("write last --file ~/first.md --only wip.go")
	step("write last --file ~/second.md")
	step("status")
	step("pickup --peek")
	step("diff -w last")
	step("restore --merge")
	step("export")
	step("export --output ~/export.md")
	step("send --remote origin --branch cloud --yes")
	step("list --status live")
	step("done")
	step("done --undo")
	step("import --from passoff")
	testenv.Database(t, filepath.Join(home, "passoff.sqlite"), passoffTable)
	step("import --from passoff --db ~/passoff.sqlite")
	checkBaselines(t, "json.txt", now)
}

// addShape notes the type of every value in a JSON text, under its path.
func addShape(t *testing.T, now facts, label string, text []byte) {
	t.Helper()
	var whole any
	if err := json.NewDecoder(bytes.NewReader(text)).Decode(&whole); err != nil {
		t.Errorf("%s prints no JSON: %v", label, err)
	}

	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				walk(path+"."+key, inner)
			}
		case []any:
			now.add(label, path, "list")
			for _, inner := range value {
				walk(path+"[]", inner)
			}
		case string:
			now.add(label, path, "string")
		case float64:
			now.add(label, path, "number")
		case bool:
			now.add(label, path, "boolean")
		case nil:
			now.add(label, path, "null")
		}
	}
	walk("$", whole)
}
