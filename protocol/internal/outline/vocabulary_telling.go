package outline

// Each list here has English, Chinese, Japanese, Korean, German, Spanish, French and Portuguese, in
// that order and in the form that [fold] gives.

// tellingWords give a heading its topic wherever they stand in it, if all its other words are
// [headingFiller]. The first rule that fits counts, so "Files left to do" holds next steps.
var tellingWords = []tellingRule{
	{topic: topic{Name: openQuestions, itemRole: questionRole}, needs: [][]string{decisionWords, pendingWords}},
	{topic: topic{Name: openQuestions, itemRole: questionRole}, needs: [][]string{questionWords, pendingWords}},
	{topic: topic{Name: nextSteps}, needs: [][]string{pendingWords}},
	{topic: topic{Name: decisions, itemRole: decisionRole}, needs: [][]string{decisionWords}},
	{topic: topic{Name: keyFiles}, needs: [][]string{fileWords}},
	{topic: topic{Name: verification}, needs: [][]string{verificationWords}},
	{topic: topic{Name: goal}, needs: [][]string{goalWords}},
	{topic: topic{Name: completed}, needs: [][]string{doneWords}},
}

var pendingWords = []string{
	"next", "left", "remaining", "remains", "remain", "pending", "outstanding", "unfinished", "incomplete",
	"unresolved", "unanswered", "open", "todo", "todos", "upcoming", "needs", "needed", "continue",
	"resume", "followup", "followups",
	"下一步", "接下来", "后续", "剩余", "待办", "待", "未完成", "遗留", "未解决",
	"次", "残", "残り", "今後", "未完了", "未着手", "未対応", "未解決", "やるべき",
	"다음", "남은", "향후", "미완료", "미해결", "해야",
	"nächste", "nächster", "nächstes", "offen", "offene", "ausstehend", "ausstehende", "verbleibende",
	"fehlt",
	"próximo", "próximos", "próxima", "próximas", "siguiente", "siguientes", "pendiente", "pendientes",
	"falta", "queda", "restante", "restantes", "continuar",
	"prochaine", "prochaines", "suivantes", "reste", "restant",
	"pendente", "pendentes", "pendências",
}

var decisionWords = []string{
	"decisions", "decided", "choices",
	"决策", "决定",
	"決定", "意思決定", "判断", "決めた",
	"결정", "의사결정",
	"entscheidungen", "designentscheidungen", "architekturentscheidungen",
	"decisiones",
	"décisions", "choix",
	"decisões",
}

var questionWords = []string{
	"questions", "issues", "problems",
	"问题",
	"質問", "問題",
	"질문", "문제", "이슈",
	"fragen", "probleme",
	"preguntas", "dudas", "problemas",
	"problèmes",
	"perguntas", "questões", "dúvidas",
}

var fileWords = []string{
	"files",
	"文件",
	"ファイル",
	"파일",
	"dateien",
	"archivos", "ficheros",
	"fichiers",
	"arquivos", "ficheiros",
}

var verificationWords = []string{
	"verification", "verify", "verified", "verifying", "validation", "test", "tests", "testing",
	"验证", "测试", "验收",
	"検証", "テスト", "動作確認",
	"검증", "테스트",
	"verifikation", "verifizierung", "prüfung", "testen", "testergebnisse",
	"verificación", "verificar", "validación", "pruebas",
	"vérification", "vérifications", "vérifier",
	"verificação", "validação", "testes",
}

var goalWords = []string{
	"goal", "goals", "objective", "objectives", "purpose", "mission", "aim",
	"目标", "目的",
	"目標", "ゴール",
	"목표", "목적",
	"ziel", "ziele",
	"objetivo", "objetivos",
	"objectif", "objectifs",
}

var doneWords = []string{
	"done", "did", "completed", "finished", "accomplished", "accomplishments", "achieved", "implemented",
	"shipped", "progress", "status", "state", "stand",
	"完成", "进展", "进度", "状态", "现状", "成果",
	"完了", "進捗", "状況", "状態", "現状", "やった", "実施",
	"완료", "진행", "상태", "현황", "상황",
	"erledigt", "erledigte", "abgeschlossen", "abgeschlossene", "gemacht", "umgesetzt", "fortschritt",
	"completado", "completados", "completadas", "hecho", "hizo", "realizado", "realizados", "progreso",
	"estado", "avances",
	"terminé", "terminées", "fait", "réalisé", "accompli", "effectué", "avancement", "état",
	"concluído", "concluídas", "feito", "progresso",
}

