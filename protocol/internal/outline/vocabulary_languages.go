package outline

// otherLanguageNames is [sectionNames] for Japanese, Korean, German, Spanish, French and Portuguese,
// each on lines of its own and in that order.
var otherLanguageNames = []topicNames{
	{
		topic: topic{Name: goal},
		names: []string{
			"目標", "目的",
			"목표", "목적",
			"ziel", "ziele", "zielsetzung",
			"objetivo", "objetivos",
			"objectif", "objectifs",
		},
	},
	{
		topic: topic{Name: goal, everyday: true},
		names: []string{
			"ゴール", "タスク",
			"aufgabe",
			"tarea",
			"tâche",
			"tarefa",
		},
	},
	{
		topic: topic{Name: keyFiles},
		names: []string{
			"関連ファイル", "主要ファイル",
			"주요 파일", "관련 파일",
			"wichtige dateien", "geänderte dateien",
			"archivos clave", "archivos modificados", "archivos tocados",
			"fichiers clés", "fichiers modifiés",
			"arquivos principais", "arquivos modificados",
		},
	},
	{
		topic: topic{Name: completed, everyday: true},
		names: []string{
			"完了", "現状",
			"완료", "현재 상태",
			"erledigt", "aktueller stand",
			"completado", "hecho", "estado actual",
			"terminé", "fait", "état actuel",
			"concluído", "feito", "estado atual",
		},
	},
	{
		topic: topic{Name: decisions, itemRole: decisionRole},
		names: []string{
			"決定事項", "決定事項と行き止まり",
			"결정 사항", "결정사항", "결정 사항과 막다른 길",
			"entscheidungen", "entscheidungen und sackgassen", "entscheidungen and sackgassen",
			"decisiones", "decisiones y callejones sin salida",
			"décisions et impasses",
			"decisões", "decisões e becos sem saída",
		},
	},
	{
		topic: topic{Name: decisions},
		names: []string{
			"注意点", "ハマりどころ", "学んだこと", "うまくいったこと",
			"주의사항", "주의 사항", "배운 점",
			"erkenntnisse", "stolperfallen",
			"hallazgos", "lecciones aprendidas", "aprendizajes",
			"leçons apprises", "pièges",
			"lições aprendidas", "aprendizados",
		},
	},
	{
		topic: topic{Name: decisions, itemRole: deadEndRole, everyday: true},
		names: []string{
			"うまくいかなかったこと", "失敗したこと", "失敗したアプローチ", "失敗した試み", "試して失敗したこと",
			"試したがダメだったこと", "却下した案",
			"실패한 시도", "실패한 접근", "실패한 방법", "실패한 것", "시도했지만 실패한 것",
			"sackgassen", "was nicht funktioniert hat", "gescheiterte ansätze", "verworfene ansätze",
			"fehlgeschlagene versuche",
			"callejones sin salida", "lo que no funcionó", "qué no funcionó", "intentos fallidos",
			"enfoques fallidos", "enfoques descartados",
			"impasses", "ce qui na pas fonctionné", "ce qui na pas marché", "tentatives échouées",
			"pistes abandonnées", "approches abandonnées",
			"becos sem saída", "o que não funcionou", "tentativas que falharam", "abordagens descartadas",
		},
	},
	{
		topic: topic{Name: nextSteps},
		names: []string{
			"次のステップ", "次にやること", "残タスク", "未完了",
			"다음 단계", "남은 작업", "할 일", "미완료",
			"nächste schritte", "offene aufgaben", "offene punkte", "noch zu tun", "noch offen",
			"próximos pasos", "siguientes pasos", "por hacer",
			"prochaines étapes", "à faire",
			"próximos passos", "a fazer",
		},
	},
	{
		topic: topic{Name: verification, everyday: true},
		names: []string{
			"検証", "テスト", "確認方法",
			"검증", "테스트", "확인 방법",
			"verifikation", "prüfung",
			"verificación", "pruebas", "cómo probar",
			"vérification", "comment tester",
			"verificação", "testes", "como testar",
		},
	},
	{
		topic: topic{Name: constraints, itemRole: constraintRole, everyday: true},
		names: []string{
			"制約", "制約事項", "制約条件", "ユーザーの指示", "ルール",
			"제약", "제약 사항", "제약사항", "제약 조건", "제약조건", "사용자 지시", "규칙",
			"vorgaben", "randbedingungen", "rahmenbedingungen", "einschränkungen", "regeln",
			"restricciones", "reglas",
			"contraintes", "règles",
			"restrições", "regras",
		},
	},
	{
		topic: topic{Name: constraints, itemRole: constraintRole, everyday: true, forbids: true},
		names: []string{
			"禁止事項", "やってはいけないこと",
			"금지 사항", "금지사항",
			"verboten", "nicht anfassen",
			"prohibido", "no hacer", "qué no hacer", "no tocar",
			"interdit", "à ne pas faire", "ne pas toucher",
			"proibido", "não fazer", "o que não fazer",
		},
	},
	{
		topic: topic{Name: openQuestions, itemRole: questionRole, everyday: true},
		names: []string{
			"未解決の問題", "未解決の課題", "未解決事項", "未決事項", "既知の問題", "確認事項",
			"미해결 질문", "미해결 문제", "미해결 이슈", "알려진 문제", "알려진 이슈", "열린 질문",
			"offene fragen", "offene probleme", "bekannte probleme",
			"preguntas abiertas", "problemas conocidos", "bloqueos",
			"questions ouvertes", "problèmes connus", "points bloquants",
			"perguntas em aberto", "questões em aberto", "problemas conhecidos", "bloqueios",
		},
	},
}
