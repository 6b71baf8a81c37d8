package main

import (
	"bufio"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
)

// A flag may stand before its command, where only its name tells whether the next word is its value.
func TestANameTakesAValueInEveryCommandOrInNone(t *testing.T) {
	seen := map[string]bool{}
	for _, cmd := range commands() {
		for _, f := range cmd.Flags {
			if takesValue(f) != (describeFlag(f).Value != "") {
				t.Errorf("%s: the usage of %s must name a value if, and only if, it takes one", cmd.Name, f.Names())
			}
			for _, name := range f.Names() {
				if elsewhere, ok := seen[name]; ok && elsewhere != takesValue(f) {
					t.Errorf("%s: %s is of another kind in an earlier command", cmd.Name, name)
				}
				seen[name] = takesValue(f)
			}
		}
	}
}

// urfave/cli prints nothing, and reports nothing, if a template fails.
func TestEachCommandHasItsHelp(t *testing.T) {
	for _, cmd := range commands() {
		var help strings.Builder
		c := &call{out: &printer{buffer: bufio.NewWriter(&help)}}
		if err := newApp(c).Run([]string{"handoff", "--help", cmd.Name}); err != nil || c.out.Flush() != nil {
			t.Fatal(err)
		}
		if !strings.Contains(help.String(), "Example:\n  $ "+cmd.UsageText+"\n") {
			t.Errorf("the help of %s is\n%s", cmd.Name, &help)
		}
	}
}

func TestColumnsGiveWayInTheirOrder(t *testing.T) {
	wide := table{
		header:      []string{"ID", "TITLE"},
		rows:        []tableRow{{cells: []string{"0123456789", "十个汉字十个汉字十个"}}},
		shrinkSteps: []shrinkStep{{"TITLE", 12}, {"ID", 4}, {"TITLE", 5}},
	}
	for screenWidth, want := range map[int][]int{0: {10, 20}, 80: {10, 20}, 30: {10, 18}, 20: {6, 12}, 5: {4, 5}} {
		if got := wide.widths(screenWidth); !slices.Equal(got, want) {
			t.Errorf("on a screen of %d columns, the widths are %v, want %v", screenWidth, got, want)
		}
	}
}

func TestATreeShowsForksAndStopsIndentingALongChain(t *testing.T) {
	entries := []handoff.Entry{{ID: "0"}}
	for depth := 1; depth <= 10; depth++ {
		entries = append(entries, handoff.Entry{ID: fmt.Sprint(depth), Parent: fmt.Sprint(depth - 1), Depth: depth})
	}
	entries = append(entries, handoff.Entry{ID: "fork", Parent: "0", Depth: 1, Current: true})

	lines := strings.Split(printed(t, func(p *printer) { printTree(p, entries) }), "\n")
	deep := "│  " + strings.Repeat("   ", 7) + "↓  "
	starts := map[int]string{0: "0 ", 1: "├─ 1 ", 2: "│  └─ 2 ", 9: deep + "9 ", 10: deep + "10 ", 11: "└─ * fork "}
	for i, want := range starts {
		if !strings.HasPrefix(lines[i], want) {
			t.Errorf("line %d is %q, and should start with %q", i, lines[i], want)
		}
	}
}

func TestLinesBreakBetweenWordsAndNeverInACommand(t *testing.T) {
	for line, want := range map[string]string{
		"one two three four\n":                "one two\nthree four\n",
		"- one two three\n":                   "- one two\n  three\n",
		"Run `handoff restore ID`. Then go\n": "Run\n`handoff restore ID`.\nThen go\n",
		"a `b and then more\n":                "a `b and\nthen more\n",
		"汉字汉字 汉字汉字\n":                         "汉字汉字\n汉字汉字\n",
		"\n":                                  "\n",
	} {
		if got := wrapLine(line, 10); got != want {
			t.Errorf("%q is wrapped as %q, want %q", line, got, want)
		}
	}
}

// printed returns what a function prints to a pipe.
func printed(t *testing.T, printTo func(*printer)) string {
	t.Helper()
	var text strings.Builder
	p := &printer{buffer: bufio.NewWriter(&text)}
	printTo(p)
	if err := p.Flush(); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestLongListsAreBoundedAndKeepTheCurrentHandoff(t *testing.T) {
	const total, maxResultBytes = 2000, 18000
	for _, current := range []int{0, total / 2, total - 1} {
		var entries []handoff.Entry
		var tasks []handoff.Task
		for i := range total {
			name := fmt.Sprintf("task-%d-end", i)
			e := handoff.Entry{ID: name, Task: name, Title: strings.Repeat("汉", 120), Current: i == current}
			entries = append(entries, e)
			tasks = append(tasks, handoff.Task{Entry: e, NextStep: e.Title})
		}

		for _, text := range []string{
			printed(t, func(p *printer) { printTree(p, entries) }),
			printed(t, func(p *printer) { printTasks(p, "", tasks) }),
		} {
			accounted := strings.Count(text, "-end")
			for _, note := range regexp.MustCompile(`… and (\d+)`).FindAllStringSubmatch(text, -1) {
				leftOut, _ := strconv.Atoi(note[1])
				accounted += leftOut
			}
			if len(text) > maxResultBytes || accounted != total || !strings.Contains(text, "* "+entries[current].ID) {
				t.Errorf("%d bytes account for %d handoffs, around %d:\n%s", len(text), accounted, current, text)
			}
		}
	}
}
