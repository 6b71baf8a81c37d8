package transfer

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// newCommit is a commit to make in the user's name.
type newCommit struct {
	tree string
	// parents may hold an empty id, which is left out.
	parents []string
	at      time.Time
	message string
	// isForBranch has it signed, if git is set to sign.
	isForBranch bool
}

// writeCommit writes a commit and returns its id. Unless it is signed, the same arguments give one user the same one.
func (s *scratchRepo) writeCommit(ctx context.Context, c newCommit) (string, error) {
	date := fmt.Sprintf("@%d +0000", max(c.at.Unix(), 0))
	cmd := withEnv(s.command("commit-tree", c.tree), "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	cmd.Stdin = strings.NewReader(c.message)
	for _, parent := range c.parents {
		if parent != "" {
			cmd.Args = append(cmd.Args, "-p", parent)
		}
	}
	isSigned := c.isForBranch && s.settings.Enabled("commit.gpgsign", false)
	if isSigned {
		cmd.Args = append(cmd.Args, "--gpg-sign")
	}

	// An identity that git makes up would name this machine.
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		if isGitExit(withConfig(s.userCommand("var", role+"_IDENT"), "user.useConfigOnly=true").Run(ctx)) {
			cmd = withEnv(cmd, role+"_NAME=handoff", role+"_EMAIL="+git.NoEmail)
		}
	}
	id, err := withConfig(cmd, "i18n.commitEncoding=UTF-8").Output(ctx)
	if isSigned && isGitExit(err) {
		return "", message.Environment(codes.GitUnavailable, "git cannot sign the commit:\n  %s", gitMessage(err)).
			WithRemedy("Unlock your signing key, as for `git commit`.")
	}
	return strings.TrimSpace(id), err
}

// authorOf returns the name and the address that a commit gives for its author, or "" if it names nobody.
func (s *scratchRepo) authorOf(ctx context.Context, commit string) (string, error) {
	const maxLength = 200
	out, err := s.command("rev-list", "--no-walk", "--encoding=UTF-8", "--format=%an <%ae>", commit).Output(ctx)
	_, author, _ := strings.Cut(out, "\n")
	if strings.Contains(author, "<"+git.NoEmail+">") {
		return "", err
	}
	return message.Line(author, maxLength), err
}

// areSame reports whether two revisions stand for one object. One that stands for none is not the same.
func (s *scratchRepo) areSame(ctx context.Context, a, b string) (bool, error) {
	ids, err := outputFields(ctx, s.command("cat-file", "--batch-check=%(objectname)").WithLines([]string{a, b}))
	return len(ids) == 2 && ids[0] == ids[1], err
}

// isAncestor reports whether ancestor is in the history of commit.
func (s *scratchRepo) isAncestor(ctx context.Context, ancestor, commit string) (bool, error) {
	return s.command("merge-base", "--is-ancestor", ancestor, commit).Ask(ctx)
}
