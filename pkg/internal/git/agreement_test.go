package git_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// These tests hold the embedded engine to git itself, on what git-config(1), gitattributes(5)
// and gitignore(5) describe.

type configCase struct {
	name string
	// global is ~/.gitconfig. It may include ~/more, which sets found.it. TOP stands for the repository's folder.
	global string
	env    map[string]string
	// found says that git takes the include, and cannotTell that the embedded engine must say so.
	found, cannotTell bool
}

var configCases = []configCase{
	{name: "comments", global: "# a\n; b\n[a] # c\n\tb = c ; d\n\te = \"f # g\" # h\n"},
	{name: "letter case", global: "[Core]\nFileMode = false\n[A \"B c\"]\nD-e = F\n"},
	{name: "old subsections", global: "[Filter.Crypt]\nclean = x\n"},
	{name: "escaped subsection", global: "[a \"b\\\"c\\\\d\\te\"]\nf = g\n"},
	{name: "option after its header", global: "[a] b = c\n[d][e] f\n"},
	{name: "no value and an empty one", global: "[a]\nb\nc =\nd = \"\"\n"},
	{name: "spaces and quotes", global: "[a]\nb =   c  d  \ne = \" f \"g\" \"\n"},
	{name: "margins", global: "[a]\nb = \"\" c \"\" \nd = \\\n  e \\\n \nf = = g\n"},
	{name: "escapes", global: "[a]\nb = c\\nd\\te\\bf\\\\g\\\"h\n"},
	{name: "continued lines", global: "[a]\nb = c \\\n  d\ne = \"f\\\ng\"\n"},
	{name: "line ends of Windows", global: "\ufeff[a]\r\nb = c \\\r\nd\r\ne\r\n"},
	{name: "no last line end", global: "[a]\nb = c"},
	{name: "Latin-1", global: "[user]\nname = Jos\xe9\n[a \"\xe9\"]\nb = c\n"},
	{name: "several values", global: "[a]\nb = 1\n[c]\nd = 2\n[a]\nb = 3\n"},
	{
		name:   "include in its place",
		global: "[found]\nit = 1\n[include]\npath = more\n[found]\nother = 2\n",
		found:  true,
	},
	{name: "include from home", global: "[include]\npath = ~/more\npath = missing\n", found: true},
	{name: "gitdir", global: "[includeIf \"gitdir:TOP/\"]\npath = more\n", found: true},
	{name: "gitdir from home", global: "[includeIf \"gitdir:~/work/\"]\npath = more\n", found: true},
	{name: "gitdir from the file", global: "[includeIf \"gitdir:./work/\"]\npath = more\n", found: true},
	{name: "gitdir at any depth", global: "[includeIf \"gitdir:w[[:lower:]]rk/.git\"]\npath = more\n", found: true},
	{name: "gitdir in another case", global: "[includeIf \"gitdir/i:WORK/\"]\npath = more\n", found: true},
	{name: "gitdir elsewhere", global: "[includeIf \"gitdir:~/other/\"]\npath = more\n"},
	{name: "onbranch", global: "[includeIf \"onbranch:topic/\"]\npath = more\n", found: true},
	{name: "on another branch", global: "[includeIf \"onbranch:topic\"]\npath = more\n"},
	{
		name:   "hasconfig",
		global: "[includeIf \"hasconfig:remote.*.url:https://example.com/**\"]\npath = more\n",
		found:  true,
	},
	{name: "hasconfig of another host", global: "[includeIf \"hasconfig:remote.*.url:*.org/**\"]\npath = more\n"},
	{
		name:  "variables",
		env:   map[string]string{"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "Found.It", "GIT_CONFIG_VALUE_0": "yes"},
		found: true,
	},
	{
		name:   "no global file",
		global: "[include]\npath = more\n",
		env:    map[string]string{"GIT_CONFIG_GLOBAL": os.DevNull},
	},
	{name: "git -c", env: map[string]string{"GIT_CONFIG_PARAMETERS": "'found.it=yes'"}, found: true, cannotTell: true},
	{name: "git's own prefix", global: "[include]\npath = %(prefix)/none\n", cannotTell: true},
	{name: "a later condition", global: "[includeIf \"moon:full\"]\npath = more\n", cannotTell: true},
}

func TestEnginesAgreeOnConfiguration(t *testing.T) {
	for _, tc := range configCases {
		t.Run(tc.name, func(t *testing.T) {
			home := testenv.Home(t)
			dir := filepath.Join(home, "work")
			testenv.Git(t, home, "init", "-q", "-b", "topic/a", "--template=", dir)
			testenv.Git(t, dir, "remote", "add", "origin", "https://example.com/a/b")
			global := strings.ReplaceAll(tc.global, "TOP", filepath.ToSlash(dir))
			testenv.Write(t, home, ".gitconfig", global, "more", "[found]\nit = yes\n")
			// Git reads this only where an extension is turned on.
			testenv.Write(t, dir, ".git/config.worktree", "[found]\nit = yes\n")
			for name, value := range tc.env {
				t.Setenv(name, value)
			}

			want := must(reader(t, dir, git.System).Settings(t.Context()))
			if want.Enabled("found.it", false) != tc.found {
				t.Fatalf("git gives %q", want)
			}
			delete(want, "core.longpaths") // which each run on Windows sets
			got, err := reader(t, dir, git.Embedded).Settings(t.Context())
			if (err != nil) != tc.cannotTell || (err == nil && !reflect.DeepEqual(got, want)) {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		})
	}
}

func TestBothEnginesFailOnAConfigurationThatGitRefuses(t *testing.T) {
	for _, text := range []string{
		"[a\n", "[a]\nb = \"c\n", "[a]\nb = \\q\n", "[a]\n1b = c\n", "[include]\npath = .gitconfig\n",
	} {
		dir := setUp(t, "")
		testenv.Write(t, testenv.Home(t), ".gitconfig", text)
		for _, engine := range engines {
			if status, err := reader(t, dir, engine).Status(t.Context()); err == nil {
				t.Errorf("%s gives %+v for %q", engine, status, text)
			}
		}
		testenv.Home(t)
	}
}

func TestBooleansAreReadAsGitDoes(t *testing.T) {
	dir := setUp(t, "")
	for _, line := range []string{
		"b", "b =", "b = 0", "b = 00", "b = 2", "b = -1", "b = On", "b = OFF", "b = yes", "b = no",
	} {
		testenv.Write(t, testenv.Home(t), ".gitconfig", "[a]\n"+line+"\n")
		want := testenv.Git(t, dir, "config", "--type=bool", "a.b") == "true"
		for _, engine := range engines {
			if must(reader(t, dir, engine).Settings(t.Context())).Enabled("a.b", !want) != want {
				t.Errorf("%s: %q is not %v", engine, line, want)
			}
		}
	}
}

var attributedPaths = []string{"a", "a1", "A1", "a b", "#a", "d/c", "d/a1", "d/e/a1", "é", "{a}"}

func TestEnginesAgreeOnAttributes(t *testing.T) {
	for _, tc := range []struct {
		name, script string
		needs        testenv.Feature
		// want is how many of attributedPaths git converts.
		want int
	}{
		{name: "class", script: `echo 'a[[:digit:]] filter=x' >.gitattributes`, want: 3},
		{name: "negated class", script: `echo '/[!b-z]1 filter=x' >.gitattributes`, want: 2},
		{name: "bytes", script: `echo '/?? filter=x' >.gitattributes`, want: 4},
		{name: "braces", script: `echo '{a} filter=x' >.gitattributes`, want: 1},
		{name: "quoted", script: `printf '%s\n' '"a b" filter=x' '"\303\251" ident' >.gitattributes`, want: 2},
		{name: "comments", script: `printf '%s\n' '#a filter=x' ' \#a ident' >.gitattributes`, want: 1},
		{name: "no negation", script: `printf '* filter=x\n!a -filter\n' >.gitattributes`, want: 10},
		{name: "folders", script: `printf 'd/ filter=x\nd filter=x\nd/e/** ident\n' >.gitattributes`, want: 1},
		{name: "states", script: `printf '* filter=x\na -filter\na1 !filter\nc filter\n' >.gitattributes`, want: 5},
		{name: "invalid name", script: `echo '* filter=x b@d' >.gitattributes`},
		{name: "line ends of Windows", script: `printf 'a filter=x\r\nc ident\r\n' >.gitattributes`, want: 2},
		{
			name:   "encoding",
			script: `printf 'a working-tree-encoding=UTF-16\nc working-tree-encoding=utf-8' >.gitattributes`,
			want:   1,
		},
		{
			name:   "nearer file",
			script: `echo '* filter=x' >.gitattributes; echo '/a1 -filter' >d/.gitattributes`,
			want:   9,
		},
		{
			name:   "info",
			script: `mkdir .git/info; echo 'c -ident' >.git/info/attributes; echo '* ident' >d/.gitattributes`,
			want:   2,
		},
		{name: "macro", script: `printf '[attr]m n\n[attr]n filter=x\na* m\na1 -m\n' >.gitattributes`, want: 2},
		{name: "macro below the top", script: `printf '[attr]m filter=x\n* m\n' >d/.gitattributes`},
		{name: "global", script: `mkdir -p ~/.config/git; echo 'a filter=x' >~/.config/git/attributes`, want: 1},
		{name: "attributesFile", script: `git config core.attributesFile rules; echo 'a filter=x' >rules`, want: 1},
		{name: "ignoreCase", script: `git config core.ignoreCase true; echo '/a1 filter=x' >.gitattributes`, want: 2},
		{name: "only in the index", script: `echo '* ident' >d/.gitattributes; git add d; rm -r d`, want: 3},
		{name: "link", script: `echo '* ident' >rules; ln -s rules .gitattributes`, needs: testenv.Links},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if tc.needs != "" {
				testenv.Need(t, tc.needs)
			}
			testenv.Home(t)
			dir := setUp(t, "git config core.ignoreCase false\n"+tc.script)
			want := must(reader(t, dir, git.System).Conversions(t.Context(), attributedPaths))
			got := must(reader(t, dir, git.Embedded).Conversions(t.Context(), attributedPaths))
			if len(want) != tc.want || !maps.Equal(got, want) {
				t.Errorf("git gives %v, and the embedded engine %v", want, got)
			}
		})
	}
}

