package protocol

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// among reports whether word is in list, which has a space around each word.
func among(word, list string) bool { return strings.Contains(list, " "+word+" ") }

// madeOf reports whether text has a word of core, and no others but those of filler.
func madeOf(text, core, filler string) bool {
	found := false
	for word := range strings.FieldsSeq(text) {
		if among(word, core) {
			found = true
		} else if !among(word, filler) {
			return false
		}
	}
	return found
}

// namesFailures recognises the many ways to say "things we tried that failed"
// in folded text. "Failed tests" is none, and neither is "Failed" alone.
func namesFailures(folded string) bool {
	const filler = " what whats things stuff we i weve ive was were has have been already also tried attempted considered and but or that which " +
		"approach approaches attempt attempts idea ideas alternative alternatives option options solutions fixes experiments hypotheses paths " +
		"strategies designs known previous earlier other so far why to avoid do not dont retry repeat "
	for _, phrase := range []string{"didnt work", "did not work", "doesnt work", "does not work", "dont work", "do not work", "hasnt worked", "has not worked", "ruled out", "dead ends"} {
		folded = strings.Replace(folded, phrase, "rejected", 1)
	}
	return folded != "failed" && madeOf(folded, " failed rejected abandoned discarded unsuccessful ", filler)
}

// namesNoWork reports whether a title would fit any handoff, as "Session
// Summary, 9 March" does.
func namesNoWork(title string) bool {
	const core = " handoff handoffs handover hand session summary notes note context background introduction intro untitled status progress checkpoint recap z am pm utc gmt " +
		"jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july august september october november december "
	const filler = " off over document doc file report brief briefing memo update log prompt transfer continuation state current final end work task project " +
		"conversation chat coding development dev technical agent ai claude code codex cursor gemini next new previous a the this my of for from to and on at md " +
		"t st nd rd th monday tuesday wednesday thursday friday saturday sunday today "
	if len(title) > maxNameLength {
		return false
	}
	if _, after, _ := strings.Cut(title, "#"); len(after)-len(strings.TrimLeftFunc(after, isDigit)) > 2 {
		return false // a ticket
	}
	for word := range strings.FieldsSeq("交接 移交 会话 总结 摘要 小结 笔记 备注 备忘录 上下文 背景") {
		title = strings.ReplaceAll(title, word, " notes ")
	}
	for word := range strings.FieldsSeq("文档 文件 说明 记录 报告 工作 任务 项目 对话 信息 介绍 本次 当前 单 与 和 年 月 日") {
		title = strings.ReplaceAll(title, word, " ")
	}
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) })
	return len(words) == 0 || madeOf(strings.Join(words, " "), core, filler)
}

// hasWord reports whether text has one of the words, or one of the Chinese
// words, which no spaces set apart.
func hasWord(text, words string, chinese ...string) bool {
	for word := range strings.FieldsSeq(fold(text)) {
		if among(word, words) {
			return true
		}
	}
	return slices.ContainsFunc(chinese, func(word string) bool { return strings.Contains(text, word) })
}

// forbids reports whether a heading or label turns what is under it into its opposite.
func forbids(text string) bool {
	return hasWord(text, " not no never dont donts cannot cant mustnt avoid forbidden prohibited banned disallowed off ", "不", "禁", "勿", "避免")
}

// directs reports whether a heading or label says if what is under it is wanted.
func directs(text string) bool {
	return forbids(text) || hasWord(text, " always must should do dos only allowed required prefer keep ask except exception exceptions ", "必须", "始终", "务必", "允许")
}

// explains reports whether a label adds to what stands before it, as "Why:" does.
func explains(name string) bool {
	name = fold(name)
	first, _, _ := strings.Cut(name, " ")
	return name == "what failed" || name == "what happened" || name == "done when" || name == "done means" || name == "definition of done" ||
		among(first, " why reason reasons because cause root result results outcome error problem issue symptom evidence lesson instead fix workaround "+
			"rationale example success 原因 理由 结果 问题 教训 报错 完成标准 ")
}

// changesSubject reports whether a label is never that of a group within a section.
func changesSubject(name string) bool {
	return madeOf(fold(name), " notes note context background references links environment misc other 备注 背景 说明 参考 ", "")
}

// lineLabel returns the label that begins a line of its own, as opposed to a
// wrapped line that happens to have a colon.
func lineLabel(r row) (label, bool) {
	if r.kind != rowProse || !r.flush {
		return label{}, false
	}
	l, rest, ok := cutLabel(r.text)
	first, _ := utf8.DecodeRuneInString(l.text)
	short := strings.Count(l.text, " ") < 4 && !strings.ContainsAny(l.text, ".,，。") && utf8.RuneCountInString(l.text) <= 30
	return l, ok && (l.bold || !unicode.IsLower(first) && (short || rest == ""))
}

func endsInColon(text string) bool {
	text = strings.TrimRight(text, "*_")
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, "*_"))
	return strings.ContainsRune(".!?;。！？；", last)
}
