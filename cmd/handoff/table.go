package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/handoff/handoff/pkg/handoff"
)

// printTable lines handoffs up by the width that their text takes on a
// terminal, and on one fits them to it.
func printTable(p *printer, entries []handoff.Entry) {
	const gap, columns = "  ", 5
	rows := [][columns]string{{"ID", "AGE", "STATUS", "FROM -> TO", "TITLE"}}
	for _, e := range entries {
		rows = append(rows, [columns]string{e.ID, age(e.Created), string(e.Status), route(e), e.Title})
	}
	var widths [columns]int
	for r := range rows {
		for i, cell := range rows[r] {
			rows[r][i] = cellText(cell)
			widths[i] = max(widths[i], displayWidth(rows[r][i]))
		}
	}
	screen := p.width()
	if screen > 0 {
		// Columns give way in turn, each down to a width. The start of an id still works as a REF.
		for _, shrink := range [][2]int{{4, 16}, {3, 22}, {0, 22}, {4, 8}, {3, 10}, {0, 11}, {3, 5}, {4, 5}} {
			over := widths[0] + widths[1] + widths[2] + widths[3] + widths[4] + (columns-1)*len(gap) - screen
			column, least := shrink[0], shrink[1]
			widths[column] -= max(0, min(over, widths[column]-least))
		}
	}
	for r, row := range rows {
		for i, cell := range row {
			s := plain
			if r == 0 {
				s = dim
			} else if i == 2 {
				s = statusStyle(entries[r-1].Status)
			}
			if cell = clip(cell, widths[i]); i < columns-1 {
				cell = pad(cell, widths[i]) + gap
			}
			p.Paint(s, cell)
		}
		if p.Print("\n"); r > 0 && entries[r-1].Snippet != "" {
			p.Paint(dim, clip("    "+cellText(entries[r-1].Snippet), screen)+"\n")
		}
	}
}

func cellText(text string) string { return escape(oneLine(text), `\x%02x`) }

func statusStyle(s handoff.Status) style {
	return map[handoff.Status]style{handoff.StatusOpen: green, handoff.StatusArchived: dim}[s]
}

// route says who wrote a handoff and who took it or, until then, whom it is meant for.
func route(e handoff.Entry) string {
	var to []string
	for _, p := range e.PickedUpBy {
		if !slices.Contains(to, p.Agent) {
			to = append(to, p.Agent)
		}
	}
	if len(to) == 0 && e.TargetAgent != "" {
		to = append(to, e.TargetAgent+"?")
	}
	return cmp.Or(e.SourceAgent, "unknown") + " -> " + cmp.Or(strings.Join(to, ", "), "?")
}

func age(created time.Time) string {
	switch d := time.Since(created); {
	case created.IsZero():
		return "?"
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	default:
		return fmt.Sprintf("%dd", d/(24*time.Hour))
	}
}

func displayWidth(text string) int { return runewidth.StringWidth(text) }

func pad(text string, width int) string { return runewidth.FillRight(text, width) }

// clip cuts text to a width; 0 means no limit.
func clip(text string, width int) string {
	if width == 0 {
		return text
	}
	return runewidth.Truncate(text, width, "…")
}
