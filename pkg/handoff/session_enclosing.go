package handoff

import (
	"context"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// openReading is [openSession] for a call that only reads, or restores. Inside a member that has no
// live handoff of its own, it opens the enclosing workspace, if a live handoff there records
// this member.
func openReading(ctx context.Context, config sessionConfig) (*session, error) {
	s, err := openSession(ctx, config)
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
func (s *session) openEnclosing(ctx context.Context) *session {
	roots := s.Location.Enclosing()
	if len(roots) == 0 || s.Store.Lineage.HasLive() {
		return nil
	}

	for _, root := range roots {
		outer, err := openSession(ctx, s.at(root).withoutStatus())
		if err != nil {
			continue
		}
		if member, _ := outer.Location.Relative(s.Location.Root); outer.Store.Lineage.RecordsMember(member) {
			outer.Warnings.Add(codes.EnclosingWorkspace,
				"%s has no live handoff of its own, so the workspace around it, %s, is used", message.Code(member),
				root).
				WithRemedy("write and finish its handoffs from there")
			return outer
		}
		outer.Close()
	}
	return nil
}
