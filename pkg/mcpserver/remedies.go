package mcpserver

import (
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// toolRemedy returns what a caller of the tools can do about a problem whose usual
// remedy is a flag of the CLI, or a command that one of the tools stands for. The
// remedy is empty if there is nothing to do. For any other problem it reports false.
func toolRemedy(code string) (remedy string, replaced bool) {
	switch codes.Code(code) {
	case codes.BodyEmpty:
		return "put the notes in `content`", true
	case codes.TooLarge:
		return "shorten it, and call again", true
	case codes.IO:
		return "mend that, and call again", true
	case codes.NoHandoff:
		return "PREFIX_create makes a handoff, and PREFIX_list shows those there are", true
	case codes.NotFound, codes.ParentUnknown:
		return "PREFIX_list shows the ids", true
	case codes.SectionMissing:
		return "the description of `content` names the sections", true
	case codes.FrontmatterMissing, codes.FormatForeign:
		return "PREFIX_create makes a snapshot of its text", true
	case codes.ParentPossible:
		return "if it is the same work, call again with that id as `parent_id`, " +
			"and finish this one with PREFIX_done", true
	case codes.TaskFitsBetter:
		return "PREFIX_load without `latest` delivers it", true
	case codes.SuccessorArchived:
		return "if the task is finished, call PREFIX_done with that id", true
	case codes.FoundElsewhere:
		return "PREFIX_load takes such an id", true
	case codes.OtherWorktree, codes.BareRepository:
		return "give the worktree to use as `project`", true
	case codes.SecretRedacted:
		return "", true
	}
	return "", false
}

// reword returns a message with the tools' remedy in place of the CLI's, if they differ.
func (s *server) reword(code, text, cause, remedy string) string {
	if own, replaced := toolRemedy(code); replaced && remedy != "" {
		return message.Advise(cause, s.named(own))
	}
	return text
}

// warnings returns the library's warnings, worded for a caller of the tools.
func (s *server) warnings(findings []protocol.Finding) []protocol.Finding {
	reworded := slices.Clone(findings)
	for i, f := range reworded {
		reworded[i].Message = s.reword(f.Code, f.Message, f.Cause, f.Remedy)
	}
	return reworded
}

// explain returns an error, worded for a caller of the tools.
func (s *server) explain(err error) error {
	if e, ok := errors.AsType[*handoff.Error](err); ok {
		return errors.New(s.reword(e.Code, e.Message, e.Cause, e.Remedy))
	}
	return err
}
