package install

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

// author writes settings in one person's habits.
type author struct {
	*rand.Rand
	eol, unit string
	comments  bool
}

func (a author) oneOf(choices ...string) string { return choices[a.IntN(len(choices))] }

func (a author) some(items ...string) (chosen []string) {
	for _, i := range a.Perm(len(items))[:a.IntN(len(items)+1)] {
		chosen = append(chosen, items[i])
	}
	return chosen
}

func (a author) list(brackets string, depth int, items []string) string {
	line := func(depth int) string {
		if a.unit == "" {
			return a.oneOf("", " ")
		}
		comment := ""
		if a.comments {
			comment = a.oneOf("", "", ` // "handoff": {,`, " /* ] */")
		}
		return comment + a.eol + strings.Repeat(a.unit, depth)
	}
	text := brackets[:1]
	for i, item := range items {
		text += line(depth+1) + item
		if i < len(items)-1 || a.comments && a.IntN(3) == 0 {
			text += ","
		}
	}
	return text + line(depth) + brackets[1:]
}

func (a author) json() string {
	scalar := func() string {
		return a.oneOf("123456789012345678901234567890", "1.10e+3", `"\u00e9 é <&> // \"}"`, "null", "[]", "{ }")
	}
	handlers := func() string { return a.list("[]", 2, a.some(`{"command": "mine"}`, `{"hooks": []}`)) }
	servers := a.list("{}", 1, a.some(`"a": {"command": "a"}`, `"handoff2": `+scalar()))
	hooks := a.list("{}", 1, a.some(`"SessionStart": `+handlers(), `"stop": `+handlers(), `"Other": `+handlers()))
	members := a.some(`"mcpServers": `+servers, `"mcp":`+servers, `"hooks" : `+hooks, `"version": 1`, `"z": `+scalar())
	return a.list("{}", 0, append([]string{`"mine": "before"`}, members...))
}

func (a author) toml() string {
	lines := append(a.some("n = 1_000 # [mcp_servers.handoff]", "", "s = '''\n[mcp_servers.handoff]\n'''"), `mine = "before"`, a.oneOf(
		"", "mcp_servers = {}", "mcp_servers = { a = { command = 'a' } } # inline", "mcp_servers.a.command = 'a'",
		"[mcp_servers]\na = { command = 'a' }", "[ \"mcp_servers\" . a ]\n"+a.unit+"args = [\n 'x', # one\n]", "[mcp_servers]",
	))
	lines = append(lines, a.some("[profiles.x]", "[[more]]", "# the end", "")...)
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\n", a.eol)
}

// Uninstall gives back the same bytes. If the owner edits the file in between,
// it gives back the same but for that edit and the blanks in an empty table.
func TestInstallThenUninstallIsTheIdentity(t *testing.T) {
	home, opts := testenv.Home(t), options("codex", "cursor", "gemini", "opencode")
	opts.Hooks = true
	names := []string{".codex/config.toml", ".codex/hooks.json", ".cursor/mcp.json", ".cursor/hooks.json", ".gemini/settings.json", ".config/opencode/opencode.json"}
	must(t, Install, options("pi")) // keeps the skills in place, which makes each round quick
	for seed := range uint64(60) {
		a := author{Rand: rand.New(rand.NewPCG(seed, 0))}
		written := map[string]string{}
		for _, name := range names {
			a.eol, a.unit, a.comments = a.oneOf("\n", "\r\n"), a.oneOf("", "  ", "    ", "\t"), a.IntN(2) == 0
			write := a.json
			if strings.HasSuffix(name, ".toml") {
				write = a.toml
			}
			written[name] = a.oneOf("", "", "\uFEFF") + write() + a.oneOf("", a.eol, a.eol+a.eol)
			testenv.Write(t, home, name, written[name])
		}
		must(t, Install, opts)
		edited := seed%2 == 1
		for _, name := range names {
			contains(t, testenv.Read(t, home, name), "bin")
			if edited {
				replace(t, home, name, "before", "after")
			}
		}
		must(t, Uninstall, opts)
		for name, want := range written {
			got := testenv.Read(t, home, name)
			if edited {
				got, want = tighten(got), tighten(strings.Replace(want, "before", "after", 1))
			}
			if got != want {
				t.Fatalf("seed %d, %s:\n got %q\nwant %q", seed, name, got, want)
			}
		}
	}
}

func tighten(text string) string { return emptyTable.ReplaceAllString(text, "$1$2") }

var emptyTable = regexp.MustCompile(`([\[{])\s+([\]}])`)
