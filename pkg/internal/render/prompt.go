// Package render words the texts that an agent is given: the [Prompt] that a person pastes, the
// [Delivery] of a pickup, and the [Export] for a reader without the tool. It reads no files.
package render

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

const (
	// promptLineLength bounds the prompt's goal and progress, in characters.
	promptLineLength = 240
	// nextStepLength leaves room on the line of progress for the count.
	nextStepLength = 200
	maxPathLength  = 2000
)

// wording is the prompt in one language.
type wording struct {
	// opening is the first line, and closing the last.
	opening, closing string
	// These label the lines of facts.
	goal, lastRequest, progress, workspace, branch, snapshot, transcript, leftBehind string
	// These are the parts of the progress. The first three take one %s.
	requirements, tasks, next, separator string
	// meetSpec is the goal of a body that has only a table of requirements. It takes the spec as its %s.
	meetSpec string
	// unstated stands for a goal or a progress that the body does not give.
	unstated string
	// steps takes the snapshot's path as its %s.
	steps, leaveLog string
	// onBranch says how to read a handoff that is on a branch.
	onBranch string
}

// Frame holds the first and the last words of the prompt, by which a pasted one is
// recognised in a log. They are few, as a terminal may have wrapped the lines.
type Frame struct{ FirstWords, LastWords string }

const (
	englishFirstWords = "Take over a task that"
	englishLastWords  = "wait for my yes."
	chineseFirstWords = "请接手另一个"
	chineseLastWords  = "等我确认后再动手。"
)

var english = wording{
	opening:      englishFirstWords + " another agent has handed off.",
	goal:         "Goal: ",
	lastRequest:  "Last request: ",
	meetSpec:     "meet the requirements in %s",
	progress:     "Progress: ",
	workspace:    "Workspace: ",
	branch:       "Branch: ",
	leftBehind:   "Work that is not on the branch: ",
	snapshot:     "Snapshot: ",
	transcript:   "Transcript: ",
	requirements: "%s requirements done",
	tasks:        "%s tasks done",
	next:         "next: %s",
	separator:    "; ",
	unstated:     "see the snapshot",
	steps: "Use the dbk-pickup skill on that snapshot. Without the skill, run `handoff pickup %s`. " +
		"Without that command, read the file and compare the git state it records with the present one.",
	leaveLog: "Leave the transcript unread.",
	onBranch: "Check out that branch; its last commit holds the work that was uncommitted. " +
		"Run `handoff pickup %s` if you have that command. Otherwise read the file, and each earlier one " +
		"beside it that is named as a parent: their constraints and dead ends hold unless a later one lifts them.",
	closing: "Report the goal, the progress, what has changed since and your first step. Then stop and " +
		englishLastWords,
}

var chinese = wording{
	opening:      chineseFirstWords + " AI 助手交接的任务。",
	goal:         "目标：",
	lastRequest:  "最后一次请求：",
	meetSpec:     "完成 %s 中的需求",
	progress:     "进度：",
	workspace:    "工作区：",
	branch:       "分支：",
	leftBehind:   "不在该分支上的改动：",
	snapshot:     "快照：",
	transcript:   "对话记录：",
	requirements: "需求完成 %s",
	tasks:        "待办完成 %s",
	next:         "下一步：%s",
	separator:    "；",
	unstated:     "见快照",
	steps: "请对这份快照使用 dbk-pickup 技能。没有该技能就运行 `handoff pickup %s`；" +
		"也没有该命令就直接读取文件，并把其中记录的 git 状态与当前状态对比。",
	leaveLog: "不要读取对话记录。",
	onBranch: "请检出该分支，它的最后一个提交包含原先未提交的改动。有 handoff 命令就运行 `handoff pickup %s`；" +
		"否则直接读取该文件，以及同一目录下被列为 parent 的各份更早的快照：其中的约束和失败的尝试，除非后来被解除，仍然有效。",
	closing: "先汇报目标、进度、交接之后的变化和你打算做的第一步，然后停下，" + chineseLastWords,
}

// PromptFrames returns the frame of each language. Logs keep the prompts of earlier
// releases, so if the words ever change, the old frames must stay in this list.
func PromptFrames() []Frame {
	return []Frame{{englishFirstWords, englishLastWords}, {chineseFirstWords, chineseLastWords}}
}