// headingFiller are words that leave a heading's topic as it is.
var headingFiller = []string{
	"a", "an", "the", "this", "that", "these", "our", "my", "we", "i", "it", "is", "are", "was", "were",
	"has", "have", "been", "be", "what", "whats", "where", "how", "which", "to", "do", "and", "of", "so",
	"far", "still", "yet", "now", "already", "just", "along", "way", "made", "taken", "changed",
	"modified", "touched", "created", "edited", "added", "involved", "key", "main", "important",
	"relevant", "critical", "current", "recent", "last", "latest", "immediate", "overall", "original",
	"recommended", "suggested", "technical", "design", "architecture", "architectural", "session",
	"project", "work", "task", "tasks", "things", "items", "steps", "actions", "changes", "summary",
	"results", "commands", "run", "read", "first", "know", "user",
	"本次", "本轮", "当前", "目前", "最近", "主要", "重要", "关键", "核心", "相关", "修改", "改动", "变更",
	"涉及", "新增", "技术", "设计", "工作", "任务", "事项", "内容", "计划", "建议", "步骤", "方法", "方式",
	"结果", "命令", "清单", "列表", "情况", "会话", "项目", "做", "了", "要", "已", "的", "与", "和", "及",
	"今回", "現在", "主な", "関連", "変更", "修正", "作成", "技術的", "設計", "作業", "タスク", "事項",
	"内容", "ステップ", "アクション", "手順", "結果", "一覧", "予定", "課題", "セッション", "プロジェクト",
	"やる", "こと", "した", "された", "済み", "回", "の", "で", "に", "な", "と",
	"이번", "현재", "주요", "핵심", "중요", "관련", "변경", "수정", "생성", "기술", "설계", "작업", "사항",
	"내용", "단계", "방법", "결과", "목록", "계획", "세션", "프로젝트", "할", "일", "것", "된", "한",
	"에서", "에", "의", "및",
	"der", "die", "das", "des", "was", "wurde", "wurden", "ist", "noch", "bisher", "bereits", "zu", "tun",
	"als", "und", "diese", "dieser", "aktuelle", "aktueller", "aktuelles", "wichtige", "relevante",
	"geänderte", "bearbeitete", "betroffene", "getroffene", "technische", "arbeit", "arbeiten", "aufgaben",
	"schritt", "schritte", "punkte", "sitzung",
	"el", "la", "los", "las", "lo", "que", "qué", "se", "ha", "por", "y", "esta", "actual", "clave",
	"principal", "principales", "importantes", "relevantes", "modificados", "creados", "tomadas",
	"técnicas", "trabajo", "tareas", "cambios", "paso", "pasos", "hacer", "inmediato", "cómo", "sesión",
	"le", "les", "ce", "qui", "quil", "été", "à", "et", "actuel", "clés", "importants", "modifiés",
	"créés", "prises", "techniques", "travail", "tâches", "étape", "étapes", "faire", "comment",
	"o", "os", "as", "foi", "e", "atual", "chave", "principais", "alterados", "criados", "trabalho",
	"tarefas", "passo", "passos", "fazer", "como", "sessão",
}

// remarkOpeners begin a remark that may have any words, as in "Files changed in the parser". They
// count only after a telling word and a further word, so that "State of the art" is no section.
var remarkOpeners = []string{
	"in", "for", "on", "about", "from", "during", "since", "after", "before", "by", "with",
	"im", "für", "seit",
	"en", "de", "del", "para", "durante",
	"dans", "pour", "depuis", "du",
	"na", "no", "nesta", "da",
}

// orderOpeners begin an item that tells its reader how to work.
var orderOpeners = []string{
	"never", "always", "do", "dont", "no", "not", "avoid", "keep", "use", "prefer", "ask", "only", "must",
	"stay", "leave", "make", "run", "write", "follow", "commit", "stick", "you", "we", "user",
	"nie", "niemals", "immer", "kein", "keine", "nicht", "bitte",
	"nunca", "siempre", "usar", "usa",
	"ne", "jamais", "toujours", "pas",
	"não", "sempre",
}

// orderMarks show such an item wherever they stand in it.
var orderMarks = wordSet{
	english: []string{"never", "always", "must", "should", "dont", "mustnt"},
	chinese: []string{"不要", "不得", "不能", "不准", "必须", "务必", "禁止", "ないこと", "ないで", "必ず", "금지", "말 것", "반드시", "마세요"},
}

// ruleWords in a title or a goal show that rules are what the work is about.
var ruleWords = wordSet{
	english: []string{"rule", "rules", "ruleset", "firewall", "regeln", "reglas", "règles", "regras"},
	chinese: []string{"规则", "防火墙", "ルール", "규칙"},
}
