package transfer

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// refuseSecrets fails if the caller has not allowed one of the secrets that are about to leave. It names
// the files in commits that could not be searched.
func (p *packer) refuseSecrets(leaks []leak) error {
	var refused, unsearched []string
	allowed := 0
	for _, leak := range leaks {
		switch {
		case leak.Kind == kindUnsearchable:
			place, _ := secrets.Redact(p.placeOf(leak))
			unsearched = append(unsearched, place)
		case slices.ContainsFunc(p.options.AllowSecret, func(name string) bool { return p.allows(name, leak) }):
			allowed++
		default:
			refused = append(refused, p.describe(leak))
		}
	}

	if len(unsearched) > 0 {
		p.site.Warnings.Add(codes.Unsearched,
			"these files leave with their commits, though they are compressed or databases, "+
				"and cannot be searched for secrets: %s", message.Joined(unsearched, ", "))
	}
	if allowed > 0 {
		p.site.Warnings.Add(codes.SecretAllowed, "--allow-secret lets %s through", message.Count(allowed, "secret"))
	}
	if len(refused) == 0 {
		return nil
	}
	return message.Refused(codes.Secret, "it holds %s:%s",
		message.Count(len(refused), "secret"), message.Indented(refused)).
		WithRemedy("--exclude PATH leaves an uncommitted file behind. --allow-secret PATH lets a test fixture " +
			"through, and also takes a snapshot's id or, for its message, a commit's hash. " +
			"Take a real secret out of the notes or the commits, and write a new handoff.")
}

// findLeaks gives the leaks in members, too, paths from the own repository's top.
func (p *packer) findLeaks(ctx context.Context, commits []codeCommit) ([]leak, error) {
	leaks, err := p.scratch.FindLeaks(ctx, p.payload, commits)
	if err != nil {
		return nil, err
	}
	for _, member := range p.members {
		found, err := member.scratch.FindLeaksInCommits(ctx, member.history.Commits)
		if err != nil {
			return nil, err
		}
		for _, leak := range found {
			if leak.Path != "" {
				leak.Path = path.Join(string(p.payload.Folder), member.path, leak.Path)
			}
			leaks = append(leaks, leak)
		}
	}
	return leaks, nil
}

// allowsFile reports whether AllowSecret names a file of the work.
func (p *packer) allowsFile(f changes.File) bool {
	place := leak{Path: path.Join(string(p.payload.Folder), f.Name())}
	return slices.ContainsFunc(p.options.AllowSecret, func(name string) bool { return p.allows(name, place) })
}

// allows reports whether a value of AllowSecret covers a leak. A path counts from the
// folder that the user is in, or from the workspace's top.
func (p *packer) allows(name string, leak leak) bool {
	switch {
	case name == "":
		return false
	case leak.Snapshot != "":
		return store.IDOf(name) == leak.Snapshot
	case leak.Path == "":
		return len(name) >= len(git.Short(leak.Commit)) && strings.HasPrefix(leak.Commit, name)
	}

	location := p.site.Location
	leaking, _ := location.Relative(p.fullPath(leak))
	for _, allowed := range workspace.Readings(location, []string{leaking}, name) {
		if below, err := filepath.Rel(location.Join(allowed), p.fullPath(leak)); err == nil && filepath.IsLocal(below) {
			return true
		}
	}
	return false
}

func (p *packer) fullPath(leak leak) string {
	return filepath.Join(p.site.Checkout.Top(), leak.Path)
}

// describe says where a leak is, without the secret, which may be in a file's name.
func (p *packer) describe(leak leak) string {
	place, _ := secrets.Redact(p.placeOf(leak))
	if leak.Kind == secrets.KindKeyFile {
		return place + ": a file of keys"
	}
	if leak.Line == 0 {
		return fmt.Sprintf("the name of %s: %s", place, leak.Kind)
	}
	return fmt.Sprintf("%s, line %d: %s", place, leak.Line, leak.Kind)
}

func (p *packer) placeOf(leak leak) string {
	name, _ := p.site.Location.Relative(p.fullPath(leak))
	switch {
	case leak.Snapshot != "":
		return "snapshot " + leak.Snapshot
	case leak.Path == "":
		return "the message of commit " + git.Short(leak.Commit)
	case leak.Commit != "":
		return message.Code(name) + " in commit " + git.Short(leak.Commit)
	case leak.Staged:
		return message.Code(name) + " as staged"
	}
	return message.Code(name)
}
