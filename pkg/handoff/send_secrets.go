package handoff

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/travel"
)

// refuseSecrets fails if anything that is about to leave holds a secret that
// the caller has not allowed.
func (s *sending) refuseSecrets() error {
	leaks, err := s.dock.FindLeaks(s.ctx, s.parcel, s.history.Commits)
	if err != nil {
		return err
	}
	var places []string
	for _, leak := range leaks {
		if !slices.ContainsFunc(s.AllowSecret, func(name string) bool { return s.allows(name, leak) }) {
			place, _ := secrets.Redact(s.placeOf(leak))
			if leak.Line == 0 {
				places = append(places, fmt.Sprintf("the name of %s: %s", place, leak.Kind))
			} else {
				places = append(places, fmt.Sprintf("%s, line %d: %s", place, leak.Line, leak.Kind))
			}
		}
	}
	if len(leaks) > len(places) {
		s.warn("secret-allowed", "", "--allow-secret lets %s through", prose.Count(len(leaks)-len(places), "secret"))
	}
	if len(places) == 0 {
		return nil
	}
	return fail(Refused, "secret", "nothing was sent, because of %s:%s\n"+
		"--exclude PATH leaves an uncommitted file behind. --allow-secret PATH lets a test fixture through, and also takes a snapshot's id or, for its message, a commit's hash. "+
		"Take a real secret out of the notes or the commits, and write a new handoff.", prose.Count(len(places), "secret"), indented(places))
}

// allows reports whether a value of AllowSecret covers a leak. A path counts
// from the folder that the user is in, or from the workspace's top.
func (s *sending) allows(name string, leak travel.Leak) bool {
	switch {
	case name == "":
		return false
	case leak.Snapshot != "":
		return idOf(name) == leak.Snapshot
	case leak.Path == "":
		return len(name) >= len(git.Short(leak.Commit)) && strings.HasPrefix(leak.Commit, name)
	}
	return slices.ContainsFunc([]string{s.unlinked(s.Path(name)), filepath.Join(s.root, name)}, func(allowed string) bool {
		rel, err := filepath.Rel(allowed, filepath.Join(s.repo.Top, leak.Path))
		return err == nil && filepath.IsLocal(rel)
	})
}

func (s *sending) placeOf(leak travel.Leak) string {
	path, _ := s.relative(filepath.Join(s.repo.Top, leak.Path))
	switch {
	case leak.Snapshot != "":
		return "snapshot " + leak.Snapshot
	case leak.Path == "":
		return "the message of commit " + git.Short(leak.Commit)
	case leak.Commit != "":
		return prose.Code(path) + " in commit " + git.Short(leak.Commit)
	case leak.Staged:
		return prose.Code(path) + " as staged"
	}
	return prose.Code(path)
}
