package handoff_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testenv"
)

func travelToken() string { return "gh" + "p_" + strings.Repeat("a1B2c3D4e", 4) }

func TestSendRefusesSecrets(t *testing.T) {
	token := travelToken()
	// Each plants one, and returns how it is named and what allows it.
	plants := map[string]func(tr *trip) (place, allow string){
		"work": func(tr *trip) (string, string) {
			testenv.Write(tr.T, tr.from, "conf/keys.txt", "\n"+token)
			return "`conf/keys.txt`, line 2: github-token", "conf"
		},
		"UTF-16 work": func(tr *trip) (string, string) {
			testenv.Write(tr.T, tr.from, "keys.txt", "\xff\xfe"+strings.Join(strings.Split(token, ""), "\x00")+"\x00")
			return "`keys.txt`", "keys.txt"
		},
		"a file's name": func(tr *trip) (string, string) {
			testenv.Write(tr.T, tr.from, token, "x")
			return "the name of `[REDACTED:github-token]`", token
		},
		"a committed name": func(tr *trip) (string, string) {
			testenv.Write(tr.T, tr.from, token, "x")
			tr.git(tr.from, "add", token)
			tr.git(tr.from, "commit", "-q", "-m", "Add a file")
			return "the name of `[REDACTED:github-token]` in commit", token
		},
		"staged only": func(tr *trip) (string, string) {
			testenv.Write(tr.T, tr.from, "b.txt", token)
			tr.git(tr.from, "add", "b.txt")
			testenv.Write(tr.T, tr.from, "b.txt", "clean")
			return "`b.txt` as staged", "b.txt"
		},
		"ancestor": func(tr *trip) (string, string) {
			id := got(workspaceAt(tr.from).Write(tr.Context(), handoff.WriteOptions{Task: "trip", NoRedact: true, Body: strings.NewReader(travelNotes + token)})).ID
			return "snapshot " + id + ",", id
		},
		"message": func(tr *trip) (string, string) {
			tr.git(tr.from, "commit", "-q", "--allow-empty", "-m", "Use "+token)
			hash := tr.git(tr.from, "rev-parse", "--short=7", "HEAD")
			return "the message of commit " + hash, hash
		},
		"removed by a later commit": func(tr *trip) (string, string) {
			tr.commit(tr.from, "b.txt", token, ".gitattributes", "* -diff\n")
			hash := tr.git(tr.from, "rev-parse", "--short=7", "HEAD")
			tr.commit(tr.from, "b.txt", "clean")
			return "`b.txt` in commit " + hash, "b.txt"
		},
		"added by a merge": func(tr *trip) (string, string) {
			tr.git(tr.from, "switch", "-q", "-c", "side", "HEAD~")
			tr.commit(tr.from, "side.txt", "side")
			tr.git(tr.from, "merge", "-q", "--no-commit", "main")
			tr.commit(tr.from, "merged.txt", token)
			return "`merged.txt` in commit", "merged.txt"
		},
		"on a branch that the remote has dropped": func(tr *trip) (string, string) {
			tr.commit(tr.from, "b.txt", token)
			tr.git(tr.from, "update-ref", "refs/remotes/origin/dropped", "HEAD")
			return "`b.txt` in commit", "b.txt"
		},
	}
	for name, plant := range plants {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := newTrip(t)
			place, allow := plant(tr)
			w := workspaceAt(tr.from)
			writeNotes(t, w, "trip", travelNotes)
			message := tr.leavesNoTrace(filepath.Dir(tr.hub), "secret", func() error {
				_, err := w.Send(t.Context(), "", handoff.SendOptions{Remote: "origin", AllowSecret: []string{"a.txt", ""}})
				return err
			})
			for text, wanted := range map[string]bool{place: true, "1 secret:": true, "--exclude": true, "--allow-secret": true, token[4:]: false} {
				if strings.Contains(message, text) != wanted {
					t.Errorf("%q in the message: want %v\n%v", text, wanted, message)
				}
			}
			got(w.Send(t.Context(), "", handoff.SendOptions{Remote: "origin", AllowSecret: []string{allow}}))
		})
	}
}

func TestSendJudgesOnlyWhatLeaves(t *testing.T) {
	t.Parallel()
	tr := newTrip(t)
	fixture := travelToken() + strings.Repeat("\nfiller", 20)
	tr.commit(tr.from, "fixture.txt", fixture)
	tr.git(tr.from, "push", "-q", "origin", "main")
	// The remote moves on, so its tip says nothing until it is fetched.
	tr.git(tr.to, "pull", "-q")
	tr.commit(tr.to, "theirs.txt", "theirs")
	tr.git(tr.to, "push", "-q")
	tr.git(tr.from, "mv", "fixture.txt", "moved.txt")
	tr.commit(tr.from, "moved.txt", fixture+"\nmore")
	testenv.Write(t, tr.from, "keys.txt", travelToken()+"\nexcluded", ".git/log.jsonl", "the conversation")
	w := workspaceAt(tr.from)
	got(w.Write(t.Context(), handoff.WriteOptions{Body: strings.NewReader(travelNotes), Transcript: filepath.Join(tr.from, ".git/log.jsonl")}))

	var meters strings.Builder
	s := got(w.Send(t.Context(), "", handoff.SendOptions{Remote: "origin", Exclude: []string{"keys.txt"}, Progress: &meters}))
	if len(s.Commits) != 1 || strings.Join(s.LeftBehind, " ") != "keys.txt" || !strings.Contains(meters.String(), "Writing objects") {
		t.Errorf("got %+v, and as progress %q", s, meters.String())
	}
	if all := tr.git(tr.hub, "cat-file", "--batch-all-objects", "--batch"); strings.Contains(all, "excluded") || strings.Contains(all, "the conversation") {
		t.Error("the excluded file or the transcript has travelled")
	}
}

func TestSendToEveryPushAddress(t *testing.T) {
	t.Parallel()
	tr := newTrip(t)
	empty := filepath.Join(t.TempDir(), "empty.git")
	tr.git(tr.from, "init", "-q", "--bare", empty)
	tr.git(tr.from, "remote", "set-url", "--push", "--add", "origin", tr.hub)
	tr.git(tr.from, "remote", "set-url", "--push", "--add", "origin", empty)
	tr.handOff(tr.from)
	s := got(workspaceAt(tr.from).Send(t.Context(), "", handoff.SendOptions{Remote: "origin"}))
	if len(s.Commits) != 2 || len(s.URLs) != 2 || tr.git(tr.hub, "rev-parse", s.GitRef) != tr.git(empty, "rev-parse", s.GitRef) {
		t.Errorf("got %+v", s)
	}
}

func TestSendLeavesNoTemporaryFiles(t *testing.T) {
	tr := newTrip(t)
	tr.handOff(tr.from)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	tr.receive(tr.bundle(tr.from, ""), "")
	if left := got(os.ReadDir(temp)); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestSendIntoAMissingFolderNamesTheRemedy(t *testing.T) {
	t.Parallel()
	w := workspaceAt(newTrip(t).from)
	writeNotes(t, w, "trip", travelNotes)
	if _, err := w.Send(t.Context(), "", handoff.SendOptions{Output: "missing/out.bundle"}); err == nil || !strings.Contains(err.Error(), "make that folder") {
		t.Errorf("got %v", err)
	}
}
