package logs

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"strings"
	"time"
)

// This file follows a conversation of Claude Code from the session that made a plan into
// the new one that carries it out.

// claudeInterruption starts the message that Claude Code logs when the user stops a turn.
const claudeInterruption = "[Request interrupted by user"

// claudePlan is what the first message of the new session holds.
type claudePlan struct {
	// feedback is what the user typed with the approval.
	text, feedback string
	// earlierLog is the untrusted path of the planning session's log, if the message has it.
	earlierLog string
}

// claudePlanIn reports false for any other message, and for one that a person only began alike.
func claudePlanIn(r claudeRecord, message string) (claudePlan, bool) {
	rest, ok := strings.CutPrefix(message, "Implement the following plan:\n")
	if !ok {
		return claudePlan{}, false
	}
	before, after := cutLast(rest, "read the full transcript at: ")
	if before == "" {
		return claudePlan{text: r.planContent}, r.planContent != ""
	}

	text, _ := cutLast(before, "\n")
	path, trailer, _ := strings.Cut(after, "\n")
	_, feedback, _ := strings.Cut(trailer, "User feedback on this plan: ")
	return claudePlan{text: cmp.Or(r.planContent, text), feedback: feedback, earlierLog: path}, true
}

// claudeEarlierPart finds the planning session. Of the path that the log gives it takes only the
// file's name, and looks for that beside the log.
func claudeEarlierPart(ctx context.Context, log Log) (_ part, isNamed bool) {
	plan, approved := claudeOpeningPlan(ctx, log)
	if plan.earlierLog == "" {
		return part{}, false
	}

	folder := filepath.Dir(log.Path)
	id, isLog := strings.CutSuffix(lastElement(plan.earlierLog), ".jsonl")
	if !isLog || !isPlainID(id) {
		return part{}, true
	}
	path := filepath.Join(folder, id+".jsonl")
	if _, err := resolveInside(folder, path); err != nil {
		return part{}, true
	}

	// Two projects can share a folder of logs, as its name drops their punctuation.
	earlier, err := identify(ctx, "", path, claude())
	isSameProject := isInside(earlier.Dir, log.Dir) || isInside(log.Dir, earlier.Dir)
	if err != nil || !isSameProject {
		return part{}, true
	}
	return part{log: earlier, size: claudePlanEnd(ctx, earlier, approved)}, true
}

// claudeOpeningPlan returns the plan that a log starts with, if any, and its time.
func claudeOpeningPlan(ctx context.Context, log Log) (claudePlan, time.Time) {
	src, err := openFile(log.Path, maxHeaderBytes)
	if err != nil {
		return claudePlan{}, time.Time{} // reading the log reports the error
	}
	defer src.close()

	for l := range src.head(ctx) {
		rec, _ := l.record()
		r := parseClaude(rec)
		if r.kind == "assistant" {
			break
		}
		if plan, ok := claudePlanIn(r, contentText(r.message.get("content"))); ok {
			return plan, timeOf(r.timestamp)
		}
	}
	return claudePlan{}, time.Time{}
}

// claudePlanEnd returns the offset after the call that put the approved plan to the user. What
// follows is no part of the conversation: the session was closed there, or resumed for itself.
func claudePlanEnd(ctx context.Context, log Log, approved time.Time) int64 {
	src, err := openFile(log.Path, maxConvertedBytes)
	if err != nil {
		return math.MaxInt64 // reading the log reports the error
	}
	defer src.close()

	for l := range src.backward(ctx) {
		if !strings.Contains(l.text, `"ExitPlanMode"`) {
			continue
		}
		rec, _ := l.record()
		r := parseClaude(rec)
		putsPlan := r.kind == "assistant" && r.message.get("content").Get(`#(name=="ExitPlanMode")`).Exists()
		if putsPlan && !timeOf(r.timestamp).After(approved) {
			return l.end
		}
	}
	return math.MaxInt64
}