func TestEmbeddedEngineCannotTellAttributesFromATree(t *testing.T) {
	dir := setUp(t, `git config attr.tree HEAD`)
	if got, err := reader(t, dir, git.Embedded).Conversions(t.Context(), attributedPaths); err == nil {
		t.Errorf("got %v", got)
	}
}

func TestEnginesAgreeOnRandomPatterns(t *testing.T) {
	const patterns, names = 400, 40
	random := rand.New(rand.NewPCG(1, 2))
	join := func(parts ...string) (text string) {
		for range 1 + random.IntN(4) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}

	// Each pattern has a folder of its own, so that one question covers them all.
	dir := setUp(t, "git config core.ignoreCase false")
	var paths, written []string
	for i := range patterns {
		pattern := join("a", "b", "1", "-", "]", "/", "*", "?", "**/", "/**", "[ab]", "[!a]", "[^1]", "[a-c]", "[]a]",
			"[a-]", `[\]]`, "[[:digit:]]", "[[:alpha:]-]", "[[:none:]]", "[", `\a`, `\*`, "{a,b}", "é", "[c-a]", "[/]")
		written = append(written, pattern)
		testenv.Write(t, dir, fmt.Sprintf("p%d/.gitattributes", i), pattern+" filter=x\n")
		for range names {
			paths = append(paths, fmt.Sprintf("p%d/%sa", i, join("a", "b", "c", "1", "-", "]", "é", "a/", "b/")))
			paths = append(paths, fmt.Sprintf("p%d/%s", i, join("a", "b", "c", "1", "-", "]")))
		}
	}

	want := must(reader(t, dir, git.System).Conversions(t.Context(), paths))
	got := must(reader(t, dir, git.Embedded).Conversions(t.Context(), paths))
	if len(want) < patterns {
		t.Fatalf("only %d paths match", len(want))
	}
	if at := slices.IndexFunc(paths, func(path string) bool { return got[path] != want[path] }); at >= 0 {
		t.Errorf("for %s and %s, git gives %q", written[at/(2*names)], paths[at], want[paths[at]])
	}
}
