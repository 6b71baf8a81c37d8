package main

import (
	"cmp"
	"html/template"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

const (
	about = "handoff moves a coding task from one AI agent to the next."

	refHelp = "A REF is `latest`, an id, a path, a task (its live handoff) or the unique start of an id. " +
		"Without one, a live task of this workspace is meant: " +
		"of the current branch first, then of the current folder, then the newest. " +
		"`done`, `amend`, `send` and `export` take only the one task of this branch."

	statusHelp = "Exit status: 0 done; 1 a check failed or the action was refused; 2 wrong usage; 3 not found; " +
		"4 the disk, permissions or git failed."
)

// overviewTemplate is the help of the program. It fits a screen, and so explains only the everyday commands.
const overviewTemplate = `{{wrap .Usage 0}}

Usage: handoff [COMMAND] [ARGUMENTS] [FLAGS]

{{wrap "With no command, it shows the live tasks and what to run next." 0}}

{{range .VisibleCommands}}{{if isEveryday .}}  {{printf "%-9s" .Name}} {{wrap .Usage 12}}
              $ {{.UsageText}}
{{end}}{{end}}
{{wrap (otherCommands .) 0}}

` + flagsTemplate + "`handoff COMMAND --help` explains a command.\n"

func isEveryday(cmd *cli.Command) bool {
	return slices.Contains([]string{
		"to", "write", "amend", "recover", "done", "status", "pickup", "diff", "restore", "export", "send", "receive",
		"install",
	}, cmd.Name)
}

func otherCommands(app *cli.App) string {
	var names []string
	for _, cmd := range slices.DeleteFunc(app.VisibleCommands(), isEveryday) {
		names = append(names, cmd.Name)
	}
	return "Other commands: " + strings.Join(names, ", ") + "."
}

// commandTemplate is the help of one command.
const commandTemplate = `{{.Usage}}.

Usage: {{synopsis .}}

{{with .Description}}{{wrap . 0}}

{{end}}{{if takesRefs .}}{{wrap "` + refHelp + `" 0}}

{{end}}` + flagsTemplate + `Example:
  $ {{.UsageText}}

{{wrap "` + statusHelp + `" 0}}
`

// flagsTemplate sets the flags' names and their meanings in two columns.
const flagsTemplate = `{{with .Flags}}Flags:
{{range .}}{{with describeFlag .}}  {{printf "%-22s" .Names}}  {{wrap .Meaning 26}}{{end}}
{{end}}
{{end}}`

// printHelp gives the templates their functions.
func printHelp(w io.Writer, text string, data any) {
	cli.HelpPrinterCustom(w, text, data, template.FuncMap{
		"wrapAt":        func() int { return min(cmp.Or(widthOf(os.Stdout), 80), 80) },
		"synopsis":      synopsis,
		"isEveryday":    isEveryday,
		"otherCommands": otherCommands,
		"takesRefs":     takesRefs,
		"describeFlag":  describeFlag,
	})
}

// synopsis returns a command's line of usage, as in "handoff diff [REF]".
func synopsis(cmd *cli.Command) string {
	return strings.TrimSpace("handoff " + cmd.Name + " " + cmd.ArgsUsage)
}

// takesRefs reports whether a command's arguments name handoffs in the ways that [refHelp] lists.
func takesRefs(cmd *cli.Command) bool { return strings.Contains(cmd.ArgsUsage, "REF") }

// flagHelp is how a flag is typed, as in "-n, --limit N", the name of its value, and what it means.
type flagHelp struct{ Names, Value, Meaning string }

func describeFlag(f cli.Flag) flagHelp {
	before, rest, _ := strings.Cut(f.(cli.DocGenerationFlag).GetUsage(), "`")
	value, after, _ := strings.Cut(rest, "`")

	names := ""
	for _, alias := range f.Names()[1:] {
		names += withDashes(alias) + ", "
	}
	names += withDashes(f.Names()[0]) + " " + value
	return flagHelp{Names: strings.TrimSpace(names), Value: value, Meaning: before + value + after}
}

// withDashes returns a flag's name as it is typed, as in -p or --project.
func withDashes(name string) string { return strings.Repeat("-", min(len(name), 2)) + name }
