package drift_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// must returns the result of a call that has to succeed.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// workspace is a repository in which a handoff has just been taken. Its one commit has
// work.txt, key.txt and other.txt. The first is edited, and the second is the key file.
type workspace struct {
	t   *testing.T
	dir string
	// base is the commit that the handoff was taken on.
	base    string
	capture *changes.Capture
}

func newWorkspace(t *testing.T) *workspace {
	dir := testenv.Repo(t, "work.txt", "committed\n", "key.txt", "key\n", "other.txt", "other\n")
	w := &workspace{t: t, dir: dir}
	w.base = w.git("rev-parse", "HEAD")
	w.write("work.txt", "committed\nuncommitted\n")

	w.capture = must(changes.Take(t.Context(), w.readNow().Survey, changes.Options{Save: true}))
	w.capture.AddKeyFiles([]string{"key.txt"})
	w.capture.Keys = []changes.Path{"key.txt"}
	return w
}

func (w *workspace) git(args ...string) string { return testenv.Git(w.t, w.dir, args...) }

func (w *workspace) write(name, content string) { testenv.Write(w.t, w.dir, name, content) }

func (w *workspace) remove(name string) {
	if err := os.Remove(filepath.Join(w.dir, name)); err != nil {
		w.t.Fatal(err)
	}
}

// commit writes one file, and commits nothing else with it.
func (w *workspace) commit(name, content string) {
	w.write(name, content)
	w.git("add", name)
	w.git("commit", "-qm", "Change "+name)
}

// readNow returns the half of an input that describes the workspace as it is now.
func (w *workspace) readNow() drift.Input {
	root := must(os.OpenRoot(w.dir))
	w.t.Cleanup(func() { root.Close() })
	own := git.OpenOwn(context.Background(), w.dir, "", git.System)
	own.Load(w.t.Context())
	return drift.Input{Survey: changes.NewSurvey(root, own)}
}

// input returns the handoff, with its records, and the workspace as it is now.
func (w *workspace) input() drift.Input {
	dirty := true
	in := w.readNow()
	in.Meta = protocol.Meta{Workspace: w.dir, Git: &protocol.Git{Branch: "main", Commit: w.base, Dirty: &dirty}}
	in.State = &w.capture.State
	in.Task = func() drift.Task { return drift.Task{} }
	in.HasStagedCopy = func(changes.File) bool { return false }
	in.Load = func(sum string) ([]byte, error) {
		if data, ok := w.capture.Data[sum]; ok {
			return data, nil
		}
		return nil, fs.ErrNotExist
	}
	return in
}

// testCase is what happens after a handoff, and the report that is due.
type testCase struct {
	// change, if set, changes the repository.
	change func(w *workspace)
	// adjust, if set, changes the input after that.
	adjust  func(in *drift.Input)
	verdict drift.Verdict
	// findings are in order, each as its code and, if it has one, its path.
	findings []string
}

var verdictOfSeverity = map[protocol.Severity]drift.Verdict{
	protocol.SeverityInfo:    drift.Compatible,
	protocol.SeverityWarning: drift.Unknown,
	protocol.SeverityError:   drift.Diverged,
}

// dropHash makes a recorded file one that was too large to hash.
func dropHash(file *changes.File) {
	file.SHA256 = ""
	file.Blobs = nil
	file.Saved = false
}

func runCases(t *testing.T, cases map[string]testCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			if c.change != nil {
				c.change(w)
			}
			in := w.input()
			if c.adjust != nil {
				c.adjust(&in)
			}

			report := drift.Compare(t.Context(), in)

			var findings []string
			worst := drift.Same
			for _, f := range report.Findings {
				findings = append(findings, strings.TrimSpace(f.Code+" "+f.Path))
				worst = max(worst, verdictOfSeverity[f.Severity])
			}
			if report.Verdict != c.verdict || !slices.Equal(findings, c.findings) {
				t.Errorf("got %v with %q, want %v with %q", report.Verdict, findings, c.verdict, c.findings)
			}
			if report.Verdict != worst {
				t.Errorf("the verdict is %v, but the worst finding's is %v", report.Verdict, worst)
			}
		})
	}
}
