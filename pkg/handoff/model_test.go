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
	const quickSequences = 80 // which are enough to meet every outcome
	sequences := numberFromEnv("HANDOFF_TEST_SEQUENCES", quickSequences)
	firstSeed := numberFromEnv("HANDOFF_TEST_SEED", 0)
	engines := []string{"system", "embedded"}

	base := testenv.Repo(t, "a", "a\n", "b", "b\n", "d/c", "c\n")
	testenv.Git(t, base, "commit", "-q", "--allow-empty", "-m", "second")

	outcomes := map[string]int{}
	for seed := firstSeed; seed < firstSeed+sequences && !t.Failed(); seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Setenv("HANDOFF_GIT", engines[seed%len(engines)])
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			s := &sequence{t: t, dir: testenv.Dir(t), random: random, outcomes: outcomes}
			must(t, os.CopyFS(s.dir, os.DirFS(base)))
			defer s.logIfFailed()
			s.run()
		})
	}
	t.Log(outcomes)

	if sequences < quickSequences {
		return
	}
	for _, outcome := range []string{"same", "diverged", "restored", "refused"} {
		if outcomes[outcome] == 0 {
			t.Errorf("no sequence ended as %q: %v", outcome, outcomes)
		}
	}
}

func numberFromEnv(variable string, byDefault int) int {
	if n, err := strconv.Atoi(os.Getenv(variable)); err == nil {
		return n
	}
	return byDefault
}

// sequence is one seeded run of the model test, in a repository of its own.
type sequence struct {
	t      *testing.T
	dir    string
	random *rand.Rand
	// log lists what has been done, so that a failure can be repeated by hand.
	log []string
	// outcomes counts how all the sequences have ended.
	outcomes map[string]int
}

func (s *sequence) logIfFailed() {
	if s.t.Failed() {
		s.t.Log(strings.Join(s.log, "\n"))
	}
}

// run makes some work, hands it off, and makes more changes of any kind. Then it
// checks a pickup and a restore.
func (s *sequence) run() {
	const maxChanges = 4

	for range s.random.IntN(maxChanges + 1) {
		work, _ := s.drawChanges()
		s.apply(s.pick(work...))
	}

	w := workspaceAt(s.dir)
	id := writeNotes(s.t, w, "task", "## Key Files\n- `a`\n- `d/c`\n").ID
	s.log = append(s.log, "-- handoff --")
	then := s.observe()

	for range s.random.IntN(maxChanges + 1) {
		work, others := s.drawChanges()
		s.apply(s.pick(slices.Concat(work, others)...))
	}
	now := s.observe()

	s.checkVerdict(w, id, then, now)
	s.checkRestore(w, id, then, now)
}

// checkVerdict checks that the verdict is "same" exactly when nothing has changed.
// Where git's index held a version of its own, the model cannot tell, and any other
// verdict passes too.
func (s *sequence) checkVerdict(w *handoff.Workspace, id string, then, now observation) {
	drift := pickUp(s.t, w, id).Drift
	s.outcomes[string(drift.Verdict)]++

	same := drift.Verdict == handoff.Same
	unchanged := maps.Equal(then.files, now.files) && then.branch == now.branch && then.head == now.head
	indexMayDiffer := then.onlyInIndex || now.onlyInIndex
	switch {
	case same && !unchanged:
		s.t.Errorf("same, but\nthen %+v\nnow  %+v", then, now)
	case !same && unchanged && indexMayDiffer:
		s.outcomes["only the index changed"]++
	case !same && unchanged:
		s.t.Errorf("unchanged, but %+v", drift)
	}
}

// checkRestore checks that a restore either refuses and changes nothing, or puts
// all the work back and destroys nothing that exists nowhere else.
func (s *sequence) checkRestore(w *handoff.Workspace, id string, then, now observation) {
	force := s.random.IntN(3) == 0
	restored, err := w.Restore(s.t.Context(), id, handoff.RestoreOptions{Force: force})
	after := readFiles(s.dir)
	if err != nil {
		s.outcomes["refused"]++
		if errorCode(err) != "restore-conflict" || !maps.Equal(after, now.files) {
			s.t.Errorf("restore: %v\nbefore %q\nafter  %q", err, now.files, after)
		}
		return
	}
	if len(restored.Written)+len(restored.Removed) > 0 {
		s.outcomes["restored"]++
	}

	for _, path := range then.uncommitted {
		if after[path] != then.files[path] {
			s.t.Errorf("%s is %q after the restore, and was %q", path, after[path], then.files[path])
		}
	}

	for path, file := range now.files {
		if after[path] == file {
			continue
		}
		committed := s.git("show", "HEAD:"+path) == file.content
		backedUp := restored.Backup != "" && readFiles(restored.Backup)[path] == file
		if !committed && !backedUp {
			s.t.Errorf("the restore destroyed %s, %q", path, file)
		}
	}
}

func (s *sequence) pick(choices ...string) string { return choices[s.random.IntN(len(choices))] }

