package outline

// topicOf returns the topic of the section that a heading, a label or a tag begins, by its name as [fold] gives it.
// A name with an umlaut is also listed as it is typed without one, as "nachste" and "naechste" are. English and
// Chinese come first. Japanese, Korean, German, Spanish, French and Portuguese follow, each on lines of its own.
//
//nolint:misspell // These are words of other languages.
func topicOf(name string) topic {
	switch name {
	case "goal", "goals", "objective", "objectives", "spec and baseline", "original task", "original request",
		"current task", "current goal", "primary request", "primary request and intent", "overall goal",
		"goal and baseline",
		"任务目标", "需求与交付基线", "目标",
		"目標", "目的",
		"목표", "목적",
		"ziel", "ziele", "zielsetzung",
		"objetivo", "objetivos",
		"objectif", "objectifs":
		return topic{Name: goal}
	case "task", "任务",
		"ゴール", "タスク",
		"aufgabe",
		"tarea",
		"tache",
		"tarefa":
		return topic{Name: goal, everyday: true}
	case "key files", "relevant files", "important files", "critical files", "files modified", "files touched",
		"files changed", "modified files", "changed files", "critical references", "working set",
		"key files and working set", "files and code sections",
		"核心工作集", "关键文件", "核心文件", "相关文件", "涉及文件",
		"関連ファイル", "主要ファイル",
		"주요 파일", "관련 파일",
		"wichtige dateien", "geanderte dateien", "geaenderte dateien",
		"archivos clave", "archivos modificados", "archivos tocados",
		"fichiers cles", "fichiers modifies",
		"arquivos principais", "arquivos modificados":
		return topic{Name: keyFiles}
	case "files", "artifacts", "文件":
		return topic{Name: keyFiles, everyday: true}
	case "completed", "work completed", "work done", "what was done", "whats done", "what is done",
		"current state", "current status", "current progress", "recent changes", "completed work",
		"current work",
		"已完成事项", "已完成", "当前状态", "当前进度":
		return topic{Name: completed}
	case "done", "progress", "status", "进度", "进展", "状态",
		"完了", "現状",
		"완료", "현재 상태",
		"erledigt", "aktueller stand",
		"completado", "hecho", "estado actual",
		"termine", "fait", "etat actuel",
		"concluido", "feito", "estado atual":
		return topic{Name: completed, everyday: true}
	case "decisions", "decisions and dead ends", "dead ends and decisions", "decisions made", "key decisions",
		"design decisions",
		"关键决策与避坑指南", "关键决策", "决策",
		"決定事項", "決定事項と行き止まり",
		"결정 사항", "결정사항", "결정 사항과 막다른 길",
		"entscheidungen", "entscheidungen und sackgassen", "entscheidungen and sackgassen",
		"decisiones", "decisiones y callejones sin salida",
		"decisions et impasses",
		"decisoes", "decisoes e becos sem saida":
		return topic{Name: decisions, itemRole: decisionRole}
	case "learnings", "key learnings", "lessons learned", "gotchas",
		"alternatives considered", "what was tried", "what we tried", "what i tried", "approaches tried",
		"避坑指南",
		"注意点", "ハマりどころ", "学んだこと", "うまくいったこと",
		"주의사항", "주의 사항", "배운 점",
		"erkenntnisse", "stolperfallen",
		"hallazgos", "lecciones aprendidas", "aprendizajes",
		"lecons apprises", "pieges",
		"licoes aprendidas", "aprendizados":
		return topic{Name: decisions}
	case "dead end", "dead ends", "what failed", "what didnt work", "what did not work", "failed approach",
		"failed approaches", "failed attempts", "tried and failed", "things that did not work",
		"things that didnt work", "attempts that failed", "rejected approaches", "rejected alternatives",
		"false starts", "blind alleys", "critical anti patterns",
		"失败的尝试", "失败尝试", "失败方案", "失败的方案", "失败的方法", "踩坑记录", "踩过的坑", "走过的弯路",
		"已排除的方案", "已排除方案", "放弃的方案", "无效的尝试", "无效尝试", "尝试过但失败", "行不通的方案",
		"死胡同":
		return topic{Name: decisions, itemRole: deadEndRole}
	case "already tried", "do not retry", "dont retry", "do not repeat", "dont repeat", "what not to try",
		"approaches to avoid", "rejected", "ruled out",
		"うまくいかなかったこと", "失敗したこと", "失敗したアプローチ", "失敗した試み", "試して失敗したこと",
		"試したがダメだったこと", "却下した案",
		"실패한 시도", "실패한 접근", "실패한 방법", "실패한 것", "시도했지만 실패한 것",
		"sackgassen", "was nicht funktioniert hat", "gescheiterte ansatze", "gescheiterte ansaetze",
		"verworfene ansatze", "verworfene ansaetze", "fehlgeschlagene versuche",
		"callejones sin salida", "lo que no funciono", "que no funciono", "intentos fallidos",
		"enfoques fallidos", "enfoques descartados",
		"impasses", "ce qui na pas fonctionne", "ce qui na pas marche", "tentatives echouees",
		"pistes abandonnees", "approches abandonnees",
		"becos sem saida", "o que nao funcionou", "tentativas que falharam", "abordagens descartadas":
		return topic{Name: decisions, itemRole: deadEndRole, everyday: true}
	case "next steps", "next step", "next actions", "immediate next steps", "whats next", "remaining work",
		"remaining tasks", "work remaining", "action items", "not yet done", "not done",
		"what is not done", "whats not done", "not started", "follow up", "follow ups", "next action",
		"pending tasks", "optional next step", "action items and next steps",
		"当前停顿点与下一步待办", "下一步", "待办事项", "待办", "后续步骤", "剩余工作",
		"次のステップ", "次にやること", "残タスク", "未完了",
		"다음 단계", "남은 작업", "할 일", "미완료",
		"nachste schritte", "naechste schritte", "offene aufgaben", "offene punkte", "noch zu tun", "noch offen",
		"proximos pasos", "siguientes pasos", "por hacer",
		"prochaines etapes", "a faire",
		"proximos passos", "a fazer":
		return topic{Name: nextSteps}
	case "next", "remaining", "todo", "to do":
		return topic{Name: nextSteps, everyday: true}
	case "verification", "acceptance criteria", "how to verify", "how to test", "test plan",
		"验证与自测方案", "验证方案", "验证方法", "验收标准":
		return topic{Name: verification}
	case "testing", "tests", "verify", "validation", "验证", "测试",
		"検証", "テスト", "確認方法",
		"검증", "테스트", "확인 방법",
		"verifikation", "prufung", "pruefung",
		"verificacion", "pruebas", "como probar",
		"comment tester",
		"verificacao", "testes", "como testar":
		return topic{Name: verification, everyday: true}
	case "constraints", "user constraints", "guardrails", "hard constraints", "key constraints",
		"important constraints", "technical constraints", "requirements and constraints", "ground rules",
		"hard rules", "user rules", "rules to follow", "user instructions", "standing instructions",
		"user preferences", "non negotiables", "constraints and preferences", "active constraints",
		"blocking constraints", "blocking constraints read before anything else",
		"约束条件", "约束", "限制条件", "硬性要求", "用户偏好", "用户约束":
		return topic{Name: constraints, itemRole: constraintRole}
	case "rules", "restrictions", "invariants", "dos and donts", "规则", "红线",
		"制約", "制約事項", "制約条件", "ユーザーの指示", "ルール",
		"제약", "제약 사항", "제약사항", "제약 조건", "제약조건", "사용자 지시", "규칙",
		"vorgaben", "randbedingungen", "rahmenbedingungen", "einschrankungen", "einschraenkungen", "regeln",
		"restricciones", "reglas",
		"contraintes", "regles",
		"restricoes", "regras":
		return topic{Name: constraints, itemRole: constraintRole, everyday: true}
	case "do not", "dont", "donts", "never", "never do", "must not", "avoid", "forbidden", "prohibited",
		"not allowed", "off limits", "do not do", "do not touch", "dont touch", "do not change",
		"do not modify", "things to avoid", "what to avoid", "what not to do", "things not to do",
		"禁止", "禁止事项", "不要", "不要做", "不要做的事",
		"禁止事項", "やってはいけないこと",
		"금지 사항", "금지사항",
		"verboten", "nicht anfassen",
		"prohibido", "no hacer", "que no hacer", "no tocar",
		"interdit", "a ne pas faire", "ne pas toucher",
		"proibido", "nao fazer", "o que nao fazer":
		return topic{Name: constraints, itemRole: constraintRole, everyday: true, forbids: true}
	case "out of scope", "non goals", "not in scope", "范围之外", "非目标":
		return topic{Name: constraints, itemRole: constraintRole, outOfScope: true}
	case "open questions", "open decisions", "open issues", "blockers", "known issues",
		"待确认问题", "待确认", "待解决问题", "未决问题", "已知问题":
		return topic{Name: openQuestions, itemRole: questionRole}
	case "未解決の問題", "未解決の課題", "未解決事項", "未決事項", "既知の問題", "確認事項",
		"미해결 질문", "미해결 문제", "미해결 이슈", "알려진 문제", "알려진 이슈", "열린 질문",
		"offene fragen", "offene probleme", "bekannte probleme",
		"preguntas abiertas", "problemas conocidos", "bloqueos",
		"questions ouvertes", "problemes connus", "points bloquants",
		"perguntas em aberto", "questoes em aberto", "problemas conhecidos", "bloqueios":
		return topic{Name: openQuestions, itemRole: questionRole, everyday: true}
	}
	return topic{}
}

// headingSeparators end the name in a heading, and are tried in this order.
var headingSeparators = []string{":", "：", " - ", "—", "–", "/", "|", ","}

// A heading may be numbered with letterNumerals and one of numberingEnds, as in "IV." or "二、".
const (
	letterNumerals = "IVX一二三四五六七八九十"
	numberingEnds  = ".)、）"
)

// roleOf returns what a label says that its item is, in any section. The names are written as in [topicOf].
//
//nolint:misspell // These are words of other languages.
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
