package transfer

import (
	"crypto/rand"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol/codes"
)

func TestADownloadPastTheLimitIsRefused(t *testing.T) {
	large := make([]byte, 2*mebibyte)
	must(rand.Read(large))
	origin := testenv.Repo(t, "large", string(large))
	testenv.Git(t, origin, "update-ref", refOf(testID), "HEAD")
	dir := testenv.Repo(t, "a", "a")
	testenv.Git(t, dir, "remote", "add", "origin", origin)

	fetch := func(limit int64) error {
		maxDownloadBytes = limit
		defer func() { maxDownloadBytes = maxBundleBytes }()
		source := must(scratchOver(t, dir).Source(t.Context(), "origin"))
		return source.Fetch(t.Context(), source.Offers()...)
	}
	expectCode(t, fetch(mebibyte), codes.TooLarge)
	expectCode(t, fetch(3*mebibyte), "")
}
