package handoff_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestReceivePrintsAGitStepThatWorks(t *testing.T) {
	// Before each case, the sender is on topic, one commit ahead of main, and the receiver is on main.
	fetchTopic := func(tr *travelRepos) { tr.git(tr.receiver, "fetch", "-q", tr.sender, "topic:topic") }
	switchToTopic := func(tr *travelRepos) {
		fetchTopic(tr)
		tr.git(tr.receiver, "switch", "-q", "topic")
	}

	cases := map[string]struct {
		arrange func(tr *travelRepos)
		// want has ID for the handoff's id, and BASE for its commit.
		want []string
	}{
		"missing": {
			arrange: func(*travelRepos) {},
			want:    []string{"switch -c topic BASE"},
		},
		"behind": {
			arrange: func(tr *travelRepos) { tr.git(tr.receiver, "switch", "-qc", "topic") },
			want:    []string{"merge --ff-only BASE"},
		},
		"behind elsewhere": {
			arrange: func(tr *travelRepos) { tr.git(tr.receiver, "branch", "topic") },
			want:    []string{"switch topic", "merge --ff-only BASE"},
		},
		"not checked out": {
			arrange: fetchTopic,
			want:    []string{"switch topic"},
		},
		"already there": {
			arrange: switchToTopic,
		},
		"ahead": {
			arrange: func(tr *travelRepos) {
				switchToTopic(tr)
				tr.commit(tr.receiver, "other.txt", "later")
			},
		},
		"ahead in the work": {
			arrange: func(tr *travelRepos) {
				switchToTopic(tr)
				tr.commit(tr.receiver, "a.txt", "later")
			},
			want: []string{"switch -c handoff-ID BASE"},
		},
		"diverged": {
			arrange: func(tr *travelRepos) {
				tr.git(tr.receiver, "switch", "-qc", "topic")
				tr.commit(tr.receiver, "x", "x")
			},
			want: []string{"switch -c handoff-ID BASE"},
		},
		"detached here": {
			arrange: func(tr *travelRepos) { tr.git(tr.receiver, "switch", "-q", "--detach") },
			want:    []string{"switch -c topic BASE"},
		},
		"detached there": {
			arrange: func(tr *travelRepos) { tr.git(tr.sender, "switch", "-q", "--detach") },
			want:    []string{"switch --detach BASE"},
		},
		"name in the way": {
			arrange: func(tr *travelRepos) { tr.git(tr.receiver, "branch", "topic/x") },
			want:    []string{"switch -c handoff-ID BASE"},
		},
		"in a worktree": {
			arrange: func(tr *travelRepos) { tr.git(tr.receiver, "worktree", "add", "-qb", "topic", tr.receiver+"2") },
			want:    []string{"switch -c handoff-ID BASE"},
		},
		"like an option": {
			arrange: func(tr *travelRepos) {
				tr.git(tr.sender, "update-ref", "refs/heads/--force", "HEAD")
				tr.git(tr.sender, "symbolic-ref", "HEAD", "refs/heads/--force")
			},
			want: []string{"switch -c handoff-ID BASE"},
		},
		"a new repository": {
			arrange: func(tr *travelRepos) {
				tr.receiver = testenv.Repo(tr.T)
				tr.git(tr.sender, "branch", "-M", "main")
				tr.git(tr.sender, "remote", "remove", "origin")
			},
			want: []string{"switch -c main BASE"},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := newTravelRepos(t)
			tr.git(tr.sender, "switch", "-qc", "topic")
			tr.commit(tr.sender, "a.txt", "unpushed")
			c.arrange(tr)
			id := tr.handOff(tr.sender)

			received := tr.receive(tr.sendToFile(tr.sender, id), "")

			if !slices.Equal(tr.gitSteps(received, id), c.want) {
				t.Errorf("the steps are %q, want %q", received.Steps, c.want)
			}
			tr.followSteps(received)
		})
	}
}

// gitSteps returns the steps before the last one, which restores the work. It takes out
// "git -C FOLDER", and puts ID for the handoff's id and BASE for the sender's commit.
func (tr *travelRepos) gitSteps(received *handoff.Received, id string) []string {
	gitInFolder := regexp.MustCompile(`git -C (['"].*?here['"]|\S+) `)
	base := tr.git(tr.sender, "rev-parse", "HEAD")[:12]
	placeholders := strings.NewReplacer(id, "ID", base, "BASE")

	var steps []string
	for _, step := range received.Steps[:len(received.Steps)-1] {
		steps = append(steps, placeholders.Replace(gitInFolder.ReplaceAllString(step, "")))
	}
	return steps
}
