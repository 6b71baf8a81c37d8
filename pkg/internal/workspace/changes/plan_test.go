package changes

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestRestoredWorkIsAsItWasSaved(t *testing.T) {
	p := newProject(t)
	p.check(os.RemoveAll(p.path("dir")))
	p.check(os.Remove(p.path("b.txt")))
	p.write("a.txt", "edited\n", "dir", "a file in a folder's place\n", "b.txt/inner", "and the other way\n")
	if testenv.Has(testenv.Links) && testenv.Has(testenv.Modes) {
		p.check(os.Symlink("a.txt", p.path("link")))
		p.check(os.Chmod(p.path("a.txt"), 0o700))
	}
	saved := p.take()
	p.discard()

	plan, tree := p.plan(saved)
	if conflicts := plan.Conflicts(false); len(conflicts) > 0 {
		t.Fatalf("the conflicts are %+v", conflicts)
	}
	if done := must(Apply(tree, plan.Steps)); done != len(saved.Work) {
		t.Errorf("%d steps were done", done)
	}

	if now := p.take(); !reflect.DeepEqual(now.Work, saved.Work) {
		t.Errorf("the work is %+v, and was %+v", now.Work, saved.Work)
	}
	if again, _ := p.plan(saved); len(again.Steps) > 0 {
		t.Errorf("a second restore would do %+v", again.Steps)
	}
}

func TestAPlanNamesEachObstacle(t *testing.T) {
	cases := map[string]struct {
		change   func(p project, saved *Capture)
		obstacle Obstacle
		detail   string
	}{
		"newer edits": {
			func(p project, _ *Capture) { p.write("dir/c.txt", "newer\n") }, NewerEdits, "newer edits",
		},
		"a new commit": {
			func(p project, _ *Capture) {
				p.write("dir/c.txt", "committed\n")
				p.git("commit", "-qam", "Later")
			}, BaseChanged, "in HEAD has changed",
		},
		"a file in the place of its folder": {
			func(p project, _ *Capture) {
				p.check(os.RemoveAll(p.path("dir")))
				p.write("dir", "")
			}, Blocked, "`dir` is a link or a file",
		},
		"a folder in its place": {
			func(p project, _ *Capture) {
				p.check(os.Remove(p.path("dir/c.txt")))
				p.write("dir/c.txt/inner", "")
			}, Blocked, "a folder is there",
		},
		"a path among git's own files": {
			func(_ project, saved *Capture) { saved.Work[0].Path = "Private/c.txt" }, Blocked, "git's own files",
		},
		"a lost copy": {
			func(_ project, saved *Capture) { clear(saved.Data) }, NotSaved, "cannot be read",
		},
		"no copy": {
			func(_ project, saved *Capture) { saved.Work[0].Saved = false }, NotSaved, "only its fingerprint",
		},
		"a missing member": {
			func(_ project, saved *Capture) { saved.Repos = []Member{{Path: "dir"}} }, NoRepository, "clone it there",
		},
		"a filter that is not active": {
			func(_ project, saved *Capture) { saved.Work[0].Conversion = "crypt" }, Locked, "the filter `crypt`",
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.write("dir/c.txt", "edited\n")
			saved := p.take()
			p.discard()
			c.change(p, saved)

			plan, _ := p.plan(saved)

			held := append(plan.Conflicts(false), plan.Unsaved...)
			if len(held) != 1 || held[0].Obstacle != c.obstacle || !strings.Contains(held[0].Detail, c.detail) {
				t.Fatalf("the plan is %+v", plan)
			}
			if isBlocked := len(plan.Conflicts(true)) > 0; isBlocked != (c.obstacle == Blocked) {
				t.Errorf("with force, it is blocked: %t", isBlocked)
			}
		})
	}
}

func TestAStagedVersionThatTheIndexHasLostIsNamed(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "staged\n")
	p.git("add", "a.txt")
	p.write("a.txt", "edited\n")
	saved := p.take()
	if plan, _ := p.plan(saved); len(plan.LostStaged) > 0 {
		t.Errorf("it counts as lost while it is staged")
	}

	p.git("reset", "-q")
	if plan, _ := p.plan(saved); len(plan.LostStaged) != 1 || len(plan.Steps) > 0 {
		t.Errorf("the plan is %+v", plan)
	}
}

func TestAFileThatChangesAfterThePlanIsLeft(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "edited\n")
	saved := p.take()
	p.discard()
	plan, tree := p.plan(saved)
	p.write("a.txt", "x\n")

	done, err := Apply(tree, plan.Steps)

	if done != 0 || err == nil || testenv.Read(t, p.dir, "a.txt") != "x\n" {
		t.Errorf("%d steps were done, with the error %v", done, err)
	}
}

func TestWhatIsOverwrittenCanBeBackedUp(t *testing.T) {
	p := newProject(t)
	p.write("dir/c.txt", "edited\n")
	saved := p.take()
	p.write("dir/c.txt", "newer\n")
	plan, tree := p.plan(saved)
	backup := emptyTree(t).root

	p.check(BackUp(tree, plan.Steps[:1], backup))

	if !plan.Steps[0].NeedsBackup() || testenv.Read(t, backup.Name(), "dir/c.txt") != "newer\n" {
		t.Errorf("the step is %+v", plan.Steps[0])
	}
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	testenv.Need(t, testenv.Links)
	p := newProject(t)
	p.check(os.Symlink("dir", p.path("link")))

	err := Put(p.survey().Tree.root, "link/c.txt", Content{Kind: Regular, Perm: 0o644}, []byte("other\n"))

	if err == nil || testenv.Read(t, p.dir, "dir/c.txt") != "c\n" {
		t.Errorf("the error is %v", err)
	}
}
