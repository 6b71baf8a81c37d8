//go:build unix

package handoff_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testenv"
)

// TestDriftAgainstModel applies random changes around a handoff, and compares
// the verdict with what plain reading of the files and of git's refs says.
// HANDOFF_TEST_SEQUENCES sets how many; HANDOFF_TEST_SEED is the first seed.
func TestDriftAgainstModel(t *testing.T) {
	sequences, first := 80, 0
	if n, err := strconv.Atoi(os.Getenv("HANDOFF_TEST_SEQUENCES")); err == nil {
		sequences = n
	}
	if n, err := strconv.Atoi(os.Getenv("HANDOFF_TEST_SEED")); err == nil {
		first = n
	}
	base := testenv.Repo(t, "a", "a\n", "b", "b\n", "d/c", "c\n")
	testenv.Git(t, base, "commit", "-q", "--allow-empty", "-m", "second")
	tally := map[string]int{}
	for seed := first; seed < first+sequences && !t.Failed(); seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Setenv("HANDOFF_GIT", []string{"system", "embedded"}[seed%2])
			s := &sequence{T: t, dir: testenv.Dir(t), random: rand.New(rand.NewPCG(uint64(seed), 0))}
			check(os.CopyFS(s.dir, os.DirFS(base)))
			defer func() {
				if t.Failed() {
					t.Log(strings.Join(s.log, "\n"))
				}
			}()
			s.run(tally)
		})
	}
	t.Log(tally)
	if sequences >= 80 && (tally["same"] == 0 || tally["diverged"] == 0 || tally["restored"] == 0 || tally["refused"] == 0) {
		t.Errorf("the sequences miss an outcome: %v", tally)
	}
}

type sequence struct {
	*testing.T
	dir    string
	random *rand.Rand
	log    []string
}

// world is the model's whole knowledge of a workspace.
type world struct {
	files        map[string]string // a kind, a colon, and the content
	branch, head string
	// onlyInIndex says that git's index holds a version that is neither HEAD's
	// nor the file's. Content is then more than the files show.
	onlyInIndex bool
}

func (s *sequence) run(tally map[string]int) {
	for range s.random.IntN(5) {
		s.step(6)
	}
	w := workspaceAt(s.dir)
	id := writeNotes(s, w, "task", "## Key Files\n- `a`\n- `d/c`\n").ID
	then, work := s.observe(), s.git("status", "--porcelain", "-z", "-uall", "--no-renames")
	s.log = append(s.log, "-- handoff --")
	for range s.random.IntN(5) {
		s.step(18)
	}

	now, drift := s.observe(), pickUp(s, w, id).Drift
	tally[string(drift.Verdict)]++
	unchanged := maps.Equal(then.files, now.files) && then.branch == now.branch && then.head == now.head
	if same := drift.Verdict == handoff.Same; same && !unchanged {
		s.Errorf("same, but\nthen %v\nnow  %v", then, now)
	} else if !same && unchanged && !then.onlyInIndex && !now.onlyInIndex {
		s.Errorf("unchanged, but %+v", drift)
	} else if !same && unchanged {
		tally["only the index changed"]++
	}

	r, err := w.Restore(s.Context(), id, handoff.RestoreOptions{Force: s.random.IntN(3) == 0})
	after := readFiles(s.dir)
	if err != nil {
		if tally["refused"]++; errorCode(err) != "restore-conflict" || !maps.Equal(after, now.files) {
			s.Errorf("restore: %v\nbefore %v\nafter  %v", err, now.files, after)
		}
		return
	}
	tally["restored"] += min(len(r.Written)+len(r.Removed), 1)
	for line := range strings.SplitSeq(strings.TrimSuffix(work, "\x00"), "\x00") {
		if line != "" && after[line[3:]] != then.files[line[3:]] {
			s.Errorf("%s is %q after the restore, and was %q", line[3:], after[line[3:]], then.files[line[3:]])
		}
	}
	for path, content := range now.files {
		if after[path] != content && s.git("show", "HEAD:"+path) != content[2:] && (r.Backup == "" || readFiles(r.Backup)[path] != content) {
			s.Errorf("the restore destroyed %s, %q", path, content)
		}
	}
}

