package outline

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
