package git_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// addSubmodule is a script that commits a submodule in the folder sub.
const addSubmodule = `
	git init -q -b main .git/src
	git -C .git/src commit -q --allow-empty -m s
	git -c protocol.file.allow=always submodule -q add "$PWD/.git/src" sub
	git commit -qm sub
	`

// longFolder is past the 260 characters that Windows allows a path by default.
var longFolder = strings.Repeat("a-long-name/", 25) + "end"

// statusCase is a state of a repository, and the status that both engines must give it.
type statusCase struct {
	name string
	// script makes the state; see [setUp].
	script string
	// needs is what the system must have for that, if anything.
	needs testenv.Feature
	// workspace is the folder to ask in, if that is not the top.
	workspace string

	// branch is the branch to expect, if it is not main and HEAD is not detached.
	branch   string
	detached bool
	// want lists the paths that have changes.
	want []string
	// embeddedRefusal is a word of the error to expect, if the embedded engine cannot read this state.
	embeddedRefusal string
}

var statusCases = []statusCase{
	// Changes to files.
	{name: "clean"},
	{name: "touched", script: `touch a b`},
	{
		name:   "edits",
		script: `echo x >>a; rm b; echo n >d/new; echo s >s; git add s`,
		want:   []string{"a", "b", "d/new", "s"},
	},
	{name: "same size", script: `echo B >b`, want: []string{"b"}},
	{name: "rename", script: `git mv a z`, want: []string{"a", "z"}},
	{name: "mode", script: `chmod +x a`, needs: testenv.Modes, want: []string{"a"}},
	{
		name:   "link",
		script: `ln -s a l; git add l; git commit -qm l; rm l; ln -s b l; ln -s d m`,
		needs:  testenv.Links,
		want:   []string{"l", "m"},
	},
	{
		name:   "folder becomes link",
		script: `mv d e; ln -s e d`,
		needs:  testenv.Links,
		want:   []string{"d", "d/c", "e/c"},
	},
	{name: "file becomes folder", script: `rm a; mkdir a; echo x >a/x`, want: []string{"a", "a/x"}},
	{name: "removed from index", script: `git rm -q --cached a`, want: []string{"a"}},
	{name: "intent to add", script: `echo n >n; git add -N n`, want: []string{"n"}},
	{name: "odd names", script: `echo >'x y'; echo >中; echo >-f`, want: []string{"-f", "x y", "中"}},
	{name: "line end in a name", script: `echo >$'n\nl'`, needs: testenv.OddNames, want: []string{"n\nl"}},
	{
		name:   "long path",
		script: `mkdir -p ` + longFolder + `; echo >` + longFolder + `/x`,
		want:   []string{longFolder + "/x"},
	},
	{name: "rename of case", script: `git mv a A`, want: []string{"A", "a"}},
	{name: "conflict", script: divergingBranches + `! git merge o`, want: []string{"a"}},

	// Line ends and modes.
	{
		name:   "autocrlf",
		script: `git config core.autocrlf true; rm a; git checkout -q a; touch -d 2020-01-01T00:00:00Z a`,
	},
	{
		name: "eol attribute",
		script: `
			echo '* text eol=crlf' >.gitattributes; git add .; git commit -qm e
			rm a; git checkout -q a; touch -d 2020-01-01T00:00:00Z a`,
	},
	{name: "line ends edited", script: `printf 'one\r\ntwo\r\n' >a`, want: []string{"a"}},
	{name: "fileMode off", script: `git config core.fileMode false; chmod +x a`},

	// Ignored and hidden files.
	{name: "global ignore", script: `mkdir -p ~/.config/git; echo '*.log' >~/.config/git/ignore; echo >x.log`},
	{
		name: "excludesFile by include",
		script: `
			printf '[includeIf "gitdir:%s/"]\npath = more\n' "${PWD//\\//}" >~/.gitconfig
			printf '[core]\nexcludesFile = ~/ig\n' >~/more
			echo '*.log' >~/ig
			echo >x.log`,
	},
	{name: "info/exclude", script: `mkdir .git/info; echo x >.git/info/exclude; echo >x`},
	{
		name: "ignore rules",
		script: `
			printf '*.o\n/top\nout/**\n!out/keep\n{z}\r\nw/**\n!w/**/\n!w/**/*.go\n' >.gitignore
			echo '!keep.o' >d/.gitignore
			mkdir -p e out w/x
			touch x.o d/y.o d/keep.o top e/top out/a out/keep '{z}' w/x/m.go w/x/n.c`,
		want: []string{".gitignore", "d/.gitignore", "d/keep.o", "e/top", "out/keep", "w/x/m.go"},
	},
	{
		name:   "tracked in ignored folder",
		script: `mkdir .git/info; echo d >.git/info/exclude; echo x >>d/c; echo >d/n`,
		want:   []string{"d/c"},
	},
	{
		name:   "assume-unchanged",
		script: `git update-index --assume-unchanged a d/c; echo x >>a; echo x >>b`,
		want:   []string{"a (hidden)", "b"},
	},
	{
		name:   "skip-worktree",
		script: `git update-index --skip-worktree a b d/c; echo x >>a; rm b`,
		want:   []string{"a (hidden)", "b (hidden)"},
	},
	{
		name:   "hidden edit on top of a staged one",
		script: `echo x >>a; git add a; git update-index --assume-unchanged a; echo y >>a`,
		want:   []string{"a (hidden)"},
	},
	{
		name:   "ignoreStat",
		script: `git config core.ignoreStat true; rm a; git checkout -q a; echo x >>a`,
		want:   []string{"a (hidden)"},
	},
	{
		name:  "one-way filter",
		needs: testenv.Programs,
		script: `
			git config filter.Strip.clean 'sed /local/d'
			printf '[attr]stripped filter=Strip\n* stripped\nb -filter\n' >.gitattributes
			git add .; git commit -qm f; echo local >>a; touch -d 2020-01-01T00:00:00Z a; git add a`,
		want: []string{"a (hidden)"},
	},
	{
		name:  "times that git is told not to check",
		needs: testenv.ChangeTimes,
		script: `
			git config core.trustctime false; git config core.checkStat minimal
			touch -d 2020-01-01T00:00:00Z b; git add b; sleep 1; echo B >b; touch -d 2020-01-01T00:00:00Z b`,
		want: []string{"b"},
	},
	{
		name:  "a monitor that sees no change",
		needs: testenv.Programs,
		script: `
			printf '#!/bin/sh\nprintf "token\\\\0"\n' >.git/monitor; chmod +x .git/monitor
			touch -d 2020-01-01T00:00:00Z b; git config core.fsmonitor .git/monitor; git status; git status
			echo x >>b; test -z "$(git status -s)"`,
		want: []string{"b"},
	},
	{
		name:   "untracked hidden by setting",
		script: `git config status.showUntrackedFiles no; echo >n`,
		want:   []string{"n"},
	},

	// Formats of the repository.
	{name: "index version 4", script: `git update-index --index-version 4; echo x >>b`, want: []string{"b"}},
	{name: "packed", script: `git gc -q; echo x >>b`, want: []string{"b"}},
	{name: "sparse", script: `git sparse-checkout set nothing; echo x >>b`, want: []string{"b"}},
	{name: "sparse index", script: `git sparse-checkout set --sparse-index nothing`, embeddedRefusal: "sparse"},
	{name: "split index", script: `git update-index --split-index`, embeddedRefusal: "split"},
	{
		name:            "hidden edit in a split index",
		script:          `git update-index --assume-unchanged a b; git update-index --split-index; echo x >>a`,
		want:            []string{"a (hidden)"},
		embeddedRefusal: "split",
	},
	{
		name:            "sha256",
		script:          `rm -rf .git; git init -q -b main --object-format=sha256; git add .; git commit -qm s`,
		embeddedRefusal: "sha256",
	},

	// Where the workspace is, and what else is in it.
	{
		name:   "store",
		script: `mkdir -p .agent/handoff; echo >.agent/handoff/x.md; echo >.agent/other`,
		want:   []string{".agent/other"},
	},
	{
		name:      "below the top",
		script:    `echo x >>a; echo x >>d/c; mkdir -p d/.agent/handoff; echo >d/.agent/handoff/x`,
		workspace: "d",
		want:      []string{"c"},
	},
	{
		name:      "worktree",
		script:    `git worktree add -q -b side w; echo x >>w/b`,
		workspace: "w",
		branch:    "side",
		want:      []string{"b"},
	},
	{name: "shared clone", script: `git clone -qs . w; echo x >>w/b`, workspace: "w", want: []string{"b"}},
	{name: "nested repository", script: `git init -q n; echo >n/x`, want: []string{"n"}},
	{name: "clean submodule", script: addSubmodule},
	{name: "dirty submodule", script: addSubmodule + `echo >sub/x`},
	{name: "moved submodule", script: addSubmodule + `git -C sub commit -q --allow-empty -m m`, want: []string{"sub"}},
	{name: "inside a submodule", script: addSubmodule + `echo >sub/x`, workspace: "sub", want: []string{"x"}},

	// Branches.
	{name: "detached", script: `git checkout -q --detach`, detached: true},
	{
		name:   "unborn",
		script: `rm -rf .git; git init -q -b new; git add a`,
		branch: "new",
		want:   []string{"a", "b", "d/c"},
	},
	{name: "odd branch", script: `git checkout -qb '#1,中/{x}'`, branch: `#1,中/{x}`},
	{name: "branch with quotes", script: `git checkout -qb '"x"'`, needs: testenv.OddNames, branch: `"x"`},
	{name: "branch called (detached)", script: `git checkout -qb '(detached)'`, branch: "(detached)"},
}

