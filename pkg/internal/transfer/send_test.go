package transfer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// gzipStart is how a compressed file begins.
const gzipStart = "\x1f\x8b\x08\x00\x00\x00"

func TestEachWayOutAccountsForWhatStays(t *testing.T) {
	c := newClones(t)
	c.addMember()
	c.handOff(c.sender, "a.txt", "two\n", "private.txt", "mine\n", "logs.gz", gzipStart)
	exclude := []string{"private.txt"}

	toFile := must(c.send(c.sender, SendOptions{Output: filepath.Join(t.TempDir(), "h"), Exclude: exclude}))
	c.expectList(toFile.Carried, "a.txt", "lib/l.txt")
	c.expectList(toFile.LeftBehind, "logs.gz", "private.txt")
	c.expectWarning(codes.UnsearchableLeftBehind)

	toRemote := must(c.send(c.sender, SendOptions{Remote: "origin", Exclude: exclude}))
	c.expectList(toRemote.Carried, "a.txt")
	c.expectList(toRemote.LeftBehind, "lib/l.txt", "logs.gz", "private.txt")
	c.expectWarning(codes.MemberLeftBehind)
	c.expectList(must(c.receive("", "origin")).LeftBehind, toRemote.LeftBehind...)

	toBranch := must(c.send(c.sender, SendOptions{Remote: "origin", Branch: "b", Exclude: exclude}))
	c.expectList(toBranch.Carried, "a.txt")
	c.expectList(toBranch.LeftBehind, "lib", "lib/l.txt", "logs.gz", "private.txt")
	c.expectIn(fmt.Sprint(c.warnings.List()), "cannot hold the work of `lib`, `lib/l.txt`,")
	c.expectIn(c.git(c.origin, "log", "-1", "b"), "`private.txt`: the sender left it out")

	exported := must(c.export(SendOptions{Exclude: exclude}))
	c.expectList(exported.Carried, "a.txt", "lib/l.txt")
	c.expectList(exported.LeftBehind, "logs.gz", "private.txt")

	if strings.Contains(c.git(c.origin, "cat-file", "--batch-all-objects", "--batch"), "mine\n") {
		t.Error("the excluded file has travelled")
	}
}

func TestAnIgnoredMemberStaysWithTheNamesOfItsFiles(t *testing.T) {
	c := newClones(t)
	c.addMember()
	c.handOff(c.sender, "a.txt", "two\n")
	testenv.Write(t, c.sender, ".git/info/exclude", "lib/\n")

	exported := must(c.export(SendOptions{AsSaved: true, Exclude: []string{"lib/l.txt"}}))
	c.expectList(exported.LeftBehind, "lib")
	c.expectWarning(codes.MemberLeftBehind)

	named := must(c.export(SendOptions{AsSaved: true, Members: []string{"lib"}}))
	c.expectList(named.Carried, "a.txt", "lib/l.txt")
}

func TestOptionsThatNameNothingAreRefused(t *testing.T) {
	c := newClones(t)
	c.handOff(c.sender, "a.txt", "two\n")

	for code, options := range map[codes.Code][]SendOptions{
		codes.NotFound:      {{Remote: "origin", Exclude: []string{"x"}}, {Remote: "origin", Members: []string{"x"}}},
		codes.RemoteUnknown: {{Remote: "other"}},
		codes.Usage:         {{Remote: "origin", Branch: "-f"}, {Remote: "origin", Branch: "a..b"}},
		codes.OutputExists:  {{Output: "a.txt"}, {Output: ".git"}},
		codes.IO:            {{Output: "missing/h.bundle"}},
	} {
		for _, o := range options {
			_, err := c.send(c.sender, o)
			expectCode(t, err, code)
		}
	}
}

func TestADivergedHandoffLeavesOnlyAsSaved(t *testing.T) {
	c := newClones(t)
	c.handOff(c.sender, "new.txt", "new\n")
	testenv.Write(t, c.sender, ".git/info/exclude", "new.txt\n")

	_, err := c.send(c.sender, SendOptions{Remote: "origin"})
	expectCode(t, err, codes.HandoffOutdated)

	c.expectList(must(c.send(c.sender, SendOptions{Remote: "origin", AsSaved: true})).Carried, "new.txt")
	c.expectWarning(codes.HandoffOutdated)
}

func TestASecretRefusesASendUntilItsPlaceIsAllowed(t *testing.T) {
	c := newClones(t)
	c.commit(c.sender, "old.txt", token())
	c.git(c.sender, "push", "-q", "origin", "main")
	c.commit(c.sender, "old.txt", token()+"\nis on the remote already\n")
	added := git.Short(c.commit(c.sender, "added.txt", "\n"+token(), "logs.gz", gzipStart))
	c.git(c.sender, "commit", "-q", "--allow-empty", "-m", "Use "+token())
	said := c.git(c.sender, "rev-parse", "--short=7", "HEAD")
	c.handOff(c.sender, "conf/work.txt", token())

	_, err := c.send(c.sender, SendOptions{Remote: "origin"})
	expectCode(t, err, codes.Secret)
	c.expectIn(fmt.Sprint(err), "3 secrets", "`conf/work.txt`, line 1", "the message of commit "+said,
		"`added.txt` in commit "+added+", line 2")
	c.expectWarning(codes.Unsearched)
	if strings.Contains(fmt.Sprint(err), token()) || c.git(c.origin, "for-each-ref", sentRefs) != "" {
		t.Errorf("the secret has left, or is shown: %v", err)
	}

	must(c.send(c.sender, SendOptions{Remote: "origin", AllowSecret: []string{"conf", "added.txt", said}}))
	c.expectWarning(codes.SecretAllowed)
}

