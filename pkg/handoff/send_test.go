package handoff_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// travelToken returns a fake GitHub token. It is built at run time, so that none is committed.
func travelToken() string { return "gh" + "p_" + strings.Repeat("a1B2c3D4e", 4) }

func TestSendRefusesSecrets(t *testing.T) {
	token := travelToken()
	// Each case puts the token in one place. It returns how the refusal names that
	// place, and the value of AllowSecret that lets the token through.
	cases := map[string]func(tr *travelRepos) (place, allow string){
		"work": func(tr *travelRepos) (string, string) {
			testenv.Write(tr.T, tr.sender, "conf/keys.txt", "\n"+token)
			return "`conf/keys.txt`, line 2: github-token", "conf"
		},
		"UTF-16 work": func(tr *travelRepos) (string, string) {
			utf16 := "\xff\xfe" + strings.Join(strings.Split(token, ""), "\x00") + "\x00"
			testenv.Write(tr.T, tr.sender, "keys.txt", utf16)
			return "`keys.txt`", "keys.txt"
		},
		"a file's name": func(tr *travelRepos) (string, string) {
			testenv.Write(tr.T, tr.sender, token, "x")
			return "the name of `[REDACTED:github-token]`", token
		},
		"a committed name": func(tr *travelRepos) (string, string) {
			testenv.Write(tr.T, tr.sender, token, "x")
			tr.git(tr.sender, "add", token)
			tr.git(tr.sender, "commit", "-q", "-m", "Add a file")
			return "the name of `[REDACTED:github-token]` in commit", token
		},
		"staged only": func(tr *travelRepos) (string, string) {
			testenv.Write(tr.T, tr.sender, "b.txt", token)
			tr.git(tr.sender, "add", "b.txt")
			testenv.Write(tr.T, tr.sender, "b.txt", "clean")
			return "`b.txt` as staged", "b.txt"
		},
		"ancestor": func(tr *travelRepos) (string, string) {
			opts := handoff.WriteOptions{Task: "trip", NoRedact: true, Body: strings.NewReader(travelNotes + token)}
			id := got(workspaceAt(tr.sender).Write(tr.Context(), opts)).ID
			return "snapshot " + id + ",", id
		},
		"message": func(tr *travelRepos) (string, string) {
			tr.git(tr.sender, "commit", "-q", "--allow-empty", "-m", "Use "+token)
			hash := tr.git(tr.sender, "rev-parse", "--short=7", "HEAD")
			return "the message of commit " + hash, hash
		},
		"removed by a later commit": func(tr *travelRepos) (string, string) {
			tr.commit(tr.sender, "b.txt", token, ".gitattributes", "* -diff\n")
			hash := tr.git(tr.sender, "rev-parse", "--short=7", "HEAD")
			tr.commit(tr.sender, "b.txt", "clean")
			return "`b.txt` in commit " + hash, "b.txt"
		},
		"added by a merge": func(tr *travelRepos) (string, string) {
			tr.git(tr.sender, "switch", "-q", "-c", "side", "HEAD~")
			tr.commit(tr.sender, "side.txt", "side")
			tr.git(tr.sender, "merge", "-q", "--no-commit", "main")
			tr.commit(tr.sender, "merged.txt", token)
			return "`merged.txt` in commit", "merged.txt"
		},
		"on a branch that the remote has dropped": func(tr *travelRepos) (string, string) {
			tr.commit(tr.sender, "b.txt", token)
			tr.git(tr.sender, "update-ref", "refs/remotes/origin/dropped", "HEAD")
			return "`b.txt` in commit", "b.txt"
		},
	}
	for name, placeToken := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := newTravelRepos(t)
			place, allow := placeToken(tr)
			w := workspaceAt(tr.sender)
			writeNotes(t, w, "trip", travelNotes)
			sendAllowing := func(allowed ...string) error {
				_, err := w.Send(t.Context(), "", handoff.SendOptions{Remote: "origin", AllowSecret: allowed})
				return err
			}

			allRepos := filepath.Dir(tr.origin)
			err := tr.leavingNoTrace(allRepos, func() error { return sendAllowing("a.txt", "") })
			tr.expectCode(err, "secret")

			for _, want := range []string{place, "1 secret:", "--exclude", "--allow-secret"} {
				if !strings.Contains(err.Error(), want) {
					t.Errorf("the message lacks %q:\n%v", want, err)
				}
			}
			_, secretPart, _ := strings.Cut(token, "_")
			if strings.Contains(err.Error(), secretPart) {
				t.Errorf("the message shows the secret:\n%v", err)
			}

			tr.must(sendAllowing(allow))
		})
	}
}