func TestStatus(t *testing.T) {
	for _, tc := range statusCases {
		t.Run(tc.name, func(t *testing.T) {
			if tc.needs != "" {
				testenv.Need(t, tc.needs)
			}
			testenv.Home(t)
			dir := filepath.Join(setUp(t, tc.script), tc.workspace)
			indexFile := filepath.Join(must(git.Locate(dir, "")).GitDir, "index")
			indexBefore := must(os.ReadFile(indexFile))

			status := tc.checkSystem(t, dir)
			tc.checkEmbedded(t, dir, status)

			if !slices.Equal(indexBefore, must(os.ReadFile(indexFile))) {
				t.Error("reading changed the index")
			}
		})
	}
}

// checkSystem checks the branch and the paths that the system's git gives, and
// returns its whole status.
func (tc statusCase) checkSystem(t *testing.T, dir string) *git.Status {
	wantBranch := cmp.Or(tc.branch, "main")
	if tc.detached {
		wantBranch = ""
	}

	status := must(reader(t, dir, git.System).Status(t.Context()))
	var paths []string
	for _, entry := range status.Entries {
		if entry.Hidden {
			entry.Path += " (hidden)"
		}
		paths = append(paths, entry.Path)
	}
	if status.Branch != wantBranch || !slices.Equal(paths, tc.want) {
		t.Errorf("system: branch %q, paths %q; want %q, %q", status.Branch, paths, wantBranch, tc.want)
	}
	return status
}

// checkEmbedded checks that the embedded engine gives the system's status in
// every field, or else the refusal that the case names.
func (tc statusCase) checkEmbedded(t *testing.T, dir string, system *git.Status) {
	status, err := reader(t, dir, git.Embedded).Status(t.Context())
	delete(system.Settings, "core.longpaths") // which each run on Windows sets
	if tc.embeddedRefusal == "" {
		if err != nil || fmt.Sprint(status) != fmt.Sprint(system) {
			t.Errorf("embedded: %+v, %v\n  system: %+v", status, err, system)
		}
		return
	}

	for _, part := range []string{tc.embeddedRefusal, "install git"} {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("embedded: got %v, want a refusal that says %q", err, part)
		}
	}
}
