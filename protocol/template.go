package protocol

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/protocol/internal/outline"
)

// Lang is the language of a body.
type Lang string

// The languages that have a template.
const (
	English Lang = "en"
	Chinese Lang = "zh"
)

// template holds the parts of a body to fill in, in the order in which they are joined.
type template struct {
	title string
	// goal is the goal section of a body without a spec.
	goal string
	// With a spec, the goal section is specHeading, specLabel, the spec and specTable.
	specHeading string
	specLabel   string
	specTable   string
	// otherSections follow the goal section.
	otherSections string
}

var englishTemplate = template{
	title:       "# Handoff: {{fill in: a short title}}\n\n",
	goal:        "## Goal\n{{fill in: what the user asked for, and what done means}}\n",
	specHeading: "## Spec & Baseline\n{{fill in: what the user asked for, in a sentence}}\n\n",
	specLabel:   "**Spec**: ",
	specTable: `

| Requirement | Status | Where |
| --- | --- | --- |
| {{fill in: a requirement that is done}} | ✅ done | {{fill in: its files}} |
| {{fill in: a requirement under way}} | 🚧 under way | {{fill in: its files}} |
| {{fill in: a requirement not started}} | ⏳ not started | |
`,
	otherSections: `
## Key Files
- {{fill in: a path in backticks, one of up to 15}}: {{fill in: its role}}

## Completed
- {{fill in: what is done, and how that was verified}}
- **Assumed**: {{fill in: what you believe but did not check, or delete this line}}

## Decisions & Dead Ends
- **Decision**: {{fill in: what was chosen, and why, or delete this line}}
- **Dead end**: {{fill in: what was tried, and why it failed, or delete this line}}

## Next Steps
Stopped at: {{fill in: the file and line, and what is half done}}

- [ ] {{fill in: the first thing to do}}

## Verification
- {{fill in: a command that proves the work, and its last result}}

## Constraints
- {{fill in: what the user required or forbade, or delete this section}}

## Open Questions
- {{fill in: what waits on a person, or delete this section}}
`,
}

var chineseTemplate = template{
	title:       "# Handoff: {{填写：简短的标题}}\n\n",
	goal:        "## 🎯 任务目标 (Goal)\n{{填写：用户要做什么，怎样才算完成}}\n",
	specHeading: "## 📋 需求与交付基线 (Spec & Baseline)\n{{填写：用一句话说明用户要做什么}}\n\n",
	specLabel:   "**需求基准**：",
	specTable: `

| 需求 | 状态 | 位置 |
| --- | --- | --- |
| {{填写：已做完的需求}} | ✅ 已完成 | {{填写：相关文件}} |
| {{填写：正在做的需求}} | 🚧 进行中 | {{填写：相关文件}} |
| {{填写：还没开始的需求}} | ⏳ 未开始 | |
`,
	otherSections: `
## 📂 核心工作集 (Key Files & Working Set)
- {{填写：用反引号括起的路径，至多 15 个}}：{{填写：它的作用}}

## ✅ 已完成事项 (Completed)
- {{填写：做完了什么，是如何验证的}}
- **未验证**：{{填写：你认为成立但没有检查过的事，没有则删去此行}}

## 💡 关键决策与避坑指南 (Decisions & Dead Ends)
- **采用方案**：{{填写：选了什么，为什么；没有则删去此行}}
- **已踩坑/已排除**：{{填写：试过什么，为何不行，没有则删去此行}}

## ⏳ 当前停顿点与下一步待办 (Next Steps)
当前停顿点：{{填写：文件和行号，以及做到一半的事}}

- [ ] {{填写：接手后的第一步}}

## 🧪 验证与自测方案 (Verification)
- {{填写：能证明工作正确的命令，以及最近一次的结果}}

## 🚫 约束条件 (Constraints)
- {{填写：用户要求或禁止的事，没有则删去本节}}

## ❓ 待确认问题 (Open Questions)
- {{填写：需要人来决定的事，没有则删去本节}}
`,
}

// Template returns a body to fill in, in English unless lang is [Chinese].
// With a spec, the goal takes the form of a table of requirements.
// Placeholders look like {{fill in: ...}} or {{填写：...}}.
func Template(lang Lang, spec string) string {
	t := englishTemplate
	if lang == Chinese {
		t = chineseTemplate
	}

	spec = outline.OneLine(spec)
	if spec == "" {
		return t.title + t.goal + t.otherSections
	}
	return t.title + t.specHeading + t.specLabel + codeSpan(spec) + t.specTable + t.otherSections
}

// codeSpan quotes text so that none of it is read as Markdown.
func codeSpan(text string) string {
	longestRun := 0
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longestRun = max(longestRun, len(run))
	}
	if longestRun > 0 {
		text = " " + text + " "
	}

	ticks := strings.Repeat("`", longestRun+1)
	return ticks + text + ticks
}

// isOnlyTemplate reports whether every line of body, but for a title on the
// first, comes from a template. One word of the writer's own makes it false.
func isOnlyTemplate(body string) bool {
	firstLine, rest, _ := strings.Cut(strings.TrimSpace(body), "\n")
	if strings.HasPrefix(strings.TrimSpace(firstLine), "# ") {
		body = rest
	}

	var known []string
	for _, t := range []template{englishTemplate, chineseTemplate} {
		known = append(known, strings.Split(t.title+t.goal+t.specHeading+t.specTable+t.otherSections, "\n")...)
	}
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		hasSpecLabel := outline.HasAnyPrefix(line, englishTemplate.specLabel, chineseTemplate.specLabel)
		namesSpec := hasSpecLabel && strings.HasSuffix(line, "`")
		if !namesSpec && !slices.Contains(known, line) {
			return false
		}
	}
	return true
}
