package outline

// roleOf returns what a label says that its item is, in any section. The names are written as in [topicOf].
func roleOf(name string) role {
	switch name {
	case "decision", "decisions", "采用方案", "决策", "決定", "결정", "entscheidung", "decisao":
		return decisionRole
	case "deadend", "已踩坑 已排除", "已踩坑", "已排除", "踩坑", "行き止まり", "막다른 길", "sackgasse",
		"callejon sin salida", "impasse", "beco sem saida":
		return deadEndRole
	case "constraint", "constraints", "约束", "约束条件", "制約", "제약", "vorgabe", "einschrankung",
		"einschraenkung", "restriccion", "contrainte", "restricao":
		return constraintRole
	case "question", "open question":
		return questionRole
	case "lifted", "reversed", "已解除", "解除", "해제", "aufgehoben", "levee", "anulada", "revogada":
		return liftRole
	case "answered", "已回答":
		return answerRole
	case "stopped at", "stopped", "where work stopped", "当前停顿点", "停顿点":
		return stopRole
	}
	return noRole
}

// explanationLabels begin a line that belongs to the item before it. They are in the form that [fold] gives.
var explanationLabels = []string{
	"why", "why it failed", "what failed", "what happened", "reason", "cause", "root cause", "result", "outcome",
	"error", "problem", "evidence", "lesson", "instead", "fix", "workaround", "rationale", "example",
	"done when", "done means", "definition of done", "success criteria",
	"原因", "理由", "结果", "问题", "教训", "报错", "完成标准",
}

// specLabels begin the lines above a table of requirements, which name the spec and count
// the rows. They are in the form that [fold] gives.
var specLabels = []string{"spec", "progress", "需求基准", "对照进度"}

// wordsForNone stand where there is no item. They are in lower case, but not folded.
var wordsForNone = []string{
	"none", "n/a", "na", "nothing", "none yet", "none so far", "none known", "none stated", "none recorded", "tbd",
	"无", "暂无", "没有", "なし", "特になし", "없음",
	"keine", "ninguno", "ninguna", "aucun", "aucune", "nenhum", "nenhuma",
}

// A placeholder of protocol.Template runs from one of placeholderOpenings to the
// next placeholderClosing on its line.
var placeholderOpenings = []string{"{{fill in:", "{{填写："}

const placeholderClosing = "}}"

// The marks that give the status of a requirement in a table: done, under way and not started.
const (
	doneMark    = "✅"
	statusMarks = doneMark + "🚧⏳"
)

// titleLabels may stand before a title, and are not part of it.
var titleLabels = []string{"handoff", "交接"}

// A title would fit any handoff if it has a word of genericTitleCore, and no others but
// genericTitleFiller. Digits and punctuation are dropped first, so of a date only its letters
// are left: the month, the "th" of "9th", or the "T" and "Z" of a time stamp.
var (
	genericTitleCore = []string{
		"handoff", "handoffs", "handover", "hand", "session", "summary", "notes", "note", "context", "background",
		"introduction", "intro", "untitled", "status", "progress", "checkpoint", "recap", "overview",

		"z", "am", "pm", "utc", "gmt",
		"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec",
		"january", "february", "march", "april", "june", "july", "august", "september", "october", "november",
		"december",
	}
	genericTitleFiller = []string{
		"off", "over", "document", "doc", "file", "report", "brief", "briefing", "memo", "update", "log", "prompt",
		"transfer", "continuation", "state", "current", "final", "end", "work", "task", "project",
		"conversation", "chat", "coding", "development", "dev", "technical",
		"agent", "ai", "claude", "code", "codex", "cursor", "gemini",
		"next", "new", "previous", "a", "the", "this", "my", "of", "for", "from", "to", "and", "on", "at", "md",

		"t", "st", "nd", "rd", "th",
		"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "today",
	}
)

// The Chinese core words and filler of such titles. They are replaced in this order.
var (
	chineseGenericTitleCore = []string{
		"交接", "移交", "会话", "总结", "摘要", "概述", "小结", "笔记", "备注", "备忘录", "上下文", "背景",
	}
	chineseGenericTitleFiller = []string{
		"文档", "文件", "说明", "记录", "报告", "工作", "任务", "项目", "对话", "信息", "介绍", "本次", "当前",
		"单", "与", "和", "年", "月", "日",
	}
)

// wellKnownFiles are the names of files that have no extension.
var wellKnownFiles = []string{
	"Makefile", "Dockerfile", "Containerfile", "Justfile", "justfile", "Gemfile", "Rakefile", "Procfile",
	"Jenkinsfile", "CODEOWNERS",
}

// abbreviations look like a name with an extension, once their last dot is trimmed.
var abbreviations = []string{"e.g", "i.e", "a.k.a"}

// addressPrefixes begin a web or mail address that has no "://".
var addressPrefixes = []string{"www.", "mailto:"}

// gitStatusWords stand before a path in the long form of git status.
var gitStatusWords = []string{"modified:", "new file:", "deleted:", "renamed:"}

// gitStatusLetters stand before a path in the short form of git status, and in git diff --name-status.
const gitStatusLetters = "MADRCUT?!"

// htmlCodeTags are read as the backticks of a code span.
var htmlCodeTags = []string{"<code>", "</code>", "<tt>", "</tt>", "<kbd>", "</kbd>"}

// remarkOpenings begin a remark after a path within one code span, and are tried in this order.
var remarkOpenings = []string{" (", "（", " [", " line", lineNumberOpening, " - ", " — ", " # "}

// lineNumberOpening begins the remark in "a.ts L3". It never follows a folder.
const lineNumberOpening = " L"

// pathRoleSeparators stand between a bare path and the words for its role.
var pathRoleSeparators = []string{": ", "：", " - ", " — ", " – "}

// widePunctuation ends a word, even with no space beside it.
const widePunctuation = "：，。、；（）「」“”—→"
