//go:build unix

package handoff_test

import (
	"fmt"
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
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// TestDriftAgainstModel applies random changes around a handoff, and compares
// the verdict with what plain reading of the files and of git's refs says.
// HANDOFF_TEST_SEQUENCES sets how many; HANDOFF_TEST_SEED is the first seed.
func TestDriftAgainstModel(t *testing.T) {
	const (
		quickSequences = 60 // which are enough to meet the common outcomes
		manySequences  = 500
	)
	sequences := numberFromEnv("HANDOFF_TEST_SEQUENCES", quickSequences)
	firstSeed := numberFromEnv("HANDOFF_TEST_SEED", 0)
	engines := []string{"system", "embedded"}

	setUp := exec.Command("sh", "-ec", makeModelWorkspace)
	setUp.Dir = testenv.Dir(t)
	if out, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	base := filepath.Join(setUp.Dir, "ws")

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
	expected := []string{"same", "compatible", "diverged", "restored", "no harm"}
	if sequences >= manySequences {
		expected = append(expected, "refused")
	}
	for _, outcome := range expected {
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
	const (
		maxChanges    = 4
		oneInWorktree = 8
	)

	if s.random.IntN(oneInWorktree) == 0 {
		linked := filepath.Join(testenv.Dir(s.t), "linked")
		testenv.Git(s.t, s.dir, "worktree", "add", "-q", "-b", "linked", linked)
		s.dir = linked
		s.log = append(s.log, "-- in a linked worktree --")
	}
	for range s.random.IntN(maxChanges + 1) {
		before, _ := s.drawChanges()
		s.apply(s.pick(before...))
	}

	then := s.observe()
	w := workspaceAt(s.dir)
	id := writeNotes(s.t, w, "task", modelNotes).ID
	s.log = append(s.log, "-- handoff --")

	for range s.random.IntN(maxChanges + 1) {
		before, after := s.drawChanges()
		s.apply(s.pick(slices.Concat(before, after)...))
	}
	now := s.observe()

	s.checkVerdict(w, id, then, now)
	s.checkRestore(w, id, then, now)
}

// isDue reports whether a file of the work should be on the disk now.
func isDue(w workFile, then, now observation) bool {
	return !w.autostashed || now.repos[w.repo].autostash != then.repos[w.repo].autostash
}

// isIntact reports whether a file is its work, or that merged with what HEAD has gained.
func (s *sequence) isIntact(path string, w workFile, file fileOnDisk) bool {
	if file == w.file {
		return true
	}
	if file.kind != w.file.kind || file.kind == symbolicLink {
		return false
	}
	merged, ok := s.mergedWithHead(path, w)
	return ok && merged == file.content
}

func isKeyFile(path string) bool {
	return slices.Contains([]string{"a", "d/c", "s/a"}, path) || strings.HasPrefix(path, "k/") ||
		strings.HasPrefix(path, "d/c/")
}

// changedFiles lists the key files and the work that are no longer as they were.
func (s *sequence) changedFiles(then, now observation) (changed []string) {
	for path, file := range then.files {
		if isKeyFile(path) && now.files[path] != file {
			changed = append(changed, path)
		}
	}
	for path, w := range then.work {
		if isDue(w, then, now) && !s.isIntact(path, w, now.files[path]) {
			changed = append(changed, path)
		}
	}
	return changed
}

// historyIsHarmed reports whether a repository is gone, has begun or ended a rebase, or
// lacks the patch of a commit that it had.
func (s *sequence) historyIsHarmed(then, now observation) bool {
	for repo, was := range then.repos {
		is, exists := now.repos[repo]
		if !exists || is.rebase != was.rebase || strings.Contains(s.git(repo, "cherry", "HEAD", was.head), "+") {
			return true
		}
	}
	return false
}

// isUnchanged leaves out the files that git ignores and that were no key files.
func isUnchanged(then, now observation) bool {
	relevant := func(files map[string]fileOnDisk) map[string]fileOnDisk {
		files = maps.Clone(files)
		maps.DeleteFunc(files, func(path string, _ fileOnDisk) bool {
			_, wasThere := then.files[path]
			_, wasWork := then.work[path]
			_, isWork := now.work[path]
			wasKey := wasThere && isKeyFile(path)
			return strings.Contains(path, "k/local") && !wasKey && !wasWork && !isWork
		})
		return files
	}
	sameHead := func(a, b repoState) bool { return a.branch == b.branch && a.head == b.head }
	return maps.Equal(relevant(then.files), relevant(now.files)) && maps.EqualFunc(then.repos, now.repos, sameHead) &&
		slices.Equal(then.unindexed, now.unindexed)
}

// checkVerdict checks that there is no all-clear if work or a key file has changed, and that the
// verdict is "same" only if nothing has. It counts the alarms where the model sees no harm.
func (s *sequence) checkVerdict(w *handoff.Workspace, id string, then, now observation) {
	drift := pickUp(s.t, w, id).Drift
	s.outcomes[string(drift.Verdict)]++

	changed := s.changedFiles(then, now)
	if drift.Trustworthy() && len(changed) > 0 {
		s.t.Errorf("%q changed, but %+v", changed, drift)
	}
	if drift.Verdict == handoff.Same && !isUnchanged(then, now) {
		s.t.Errorf("same, but\nthen %+v\nnow  %+v", then, now)
	}

	// Where git's index held a version of its own, the model cannot tell.
	if len(changed) > 0 || then.onlyInIndex || s.historyIsHarmed(then, now) {
		return
	}
	s.outcomes["no harm"]++
	if drift.Verdict != handoff.Diverged {
		return
	}
	s.outcomes["no harm, but diverged"]++
	s.t.Logf("no harm, but %+v", drift.Findings[0])
	// A file that a sparse checkout had left out becomes a deletion once its flag is cleared.
	if isUnchanged(then, now) && !now.onlyInIndex && len(now.work) <= len(then.work) {
		s.t.Errorf("unchanged, but %+v", drift)
	}
}

// checkRestore checks that a restore in any mode destroys nothing that exists nowhere else, that
// one which refuses changes nothing, and that one which succeeds has put all the work back.
func (s *sequence) checkRestore(w *handoff.Workspace, id string, then, now observation) {
	modes := []handoff.RestoreOptions{{}, {Merge: true}, {Force: true}}
	options := modes[s.random.IntN(len(modes))]
	s.log = append(s.log, fmt.Sprintf("-- restore %+v --", options))

	restored, err := w.Restore(s.t.Context(), id, options)
	after := readFiles(s.dir)
	if restored == nil {
		s.outcomes["refused"]++
		if errorCode(err) != "restore-conflict" || !maps.Equal(after, now.files) {
			s.t.Errorf("restore: %v\nbefore %q\nafter  %q", err, now.files, after)
		}
		return
	}
	if len(restored.Written)+len(restored.Removed) > 0 {
		s.outcomes["restored"]++
	}
	s.outcomes["merged"] += min(len(restored.Merged), 1)

	for path, file := range now.files {
		if after[path] != file && !s.isKept(path, file, restored.Backup) {
			s.t.Errorf("the restore destroyed %s, %q", path, file)
		}
	}
	if err != nil {
		s.outcomes["restored in part"]++
		return
	}
	for path, work := range then.work {
		if isDue(work, then, now) && !s.holdsWork(path, work, after[path], options) {
			s.t.Errorf("%s is %q after the restore, and was %q", path, after[path], work.file)
		}
	}
}

// isKept reports whether a file's content is in a HEAD or in the backup.
func (s *sequence) isKept(path string, file fileOnDisk, backup string) bool {
	if backup != "" && readFiles(backup)[path] == file {
		return true
	}
	return slices.ContainsFunc(modelRepos, func(repo string) bool {
		name, inside := strings.CutPrefix(path, repo+"/")
		return (inside || repo == ".") && s.fileIn(repo, "HEAD", name).content == file.content
	})
}

// holdsWork reports whether a restored file is the saved one or, unless that was forced, has its edits.
func (s *sequence) holdsWork(path string, w workFile, file fileOnDisk, options handoff.RestoreOptions) bool {
	if file == w.file || options.Force || file.kind == "" || w.file.kind == "" {
		return file == w.file
	}
	base := s.fileIn(w.repo, w.base, strings.TrimPrefix(path, w.repo+"/"))
	merged, ok := s.mergeTexts(file.content, base.content, w.file.content)
	return ok && merged == file.content
}