// drawChanges returns a shell script for each kind of change, with random details.
// Those in work make uncommitted work, and may come before the handoff too. An edit
// is listed more than once, to be picked more often.
func (s *sequence) drawChanges() (work, others []string) {
	paths := []string{"a", "b", "d/c", "d/e", "f", "f/g"}
	path := s.pick(paths...)
	otherPath := s.pick(paths...)
	// There are few contents, so that an edit often returns a file to an earlier state.
	content := s.pick("a", "b", "c", "x", "y", "z")
	edit := fmt.Sprintf("mkdir -p $(dirname %[1]s); rm -f %[1]s; echo %[2]s >%[1]s", path, content)

	work = []string{
		edit,
		edit,
		"rm -rf " + path,
		s.pick("git add -A", "git add "+path, "git rm -q --cached "+path),
		s.pick("mv -n", "git mv") + " " + path + " " + otherPath,
		s.pick("test -L "+path+" || chmod +x "+path, "test -e "+path+" || ln -s nowhere "+path),
	}
	others = []string{
		edit,
		s.pick("git add -A", "git reset -q"),
		"touch -c -h " + path,
		s.pick("git commit -qm c", "git add -A; git commit -qm c"),
		"git commit -q --allow-empty --amend -m amended" + s.pick("", " -a"),
		"git stash -q" + s.pick("", " -u"),
		"git stash -qu && git stash pop -q",
		"git reset -q " + s.pick("--hard", "--hard HEAD~", "--soft HEAD~", "HEAD~"),
		"git clean -qf" + s.pick("d", "dx"),
		"git checkout -q " + s.pick("-B side", "main", "--detach", "-- "+path, "."),
		"git add -f .agent/handoff/[0-9]*.md && git commit -qm store -- '.agent/handoff/[0-9]*.md'",
		"git stash pop -q || git reset -q --merge",
	}
	return work, others
}

func (s *sequence) apply(script string) {
	s.log = append(s.log, script)
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = s.dir
	_ = cmd.Run() // many scripts make no sense in the state at hand, and then do nothing
}

// git returns what git prints, which is "" for a question that has no answer.
func (s *sequence) git(args ...string) string {
	cmd := exec.Command("git", args...)
	cmd.Dir = s.dir
	out, _ := cmd.Output()
	return string(out)
}

// observation is the model's whole knowledge of a workspace at one moment.
type observation struct {
	files map[string]fileOnDisk
	// uncommitted lists the paths that git's status shows.
	uncommitted []string
	// head is the newest commit that did not change the store alone.
	branch, head string
	// onlyInIndex says that git's index holds a version that is neither HEAD's
	// nor the file's. There is then more content than the files show.
	onlyInIndex bool
}

func (s *sequence) observe() observation {
	o := observation{files: readFiles(s.dir), branch: "detached", head: s.headOutsideStore()}
	if head := testenv.Read(s.t, s.dir, ".git/HEAD"); strings.HasPrefix(head, "ref:") {
		o.branch = head
	}

	for record := range strings.SplitSeq(s.git("status", "--porcelain", "-z", "-uall", "--no-renames"), "\x00") {
		if record == "" {
			continue
		}
		letters := record[:len("XY")] // one for the index and one for the working tree
		path := record[len("XY "):]
		o.uncommitted = append(o.uncommitted, path)

		stagedAndUnstaged := !strings.ContainsAny(letters, " ?")
		if stagedAndUnstaged && outsideStore(path) {
			o.onlyInIndex = true
		}
	}
	return o
}

// headOutsideStore returns the newest commit that is empty or changes a file outside the store.
func (s *sequence) headOutsideStore() string {
	for commit := range strings.SplitSeq(s.git("log", "--format=@%H", "--name-only"), "@") {
		fields := strings.Fields(commit)
		if len(fields) == 0 {
			continue
		}
		id := fields[0]
		paths := fields[1:]
		if len(paths) == 0 || slices.ContainsFunc(paths, outsideStore) {
			return id
		}
	}
	return ""
}

func outsideStore(path string) bool { return !strings.HasPrefix(path, ".agent/") }

// fileOnDisk is a file's kind and content, or a link's target. The zero value is a missing file.
type fileOnDisk struct{ kind, content string }

// The kinds of [fileOnDisk].
const (
	plainFile      = "file"
	executableFile = "executable"
	symbolicLink   = "link"
)

// readFiles returns the files and links below dir, without .git and .agent.
func readFiles(dir string) map[string]fileOnDisk {
	files := map[string]fileOnDisk{}
	check(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if path == ".git" || path == ".agent" {
			return fs.SkipDir
		}
		if !entry.IsDir() {
			files[path] = readFileOnDisk(filepath.Join(dir, path), got(entry.Info()).Mode())
		}
		return nil
	}))
	return files
}

func readFileOnDisk(path string, mode fs.FileMode) fileOnDisk {
	const ownerMayExecute = 0o100

	switch {
	case mode.Type() == fs.ModeSymlink:
		return fileOnDisk{kind: symbolicLink, content: got(os.Readlink(path))}
	case mode&ownerMayExecute != 0:
		return fileOnDisk{kind: executableFile, content: string(got(os.ReadFile(path)))}
	default:
		return fileOnDisk{kind: plainFile, content: string(got(os.ReadFile(path)))}
	}
}
