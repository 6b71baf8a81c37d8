package travel

import (
	"os"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

func TestOnlyAbandonedScratchReposAreRemoved(t *testing.T) {
	dir := testenv.Repo(t)
	t.Setenv("TMPDIR", t.TempDir())
	inUse := openScratch(t, dir)
	abandoned := openScratch(t, dir)
	abandoned.unlock()
	for _, s := range []*ScratchRepo{inUse, abandoned} {
		mustDo(os.Chtimes(s.dir, time.Time{}, time.Now().Add(-time.Hour)))
	}

	openScratch(t, dir)

	if _, err := os.Stat(inUse.dir); err != nil {
		t.Errorf("the one in use is gone: %v", err)
	}
	if _, err := os.Stat(abandoned.dir); err == nil {
		t.Error("the abandoned one is left")
	}
}
