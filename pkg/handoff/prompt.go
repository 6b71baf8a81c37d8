package handoff

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/protocol"
)

// Prompt returns the prompt for an existing snapshot, in lang or, if that is
// empty, in the language of its body. It marks nothing.
func (w *Workspace) Prompt(ctx context.Context, ref string, lang protocol.Lang) (*Prompt, error) {
	if err := checkLang(lang); err != nil {
		return nil, err
	}
	v, t, err := w.open(ctx, ref, false)
	if err != nil {
		return nil, err
	}
	defer v.close()
	if idOf(t.path) == "latest" { // the prompt must outlive the next write
		if rescued := v.pin(); rescued != nil {
			t = rescued
		} else if t.entry != nil {
			t.path = pathOf(t.entry)
		}
	}
	return v.prompt(t, protocol.ParseOutline(t.Body), lang), nil
}

// pin saves an amended latest.md as a snapshot, if it can, and returns that.
func (v *view) pin() *target {
	if v.store == nil {
		return nil
	}
	c, err := v.begin()
	if err != nil {
		return nil
	}
	defer c.end()
	v.forget("latest-amended", "latest-unmatched")
	t, err := c.rescue()
	if err != nil || t == nil || c.follow(nil) != nil {
		return nil
	}
	return t
}

// Template returns a body for an agent to fill in; an empty lang is English.
// With a spec, the goal is a table of its requirements.
func Template(lang protocol.Lang, spec string) (string, error) {
	if err := checkLang(lang); err != nil {
		return "", err
	}
	return protocol.Template(lang, spec), nil
}

func checkLang(lang protocol.Lang) error {
	if lang != "" && lang != protocol.English && lang != protocol.Chinese {
		return fail(Usage, "usage", "the language %s is not known; use en or zh", prose.Code(string(lang)))
	}
	return nil
}

// wording is the prompt in one language.
type wording struct {
	opening, goal, progress, workspace, snapshot, transcript string
	requirements, tasks, next, unstated, separator           string
	steps, leaveLog, wait                                    string
}

func wordingOf(lang protocol.Lang) wording {
	if lang == protocol.Chinese {
		return wording{
			opening: "请接手另一个 AI 助手交接的任务。",
			goal:    "目标：", progress: "进度：", workspace: "工作区：", snapshot: "快照：", transcript: "对话记录：",
			requirements: "需求完成 %s", tasks: "待办完成 %s", next: "下一步：%s", unstated: "见快照", separator: "；",
			steps:    "请对这份快照使用 dbk-pickup 技能。没有该技能就运行 `handoff pickup %s`；也没有该命令就直接读取文件，并把其中记录的 git 状态与当前状态对比。",
			leaveLog: "不要读取对话记录。",
			wait:     "先汇报目标、进度、交接之后的变化和你打算做的第一步，然后停下，等我确认后再动手。",
		}
	}
	return wording{
		opening: "Take over a task that another agent has handed off.",
		goal:    "Goal: ", progress: "Progress: ", workspace: "Workspace: ", snapshot: "Snapshot: ", transcript: "Transcript: ",
		requirements: "%s requirements done", tasks: "%s tasks done", next: "next: %s", unstated: "see the snapshot", separator: "; ",
		steps:    "Use the dbk-pickup skill on that snapshot. Without the skill, run `handoff pickup %s`. Without that command, read the file and compare the git state it records with the present one.",
		leaveLog: "Leave the transcript unread.",
		wait:     "Report the goal, the progress, what has changed since and your first step. Then stop and wait for my yes.",
	}
}

func (v *view) prompt(t *target, outline *protocol.Outline, lang protocol.Lang) *Prompt {
	const lineLength = 240
	say := wordingOf(cmp.Or(lang, outline.Lang))
	var progress []string
	if outline.Spec.Total > 0 {
		progress = append(progress, fmt.Sprintf(say.requirements, outline.Spec))
	} else if outline.Tasks.Done > 0 {
		progress = append(progress, fmt.Sprintf(say.tasks, outline.Tasks))
	} else if done := firstCompleted(outline); done != "" {
		progress = append(progress, prose.Line(done, lineLength/2))
	}
	if outline.NextStep != "" {
		progress = append(progress, fmt.Sprintf(say.next, outline.NextStep))
	}
	lines := []string{
		say.opening,
		"",
		say.goal + prose.Line(cmp.Or(outline.Goal, t.Meta.Title, outline.Title, t.Meta.Task, say.unstated), lineLength),
		say.progress + prose.Line(cmp.Or(strings.Join(progress, say.separator), say.unstated), lineLength),
		say.workspace + v.root,
		say.snapshot + t.path,
	}
	if t.Meta.Transcript != "" {
		lines = append(lines, say.transcript+prose.Line(t.Meta.Transcript, maxFieldLength))
	}
	lines = append(lines, "", fmt.Sprintf(say.steps, prose.Arg(t.path)), say.leaveLog, say.wait, "")
	return &Prompt{
		ID: t.id, Path: t.path, Workspace: v.root, Created: t.Meta.Created, Parent: t.Meta.Parent,
		Text: strings.Join(lines, "\n"), Warnings: v.warnings,
	}
}

// firstCompleted returns the first line under Completed, without its bullet.
func firstCompleted(outline *protocol.Outline) string {
	for _, s := range outline.Sections {
		if _, text, _ := strings.Cut(s.Text, "\n"); s.Name == protocol.SectionCompleted {
			for line := range strings.Lines(text) {
				if item, ok := strings.CutPrefix(line, "- "); ok || unicode.IsLetter([]rune(line)[0]) {
					return strings.TrimRight(item, ".。 \n")
				}
			}
		}
	}
	return ""
}
