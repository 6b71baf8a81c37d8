package handoff_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

const sharedID = "260309-1642-trip"

// writeByHand puts a snapshot with a chosen id into a workspace. The parent may be empty.
func writeByHand(t *testing.T, dir, id, parent, body string) {
	frontmatter := "---\nhandoff_version: 1\ncreated: 2026-03-09T16:42:00Z\nsnapshot: " + id + ".md\n" +
		"workspace: /" + filepath.Base(dir) + "\nsource_agent: pi\ntask: trip\n"
	if parent != "" {
		frontmatter += "parent: " + parent + "\n"
	}
	testenv.Write(t, dir, ".agent/handoff/"+id+".md", frontmatter+"---\n"+body, ".agent/handoff/.gitignore", "*\n")
}

func TestTwoSendersWithOneID(t *testing.T) {
	t.Parallel()
	tr := newTravelRepos(t)
	writeByHand(t, tr.sender, sharedID, "", "## Goal\nNorth.\n\n## Constraints\n- Keep to the coast\n")
	writeByHand(t, tr.receiver, sharedID, "", "## Goal\nSouth.\n\n## Constraints\n- Keep inland\n")
	second := workspaceAt(tr.receiver)

	// The first sender pushes while the second is being asked.
	sent := got(second.Send(t.Context(), sharedID, handoff.SendOptions{
		Remote: "origin",
		Confirm: func(*handoff.Shipment) error {
			tr.sendToOrigin(tr.sender, sharedID)
			return nil
		},
	}))
	if again := tr.sendToOrigin(tr.receiver, sharedID); sent.ID != sharedID+"-2" || !again.AlreadySent {
		t.Fatalf("sent as %s, and then %+v", sent.ID, again)
	}
	if own := tr.receive(sent.ID, "origin"); own.ID != sharedID {
		t.Errorf("the sender's own came back as %s", own.ID)
	}

	// A later handoff of the first sender inherits from that sender's, whatever it is called here.
	const later = "260309-1642-walk"
	writeByHand(t, tr.sender, later, sharedID, "## Goal\nWalk.\n")
	tr.sendToOrigin(tr.sender, later)
	tr.receive(later, "origin")
	constraints := pickUp(t, second, later).Inherited.Constraints
	if len(constraints) != 1 || constraints[0].Text != "Keep to the coast" {
		t.Errorf("it inherits %+v", constraints)
	}
	if !strings.Contains(testenv.Read(t, tr.receiver, ".agent/handoff/"+sharedID+".md"), "South") {
		t.Error("the receiver's own snapshot was replaced")
	}

	// A withdrawal takes back one's own, and never the other's.
	got(second.Withdraw(t.Context(), sharedID, "origin"))
	_, err := second.Withdraw(t.Context(), sharedID, "origin")
	tr.expectCode(err, "id-taken")
	refs := tr.git(tr.origin, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/handoff")
	if refs != sharedID+"\n"+later {
		t.Errorf("the remote has %q", refs)
	}
}

func TestOnesOwnHandoffComesBack(t *testing.T) {
	for name, commits := range map[string]bool{"with commits": true, "with only edits": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := newTravelRepos(t)
			first := tr.handOff(tr.sender)
			tr.sendToOrigin(tr.sender, "")
			tr.followSteps(tr.receive("", "origin"))

			tr.must(os.Remove(filepath.Join(tr.receiver, "empty")))
			if commits {
				tr.commit(tr.receiver, "a.txt", "finished\n")
			}
			testenv.Write(t, tr.receiver, "-dash", "further")
			options := handoff.WriteOptions{Body: strings.NewReader(travelNotes), Task: "back", Parent: first}
			got(workspaceAt(tr.receiver).Write(t.Context(), options))
			back := tr.sendToOrigin(tr.receiver, "")

			// What the first sender has begun meanwhile is in nobody's way.
			testenv.Write(t, tr.sender, "other.txt", "other")
			testenv.Write(t, tr.receiver, "other.txt", "other")
			tr.sender, tr.receiver = tr.receiver, tr.sender
			tr.followSteps(tr.receive(back.ID, "origin"))
			tr.expectSameFiles()
		})
	}
}

func TestTheStepsKeepAnIgnoredFile(t *testing.T) {
	t.Parallel()
	tr := newTravelRepos(t)
	tr.commit(tr.sender, "local.conf", "theirs\n")
	testenv.Write(t, tr.receiver, ".git/info/exclude", "local.conf\n", "local.conf", "mine\n")

	tr.followSteps(tr.receive(tr.sendToFile(tr.sender, tr.handOff(tr.sender)), ""))
	if kept := tr.git(tr.receiver, "show", "stash^3:local.conf"); kept != "mine" {
		t.Errorf("the stash holds %q", kept)
	}
}

func TestAStalledTransferEndsAndLeavesNoProcess(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it looks for the process in /proc")
	}
	tr := newTravelRepos(t)
	tr.handOff(tr.sender)
	pidFile := filepath.Join(t.TempDir(), "pid")
	tr.git(tr.sender, "config", "remote.origin.receivepack", "sleep 600 & echo $! >"+pidFile+"; wait; :")
	t.Setenv("HANDOFF_GIT_TIMEOUT", "2s")

	_, err := workspaceAt(tr.sender).Send(t.Context(), "", handoff.SendOptions{Remote: "origin"})
	tr.expectCode(err, "remote-failed")
	if !strings.Contains(err.Error(), "no progress for 2s") {
		t.Error(err)
	}

	// A process that has ended has no command line, even while nobody has collected it.
	pid := strings.TrimSpace(string(got(os.ReadFile(pidFile))))
	if line, _ := os.ReadFile("/proc/" + pid + "/cmdline"); strings.HasPrefix(string(line), "sleep") {
		t.Error("the remote's process is still there")
	}
}
