package fsutil

import (
	"path/filepath"
	"testing"
)

func TestOnlyAnAbsolutePathMovesTheStateFolder(t *testing.T) {
	state := t.TempDir()
	for value, isTaken := range map[string]bool{state: true, "relative": false} {
		t.Setenv("XDG_STATE_HOME", value)
		got, err := StateDir()
		if err != nil || isTaken != (got == filepath.Join(value, "handoff")) {
			t.Errorf("%s: got %s, %v", value, got, err)
		}
	}
}
