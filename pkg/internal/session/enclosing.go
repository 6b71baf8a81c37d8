package session

import (
	"context"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/protocol/codes"
)

// OpenReading is [Open] for a call that only reads, or restores. Inside a member that has no
// live handoff of its own, it opens the enclosing workspace, if a live handoff there records
// this member.
func OpenReading(ctx context.Context, config Config) (*Session, error) {
	s, err := Open(ctx, config)
	if err != nil {
		return nil, err
	}
	if outer := s.openEnclosing(ctx); outer != nil {
		s.Close()
		return outer, nil
	}
	return s, nil
}

// openEnclosing returns nil if the session is to stay where it is.
func (s *Session) openEnclosing(ctx context.Context) *Session {
	roots := s.Location.Enclosing()
	if len(roots) == 0 || s.Catalog.HasLive() {
		return nil
	}

	for _, root := range roots {
		outer, err := Open(ctx, s.at(root).withoutStatus())
		if err != nil {
			continue
		}
		if member, _ := outer.Location.Relative(s.Location.Root); outer.Catalog.RecordsMember(member) {
			outer.Warnings.Add(codes.EnclosingWorkspace,
				"%s has no live handoff of its own, so the workspace around it, %s, is used", prose.Code(member), root).
				WithRemedy("write and finish its handoffs from there")
			return outer
		}
		outer.Close()
	}
	return nil
}
