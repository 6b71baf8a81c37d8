package mcpserver

import (
	"errors"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// reword returns a message with the tools' remedy, if its usual one is a flag of the CLI, or a command
// that one of the tools stands for. A remedy is empty if there is nothing to do.
func (s *server) reword(code, text, cause, remedy string) string {
	remedies := map[codes.Code]string{
		codes.BodyEmpty:          "put the notes in `content`",
		codes.TooLarge:           "shorten it, and call again",
		codes.IO:                 "mend that, and call again",
		codes.NoHandoff:          "PREFIX_create makes a handoff, and PREFIX_list shows those there are",
		codes.NotFound:           "PREFIX_list shows the ids",
		codes.ParentUnknown:      "PREFIX_list shows the ids",
		codes.SectionMissing:     "the description of `content` names the sections",
		codes.FrontmatterMissing: "PREFIX_create makes a snapshot of its text",
		codes.FormatForeign:      "PREFIX_create makes a snapshot of its text",
		codes.TaskFitsBetter:     "PREFIX_load without `latest` delivers it",
		codes.SuccessorArchived:  "if the task is finished, call PREFIX_done with that id",
		codes.FoundElsewhere:     "PREFIX_load takes such an id",
		codes.OtherWorktree:      "give the worktree to use as `project`",
		codes.BareRepository:     "give the worktree to use as `project`",
		codes.SecretRedacted:     "",
		codes.ParentPossible: "if it is the same work, call again with that id as `parent_id`, " +
			"and finish this one with PREFIX_done",
	}
	if own, replaced := remedies[codes.Code(code)]; replaced && remedy != "" {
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

// failure returns an error as a result, worded for a caller of the tools.
func (s *server) failure(err error) *mcp.CallToolResult {
	if e, ok := errors.AsType[*handoff.Error](err); ok {
		err = errors.New(s.reword(e.Code, e.Message, e.Cause, e.Remedy))
	}
	var result mcp.CallToolResult
	result.SetError(err)
	return &result
}
