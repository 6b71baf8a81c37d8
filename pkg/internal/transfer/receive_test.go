package transfer

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol/codes"
)

const restoreStep = "handoff restore " + testID

func TestReceivingAddsTheHandoffAndItsCommitsOnce(t *testing.T) {
	c := newClones(t)
	head := c.commit(c.sender, "b.txt", "unpushed\n")
	c.handOff(c.sender, "a.txt", "two\n")
	bundle := c.bundle()

	first := must(c.receive(bundle, ""))
	c.expectList(first.Carried, "a.txt")
	c.expectSteps(first, "git merge --ff-only "+head[:12], restoreStep)
	c.expectList([]string{c.git(c.receiver, "rev-parse", string(git.KeptReceived)+testID)}, head)
	if c.git(c.receiver, "status", "--porcelain") != "" {
		t.Error("the working tree has changed")
	}
	if strings.Contains(c.git(c.receiver, "cat-file", "--batch-all-objects", "--batch"), "handoff_bundle") {
		t.Error("the payload has entered the repository")
	}

	again := must(c.receive(bundle, ""))
	if first.NewCommits != 1 || first.AlreadyHere || !again.AlreadyHere {
		t.Errorf("got %+v, and then %+v", first, again)
	}
}

func TestTheNextStepsLoseNothing(t *testing.T) {
	c := newClones(t)
	head := c.commit(c.sender, "b.txt", "unpushed\n")
	c.handOff(c.sender, "a.txt", "two\n")
	bundle := c.bundle()
	spareBranch := "git switch -c handoff-" + testID + " " + head[:12]

	c.commit(c.receiver, "c.txt", "main has gone another way\n")
	c.expectSteps(must(c.receive(bundle, "")), spareBranch, restoreStep)

	testenv.Write(t, c.receiver, "a.txt", "in the way\n", "other.txt", "not in the way\n")
	stash := "git stash push --include-untracked --message 'Before the handoff " + testID + "'" +
		" -- ':(top,literal)a.txt'"
	c.expectSteps(must(c.receive(bundle, "")), stash, spareBranch, restoreStep)

	// A later commit fits as long as it leaves the work's files alone.
	c.git(c.receiver, "reset", "-q", "--hard", head)
	c.commit(c.receiver, "c.txt", "later\n")
	c.expectSteps(must(c.receive(bundle, "")), restoreStep)
	c.commit(c.receiver, "a.txt", "later\n")
	c.expectSteps(must(c.receive(bundle, "")), spareBranch, restoreStep)
}

func TestALaterCommitOfAMemberFitsIfItChangesOnlyANamesakeOfTheWork(t *testing.T) {
	c := newClones(t)
	c.addMember()
	c.handOff(c.sender, "a.txt", "two\n")
	c.git(c.receiver, "clone", "-q", filepath.Join(c.sender, "lib"), "lib")
	c.commit(filepath.Join(c.receiver, "lib"), "a.txt", "another file\n")

	c.expectSteps(must(c.receive(c.bundle(), "")), restoreStep)
}

func TestAMissingMemberIsMadeAndThenFilled(t *testing.T) {
	c := newClones(t)
	c.addMember()
	head := c.git(filepath.Join(c.sender, "lib"), "rev-parse", "HEAD")
	c.handOff(c.sender)
	bundle := c.bundle()

	c.expectSteps(must(c.receive(bundle, "")),
		"git init -- lib", shellLine("handoff", "receive", bundle), "git switch -c main "+head, restoreStep)

	c.git(c.receiver, "init", "-q", "lib")
	if received := must(c.receive(bundle, "")); received.NewCommits != 1 {
		t.Errorf("got %+v", received)
	}
	c.git(filepath.Join(c.receiver, "lib"), "switch", "-q", "-c", "main", head)
}

func TestAnArrivalWhoseIDIsTakenGetsTheNext(t *testing.T) {
	c := newClones(t)
	c.handOff(c.sender)
	c.handOff(c.receiver)
	must(c.send(c.sender, SendOptions{Remote: "origin"}))

	c.expectList([]string{must(c.receive(testID[:6], "origin")).Snapshot.ID}, testID+"-2")
	c.expectWarning(codes.IDChanged)
}

func TestWhatCannotBeReceivedAddsNothing(t *testing.T) {
	c := newClones(t)
	c.commit(c.sender, "b.txt", "not fetched\n")
	c.git(c.sender, "push", "-q", "origin", "main")
	c.handOff(c.sender)
	bundle := c.bundle()
	whole := must(os.ReadFile(bundle))
	mustDo(os.WriteFile(bundle+".cut", whole[:len(whole)-1], 0o600))

	for from, code := range map[string]codes.Code{
		bundle:          codes.BaseMissing,
		bundle + ".cut": codes.BundleDamaged,
		"a.txt":         codes.BundleForeign,
		".git":          codes.Usage,
		"missing":       codes.NotFound,
	} {
		_, err := c.receive(from, "")
		expectCode(t, err, code)
	}
	_, err := c.receive("", "origin")
	expectCode(t, err, codes.NoHandoff)

	if c.open(c.receiver).Store.Catalog.Find(testID) != nil {
		t.Error("the handoff was added")
	}
}

// TestAReleasedBundleIsPackedAgainAsItWas pins the stored format, and that a payload alone decides its tree.
func TestAReleasedBundleIsPackedAgainAsItWas(t *testing.T) {
	for _, name := range []string{"release-1/travel/v1.bundle", "release-2/travel/v2.bundle"} {
		s := scratchOver(t, testenv.Repo(t))
		bundle := must(os.ReadFile("../../../testdata/" + name))
		offer := must(s.importBundle(t.Context(), bytes.NewReader(bundle)))

		commit := must(must(readPayload(t.Context(), s, offer)).commit(t.Context(), s))
		if !must(s.areSame(t.Context(), commit+"^{tree}", offer.commit+"^{tree}")) {
			t.Errorf("%s has the commit %s, and gives %s", name, offer.commit, commit)
		}
	}
}
