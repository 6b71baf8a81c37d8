package protocol

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// SectionName is the name of a known section, as used in JSON.
type SectionName string

// The known sections. The first six are required.
const (
	SectionGoal          SectionName = "goal"
	SectionKeyFiles      SectionName = "key_files"
	SectionCompleted     SectionName = "completed"
	SectionDecisions     SectionName = "decisions"
	SectionNextSteps     SectionName = "next_steps"
	SectionVerification  SectionName = "verification"
	SectionConstraints   SectionName = "constraints"
	SectionOpenQuestions SectionName = "open_questions"
)

var requiredSections = []struct {
	name    SectionName
	heading string
}{
	{SectionGoal, "Goal"}, {SectionKeyFiles, "Key Files"}, {SectionCompleted, "Completed"},
	{SectionDecisions, "Decisions & Dead Ends"}, {SectionNextSteps, "Next Steps"}, {SectionVerification, "Verification"},
}

// heading returns the English heading of a required section.
func (n SectionName) heading() string {
	for _, s := range requiredSections {
		if s.name == n {
			return s.heading
		}
	}
	return string(n)
}

// topic is what a heading announces.
type topic struct {
	name SectionName
	// weak names are everyday words, which also begin unrelated headings.
	weak bool
	// failures is set where every item is a dead end, and exclusions where
	// every item is something not to do.
	failures, exclusions bool
}

// inherited reports whether the items of t pass to later handoffs.
func (t topic) inherited() bool { return t.failures || t.name == SectionConstraints }

// aliases lists the names of each topic, in the form that [fold] gives.
var aliases = []struct {
	topic
	names string
}{
	{topic{name: SectionGoal}, "goal,goals,objective,objectives,spec and baseline,original task,original request,current task,current goal,primary request," +
		"任务目标,需求与交付基线,目标"},
	{topic{name: SectionGoal, weak: true}, "task,summary,overview,任务,概述,摘要,总结"},
	{topic{name: SectionKeyFiles}, "key files,relevant files,important files,critical files,files modified,files touched,files changed,modified files,changed files," +
		"critical references,working set,核心工作集,关键文件,核心文件,相关文件,涉及文件"},
	{topic{name: SectionKeyFiles, weak: true}, "files,artifacts,文件"},
	{topic{name: SectionCompleted}, "completed,work completed,work done,what was done,whats done,what is done,current state,current status,current progress,recent changes," +
		"已完成事项,已完成,当前状态,当前进度"},
	{topic{name: SectionCompleted, weak: true}, "done,progress,status,进度,进展,状态"},
	{topic{name: SectionDecisions}, "decisions,decisions and dead ends,dead ends and decisions,decisions made,key decisions,design decisions,learnings,key learnings,lessons learned,gotchas," +
		"alternatives considered,what was tried,what we tried,what i tried,approaches tried," +
		"关键决策与避坑指南,关键决策,决策,避坑指南"},
	{topic{name: SectionDecisions, failures: true}, "dead ends,what failed,what didnt work,what did not work,failed approaches,failed attempts,tried and failed," +
		"things that did not work,things that didnt work,attempts that failed,rejected approaches,rejected alternatives,false starts,blind alleys," +
		"失败的尝试,失败尝试,失败方案,失败的方案,失败的方法,踩坑记录,踩过的坑,走过的弯路,已排除的方案,已排除方案,放弃的方案,无效的尝试,无效尝试,尝试过但失败,行不通的方案,死胡同"},
	{topic{name: SectionDecisions, failures: true, weak: true}, "already tried,do not retry,dont retry,do not repeat,dont repeat,what not to try,approaches to avoid"},
	{topic{name: SectionNextSteps}, "next steps,next step,next actions,immediate next steps,whats next,remaining work,remaining tasks,work remaining,action items,not yet done,not done," +
		"当前停顿点与下一步待办,下一步,待办事项,待办,后续步骤,剩余工作"},
	{topic{name: SectionNextSteps, weak: true}, "next,remaining,todo,to do"},
	{topic{name: SectionVerification}, "verification,acceptance criteria,how to verify,how to test,test plan,验证与自测方案,验证方案,验证方法,验收标准"},
	{topic{name: SectionVerification, weak: true}, "testing,tests,verify,validation,验证,测试"},
	{topic{name: SectionConstraints}, "constraints,user constraints,guardrails,hard constraints,key constraints,important constraints,technical constraints," +
		"requirements and constraints,ground rules,hard rules,user rules,rules to follow,user instructions,standing instructions,user preferences,non negotiables," +
		"约束条件,约束,限制条件,硬性要求,用户偏好,用户约束"},
	{topic{name: SectionConstraints, weak: true}, "rules,restrictions,invariants,规则,红线," +
		"do not,dont,donts,dos and donts,never,never do,must not,avoid,forbidden,prohibited,not allowed,off limits,do not do,do not touch,dont touch," +
		"do not change,do not modify,things to avoid,what to avoid,what not to do,things not to do,禁止,禁止事项,不要,不要做,不要做的事"},
	{topic{name: SectionConstraints, exclusions: true}, "out of scope,non goals,not in scope,范围之外,非目标"},
	{topic{name: SectionOpenQuestions}, "open questions,open decisions,open issues,blockers,known issues,待确认问题,待确认,待解决问题,未决问题,已知问题"},
}

