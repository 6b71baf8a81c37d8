package transfer

import (
	"os"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestOnlyAbandonedScratchReposAreRemoved(t *testing.T) {
	dir := testenv.Repo(t)
	t.Setenv("TMPDIR", t.TempDir())
	inUse := scratchOver(t, dir)
	abandoned := scratchOver(t, dir)
	abandoned.unlock()
	for _, s := range []*scratchRepo{inUse, abandoned} {
		mustDo(os.Chtimes(s.dir, time.Time{}, time.Now().Add(-time.Hour)))
	}

	scratchOver(t, dir)

	if _, err := os.Stat(inUse.dir); err != nil {
		t.Errorf("the one in use is gone: %v", err)
	}
	if _, err := os.Stat(abandoned.dir); err == nil {
		t.Error("the abandoned one is left")
	}
}
