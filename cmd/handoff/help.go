package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

const (
	about = "handoff moves a coding task from one AI agent to the next."

	refHelp = "A REF is `latest`, an id, a path, a task (its newest snapshot) or the unique start of an id. Without one, the latest is meant."

	statusHelp = "Exit status: 0 done; 1 a check failed or the action was refused; 2 wrong usage; 3 not found; 4 the disk, permissions or git failed."

	helpWidth = 80
)

func groups() []string {
	return []string{groupHandOff, groupPickUp, groupCheck, groupHistory, groupTravel, groupClients}
}

func inGroup(group string) (found []*command) {
	for _, cmd := range commands() {
		if cmd.group == group {
			found = append(found, cmd)
		}
	}
	return found
}

func help(cmd *command) string {
	var b strings.Builder
	if cmd.name == "" {
		fmt.Fprintf(&b, "%s\n\nUsage: handoff [COMMAND] [ARGUMENTS] [FLAGS]\n\nWith no command, it shows this workspace's newest handoff and what to run next.\n", about)
		for _, group := range groups() {
			fmt.Fprintf(&b, "\n%s:\n", group)
			for _, cmd := range inGroup(group) {
				fmt.Fprintf(&b, "  %-11s %s\n  %11s   $ %s\n", cmd.name, cmd.summary, "", cmd.example)
			}
		}
		fmt.Fprintf(&b, "\nFlags:\n%s\n%s\n%s", flagsHelp(append(cmd.allFlags(),
			&cli.BoolFlag{Name: "help", Aliases: []string{"h"}, Usage: "explain handoff, or a command"},
			&cli.BoolFlag{Name: "version", Usage: "print the version"},
		)), wrap(refHelp, 0), wrap(statusHelp, 0))
		return b.String()
	}
	fmt.Fprintf(&b, "%s.\n\nUsage: %s\n\n", cmd.summary, cmd.synopsis())
	for paragraph := range strings.SplitSeq(cmd.details, "\n\n") {
		if paragraph != "" {
			b.WriteString(wrap(paragraph, 0) + "\n")
		}
	}
	if strings.Contains(cmd.usage, "REF") {
		b.WriteString(wrap(refHelp, 0) + "\n")
	}
	if flags := cmd.allFlags(); len(flags) > 0 {
		fmt.Fprintf(&b, "Flags:\n%s\n", flagsHelp(flags))
	}
	fmt.Fprintf(&b, "Example:\n  $ %s\n", cmd.example)
	return b.String()
}

func flagsHelp(flags []cli.Flag) string {
	const column = 26
	var b strings.Builder
	for _, flag := range flags {
		names, usage := describeFlag(flag)
		fmt.Fprintf(&b, "  %-*s  %s", column-4, names, wrap(usage, column))
	}
	return b.String()
}

// describeFlag gives a flag's names with its value, short ones first, and its meaning.
func describeFlag(flag cli.Flag) (names, usage string) {
	for _, name := range flag.Names()[1:] {
		names += strings.Repeat("-", min(len(name), 2)) + name + ", "
	}
	names += "--" + flag.Names()[0]
	if doc, ok := flag.(cli.DocGenerationFlag); ok {
		usage = doc.GetUsage()
		if parts := strings.SplitN(usage, "`", 3); doc.TakesValue() && len(parts) == 3 {
			names, usage = names+" "+parts[1], strings.Join(parts, "")
		}
	}
	return names, usage
}

// wrap fills lines that start at the given column.
func wrap(text string, column int) string {
	var b strings.Builder
	at := column
	for word := range strings.FieldsSeq(text) {
		if at > column && at+1+len(word) > helpWidth {
			b.WriteString("\n" + strings.Repeat(" ", column))
			at = column
		} else if at > column {
			b.WriteByte(' ')
			at++
		}
		b.WriteString(word)
		at += len(word)
	}
	return b.String() + "\n"
}
