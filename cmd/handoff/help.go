package main

import (
	"fmt"
	"slices"
	"strings"
)

const (
	about = "handoff moves a coding task from one AI agent to the next."

	refHelp = "A REF is `latest`, an id, a path, a task (its live handoff) or the unique start of an id. " +
		"Without one, a live task of this workspace is meant: " +
		"of the current branch first, then of the current folder, then the newest. " +
		"`done`, `send` and `export` take only the one task of this branch."

	statusHelp = "Exit status: 0 done; 1 a check failed or the action was refused; 2 wrong usage; 3 not found; " +
		"4 the disk, permissions or git failed."

	// helpWidth is the number of columns that paragraphs are filled to.
	helpWidth = 80
)

// help returns the help of a command. That of the default command lists all the others.
func help(cmd *command) string {
	if cmd.isDefault() {
		return overview(cmd.allFlags())
	}

	var b strings.Builder
	fmt.Fprintf(&b, "%s.\n\nUsage: %s\n\n", cmd.summary, cmd.synopsis())

	paragraphs := append(strings.Split(cmd.details, "\n\n"), cmd.argKind.help)
	for _, paragraph := range paragraphs {
		if paragraph != "" {
			b.WriteString(wrap(paragraph, 0) + "\n")
		}
	}

	if flags := cmd.allFlags(); len(flags) > 0 {
		fmt.Fprintf(&b, "Flags:\n%s\n", flagsHelp(flags))
	}
	fmt.Fprintf(&b, "Example:\n  $ %s\n", cmd.example)
	return b.String()
}

// overview returns the list of commands, with the flags that they share.
func overview(sharedFlags []flagSpec) string {
	const nameWidth = 11

	var b strings.Builder
	b.WriteString(about + "\n\n")
	b.WriteString("Usage: handoff [COMMAND] [ARGUMENTS] [FLAGS]\n\n")
	b.WriteString("With no command, it shows the live tasks and what to run next.\n")

	for _, group := range groups {
		fmt.Fprintf(&b, "\n%s:\n", group)
		for _, cmd := range commandsIn(group) {
			fmt.Fprintf(&b, "  %-*s %s\n", nameWidth, cmd.name, cmd.summary)
			fmt.Fprintf(&b, "  %-*s   $ %s\n", nameWidth, "", cmd.example)
		}
	}

	// The parser knows these two itself, so no command declares them.
	builtInFlags := []flagSpec{
		{name: "help", aliases: []string{"h"}, usage: "explain handoff, or a command"},
		{name: "version", usage: "print the version"},
	}
	fmt.Fprintf(&b, "\nFlags:\n%s\n", flagsHelp(slices.Concat(sharedFlags, builtInFlags)))
	b.WriteString(wrap(refHelp, 0) + "\n")
	b.WriteString(wrap(statusHelp, 0))
	return b.String()
}

func commandsIn(group string) []*command {
	var found []*command
	for _, cmd := range commands() {
		if cmd.group == group {
			found = append(found, cmd)
		}
	}
	return found
}

// flagsHelp sets the flags' names and their meanings in two columns.
func flagsHelp(flags []flagSpec) string {
	const (
		margin        = "  "
		namesWidth    = 22
		meaningColumn = len(margin) + namesWidth + len(margin)
	)

	var b strings.Builder
	for _, f := range flags {
		names, meaning := describeFlag(f)
		b.WriteString(margin + pad(names, namesWidth) + margin + wrap(meaning, meaningColumn))
	}
	return b.String()
}

// describeFlag returns how a flag is typed, as in "-n, --limit N", and what it means.
func describeFlag(f flagSpec) (names, meaning string) {
	for _, alias := range f.aliases {
		names += withDashes(alias) + ", "
	}
	names += withDashes(f.name)

	before, rest, _ := strings.Cut(f.usage, "`")
	valueName, after, namesValue := strings.Cut(rest, "`")
	if !f.takesValue() || !namesValue {
		return names, f.usage
	}
	return names + " " + valueName, before + valueName + after
}

// wrap fills text into lines that start at the column indent. The caller must
// already have brought the first line to that column. The result ends in a newline.
func wrap(text string, indent int) string {
	var lines []string
	line := ""
	for word := range strings.FieldsSeq(text) {
		switch {
		case line == "":
			line = word
		case indent+len(line+" "+word) <= helpWidth:
			line += " " + word
		default:
			lines = append(lines, line)
			line = word
		}
	}
	lines = append(lines, line)
	return strings.Join(lines, "\n"+strings.Repeat(" ", indent)) + "\n"
}
