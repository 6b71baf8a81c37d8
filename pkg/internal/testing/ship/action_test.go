package ship

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

const tag = "v" + handoff.Version

// These are GitHub's names for Go's systems and processors.
var (
	runnerSystems    = map[string]string{"linux": "Linux", "darwin": "macOS", "windows": "Windows"}
	runnerProcessors = map[string]string{"amd64": "X64", "arm64": "ARM64"}
)

// job runs the action's steps as a runner does.
type job struct {
	// temp is the runner's temporary folder, and workspace is where the steps run.
	temp, workspace string
	env             []string
}

// newJob returns a job on this system, which uses the action at [tag] and finds that release on a server.
func newJob(t *testing.T, release http.Handler) job {
	t.Helper()
	server := httptest.NewServer(http.StripPrefix("/"+tag, release))
	t.Cleanup(server.Close)

	j := job{temp: testenv.Dir(t), workspace: testenv.Dir(t)}
	testenv.Write(t, j.temp, "outputs", "")
	j.env = append(os.Environ(),
		"RELEASES="+server.URL,
		"REF="+tag,
		"GITHUB_ACTION_PATH="+filepath.Join(top(t), ".github/actions/verify"),
		"GITHUB_OUTPUT="+filepath.Join(j.temp, "outputs"),
		"RUNNER_TEMP="+j.temp,
		"RUNNER_OS="+runnerSystems[runtime.GOOS],
		"RUNNER_ARCH="+runnerProcessors[runtime.GOARCH],
	)
	return j
}

func (j job) step(t *testing.T, name string, env ...string) result {
	t.Helper()
	cmd := command(t, "bash", filepath.Join(top(t), ".github/actions/verify/step"), name)
	cmd.Dir = j.workspace
	cmd.Env = slices.Concat(j.env, env)
	return run(t, cmd)
}

func (j job) binary(goos string) string {
	return filepath.Join(j.temp, "handoff-action", binaryName(goos))
}

// sourceKey returns the key under which the job would cache a build, or "" if it would not build.
func (j job) sourceKey(t *testing.T) string {
	t.Helper()
	_, key, _ := strings.Cut(testenv.Read(t, j.temp, "outputs"), "source-key=")
	return key
}

// archive returns the name and the content of this system's archive, with a program as its binary.
func archive(t *testing.T, program string) (string, []byte) {
	t.Helper()
	name := fmt.Sprintf("handoff_%s_%s_%s", handoff.Version, runtime.GOOS, runtime.GOARCH)
	files := fstest.MapFS{binaryName(runtime.GOOS): {Data: []byte(program), Mode: 0o755}}
	var data bytes.Buffer
	if runtime.GOOS == "windows" {
		packed := zip.NewWriter(&data)
		must(t, errors.Join(packed.AddFS(files), packed.Close()))
		return name + ".zip", data.Bytes()
	}

	compressed := gzip.NewWriter(&data)
	packed := tar.NewWriter(compressed)
	must(t, errors.Join(packed.AddFS(files), packed.Close(), compressed.Close()))
	return name + ".tar.gz", data.Bytes()
}

func checksumLine(name string, data []byte) *fstest.MapFile {
	return &fstest.MapFile{Data: fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(data), name)}
}

func TestActionRunsTheReleasedBinary(t *testing.T) {
	name, data := archive(t, realBinary(t))
	j := newJob(t, http.FileServerFS(fstest.MapFS{name: {Data: data}, "checksums.txt": checksumLine(name, data)}))
	j.step(t, "download").expect(t, 0)
	if j.sourceKey(t) != "" {
		t.Error("the action would build its source too")
	}

	const args = "ARGS=--require\n--format github"
	j.step(t, "verify", args).expect(t, 1, "::error")
	j.workspace = repoWithHandoff(t)
	j.step(t, "verify", args).expect(t, 0)
	j.step(t, "verify", "ARGS=").expect(t, 0)

	// No shell reads the arguments, so each of these is the name of a file that is not there.
	for _, word := range []string{"$(pwd)", "a;pwd", "READ*"} {
		if got := j.step(t, "verify", "ARGS="+word); !strings.Contains(got.stdout+got.stderr, word) {
			t.Errorf("%s has not arrived as it is: %+v", word, got)
		}
	}
}

func TestActionRefusesWhatItCannotCheck(t *testing.T) {
	name, data := archive(t, "a program")
	releaseWith := func(fileName string, file *fstest.MapFile) http.Handler {
		return http.FileServerFS(fstest.MapFS{name: {Data: data}, fileName: file})
	}
	forbidden := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }

	releases := map[string]http.Handler{
		"does not match its checksum":        releaseWith("checksums.txt", checksumLine(name, []byte("other"))),
		"has no checksum for":                releaseWith("checksums.txt", checksumLine(name+".sig", data)),
		"could not be downloaded (HTTP 404)": releaseWith("other.txt", checksumLine(name, data)),
		"could not be downloaded (HTTP 403)": http.HandlerFunc(forbidden),
	}
	for message, release := range releases {
		j := newJob(t, release)
		j.step(t, "download").expect(t, 1, "::error::", message)
		if j.sourceKey(t) != "" {
			t.Errorf("%s: the action would fall back on its source", message)
		}
		if _, err := os.Stat(j.binary(runtime.GOOS)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: the binary was unpacked (%v)", message, err)
		}
	}
}

func TestActionBuildsIfTheReleaseIsMissing(t *testing.T) {
	j := newJob(t, http.NotFoundHandler())
	j.step(t, "download").expect(t, 0, "No release has")
	if j.sourceKey(t) == "" {
		t.Error("the action would not build its source")
	}
}

func TestActionCachesABranchsBuildByItsSource(t *testing.T) {
	keyOf := func(code string) string {
		source := testenv.Dir(t)
		testenv.Write(t, source, "go.mod", "", "go.sum", "", "cmd/a.go", "", "pkg/a.go", code, "protocol/a.go", "",
			"skills/a.md", "", ".github/actions/verify/action.yml", "")
		j := newJob(t, http.NotFoundHandler())
		actionPath := "GITHUB_ACTION_PATH=" + filepath.Join(source, ".github/actions/verify")
		j.step(t, "download", "REF=main", actionPath).expect(t, 0, "not used at a release's tag")
		return j.sourceKey(t)
	}

	first := keyOf("package a")
	if same := keyOf("package a"); same != first {
		t.Errorf("the same source has the keys %q and %q", first, same)
	}
	if keyOf("package b") == first {
		t.Errorf("another source has the same key, %q", first)
	}
}

func TestActionFindsEachRealArchive(t *testing.T) {
	for goos, system := range runnerSystems {
		for goarch, processor := range runnerProcessors {
			j := newJob(t, http.FileServer(http.Dir(dist(t))))
			j.step(t, "download", "RUNNER_OS="+system, "RUNNER_ARCH="+processor).expect(t, 0)

			info, err := buildinfo.ReadFile(j.binary(goos))
			must(t, err)
			for _, want := range []debug.BuildSetting{{Key: "GOOS", Value: goos}, {Key: "GOARCH", Value: goarch}} {
				if !slices.Contains(info.Settings, want) {
					t.Errorf("the binary for %s on %s is built with %v", system, processor, info.Settings)
				}
			}
		}
	}
}
