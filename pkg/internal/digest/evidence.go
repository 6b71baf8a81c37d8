package digest

import (
	"context"
	"path"
	"slices"

	"github.com/handoff/handoff/pkg/internal/checks"
	"github.com/handoff/handoff/pkg/internal/shell"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

// maxEvidenceBytes is how much of the end of a log [Evidence] reads.
const maxEvidenceBytes = 16 << 20

// Evidence returns the last runs of the checks at the end of a log, the newest first.
func Evidence(ctx context.Context, log transcript.Log, scope transcript.Scope) ([]checks.Check, error) {
	var tracker checks.Tracker
	at := newPlace(scope, log.Dir)
	err := log.ReadLast(ctx, maxEvidenceBytes, func(e transcript.Event) {
		commands := at.follow(e)
		for _, file := range at.edits(e, commands) {
			addEdit(&tracker, file)
		}
		addRun(&tracker, e, commands)
	})
	return tracker.Checks(), err
}

// addEdit passes over notes outside the workspace, such as a client's plans and a handoff's body.
func addEdit(tracker *checks.Tracker, file editedFile) {
	if file.isInside || !slices.Contains([]string{".md", ".txt", ".log", ".json", ""}, path.Ext(file.path)) {
		tracker.Edit(file.path)
	}
}

func addRun(tracker *checks.Tracker, e transcript.Event, commands []shell.Command) {
	// What a subagent runs in a copy of its own, often to see it fail, says nothing of this work.
	isElsewhere := func(c shell.Command) bool { return shell.IsAbs(c.Dir) && checks.Is(c) }
	isInCopy := e.BySubagent && slices.ContainsFunc(commands, isElsewhere)
	if len(commands) == 0 || e.Outcome == transcript.Refused || isInCopy {
		return
	}

	run := checks.Run{Commands: commands, Status: checks.Unknown, Output: e.Output, IsLate: isLate(e)}
	switch e.Outcome {
	case transcript.Passed:
		run.Status = checks.Passed
	case transcript.Failed:
		run.Status = checks.Failed
	case transcript.Running:
		run.Output = "" // which may yet end in a failure
	}
	tracker.Add(run)
}
