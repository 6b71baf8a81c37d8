package install

import (
	"errors"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/testenv"
)

func TestRefusals(t *testing.T) {
	home := testenv.Home(t)
	t.Setenv("PATH", "")
	for code, opts := range map[string]Options{
		"no-client":        {},
		"unknown-client":   {Clients: []string{"emacs"}},
		"bad-scope":        {Scope: "global"},
		"no-project":       {Scope: Project, Dir: home},
		"temporary-binary": {Clients: []string{"pi"}, Binary: "/tmp/go-build1/b001/exe/handoff"},
	} {
		_, err := Install(t.Context(), opts)
		checkError(t, err, code)
	}
}

func TestReceiptsThatCannotBeUsed(t *testing.T) {
	testenv.Home(t)
	for _, c := range []struct{ file, content, code string }{
		{file: "handoff/receipts.json", content: `{"version": 2, "receipts": []}`, code: "receipts-too-new"},
		{file: "handoff/receipts.json", content: "{", code: "receipts-unreadable"},
		{file: "handoff", content: "a file in the state folder's place", code: "io"},
	} {
		state := testenv.Dir(t)
		t.Setenv("XDG_STATE_HOME", state)
		testenv.Write(t, state, c.file, c.content)

		_, err := Install(t.Context(), options("pi"))
		checkError(t, err, c.code)
	}
}

func TestANullReceiptIsNoReceipt(t *testing.T) {
	testenv.Home(t)
	state := testenv.Dir(t)
	t.Setenv("XDG_STATE_HOME", state)
	testenv.Write(t, state, "handoff/receipts.json", `{"version": 1, "receipts": {"/elsewhere": null}}`)

	mustRun(t, Install, options("pi"))
}

// checkError checks an error's code, and that its message is its cause and its remedy.
func checkError(t *testing.T, err error, code string) {
	t.Helper()
	e, ok := errors.AsType[*handoff.Error](err)
	if !ok || e.Code != code {
		t.Errorf("got %v, want %s", err, code)
		return
	}
	if e.Cause == "" || e.Remedy == "" || e.Message != prose.Advise(e.Cause, e.Remedy) {
		t.Errorf("%q has the cause %q and the remedy %q", e.Message, e.Cause, e.Remedy)
	}
}
