// Package shell tells what a command line from a log runs, and what its exit status
// says about each command. It runs nothing, and expands nothing.
package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
)

const (
	// maxLine is how many bytes of a command line are parsed.
	maxLine = 16 << 10
	// maxNesting bounds how deep a script that is given to a shell may hold another.
	maxNesting = 2
)

// Command is one program with its arguments.
type Command struct {
	// Program has no folder and no ending such as ".exe", and Path is as it was written. A launcher
	// such as env or npx gives way to what it runs.
	Program, Path string
	Args          []string
	// Text is the command as it was written, without its redirections.
	Text string
	// Dir is where the line had changed to by then, with slashes. It is empty if it had not.
	Dir string

	// Hidden is set if the line can exit 0 though this command has failed, or was not run.
	Hidden bool
	// Filters are the programs that its output is piped through.
	Filters []string
	// Output is the file that its standard output goes to.
	Output string
	// DropsErrors says that its standard error goes to a file.
	DropsErrors bool
}

// Parse returns the commands of a line in their order, without those in substitutions.
// Of a line that is not bash's, such as PowerShell's, it takes the lines that are.
func Parse(line string) []Command {
	var w walker
	w.script(line, position{})
	return w.commands
}

// walker collects the commands of one line.
type walker struct {
	commands []Command
	dir      string
	// stopsAtError and pipeFails are the shell's options -e and -o pipefail.
	stopsAtError, pipeFails bool
}

// position is what a statement takes over from those around it.
type position struct {
	source  string
	hidden  bool
	filters []string
	nesting int
	// launcher is the text of the command that runs this script in a place of its own, if one does.
	launcher string
}

func (p position) hiddenIf(condition bool) position {
	p.hidden = p.hidden || condition
	return p
}

// callOperator matches the & with which PowerShell runs a path. In bash, no command starts so.
var callOperator = message.Pattern(`(?m)(^|;|&&)([ \t]*)& `)

func (w *walker) script(source string, at position) {
	at = at.hiddenIf(len(source) > maxLine)
	at.source = source[:min(len(source), maxLine)]
	if strings.Contains(at.source, "& ") {
		at.source = callOperator().ReplaceAllString(at.source, "$1$2")
	}
	parser := syntax.NewParser()
	if file, err := parser.Parse(strings.NewReader(at.source), ""); err == nil {
		w.statements(file.Stmts, at)
		return
	}

	at.hidden = true
	for line := range strings.Lines(at.source) {
		// What follows the start of a here-document or a here-string is no command.
		at.source, _, _ = strings.Cut(line, "<<")
		at.source, _, _ = strings.Cut(at.source, "@'")
		at.source, _, _ = strings.Cut(at.source, `@"`)
		for statement, err := range parser.StmtsSeq(strings.NewReader(at.source)) {
			if err == nil {
				w.statement(statement, at)
			}
		}
		if at.source != line {
			return
		}
	}
}

func (w *walker) statements(list []*syntax.Stmt, at position) {
	for i, statement := range list {
		// The option -e does not apply to a chain with &&.
		chain, isChain := statement.Cmd.(*syntax.BinaryCmd)
		endsLineOnFailure := w.stopsAtError && (!isChain || chain.Op != syntax.AndStmt)
		w.statement(statement, at.hiddenIf(i < len(list)-1 && !endsLineOnFailure))
	}
}

func (w *walker) statement(statement *syntax.Stmt, at position) {
	at = at.hiddenIf(statement.Background || statement.Negated)
	switch cmd := statement.Cmd.(type) {
	case *syntax.CallExpr:
		w.call(cmd, statement.Redirs, at)
	case *syntax.BinaryCmd:
		w.binary(cmd, at)
	case *syntax.Block:
		w.statements(cmd.Stmts, at)
	case *syntax.Subshell:
		inner := *w
		inner.statements(cmd.Stmts, at)
		w.commands = inner.commands
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			w.statement(cmd.Stmt, at)
		}
	case *syntax.IfClause:
		for clause := cmd; clause != nil; clause = clause.Else {
			w.statements(slices.Concat(clause.Cond, clause.Then), at.hiddenIf(true))
		}
	case *syntax.ForClause:
		w.statements(cmd.Do, at.hiddenIf(true))
	case *syntax.WhileClause:
		w.statements(slices.Concat(cmd.Cond, cmd.Do), at.hiddenIf(true))
	}
}