var topics = sync.OnceValue(func() map[string]topic {
	byName := make(map[string]topic, 160)
	for _, a := range aliases {
		for name := range strings.SplitSeq(a.names, ",") {
			byName[name] = a.topic
		}
	}
	return byName
})

// topicNamed returns the topic that folded text names.
func topicNamed(folded string) (topic, bool) {
	t, ok := topics()[folded]
	if !ok && namesFailures(folded) {
		return topic{name: SectionDecisions, failures: true, weak: !strings.Contains(folded, " ")}, true
	}
	return t, ok
}

// maxNameLength bounds, in bytes, how much of a line can be a name or a label.
const maxNameLength = 120

// fold reduces a heading to lower-case words with one space between them,
// without the emoji and numbering before the first.
func fold(heading string) string {
	heading = strings.TrimLeftFunc(heading[:min(len(heading), maxNameLength)], func(r rune) bool { return !unicode.IsLetter(r) || r == 'ℹ' })
	if rest := strings.TrimLeft(heading, "IVX一二三四五六七八九十"); rest != heading {
		if r, _ := utf8.DecodeRuneInString(rest); strings.ContainsRune(".)、）", r) {
			heading = rest
		}
	}
	out := make([]byte, 0, len(heading))
	gap := false
	for _, r := range heading {
		switch {
		case r == '\'' || r == '’':
		case r == '&':
			out, gap = append(out, " and"...), true
		case !isWordRune(r):
			gap = len(out) > 0
		case gap:
			out, gap = utf8.AppendRune(append(out, ' '), unicode.ToLower(r)), false
		default:
			out = utf8.AppendRune(out, unicode.ToLower(r))
		}
	}
	return string(out)
}

// exactTopic recognises text that is only a section's name, perhaps with a
// remark or a translation in brackets.
func exactTopic(text string) (topic, bool) {
	if t, ok := topicNamed(fold(text)); ok {
		return t, true
	}
	i := strings.IndexAny(text, "(（")
	if i < 0 {
		return topic{}, false
	}
	before := fold(text[:i])
	t, ok := topicNamed(before)
	if !ok && len(before) != utf8.RuneCountInString(before) {
		t, ok = topics()[fold(text[i:])]
	}
	return t, ok
}

// headingTopic recognises a heading that starts with a section's name.
func headingTopic(heading string) (topic, bool) {
	if t, ok := exactTopic(heading); ok {
		return t, true
	}
	// Before punctuation, a weak name stands alone too.
	for _, separator := range []string{":", "：", " - ", "—", "–", "/", "|", ","} {
		if before, _, found := strings.Cut(heading, separator); found {
			if t, ok := exactTopic(before); ok {
				return t, true
			}
		}
	}
	folded := fold(heading)
	for end := len(folded) - 1; end > 0; end-- {
		if folded[end] != ' ' && folded[end-1] < utf8.RuneSelf {
			continue
		}
		if t, ok := topics()[folded[:end]]; ok && (!t.weak || !t.inherited() && continuesName(folded[end:])) {
			return t, true
		}
	}
	return topic{}, false
}

// continuesName reports whether rest, after a weak name, leaves its meaning as
// it is: "Progress so far" is a section and "Progress bar" is not.
func continuesName(rest string) bool {
	word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	switch word {
	case "and", "so", "this", "in", "to", "of", "summary", "description", "notes", "status", "plan", "strategy", "steps", "commands":
		return true
	}
	return strings.HasPrefix(word, "与") || strings.HasPrefix(word, "和")
}

// label is the "Name:" or "**Name**" at the start of a line.
type label struct {
	text string
	bold bool
}

// cutLabel splits `Name: rest`, `**Name**: rest`, `**Name:** rest` and `**Name**`.
func cutLabel(line string) (l label, rest string, ok bool) {
	head := line[:min(len(line), maxNameLength)]
	start := strings.Index(head, "**")
	if start >= 0 && !strings.ContainsFunc(head[:start], unicode.IsLetter) {
		end := strings.Index(head[start+2:], "**")
		if end < 0 {
			return label{}, line, false
		}
		name, after := head[start+2:start+2+end], strings.TrimSpace(line[start+end+4:])
		trimmedName, rest := strings.TrimRight(name, ":： "), strings.TrimLeft(after, ":：—– ")
		rest = strings.TrimPrefix(rest, "- ")
		return label{trimmedName, true}, rest, trimmedName != name || rest != after || rest == ""
	}
	end := strings.IndexAny(head, ":：")
	if end <= 0 || strings.Contains(head[:end], "`") {
		return label{}, line, false
	}
	_, size := utf8.DecodeRuneInString(line[end:])
	if rest = line[end+size:]; size == 1 && rest != "" && indentation(rest) == 0 && line[end-1] < utf8.RuneSelf {
		return label{}, line, false // a URL, a time, or a path with a line
	}
	return label{text: head[:end]}, strings.TrimSpace(rest), true
}

// cutTag splits a line that starts with <name> or </name>.
func cutTag(line string) (name, rest string, closing, ok bool) {
	if !strings.HasPrefix(line, "<") {
		return "", line, false, false
	}
	tag, rest, ok := strings.Cut(line[1:], ">")
	tag, closing = strings.CutPrefix(tag, "/")
	if strings.Contains(tag, "=") {
		tag, _, _ = strings.Cut(tag, " ")
	}
	ok = ok && tag != "" && !strings.ContainsAny(tag, ":/.@<")
	return tag, strings.TrimSpace(rest), closing, ok
}