// step makes one of the first n kinds of change; the early kinds make work.
func (s *sequence) step(n int) {
	pick := func(choices ...string) string { return choices[s.random.IntN(len(choices))] }
	paths := []string{"a", "b", "d/c", "d/e", "f", "f/g"}
	path, other := pick(paths...), pick(paths...)
	// Few contents, so that an edit often returns a file to an earlier state.
	edit := fmt.Sprintf("mkdir -p $(dirname %s); rm -f %[1]s; echo %s >%[1]s", path, pick("a", "b", "c", "x", "y", "z"))
	script := []string{
		edit, edit, "rm -rf " + path,
		pick("git add -A", "git add "+path, "git rm -q --cached "+path),
		pick("mv -n", "git mv") + " " + path + " " + other,
		pick("test -L %s || chmod +x %s", "test -e %s || ln -s nowhere %s"),
		edit, pick("git add -A", "git reset -q"), "touch -c -h " + path,
		pick("git commit -qm c", "git add -A; git commit -qm c"), "git commit -q --allow-empty --amend -m amended" + pick("", " -a"),
		"git stash -q" + pick("", " -u"), "git stash -qu && git stash pop -q",
		"git reset -q " + pick("--hard", "--hard HEAD~", "--soft HEAD~", "HEAD~"), "git clean -qf" + pick("d", "dx"),
		"git checkout -q " + pick("-B side", "main", "--detach", "-- "+path, "."),
		"git add -f .agent/handoff/[0-9]*.md && git commit -qm store -- '.agent/handoff/[0-9]*.md'",
		"git stash pop -q || git reset -q --merge",
	}[s.random.IntN(n)]
	script = strings.ReplaceAll(script, "%s", path)
	s.log = append(s.log, script)
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = s.dir
	_ = cmd.Run() // many make no sense in the state at hand, and then do nothing
}

// git returns "" for a question that has no answer.
func (s *sequence) git(args ...string) string {
	cmd := exec.Command("git", args...)
	cmd.Dir = s.dir
	out, _ := cmd.Output()
	return string(out)
}

func (s *sequence) observe() world {
	w := world{files: readFiles(s.dir), branch: testenv.Read(s, s.dir, ".git/HEAD")}
	if !strings.HasPrefix(w.branch, "ref:") {
		w.branch = "detached"
	}
	// The head is the newest commit that is not of the store alone.
	for commit := range strings.SplitSeq(s.git("log", "--format=@%H", "--name-only"), "@") {
		if f := strings.Fields(commit); len(f) == 1 || (len(f) > 1 && slices.ContainsFunc(f[1:], outsideStore)) {
			w.head = f[0]
			break
		}
	}
	for line := range strings.Lines(s.git("status", "--porcelain", "--no-renames")) {
		w.onlyInIndex = w.onlyInIndex || (outsideStore(line[3:]) && !strings.ContainsAny(line[:2], " ?"))
	}
	return w
}

func outsideStore(path string) bool { return !strings.HasPrefix(path, ".agent/") }

func readFiles(dir string) map[string]string {
	files := map[string]string{}
	check(fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == ".git" || path == ".agent":
			return fs.SkipDir
		case d.Type() == fs.ModeSymlink:
			files[path] = "l:" + got(os.Readlink(filepath.Join(dir, path)))
		case d.IsDir():
		case got(d.Info()).Mode()&0o100 != 0:
			files[path] = "x:" + string(got(os.ReadFile(filepath.Join(dir, path))))
		default:
			files[path] = "f:" + string(got(os.ReadFile(filepath.Join(dir, path))))
		}
		return nil
	}))
	return files
}