func (w *walker) binary(cmd *syntax.BinaryCmd, at position) {
	if cmd.Op != syntax.Pipe && cmd.Op != syntax.PipeAll {
		at = at.hiddenIf(cmd.Op == syntax.OrStmt)
		w.statement(cmd.X, at)
		w.statement(cmd.Y, at)
		return
	}

	filter := "sh"
	if call, ok := cmd.Y.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		filter = programName(call.Args[0].Lit())
	}
	source := at.hiddenIf(!w.pipeFails)
	source.filters = append([]string{filter}, at.filters...)
	w.statement(cmd.X, source)
	w.statement(cmd.Y, at)
}

func (w *walker) call(call *syntax.CallExpr, redirections []*syntax.Redirect, at position) {
	words := lists.Map(call.Args, func(word *syntax.Word) string { return wordText(word.Parts, at.source) })
	typed := len(words)
	words = unwrap(words)
	if len(words) == 0 {
		return
	}

	command := Command{
		Program: programName(words[0]),
		Path:    words[0],
		Args:    words[1:],
		Text:    cmp.Or(at.launcher, sourceOf(call, at.source)),
		Dir:     w.dir,
		Hidden:  at.hidden,
		Filters: at.filters,
	}
	command.redirect(redirections, at.source)
	if script, ok := command.inlineScript(); ok && at.nesting < maxNesting {
		at.nesting++
		if len(words) < typed {
			at.launcher = command.Text
		}
		// Another shell starts with no options, and changes nothing in this one.
		inner := walker{commands: w.commands, dir: w.dir}
		inner.script(script, at)
		w.commands = inner.commands
		return
	}
	w.applyBuiltin(command)
	w.commands = append(w.commands, command)
}

// applyBuiltin follows the commands that change what later ones mean.
func (w *walker) applyBuiltin(c Command) {
	switch c.Program {
	case "cd", "pushd", "Set-Location", "Push-Location":
		if len(c.Args) > 0 {
			w.dir = Join(w.dir, c.Args[len(c.Args)-1])
		}
	case "set":
		isOn := false
		for _, arg := range c.Args {
			isFlags := strings.IndexAny(arg, "-+") == 0
			isOn = strings.HasPrefix(arg, "-") || (isOn && !isFlags)
			if arg == "pipefail" {
				w.pipeFails = isOn
			} else if arg == "errexit" || (isFlags && strings.Contains(arg, "e")) {
				w.stopsAtError = isOn
			}
		}
	}
}

func (c *Command) redirect(redirections []*syntax.Redirect, source string) {
	writes := []syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll}
	for _, r := range redirections {
		switch {
		case slices.Contains(writes, r.Op) && (r.N == nil || r.N.Value == "1"):
			c.Output = wordText(r.Word.Parts, source)
		case slices.Contains(writes, r.Op):
			c.DropsErrors = true
		}
	}
}

// inlineScript returns what a command such as `bash -lc SCRIPT` runs.
func (c Command) inlineScript() (string, bool) {
	if c.Program == "cmd" && len(c.Args) > 1 && strings.EqualFold(c.Args[0], "/c") {
		return strings.Join(c.Args[1:], " "), true
	}

	isShell := slices.Contains([]string{"sh", "bash", "zsh", "pwsh", "powershell"}, c.Program)
	flag := slices.IndexFunc(c.Args, func(arg string) bool {
		return slices.Contains([]string{"-c", "-lc", "-ec", "-command"}, strings.ToLower(arg))
	})
	if !isShell || flag < 0 || flag+1 == len(c.Args) {
		return "", false
	}
	return c.Args[flag+1], true
}

// Join returns name as seen from dir, with slashes. Both may be in the form of any system.
func Join(dir, name string) string {
	name = fsutil.Slashed(name)
	if isAbs(name) {
		return path.Clean(name)
	}
	return path.Join(fsutil.Slashed(dir), name)
}

// isAbs reports whether a path with slashes starts at a root, a drive, the home folder or a variable.
func isAbs(name string) bool {
	return fsutil.HasDrive(name) || strings.IndexAny(name, "/~$") == 0
}

// wordText returns a word without its quotes. Backslashes stay, as they may part the folders
// of a path, and so do expansions.
func wordText(parts []syntax.WordPart, source string) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(wordText(part.Parts, source))
		default:
			text.WriteString(sourceOf(part, source))
		}
	}
	return text.String()
}

func sourceOf(node syntax.Node, source string) string {
	end := min(int(node.End().Offset()), len(source))
	return source[min(int(node.Pos().Offset()), end):end]
}
