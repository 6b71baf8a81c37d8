package agent

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestBehindShim(t *testing.T) {
	dir := t.TempDir()
	node, shim := filepath.Join(dir, "node.exe"), filepath.Join(dir, "client.cmd")
	if err := os.WriteFile(node, nil, 0o755); err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string][]string{
		`IF EXIST "%dp0%\node.exe" SET "_prog=%dp0%\node.exe"` + "\r\n" + `"%_prog%" "%dp0%\lib\cli.js" %*`: {node, filepath.Join(dir, "lib", "cli.js")},
		`"%~dp0\lib\client.exe" %*`: {filepath.Join(dir, "lib", "client.exe")},
		`"%~dp0\other.cmd" %*`:      nil,
		`python client.py %*`:       nil,
	} {
		if err := os.WriteFile(shim, []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
		if got, err := behindShim(shim); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q, %v", script, got, err)
		}
	}
}
