package mcpserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// shortens is a tool's result. shorten returns a copy whose JSON has about room bytes, and says what it lacks.
type shortens[Out any] interface {
	shorten(room int) Out
}

// success gives the result as text and as structure, since some clients show the model only one
// of them. It is cut to what the caller passes on, and is whole for one that is not in the table.
func success[Out shortens[Out]](out Out, caller *mcp.Implementation) *mcp.CallToolResult {
	// leastText holds a text with the drift, the goal and the instructions of an ordinary handoff.
	const leastText = 5000

	structure := encode(out)
	text := structure
	switch known, isKnown := client.Lookup(client.Canonical(caller.Name)); {
	case known.ShowsBothResults:
		structure = fit(out, client.MaxResultBytes-leastText, asItIs)
		text = fit(out, client.MaxResultBytes-len(structure), asString)
	case isKnown:
		structure = fit(out, client.MaxResultBytes, asItIs)
		text = structure
	}
	return &mcp.CallToolResult{
		Content:           []mcp.Content{&mcp.TextContent{Text: string(text)}},
		StructuredContent: json.RawMessage(structure),
	}
}

func asItIs(data []byte) int { return len(data) }

// asString is the size of data inside a JSON string.
func asString(data []byte) int { return len(encode(string(data))) }

// fit returns the JSON of a result, shortened if its size is past limit.
func fit[Out shortens[Out]](out Out, limit int, size func([]byte) int) []byte {
	data := encode(out)
	if size(data) > limit {
		render.Fit(limit, func(room int) int {
			data = encode(out.shorten(room))
			return size(data)
		})
	}
	return data
}

// encode takes one of this package's results, or a part of one, which always has a JSON form.
func encode[T any](value T) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(text.Bytes())
}

// firstWithin returns as many of the first items as have room bytes of JSON.
func firstWithin[T any](items []T, room int) []T {
	for i, item := range items {
		if room -= len(encode(item)) + len(","); room < 0 {
			return items[:i:i]
		}
	}
	return slices.Clip(items)
}

// shortenFindings keeps at least the first finding, and the first of each code while there is room.
func shortenFindings(findings []protocol.Finding, room int) []protocol.Finding {
	const maxMessageLength = 400

	var firstOfCode, others []protocol.Finding
	seen := map[string]bool{}
	for _, f := range findings {
		f.Message = message.Clip(f.Message, maxMessageLength)
		if seen[f.Code] {
			others = append(others, f)
		} else {
			firstOfCode = append(firstOfCode, f)
		}
		seen[f.Code] = true
	}

	ordered := slices.Concat(firstOfCode, others)
	count := max(len(firstWithin(ordered, room)), 1)
	if count >= len(findings) {
		return slices.Clip(findings)
	}
	return append(ordered[:count], cutFinding("more are left out, as the result would be too long"))
}

func cutFinding(format string, args ...any) protocol.Finding {
	return message.NewFinding(codes.FindingsCut, protocol.SeverityInfo, format, args...).Finding
}

// shortenNotes cuts a body and what it inherits to about room bytes together. If it cuts anything,
// the body ends by saying what, and that the file at path has the rest.
func shortenNotes(body string, inherited handoff.Inherited, path string, room int) (string, handoff.Inherited) {
	notes := render.Notes{Body: body, Inherited: protocol.Inherited(inherited), Path: path}.CutTo(room)
	return notes.Body, handoff.Inherited(notes.Inherited)
}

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
