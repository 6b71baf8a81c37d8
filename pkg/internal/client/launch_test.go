package client

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestBehindShim(t *testing.T) {
	dir := t.TempDir()
	node := filepath.Join(dir, "node.exe")
	shim := filepath.Join(dir, "client.cmd")
	if err := os.WriteFile(node, nil, 0o755); err != nil {
		t.Fatal(err)
	}

	cases := []struct {
		script string
		// want is nil for a script that must be refused.
		want []string
	}{
		{
			script: `IF EXIST "%dp0%\node.exe" SET "_prog=%dp0%\node.exe"` + "\r\n" + `"%_prog%" "%dp0%\lib\cli.js" %*`,
			want:   []string{node, filepath.Join(dir, "lib", "cli.js")},
		},
		{script: `"%~dp0\lib\client.exe" %*`, want: []string{filepath.Join(dir, "lib", "client.exe")}},
		{
			script: "set ELECTRON_RUN_AS_NODE=1\r\n" + `"%~dp0..\Code.exe" "%~dp0..\out\cli.js" %*`,
			want:   []string{filepath.Join(dir, "..", "Code.exe"), filepath.Join(dir, "..", "out", "cli.js")},
		},
		{script: `"%~dp0\other.cmd" %*`},
		{script: `python client.py %*`},
	}
	for _, c := range cases {
		if err := os.WriteFile(shim, []byte(c.script), 0o755); err != nil {
			t.Fatal(err)
		}

		got, err := behindShim(shim)
		wantErr := c.want == nil
		if !slices.Equal(got.argv, c.want) || (err != nil) != wantErr {
			t.Errorf("%s: got %q, %v", c.script, got.argv, err)
		}
	}
}
