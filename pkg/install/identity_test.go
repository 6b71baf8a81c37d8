package install

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// author writes random settings files in one person's habits.
type author struct {
	*rand.Rand
	eol string
	// indentUnit is empty for JSON on one line.
	indentUnit string
	// lenient allows comments and trailing commas in JSON.
	lenient bool
}

func newAuthor(random *rand.Rand) author {
	a := author{Rand: random}
	a.eol = a.oneOf("\n", "\r\n")
	a.indentUnit = a.oneOf("", "  ", "    ", "\t")
	a.lenient = a.IntN(2) == 0
	return a
}

func (a author) oneOf(choices ...string) string { return choices[a.IntN(len(choices))] }

// someOf returns any number of the items, in any order.
func (a author) someOf(items ...string) []string {
	order := a.Perm(len(items))
	count := a.IntN(len(items) + 1)

	var chosen []string
	for _, i := range order[:count] {
		chosen = append(chosen, items[i])
	}
	return chosen
}

// file writes a whole file in the format of its name. It holds the word "before" once.
func (a author) file(name string) string {
	write := a.json
	if strings.HasSuffix(name, ".toml") {
		write = a.toml
	}
	return a.oneOf("", "", "\uFEFF") + write() + a.oneOf("", a.eol, a.eol+a.eol)
}

// gap returns what stands before an item or a closing bracket at the given depth.
func (a author) gap(depth int) string {
	if a.indentUnit == "" {
		return a.oneOf("", " ")
	}

	comment := ""
	if a.lenient {
		comment = a.oneOf("", "", ` // "handoff": {,`, " /* ] */")
	}
	return comment + a.eol + strings.Repeat(a.indentUnit, depth)
}

// items writes what stands between the brackets of a list at the given depth.
func (a author) items(depth int, items []string) string {
	text := ""
	for i, item := range items {
		text += a.gap(depth+1) + item
		isLast := i == len(items)-1
		if !isLast || (a.lenient && a.IntN(3) == 0) {
			text += ","
		}
	}
	return text + a.gap(depth)
}

func (a author) object(depth int, members []string) string {
	return "{" + a.items(depth, members) + "}"
}

func (a author) json() string {
	scalar := func() string {
		return a.oneOf("123456789012345678901234567890", "1.10e+3", `"\u00e9 é <&> // \"}"`, "null", "[]", "{ }")
	}
	handlers := func() string { return "[" + a.items(2, a.someOf(`{"command": "mine"}`, `{"hooks": []}`)) + "]" }

	servers := a.object(1, a.someOf(`"a": {"command": "a"}`, `"handoff2": `+scalar()))
	hooks := a.object(1, a.someOf(`"SessionStart": `+handlers(), `"stop": `+handlers(), `"Other": `+handlers()))
	members := a.someOf(
		`"mcpServers": `+servers, `"mcp":`+servers, `"hooks" : `+hooks, `"version": 1`, `"z": `+scalar())
	return a.object(0, append([]string{`"mine": "before"`}, members...))
}

func (a author) toml() string {
	start := a.someOf("n = 1_000 # [mcp_servers.handoff]", "", "s = '''\n[mcp_servers.handoff]\n'''")
	servers := a.oneOf(
		"",
		"mcp_servers = {}",
		"mcp_servers = { a = { command = 'a' } } # inline",
		"mcp_servers.a.command = 'a'",
		"[mcp_servers]\na = { command = 'a' }",
		"[ \"mcp_servers\" . a ]\n"+a.indentUnit+"args = [\n 'x', # one\n]",
		"[mcp_servers]",
	)
	end := a.someOf("[profiles.x]", "[[more]]", "# the end", "")

	lines := slices.Concat(start, []string{`mine = "before"`, servers}, end)
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\n", a.eol)
}

// Uninstall gives back the same bytes. If the owner edits the file in between,
// it gives back the same but for that edit and the blanks in an empty table.
func TestInstallThenUninstallIsTheIdentity(t *testing.T) {
	const seeds = 60
	home := testenv.Home(t)
	opts := options("codex", "cursor", "gemini", "opencode")
	opts.Hooks = true
	names := []string{
		".codex/config.toml", ".codex/hooks.json",
		".cursor/mcp.json", ".cursor/hooks.json",
		".gemini/settings.json",
		".config/opencode/opencode.json",
	}

	// Another client keeps the skills in place, which makes each round quick.
	mustRun(t, Install, options("pi"))

	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		written := map[string]string{}
		for _, name := range names {
			written[name] = newAuthor(random).file(name)
			testenv.Write(t, home, name, written[name])
		}

		mustRun(t, Install, opts)
		edited := seed%2 == 1
		for _, name := range names {
			checkContains(t, testenv.Read(t, home, name), "bin")
			if edited {
				editFile(t, home, name, "before", "after")
			}
		}

		mustRun(t, Uninstall, opts)
		for name, want := range written {
			got := testenv.Read(t, home, name)
			if edited {
				got = closeEmptyTables(got)
				want = closeEmptyTables(strings.Replace(want, "before", "after", 1))
			}
			if got != want {
				t.Fatalf("seed %d, %s:\n got %q\nwant %q", seed, name, got, want)
			}
		}
	}
}

// closeEmptyTables removes the whitespace inside each empty table or list.
func closeEmptyTables(text string) string { return emptyTable.ReplaceAllString(text, "$1$2") }

var emptyTable = regexp.MustCompile(`([\[{])\s+([\]}])`)
