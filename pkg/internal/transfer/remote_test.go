package transfer

import (
	"crypto/rand"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol/codes"
)

func TestURLsLoseTheirCredentials(t *testing.T) {
	cases := map[string]string{
		"https://me:" + "p@ss@example.invalid/a@b.git": "https://example.invalid/a@b.git",
		"git@example.invalid:a.git":                    "git@example.invalid:a.git",
	}
	for url, want := range cases {
		remote := &gitRemote{url: url}
		if got := remote.shownURL(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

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
		source := must(carrier{scratch: scratchOver(t, dir), remote: "origin"}.source(t.Context()))
		return source.fetchOffers(t.Context(), source.offers()...)
	}
	expectCode(t, fetch(mebibyte), codes.TooLarge)
	expectCode(t, fetch(3*mebibyte), "")
}
