//go:build unix

package handoff_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// This file has the workspace of the model test, and the changes that it draws from.

// modelRepos are the folders of the workspace's own repository, a submodule and a nested repository.
var modelRepos = []string{".", "s", "n"}

// innerWorktree is where a worktree may be added inside the workspace.
const innerWorktree = ".wt"

// modelNotes name two files, a folder with an ignored file in it, and a file of the submodule.
const modelNotes = "## Key Files\n- `a`\n- `d/c`\n- `k/`\n- `s/a`\n"

// makeModelRepo is a script that makes a repository in which main and up each have a commit
// of their own. Git stores e.r in another form.
const makeModelRepo = `
	git init -q -b main --template=
	git config filter.rot.clean 'tr a-z n-za-m'
	git config filter.rot.smudge 'tr a-z n-za-m'
	echo '*.r filter=rot' >.gitattributes
	echo local >.gitignore
	mkdir d k
	for f in a b d/c k/x k/local e.r; do printf '%s\n' "$f" 2 3 4 5 6 7 >$f; done
	git add .; git commit -qm first
	git checkout -qb up; sed -i.old '7s/.*/up/' b; rm b.old; echo up >u; git add .; git commit -qm up
	git checkout -q main; echo own >o; git add .; git commit -qm second
	`

// makeModelWorkspace is a script that puts two such repositories into a third, in the folder ws.
// The submodule is in the first commit, so that every branch has it.
const makeModelWorkspace = `
	mkdir -p ws/s n
	(cd ws/s` + makeModelRepo + `)
	(cd n` + makeModelRepo + `)
	cd ws
	git init -q -b main --template=
	git submodule -q add ./s s; git submodule -q absorbgitdirs
	` + makeModelRepo + `
	mv ../n .
	`

func (s *sequence) pick(choices ...string) string { return choices[s.random.IntN(len(choices))] }

// drawChanges returns a shell script for each kind of change, with random details.
// Those in before may come before the handoff too. An edit is listed more than once, to be
// picked more often.
func (s *sequence) drawChanges() (before, after []string) {
	paths := []string{"a", "b", "b", "d/c", "d/e", "f", "f/g", "k/x", "k/local", "e.r", "o"}
	path := s.pick(paths...)
	otherPath := s.pick(paths...)
	// There are few contents, so that an edit often returns a file to an earlier state.
	content := s.pick("x", "y", "z")
	rewrite := fmt.Sprintf("mkdir -p $(dirname %[1]s); rm -f %[1]s; echo %[2]s >%[1]s", path, content)
	edit := fmt.Sprintf(`test -f %[1]s && test ! -L %[1]s && t=$(sed '%[2]ss/.*/%[3]s/' %[1]s) && echo "$t" >%[1]s`,
		path, s.pick("1", "4", "7"), content)
	flag := s.pick("assume-unchanged", "skip-worktree")

	before = []string{
		rewrite,
		edit,
		edit,
		edit,
		"rm -rf " + path,
		s.pick("git add -A", "git add "+path, "git rm -q --cached "+path),
		s.pick("mv -n", "git mv") + " " + path + " " + otherPath,
		s.pick("test -L "+path+" || chmod +x "+path, "test -e "+path+" || ln -s nowhere "+path),
		"git update-index --" + flag + " " + path + "; " + edit,
		s.pick(edit+"; git rebase -q --autostash -x false up", "git sparse-checkout set "+s.pick("d", "k")),
	}
	after = []string{
		s.pick("git add -A", "git reset -q"),
		"touch -c -h " + path,
		s.pick("git commit -qm c", "git add -A; git commit -qm c"),
		"git commit -q --allow-empty --amend -m amended" + s.pick("", " -a"),
		"git stash -q" + s.pick("", " -u"),
		"git stash -qu && git stash pop -q",
		"git reset -q " + s.pick("--hard", "--hard HEAD~", "--soft HEAD~", "HEAD~"),
		"git clean -qf" + s.pick("d", "dx", "fd"),
		"git checkout -q " + s.pick("-B side", "main", "up", "--detach", "-- "+path, "."),
		"git add -f .agent/handoff/[0-9]*.md && git commit -qm store -- '.agent/handoff/[0-9]*.md'",
		"git stash pop -q || git reset -q --merge",
		"git rebase -q --autostash up",
		"git rebase " + s.pick("--abort", "--continue", "--continue; git rebase --continue; git reset -q --hard"),
		"git commit -qam c; git checkout -q up; git merge -q " +
			s.pick("--no-edit -", "--squash - && git commit -qm s"),
		"git ls-files -z | xargs -0 git update-index --no-" + flag + s.pick("", "; git reset -q --hard"),
		s.pick("git sparse-checkout disable", "git submodule -q update -f", "git submodule -q deinit -f s"),
		"git worktree add -q -b w " + innerWorktree +
			s.pick("", "; git stash -q && git -C "+innerWorktree+" stash pop -q"),
	}
	return before, after
}

// apply runs a script in one of the repositories, most often the workspace's own.
func (s *sequence) apply(script string) {
	repo := s.pick(".", ".", ".", ".", "s", "n")
	if _, err := os.Stat(filepath.Join(s.dir, repo, ".git")); err != nil {
		repo = "."
	}
	s.log = append(s.log, fmt.Sprintf("(cd %s; %s)", repo, script))

	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = filepath.Join(s.dir, repo)
	cmd.Env = append(os.Environ(), "GIT_EDITOR=true")
	_ = cmd.Run() // many scripts make no sense in the state at hand, and then do nothing
}
