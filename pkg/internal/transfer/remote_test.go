package transfer

import "testing"

func TestURLsLoseTheirCredentials(t *testing.T) {
	cases := map[string]string{
		"https://me:" + "p@ss@example.invalid/a@b.git": "https://example.invalid/a@b.git",
		"git@example.invalid:a.git":                    "git@example.invalid:a.git",
	}
	for url, want := range cases {
		remote := &gitRemote{url: url}
		if got := remote.URL(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
