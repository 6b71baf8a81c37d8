package changes

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestEveryKindOfWorkIsSaved(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "staged\n")
	p.git("add", "a.txt")
	p.write("a.txt", "edited\n", "new/file.txt", "new\n", ".gitignore", "*.log\n", "ignored.log", "log\n")
	p.check(os.Remove(p.path("b.txt")))

	c := p.take()

	if got := Names(c.Work); !slices.Equal(got, []string{".gitignore", "a.txt", "b.txt", "new/file.txt"}) {
		t.Fatalf("the work is %q", got)
	}
	edited := c.Find("a.txt")
	if string(c.Data[edited.SHA256]) != "edited\n" || string(c.Data[edited.Staged.SHA256]) != "staged\n" {
		t.Errorf("a.txt is %+v", edited)
	}
	if edited.Base.ID != p.git("rev-parse", "HEAD:a.txt") || edited.Blobs[0] != p.git("hash-object", "a.txt") {
		t.Errorf("a.txt has other ids than git's: %+v", edited)
	}
	if deleted := c.Find("b.txt"); deleted.Kind != Absent || !deleted.Restorable() {
		t.Errorf("b.txt is %+v", deleted)
	}
	if !slices.Equal(c.Objects(), slices.Sorted(maps.Keys(c.Data))) {
		t.Errorf("the state names %q, which is not what was saved", c.Objects())
	}
	if c.Git.Branch != "main" || c.Git.Commit != p.git("rev-parse", "HEAD") || !c.CoversWork() || !c.IsThorough() {
		t.Errorf("HEAD is %+v", c.Git)
	}
}

func TestWithoutSavingThereAreOnlyFingerprints(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "edited\n")

	c := must(Take(t.Context(), p.survey(), Options{}))

	if f := c.Find("a.txt"); f.SHA256 != fsutil.Sum([]byte("edited\n")) || f.Saved || len(c.Data)+len(c.Unsaved) > 0 {
		t.Errorf("a.txt is %+v, with %d saved and %q unsaved", f, len(c.Data), c.Unsaved)
	}
}

func TestWhatOnlyTheIndexHoldsIsRecorded(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "staged\n")
	p.git("add", "a.txt")
	p.write("a.txt", "a\n")
	p.git("rm", "-q", "--cached", "b.txt")
	p.git("config", "core.fileMode", "false")
	p.git("update-index", "--chmod=+x", "dir/c.txt")

	c := p.take()

	if f := c.Find("a.txt"); !f.OnlyStaged() || f.WasUnindexed() {
		t.Errorf("a.txt is %+v", f)
	}
	if f := c.Find("b.txt"); !f.WasUnindexed() {
		t.Errorf("b.txt is %+v", f)
	}
	if f := c.Find("dir/c.txt"); f.StagedMode != git.Executable || f.ChmodFlag() != "--chmod=+x" {
		t.Errorf("dir/c.txt is %+v", f)
	}
}

func TestTheEditsInAnAutostashAreWork(t *testing.T) {
	p := newProject(t)
	p.git("switch", "-qc", "topic")
	p.write("a.txt", "topic\n")
	p.git("commit", "-qam", "Topic")
	p.git("switch", "-q", "main")
	p.write("a.txt", "main\n")
	p.git("commit", "-qam", "Main")
	p.write("b.txt", "put aside\n")
	if exec.Command("git", "-C", p.dir, "rebase", "--autostash", "topic").Run() == nil {
		t.Fatal("the rebase met no conflict")
	}

	c := p.take()

	if f := c.Find("b.txt"); f == nil || !f.InAutostash || string(c.Data[f.SHA256]) != "put aside\n" {
		t.Errorf("b.txt is %+v", f)
	}
	if plan, _ := p.plan(c); len(plan.Steps) > 0 {
		t.Errorf("edits that the rebase will bring back are restored: %+v", plan.Steps)
	}
}

func TestAFilePastTheLimitsIsNamed(t *testing.T) {
	p := newProject(t)
	p.write("large", "", "huge", "", "small", "small\n")
	p.check(os.Truncate(p.path("large"), MaxFileBytes+1))
	p.check(os.Truncate(p.path("huge"), MaxHashedBytes+1))

	c := p.take()

	if !slices.Equal(c.Unsaved, []string{"large"}) || !c.Find("large").Known() || !c.Find("small").Saved {
		t.Errorf("%q are unsaved, of %+v", c.Unsaved, c.Work)
	}
	if spots := c.BlindSpots(); len(spots) != 1 || !strings.HasPrefix(spots[0].String(), "`huge` is past the limit") {
		t.Errorf("the blind spots are %q", spots)
	}
}

func TestAnIgnoredFileIsNotSavedThoughGitListsItsRemoval(t *testing.T) {
	p := newProject(t)
	p.write(".gitignore", "a.txt\n", "a.txt", "local settings\n")
	p.git("rm", "-q", "--cached", "a.txt")

	if f := p.take().Find("a.txt"); f.Saved || !f.Known() {
		t.Errorf("a.txt is %+v", f)
	}
}

func TestKeyFilesHaveOneFingerprintEachAndNoCopy(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "edited\n")
	c := p.take()

	c.AddKeyFiles([]string{"planned.txt", "b.txt", "b.txt"})
	c.AddKeyFiles([]string{"a.txt", "b.txt"})

	p.check(c.Check())
	if got := Names(c.KeyFiles); !slices.Equal(got, []string{"a.txt", "b.txt", "planned.txt"}) {
		t.Fatalf("the key files are %q", got)
	}
	for name, content := range map[string]string{"a.txt": "edited\n", "b.txt": "b\n"} {
		if f := c.FindKeyFile(name); f.Saved || f.SHA256 != fsutil.Sum([]byte(content)) {
			t.Errorf("%s is %+v", name, f)
		}
	}
}

func TestNothingIsReadThroughALink(t *testing.T) {
	testenv.Need(t, testenv.Links)
	p := newProject(t)
	p.check(os.Symlink("dir", p.path("link")))

	c := p.take()
	c.AddKeyFiles([]string{"link/c.txt"})

	if f := c.Find("link"); f.Kind != Link || string(c.Data[f.SHA256]) != "dir" {
		t.Errorf("the link is %+v", f)
	}
	if f := c.FindKeyFile("link/c.txt"); f.Kind != Absent {
		t.Errorf("what lies behind it is %+v", f)
	}
}

func TestTheSurveySaysWhatGitDoes(t *testing.T) {
	p := newProject(t)
	p.write(".git/info/exclude", "build/\n", "build/deep/out", "", ".agent/notes", "")
	if s := p.survey(); s.IsDirty(s.Own) || !s.Ignores("build/deep/out") || s.Ignores("a.txt") {
		t.Errorf("the status is %+v", s.Own.State)
	}

	p.write("new.txt", "")
	s := p.survey()
	if !s.IsDirty(s.Own) || !s.IsTracked(t.Context(), "a.txt") || s.IsTracked(t.Context(), "new.txt") {
		t.Errorf("the status is %+v", s.Own.State)
	}
}
