package outline

// roleNames is a role with all the labels that give it.
type roleNames struct {
	role  role
	names []string
}

// roleLabels lists the labels that say what an item is, in any section.
var roleLabels = []roleNames{
	{role: decisionRole, names: []string{
		"decision", "decisions", "采用方案", "决策", "決定", "결정", "entscheidung", "decisão",
	}},
	{role: deadEndRole, names: []string{
		"deadend", "已踩坑 已排除", "已踩坑", "已排除", "踩坑", "行き止まり", "막다른 길", "sackgasse",
		"callejón sin salida", "impasse", "beco sem saída",
	}},
	{role: constraintRole, names: []string{
		"constraint", "constraints", "约束", "约束条件", "制約", "제약", "vorgabe", "einschränkung", "restricción",
		"contrainte", "restrição",
	}},
	{role: questionRole, names: []string{"question", "open question"}},
	{role: liftRole, names: []string{"lifted", "reversed", "已解除", "解除", "해제", "aufgehoben", "levée", "anulada",
		"revogada"}},
	{role: answerRole, names: []string{"answered", "已回答"}},
	{role: stopRole, names: []string{"stopped at", "stopped", "where work stopped", "当前停顿点", "停顿点"}},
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

// The marks that give the status of a requirement in a table.
const (
	noMark         rune = 0
	doneMark       rune = '✅'
	underWayMark   rune = '🚧'
	notStartedMark rune = '⏳'
)
