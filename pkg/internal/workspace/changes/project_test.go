package changes

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// must returns the result of a call that has to succeed.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// project is a repository whose one commit has a.txt, b.txt and dir/c.txt.
type project struct {
	t   *testing.T
	dir string
}

func newProject(t *testing.T) project {
	return project{t: t, dir: testenv.Repo(t, "a.txt", "a\n", "b.txt", "b\n", "dir/c.txt", "c\n")}
}

func (p project) git(args ...string) string { return testenv.Git(p.t, p.dir, args...) }

func (p project) write(files ...string) { testenv.Write(p.t, p.dir, files...) }

func (p project) path(name string) string { return filepath.Join(p.dir, filepath.FromSlash(name)) }

func (p project) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// discard takes the working tree back to HEAD.
func (p project) discard() {
	p.git("reset", "-q", "--hard")
	p.git("clean", "-qfd")
}

func (p project) survey() *Survey {
	root := must(os.OpenRoot(p.dir))
	p.t.Cleanup(func() { root.Close() })
	own := git.OpenOwn(p.t.Context(), p.dir, "", git.System)
	own.Load(p.t.Context())
	return NewSurvey(root, own)
}

// take saves the work. Every state that is made so must pass its check.
func (p project) take() *Capture {
	capture := must(Take(p.t.Context(), p.survey(), Options{Save: true}))
	p.check(capture.Check())
	return capture
}

// plan plans to put all of a capture's work back.
func (p project) plan(capture *Capture) (*Plan, *Tree) {
	ctx := p.t.Context()
	survey := p.survey()
	present := Present{
		Survey:      survey,
		State:       &capture.State,
		Head:        must(survey.Own.Tree(ctx, survey.Own.State.Commit, Names(capture.Work))),
		Conversions: must(survey.Conversions(ctx, Names(capture.Work))),
		Forbidden:   []string{"private"},
	}
	load := func(sum string) ([]byte, error) {
		if data, ok := capture.Data[sum]; ok {
			return data, nil
		}
		return nil, fs.ErrNotExist
	}
	return present.Plan(ctx, capture.Work, load, false), survey.Tree
}
