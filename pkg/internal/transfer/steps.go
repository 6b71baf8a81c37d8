package transfer

import (
	"context"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol/codes"
)

// planNextSteps words the commands that bring the working tree to the handoff's
// commit and put its work in place. Receiving runs none of them.
func (r *receiving) planNextSteps(ctx context.Context) error {
	own := r.target.Checkout.Survey(ctx).Own
	if own.Err != nil {
		return own.Err
	}
	gitCommands, err := r.scratch.CheckoutCommands(ctx, r.payload, r.senderBranch(), own.State)
	if err != nil {
		return err
	}
	if gitCommands, err = r.withStash(ctx, own, r.payload.Base, gitCommands); err != nil {
		return err
	}

	r.Work = sortWork(r.target.Store.Catalog.State(r.Snapshot.ID, r.Snapshot.Meta))
	if len(r.LeftBehind) > 0 {
		r.target.Warnings.Add(codes.WorkUnsaved,
			"restore and pickup will report what the sender left behind, until it is copied by hand: %s",
			message.Codes(r.LeftBehind))
	}

	for _, args := range gitCommands {
		r.Steps = append(r.Steps, r.gitLine(".", args...))
	}
	where := folderFlag(r.Workspace)
	inMembers, err := r.memberSteps(ctx, shellLine("handoff", slices.Concat(where, []string{"receive"}, r.again)))
	if err != nil {
		return err
	}
	r.Steps = append(r.Steps, inMembers...)
	if len(r.Carried) > 0 {
		r.Steps = append(r.Steps, shellLine("handoff", slices.Concat(where, []string{"restore", r.Snapshot.ID})))
	}
	return nil
}

// gitLine returns the shell line that runs git in a folder of the workspace, wherever the user is.
func (r *receiving) gitLine(folder string, args ...string) string {
	where := []string{"-C", r.target.Location.Join(folder)}
	if folder == "." && len(r.members) == 0 {
		where = folderFlag(r.Workspace)
	}
	return shellLine("git", slices.Concat(where, args))
}

func (r *receiving) senderBranch() string {
	if state := r.payload.State; state != nil && state.Git != nil {
		return state.Git.Branch
	}
	if recorded := r.Snapshot.Meta.Git; recorded != nil {
		return recorded.Branch
	}
	return ""
}

// folderFlag returns the arguments that make git or handoff act in a workspace, or
// none if a command that is run in the current folder does so anyway.
func folderFlag(root string) []string {
	if here, err := workspace.Find(workspace.Search{}); err == nil && here.Root == root {
		return nil
	}
	return []string{"-C", root}
}

func shellLine(program string, args []string) string {
	words := []string{program}
	for _, arg := range args {
		words = append(words, message.Arg(arg))
	}
	return strings.Join(words, " ")
}