func TestTheContentBehindAnLFSPointerIsSearchedAndNamed(t *testing.T) {
	c := newClones(t)
	content := "\n\n" + token()
	sum := fsutil.Sum([]byte(content))
	testenv.Write(t, c.sender, ".git/lfs/objects/"+sum[:2]+"/"+sum[2:4]+"/"+sum, content)
	c.commit(c.sender, "large.txt", string(git.LFSPointer(sum, int64(len(content)))))
	c.handOff(c.sender)
	output := filepath.Join(t.TempDir(), "h.bundle")

	_, err := c.send(c.sender, SendOptions{Output: output})
	c.expectIn(fmt.Sprint(err), "`large.txt` in commit", "line 3")

	must(c.send(c.sender, SendOptions{Output: output, AllowSecret: []string{"large.txt"}}))
	c.expectWarning(codes.LFSLeftBehind)
}

func TestTheHashOfASecretThatStaysIsNotSent(t *testing.T) {
	c := newClones(t)
	c.handOff(c.sender, "keys.txt", token(), "plain.txt", "plain\n")

	must(c.send(c.sender, SendOptions{Remote: "origin", Exclude: []string{"keys.txt", "plain.txt"}}))

	state := c.git(c.origin, "show", refOf(testID)+":"+stateFile)
	c.expectIn(state, "keys.txt", fsutil.Sum([]byte("plain\n")))
	if strings.Contains(state, fsutil.Sum([]byte(token()))) {
		t.Errorf("the state is %s", state)
	}
}

func TestABranchHoldsTheWorkAsGitWouldStoreIt(t *testing.T) {
	c := newClones(t)
	head := c.commit(c.sender, "gone.txt", "gone\n")
	mustDo(os.Remove(filepath.Join(c.sender, "gone.txt")))
	c.handOff(c.sender, ".gitattributes", "*.bat eol=crlf\n", "make.bat", "1\r\n2\r\n")
	status := c.git(c.sender, "status", "--porcelain")

	sent := must(c.send(c.sender, SendOptions{Remote: "origin", Branch: "b"}))

	notes := protocol.StoreDir + "/" + testID + ".md"
	c.expectList(strings.Fields(c.git(c.origin, "diff", "--name-status", head, "b", "--", ":!.agent")),
		"A", ".gitattributes", "D", "gone.txt", "A", "make.bat")
	c.expectIn(c.git(c.origin, "show", "b:make.bat"), "1\n2")
	c.expectIn(c.git(c.origin, "show", "b:"+notes), "Edit a.txt")
	c.expectIn(sent.Prompt, notes)
	if c.git(c.sender, "status", "--porcelain") != status {
		t.Error("the sender's index or files have changed")
	}

	if !must(c.send(c.sender, SendOptions{Remote: "origin", Branch: "b"})).AlreadySent {
		t.Error("the same handoff gave another commit")
	}
	_, err := c.send(c.sender, SendOptions{Remote: "origin", Branch: "main"})
	expectCode(t, err, codes.BranchExists)
}

func TestTheSecondSenderOfAnIDGetsTheNext(t *testing.T) {
	c := newClones(t)
	c.handOff(c.sender, "a.txt", "first\n")
	c.handOff(c.receiver, "a.txt", "second\n")
	must(c.send(c.sender, SendOptions{Remote: "origin"}))

	c.expectIn(must(c.send(c.receiver, SendOptions{Remote: "origin"})).Command, testID+"-2")
	c.expectWarning(codes.IDChanged)

	offers := must(Offers(t.Context(), c.open(c.sender), "origin", nil))
	c.expectList(lists.Map(offers, func(o Offer) string { return o.ID + o.Problem }), testID+"-2", testID)

	// The first sender's own id is not taken from it, even for other files.
	_, err := c.send(c.sender, SendOptions{Remote: "origin", Exclude: []string{"a.txt"}})
	expectCode(t, err, codes.IDTaken)
}

func TestWithdrawRemovesOnlyWhatThisCloneSent(t *testing.T) {
	c := newClones(t)
	c.handOff(c.sender, "a.txt", "two\n")
	withdraw := func(dir string) error {
		_, err := Withdraw(t.Context(), c.open(dir), testID, "origin")
		return err
	}
	expectCode(t, withdraw(c.sender), codes.NotFound)

	must(c.send(c.sender, SendOptions{Remote: "origin"}))
	must(c.send(c.sender, SendOptions{Remote: "origin", Branch: "kept"}))
	expectCode(t, withdraw(c.receiver), codes.IDTaken)

	c.git(c.origin, "update-ref", "refs/heads/kept", "main")
	expectCode(t, withdraw(c.sender), codes.BranchExists)
	c.expectList(strings.Fields(c.git(c.origin, "for-each-ref", "--format=%(refname:short)")), "kept", "main")
}
