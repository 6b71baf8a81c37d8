package outline

// sectionNames lists the headings, labels and tags that begin a known section.
var sectionNames = []meaning[topic]{
	{means: topic{Name: goal}, names: []string{
		"goal", "goals", "objective", "objectives", "spec and baseline", "original task", "original request",
		"current task", "current goal", "primary request", "primary request and intent", "overall goal",
		"goal and baseline",
		"任务目标", "需求与交付基线", "目标",
	}},
	{means: topic{Name: goal, everyday: true}, names: []string{"task", "任务"}},
	{means: topic{Name: keyFiles}, names: []string{
		"key files", "relevant files", "important files", "critical files", "files modified", "files touched",
		"files changed", "modified files", "changed files", "critical references", "working set",
		"key files and working set", "files and code sections",
		"核心工作集", "关键文件", "核心文件", "相关文件", "涉及文件",
	}},
	{means: topic{Name: keyFiles, everyday: true}, names: []string{"files", "artifacts", "文件"}},
	{means: topic{Name: completed}, names: []string{
		"completed", "work completed", "work done", "what was done", "whats done", "what is done",
		"current state", "current status", "current progress", "recent changes", "completed work",
		"current work",
		"已完成事项", "已完成", "当前状态", "当前进度",
	}},
	{means: topic{Name: completed, everyday: true}, names: []string{"done", "progress", "status", "进度", "进展", "状态"}},
	{means: topic{Name: decisions, itemRole: decisionRole}, names: []string{
		"decisions", "decisions and dead ends", "dead ends and decisions", "decisions made", "key decisions",
		"design decisions",
		"关键决策与避坑指南", "关键决策", "决策",
	}},
	{means: topic{Name: decisions}, names: []string{
		"learnings", "key learnings", "lessons learned", "gotchas",
		"alternatives considered", "what was tried", "what we tried", "what i tried", "approaches tried",
		"避坑指南",
	}},
	{means: topic{Name: decisions, itemRole: deadEndRole}, names: []string{
		"dead end", "dead ends", "what failed", "what didnt work", "what did not work", "failed approach",
		"failed approaches", "failed attempts", "tried and failed", "things that did not work",
		"things that didnt work", "attempts that failed", "rejected approaches", "rejected alternatives",
		"false starts", "blind alleys", "critical anti patterns",
		"失败的尝试", "失败尝试", "失败方案", "失败的方案", "失败的方法", "踩坑记录", "踩过的坑", "走过的弯路",
		"已排除的方案", "已排除方案", "放弃的方案", "无效的尝试", "无效尝试", "尝试过但失败", "行不通的方案",
		"死胡同",
	}},
	{means: topic{Name: decisions, itemRole: deadEndRole, everyday: true}, names: []string{
		"already tried", "do not retry", "dont retry", "do not repeat", "dont repeat", "what not to try",
		"approaches to avoid", "rejected", "ruled out",
	}},
	{means: topic{Name: nextSteps}, names: []string{
		"next steps", "next step", "next actions", "immediate next steps", "whats next", "remaining work",
		"remaining tasks", "work remaining", "action items", "not yet done", "not done",
		"what is not done", "whats not done", "not started", "follow up", "follow ups", "next action",
		"pending tasks", "optional next step", "action items and next steps",
		"当前停顿点与下一步待办", "下一步", "待办事项", "待办", "后续步骤", "剩余工作",
	}},
	{means: topic{Name: nextSteps, everyday: true}, names: []string{"next", "remaining", "todo", "to do"}},
	{means: topic{Name: verification}, names: []string{
		"verification", "acceptance criteria", "how to verify", "how to test", "test plan",
		"验证与自测方案", "验证方案", "验证方法", "验收标准",
	}},
	{means: topic{Name: verification, everyday: true}, names: []string{
		"testing", "tests", "verify", "validation", "验证", "测试",
	}},
	{means: topic{Name: constraints, itemRole: constraintRole}, names: []string{
		"constraints", "user constraints", "guardrails", "hard constraints", "key constraints",
		"important constraints", "technical constraints", "requirements and constraints", "ground rules",
		"hard rules", "user rules", "rules to follow", "user instructions", "standing instructions",
		"user preferences", "non negotiables", "constraints and preferences", "active constraints",
		"blocking constraints", "blocking constraints read before anything else",
		"约束条件", "约束", "限制条件", "硬性要求", "用户偏好", "用户约束",
	}},
	{means: topic{Name: constraints, itemRole: constraintRole, everyday: true}, names: []string{
		"rules", "restrictions", "invariants", "dos and donts", "规则", "红线",
	}},
	{means: topic{Name: constraints, itemRole: constraintRole, everyday: true, forbids: true}, names: []string{
		"do not", "dont", "donts", "never", "never do", "must not", "avoid", "forbidden", "prohibited",
		"not allowed", "off limits", "do not do", "do not touch", "dont touch", "do not change",
		"do not modify", "things to avoid", "what to avoid", "what not to do", "things not to do",
		"禁止", "禁止事项", "不要", "不要做", "不要做的事",
	}},
	{means: topic{Name: constraints, itemRole: constraintRole, outOfScope: true}, names: []string{
		"out of scope", "non goals", "not in scope", "范围之外", "非目标",
	}},
	{means: topic{Name: openQuestions, itemRole: questionRole}, names: []string{
		"open questions", "open decisions", "open issues", "blockers", "known issues",
		"待确认问题", "待确认", "待解决问题", "未决问题", "已知问题",
	}},
}

// headingSeparators end the name in a heading, and are tried in this order.
var headingSeparators = []string{":", "：", " - ", "—", "–", "/", "|", ","}

// A heading may be numbered with letterNumerals and one of numberingEnds, as in "IV." or "二、".
const (
	letterNumerals = "IVX一二三四五六七八九十"
	numberingEnds  = ".)、）"
)
