package git

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestProbeRefusesAnOldGit(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for git is a shell script")
	}
	for version, isOld := range map[string]bool{"2.25.1": true, "2.31.0": false, "3.0.0 (Apple Git-1)": false} {
		dir := t.TempDir()
		script := "#!/bin/sh\necho 'git version " + version + "'\n"
		if err := os.WriteFile(filepath.Join(dir, "git"), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
		t.Setenv("PATH", dir)

		err := Probe(t.Context())
		if (err != nil) != isOld || (isOld && !strings.Contains(err.Error(), "2.31 is the oldest")) {
			t.Errorf("%s: got %v", version, err)
		}
	}
}

func TestASlowReaderGetsAllOfTheOutput(t *testing.T) {
	testenv.Home(t)
	// It fits the pipe, so git ends long before it is read.
	input := strings.Repeat("line\n", 10_000)
	cmd := Command{Dir: t.TempDir(), Args: []string{"stripspace"}, Stdin: strings.NewReader(input)}

	var got []byte
	err := cmd.Stream(t.Context(), func(r *bufio.Reader) (err error) {
		time.Sleep(1500 * time.Millisecond)
		got, err = io.ReadAll(r)
		return err
	})
	if err != nil || string(got) != input {
		t.Errorf("got %d of %d bytes, and the error %v", len(got), len(input), err)
	}
}