// Prompt holds what the prompt tells of a snapshot.
type Prompt struct {
	// Lang defaults to the body's language.
	Lang    protocol.Lang
	Meta    protocol.Meta
	Outline *protocol.Outline
	// ChainGoal is given if the outline has no goal.
	ChainGoal string
	// Workspace is the folder to start in, and Path the snapshot's file.
	Workspace, Path string
	// Branch, if set, takes the place of Workspace, and LeftBehind names the work that it lacks.
	Branch     string
	LeftBehind []string
}

// Text returns the text that a person pastes into the next agent.
func (p Prompt) Text() string {
	say := english
	if cmp.Or(p.Lang, p.Outline.Lang) == protocol.Chinese {
		say = chinese
	}

	lines := []string{say.opening, ""}
	if goal := p.goal(say); goal != "" {
		lines = append(lines, say.goal+message.Clauses(goal, promptLineLength))
	}
	if request := p.Outline.LastRequest; request != "" {
		lines = append(lines, say.lastRequest+message.Clauses(request, promptLineLength))
	}
	lines = append(lines, say.progress+cmp.Or(p.progress(say), say.unstated))

	if p.Branch != "" {
		lines = append(lines, say.branch+p.Branch, say.snapshot+p.Path)
		if len(p.LeftBehind) > 0 {
			lines = append(lines, say.leftBehind+message.Codes(p.LeftBehind))
		}
		lines = append(lines, "", fmt.Sprintf(say.onBranch, message.Arg(p.Path)))
	} else {
		lines = append(lines, say.workspace+p.Workspace, say.snapshot+p.Path)
		if p.Meta.Transcript != "" {
			lines = append(lines, say.transcript+message.Line(p.Meta.Transcript, maxPathLength))
		}
		lines = append(lines, "", fmt.Sprintf(say.steps, message.Arg(p.Path)), say.leaveLog)
	}
	return strings.Join(append(lines, say.closing, ""), "\n")
}

// goal says what the work is for. Of a chain that states no goal it gives the name, unless there is a last
// request, which is not called the goal.
func (p Prompt) goal(say wording) string {
	if goal := cmp.Or(p.Outline.Goal, p.ChainGoal); goal != "" || p.Outline.LastRequest != "" {
		return goal
	}
	name := cmp.Or(p.Meta.Title, p.Outline.Title, p.Meta.Task, say.unstated)
	if p.Meta.Spec == "" {
		return name
	}
	return name + say.separator + fmt.Sprintf(say.meetSpec, p.Meta.Spec)
}

// progress says how far the work is, and what comes next. Only a body that has neither
// a count nor a next step is told by its first completed item. It may be empty.
func (p Prompt) progress(say wording) string {
	var parts []string
	switch {
	case p.Outline.Spec.Total > 0:
		parts = append(parts, fmt.Sprintf(say.requirements, p.Outline.Spec))
	case p.Outline.Tasks.Done > 0:
		// With no box ticked, what is done stands in plain items, which the count would deny.
		parts = append(parts, fmt.Sprintf(say.tasks, p.Outline.Tasks))
	}
	if p.Outline.NextStep != "" {
		parts = append(parts, fmt.Sprintf(say.next, message.Clauses(p.Outline.NextStep, nextStepLength)))
	}

	if len(parts) == 0 {
		return message.Clauses(firstCompleted(p.Outline), promptLineLength)
	}
	return strings.Join(parts, say.separator)
}

// firstCompleted returns the first item or sentence under Completed, without its bullet.
func firstCompleted(outline *protocol.Outline) string {
	for _, section := range outline.Sections {
		if section.Name != protocol.SectionCompleted {
			continue
		}
		_, belowHeading, _ := strings.Cut(section.Text, "\n")
		for line := range strings.Lines(belowHeading) {
			text, isItem := strings.CutPrefix(line, "- ")
			if first, _ := utf8.DecodeRuneInString(line); isItem || unicode.IsLetter(first) {
				return strings.TrimRight(text, ".。 \n")
			}
		}
	}
	return ""
}