func TestSendJudgesOnlyWhatLeaves(t *testing.T) {
	t.Parallel()
	tr := newTravelRepos(t)

	// The remote has this secret already.
	fixture := travelToken() + strings.Repeat("\nfiller", 20)
	tr.commit(tr.sender, "fixture.txt", fixture)
	tr.git(tr.sender, "push", "-q", "origin", "main")

	// The remote moves on, so its tip says nothing until it is fetched.
	tr.git(tr.receiver, "pull", "-q")
	tr.commit(tr.receiver, "theirs.txt", "theirs")
	tr.git(tr.receiver, "push", "-q")

	// The one new commit only moves the secret. Another secret is in work that stays behind.
	tr.git(tr.sender, "mv", "fixture.txt", "moved.txt")
	tr.commit(tr.sender, "moved.txt", fixture+"\nmore")
	testenv.Write(t, tr.sender, "keys.txt", travelToken()+"\nexcluded")
	testenv.Write(t, tr.sender, ".git/log.jsonl", "the conversation")
	w := workspaceAt(tr.sender)
	got(w.Write(t.Context(), handoff.WriteOptions{
		Body:       strings.NewReader(travelNotes),
		Transcript: filepath.Join(tr.sender, ".git/log.jsonl"),
	}))

	var progress strings.Builder
	opts := handoff.SendOptions{Remote: "origin", Exclude: []string{"keys.txt"}, Progress: &progress}
	shipment := got(w.Send(t.Context(), "", opts))

	if len(shipment.Commits) != 1 || !slices.Equal(shipment.LeftBehind, []string{"keys.txt"}) {
		t.Errorf("got %+v", shipment)
	}
	if !strings.Contains(progress.String(), "Writing objects") {
		t.Errorf("the progress is %q", progress.String())
	}
	objects := tr.git(tr.origin, "cat-file", "--batch-all-objects", "--batch")
	if strings.Contains(objects, "excluded") || strings.Contains(objects, "the conversation") {
		t.Error("the excluded file or the transcript has travelled")
	}
}

func TestSendToEveryPushAddress(t *testing.T) {
	t.Parallel()
	tr := newTravelRepos(t)
	empty := filepath.Join(t.TempDir(), "empty.git")
	tr.git(tr.sender, "init", "-q", "--bare", empty)
	tr.git(tr.sender, "remote", "set-url", "--push", "--add", "origin", tr.origin)
	tr.git(tr.sender, "remote", "set-url", "--push", "--add", "origin", empty)
	tr.handOff(tr.sender)

	shipment := tr.sendToOrigin(tr.sender, "")

	// The empty repository lacks both commits of the history.
	if len(shipment.Commits) != 2 || len(shipment.URLs) != 2 {
		t.Errorf("got %+v", shipment)
	}
	if tr.git(tr.origin, "rev-parse", shipment.GitRef) != tr.git(empty, "rev-parse", shipment.GitRef) {
		t.Error("the two addresses have different commits")
	}
}

func TestSendLeavesNoTemporaryFiles(t *testing.T) {
	tr := newTravelRepos(t)
	tr.handOff(tr.sender)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)

	tr.receive(tr.sendToFile(tr.sender, ""), "")

	if left := got(os.ReadDir(temp)); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestSendIntoAMissingFolderNamesTheRemedy(t *testing.T) {
	t.Parallel()
	w := workspaceAt(newTravelRepos(t).sender)
	writeNotes(t, w, "trip", travelNotes)

	_, err := w.Send(t.Context(), "", handoff.SendOptions{Output: "missing/out.bundle"})

	if err == nil || !strings.Contains(err.Error(), "make that folder") {
		t.Errorf("got %v", err)
	}
}
