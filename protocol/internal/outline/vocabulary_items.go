package outline

// roleNames is a role with all the labels that give it.
type roleNames struct {
	role role
	// names are in the form that [fold] gives.
	names []string
}

// roleLabels lists the labels that say what an item is, in any section.
var roleLabels = []roleNames{
	{role: decisionRole, names: []string{"decision", "decisions", "采用方案", "决策"}},
	{role: deadEndRole, names: []string{"dead end", "deadend", "已踩坑 已排除", "已踩坑", "已排除", "踩坑"}},
	{role: constraintRole, names: []string{"constraint", "constraints", "约束", "约束条件"}},
	{role: questionRole, names: []string{"question", "open question"}},
	{role: liftRole, names: []string{"lifted", "reversed", "已解除"}},
	{role: answerRole, names: []string{"answered", "已回答"}},
	{role: stopRole, names: []string{"stopped at", "stopped", "where work stopped", "当前停顿点", "停顿点"}},
}

// A label explains the item before it if it is one of explanationLabels, or
// starts with one of explanationFirstWords.
var (
	explanationLabels = []string{"what failed", "what happened", "done when", "done means", "definition of done"}

	explanationFirstWords = []string{
		"why", "reason", "reasons", "because", "cause", "root", "result", "results", "outcome", "error", "problem",
		"issue", "symptom", "evidence", "lesson", "instead", "fix", "workaround", "rationale", "example", "success",
		"原因", "理由", "结果", "问题", "教训", "报错", "完成标准",
	}
)

// remarkLabels begin remarks that are not part of the section before them.
var remarkLabels = phraseSet{
	core: []string{
		"notes", "note", "context", "background", "references", "links", "environment", "misc", "other",
		"备注", "背景", "说明", "参考",
	},
}

// prohibitionWords make a heading or a label forbid what is under it.
var prohibitionWords = wordSet{
	english: []string{
		"not", "no", "never", "dont", "donts", "cannot", "cant", "mustnt", "avoid",
		"forbidden", "prohibited", "banned", "disallowed", "off",
		"verboten", "nicht", "prohibido", "interdit", "pas", "proibido", "não",
	},
	chinese: []string{"不", "禁", "勿", "避免", "いけない", "금지"},
}

// demandWords make a heading or a label demand or allow what is under it.
var demandWords = wordSet{
	english: []string{
		"always", "must", "should", "do", "dos", "only", "allowed", "required", "prefer", "keep", "ask",
		"except", "exception", "exceptions",
	},
	chinese: []string{"必须", "始终", "务必", "允许"},
}

// pointingWords make a paragraph the lead-in to the list after it.
var pointingWords = wordSet{
	english: []string{"following", "these", "below"},
	chinese: []string{"以下", "下列", "如下"},
}

// wordsForNone stand where there is no item. They are in lower case, but not folded.
var wordsForNone = []string{
	"none", "n/a", "na", "nothing", "none yet", "none so far", "none known", "none stated", "none recorded", "tbd",
	"无", "暂无", "没有", "なし", "特になし", "없음",
	"keine", "ninguno", "ninguna", "aucun", "aucune", "nenhum", "nenhuma",
}

// nothingNewPhrases stand where a handoff adds no decision or question, as "No new
// decisions this session" does.
var nothingNewPhrases = phraseSet{
	core: []string{"no", "none", "nothing", "extracted", "unchanged"},
	filler: []string{
		"not", "new", "further", "other", "major", "open", "decisions", "questions", "dead", "ends", "blockers",
		"or", "and", "yet", "so", "far", "in", "at", "this", "the", "session", "moment", "time", "now", "for",
		"currently", "made", "were", "remain", "remaining", "left", "outstanding",
	},
}

// quotationMarks open a quotation.
const quotationMarks = `"“„«「『'‘`

// A placeholder of protocol.Template runs from one of placeholderOpenings to the
// next placeholderClosing on its line.
var placeholderOpenings = []string{"{{fill in:", "{{填写："}

const placeholderClosing = "}}"

// The marks that give the status of a requirement in a table.
const (
	noMark         rune = 0
	doneMark       rune = '✅'
	underWayMark   rune = '🚧'
	notStartedMark rune = '⏳'
)
