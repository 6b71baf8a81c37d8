package protocol_test

import (
	"testing"

	"github.com/handoff/handoff/protocol"
)

// The title becomes the task, and handoffs of one task are chained.
func TestOnlyAHeadingThatNamesWorkIsATitle(t *testing.T) {
	for heading, want := range map[string]string{
		"# Handoff": "", "# HANDOFF.md": "", "# Hand-off Document": "", "# 📋 Handoff Notes": "", "# Session Summary": "",
		"## Context": "", "## Background": "", "# Notes": "", "# Handoff for the next agent": "", "# Handoff: Session Notes": "",
		"# Handoff: 2026-03-09T16:42Z": "", "# Session 3 Handoff (March 9th, 2026)": "",
		"# 交接文档": "", "# 会话总结 2026年3月9日": "", "## 背景": "", "# 工作交接：笔记": "",

		"# Session expiry": "Session expiry", "# Background jobs": "Background jobs", "# Handoff: Release notes": "Release notes",
		"# Handoff: #1234": "#1234", "# Handoff: PAY-12": "PAY-12", "# 交接：会话过期": "会话过期", "# Handoff - Fix login": "Handoff - Fix login",
	} {
		if got := protocol.ParseOutline(heading + "\n").Title; got != want {
			t.Errorf("%q has the title %q, want %q", heading, got, want)
		}
	}
}
