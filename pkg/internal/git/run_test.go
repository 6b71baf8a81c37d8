package git

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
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
