package workspace

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol/codes"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// must returns the result of a call that has to succeed.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestTheWorkspaceIsTheNearestFolderWithARepositoryOrAStore(t *testing.T) {
	dir := testenv.Repo(t, "src/deep/a.go", "", "app/.agent/handoff/x.md", "", "app/web/b.ts", "")
	plain := testenv.Dir(t)
	for start, want := range map[string]string{
		filepath.Join(dir, "src", "deep"): dir,
		filepath.Join(dir, "app", "web"):  filepath.Join(dir, "app"),
		plain:                             plain,
	} {
		if l := must(Find(Search{Dir: start})); l.Root != want || l.Start != start || l.Named {
			t.Errorf("from %s it is %+v", start, l)
		}
	}
}

func TestAProjectComesBeforeTheEnvironmentAndNeverFallsBack(t *testing.T) {
	here, named, fromEnvironment := testenv.Repo(t), testenv.Repo(t), testenv.Repo(t)
	t.Setenv("HANDOFF_PROJECT_ROOT", fromEnvironment)

	if l := must(Find(Search{Dir: here, Project: named})); l.Root != named || !l.Named {
		t.Errorf("with a project it is %+v", l)
	}
	l := must(Find(Search{Dir: here}))
	if l.Root != fromEnvironment || must(Find(Search{Dir: here, Project: l.Slug()})).Root != l.Root {
		t.Errorf("without one it is %+v", l)
	}
	if _, err := Find(Search{Dir: here, Project: "other-123456"}); !errors.Is(err, codes.NoProject) {
		t.Errorf("an unknown project gives %v", err)
	}
}

func TestTheHomeFolderCapturesNothingBelowIt(t *testing.T) {
	home := testenv.Home(t)
	testenv.Write(t, home, ".git/HEAD", "", "notes/a.txt", "")

	if l := must(Find(Search{Dir: filepath.Join(home, "notes")})); l.Root == home {
		t.Errorf("it is %+v", l)
	}
	if _, err := Find(Search{Dir: home, Confined: true}); !errors.Is(err, codes.NoProject) {
		t.Errorf("a client at home gets %v", err)
	}
}

func TestAClientsProjectIsNeverGuessed(t *testing.T) {
	first, second := testenv.Repo(t), testenv.Repo(t)
	t.Chdir(testenv.Dir(t))
	find := func(project string, open ...string) (Location, error) {
		return FindForClient(ClientSearch{Project: project, OpenFolders: func() ([]string, error) { return open, nil }})
	}

	if l := must(find("", first)); l.Root != first || !l.Confined {
		t.Errorf("with one open it is %+v", l)
	}
	if _, err := find("", first, second); !errors.Is(err, codes.NoProject) {
		t.Errorf("two open give %v", err)
	}
	if l := must(find(Location{Root: second}.Slug(), first, second)); l.Root != second {
		t.Errorf("by its slug it is %+v", l)
	}
	t.Chdir(second)
	if l := must(find("", first, second)); l.Root != second {
		t.Errorf("from within one it is %+v", l)
	}
}

func TestAGivenPathCountsFromHereAndElseFromTheTop(t *testing.T) {
	dir := testenv.Dir(t)
	l := Location{Root: dir, Start: filepath.Join(dir, "web")}
	files := []string{"a.go", "api/b.go", "web/a.go", "web/c.ts"}
	for given, want := range map[string][]string{
		"a.go":                    {"web/a.go"},
		"api":                     {"api/b.go"},
		"*.ts":                    {"web/c.ts"},
		"..":                      files,
		filepath.Join(dir, "api"): {"api/b.go"},
		"missing":                 nil,
	} {
		if got := Select(l, files, func(file string) string { return file }, given); !slices.Equal(got, want) {
			t.Errorf("%s selects %q, want %q", given, got, want)
		}
	}
}
