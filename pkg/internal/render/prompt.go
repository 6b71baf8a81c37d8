// Package render words the texts that an agent is given: the [Prompt] that a person pastes, the
// [Delivery] of a pickup, and the [Export] for a reader without the tool. It reads no files.
package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

const (
	// promptLineLength bounds the prompt's goal, progress and next step, in characters.
	promptLineLength = 240
	maxPathLength    = 2000
)

// Frame holds the first and the last words of the prompt, by which a pasted one is
// recognised in a log. They are few, as a terminal may have wrapped the lines.
type Frame struct{ FirstWords, LastWords string }

var (
	english = Frame{FirstWords: "Take over a task that", LastWords: "wait for my yes."}
	chinese = Frame{FirstWords: "请接手另一个", LastWords: "等我确认后再动手。"}
	// The reader of a branch may have nobody to wait for.
	englishOnBranch = Frame{FirstWords: english.FirstWords, LastWords: "and push the branch."}
	chineseOnBranch = Frame{FirstWords: chinese.FirstWords, LastWords: "然后推送该分支。"}
)

// PromptFrames returns the frame of each language. Logs keep the prompts of earlier
// releases, so if the words ever change, the old frames must stay in this list.
func PromptFrames() []Frame { return []Frame{english, chinese, englishOnBranch, chineseOnBranch} }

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
	// Branch, if set, takes the place of Workspace. ID is then the snapshot's, and LeftBehind names the work that
	// the branch lacks.
	Branch, ID string
	LeftBehind []string
}

// say chooses the words in the prompt's language.
func (p Prompt) say(inEnglish, inChinese string) string {
	if cmp.Or(p.Lang, p.Outline.Lang) == protocol.Chinese {
		return inChinese
	}
	return inEnglish
}

// Text returns the text that a person pastes into the next agent.
func (p Prompt) Text() string {
	lines := []string{p.say(english.FirstWords+" another agent has handed off.", chinese.FirstWords+" AI 助手交接的任务。"), ""}
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, label+message.Clauses(text, promptLineLength))
		}
	}
	add(p.say("Goal: ", "目标："), p.goal())
	add(p.say("Last request: ", "最后一次请求："), p.Outline.LastRequest)
	add(p.say("Progress: ", "进度："), p.progress())
	add(p.say("Next: ", "下一步："), p.Outline.NextStep)

	if p.Branch != "" {
		return strings.Join(slices.Concat(lines, p.onBranch(), []string{""}), "\n")
	}
	lines = append(lines, p.inWorkspace()...)
	closing := p.say(
		"Report the goal, the progress, what has changed since and your first step. Then stop and "+english.LastWords,
		"先汇报目标、进度、交接之后的变化和你打算做的第一步，然后停下，"+chinese.LastWords)
	return strings.Join(append(lines, closing, ""), "\n")
}

// inWorkspace says where a handoff on this machine is, and how to read it.
func (p Prompt) inWorkspace() []string {
	lines := []string{p.say("Workspace: ", "工作区：") + p.Workspace, p.say("Snapshot: ", "快照：") + p.Path}
	if p.Meta.Transcript != "" {
		lines = append(lines, p.say("Transcript: ", "对话记录：")+message.Line(p.Meta.Transcript, maxPathLength))
	}
	steps := p.say(
		"Use the dbk-pickup skill on that snapshot. Without the skill, run `handoff pickup %s`. "+
			"Without that command, read the file and compare the git state it records with the present one.",
		"请对这份快照使用 dbk-pickup 技能。没有该技能就运行 `handoff pickup %s`；"+
			"也没有该命令就直接读取文件，并把其中记录的 git 状态与当前状态对比。")
	leaveLog := p.say("Leave the transcript unread.", "不要读取对话记录。")
	return append(lines, "", message.Advicef(steps, message.Arg(p.Path)), leaveLog)
}

// onBranch does so for a handoff that is on a branch.
func (p Prompt) onBranch() []string {
	lines := []string{p.say("Branch: ", "分支：") + p.Branch, p.say("Snapshot: ", "快照：") + p.Path}
	if len(p.LeftBehind) > 0 {
		lines = append(lines, p.say("Work that is not on the branch: ", "不在该分支上的改动：")+message.Codes(p.LeftBehind))
	}
	steps := p.say(
		"Check out that branch; its last commit holds the work that was uncommitted. "+
			"Run `handoff pickup %s` if you have that command. Otherwise read the file, and each earlier one "+
			"beside it that is named as a parent: their constraints and dead ends hold unless a later one lifts them.",
		"请检出该分支，它的最后一个提交包含原先未提交的改动。有 handoff 命令就运行 `handoff pickup %s`；"+
			"否则直接读取该文件，以及同一目录下被列为 parent 的各份更早的快照：其中的约束和失败的尝试，除非后来被解除，仍然有效。")
	handBack := p.say(
		"Then go on with the task. When you stop, finished or not, hand back: commit your work, and write your own "+
			"notes in a new file beside the snapshot, named like it with the present time (YYMMDD-HHMM-TASK.md, "+
			"with a number before .md if that is taken). "+
			"Use its headings and its frontmatter, with `parent: %s`, the present time as `created` and your own "+
			"name as `source_agent`. Change no other file there. Add your file with `git add -f`, commit, "+
			englishOnBranch.LastWords,
		"然后继续完成任务。无论是否完成，停下之前都要交还：提交你的改动，并在快照旁边新建一个文件写下你的笔记，"+
			"文件名用当前时间（YYMMDD-HHMM-TASK.md，重名就加序号）。沿用快照的各级标题和 frontmatter，写上 `parent: %s`，"+
			"`created` 填当前时间，`source_agent` 填你自己的名字。不要改动该目录下的其他文件。用 `git add -f` 添加并提交，"+
			chineseOnBranch.LastWords)
	return append(lines, "", fmt.Sprintf(steps, message.Arg(p.Path)), fmt.Sprintf(handBack, p.ID))
}

// goal says what the work is for. Of a chain that states no goal it gives the name, unless there is a last
// request, which is not called the goal.
func (p Prompt) goal() string {
	if goal := cmp.Or(p.Outline.Goal, p.ChainGoal); goal != "" || p.Outline.LastRequest != "" {
		return goal
	}
	name := cmp.Or(p.Meta.Title, p.Outline.Title, p.Meta.Task, p.say("see the snapshot", "见快照"))
	if p.Meta.Spec == "" {
		return name
	}
	return name + fmt.Sprintf(p.say("; meet the requirements in %s", "；完成 %s 中的需求"), p.Meta.Spec)
}

// progress says how far the work is. Only a body that has neither a count nor a next step is told by its first
// completed item.
func (p Prompt) progress() string {
	switch {
	case p.Outline.Spec.Total > 0:
		return fmt.Sprintf(p.say("%s requirements done", "需求完成 %s"), p.Outline.Spec)
	case p.Outline.Tasks.Done > 0:
		// With no box ticked, what is done stands in plain items, which the count would deny.
		return fmt.Sprintf(p.say("%s tasks done", "待办完成 %s"), p.Outline.Tasks)
	case p.Outline.NextStep != "":
		return ""
	}
	return cmp.Or(firstCompleted(p.Outline), p.say("see the snapshot", "见快照"))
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
