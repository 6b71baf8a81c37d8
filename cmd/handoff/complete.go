package main

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/install"
)

// completeCommand is the hidden command that the shells' scripts run. It takes
// the words of a command line, the last one unfinished, and prints each way to
// finish it, with a tab and a description.
var completeCommand = &cli.Command{Name: "__complete", ArgsUsage: "WORD...", Hidden: true, Action: action(runComplete)}

// described returns the line for a word and its description, which may be empty.
func described(word, description string) string {
	return strings.TrimSuffix(oneLine(word)+"\t"+oneLine(description), "\t")
}

func runComplete(ctx context.Context, c *call) error {
	last := len(c.args) - 1
	finished := c.args[:last]
	unfinished := c.args[last]
	if slices.Contains(finished, "--") {
		return nil
	}

	for _, found := range candidates(ctx, c.flags.App, sortWords(c.flags.App, finished), unfinished) {
		if strings.HasPrefix(found, unfinished) {
			c.out.Print(found + "\n")
		}
	}
	return nil
}

// candidates returns, as lines to print, what may follow a command line, also what does not fit the
// unfinished word. Where there is nothing, a shell offers files.
func candidates(ctx context.Context, app *cli.App, line commandLine, unfinished string) (found []string) {
	cmd := line.command
	switch {
	case cmd == nil && len(line.args) > 0:
		return nil
	case line.lacksValue != "":
		if f := findFlag(line.knownFlags, strings.TrimLeft(line.lacksValue, "-")); f != nil {
			return candidatesForValue(ctx, line, f)
		}
	case strings.HasPrefix(unfinished, "-"):
		for _, f := range line.knownFlags {
			found = append(found, described(withDashes(f.Names()[0]), describeFlag(f).Meaning))
		}
	case cmd == nil:
		for _, cmd := range app.VisibleCommands() {
			found = append(found, described(cmd.Name, cmd.Usage))
		}
	case len(line.args) >= maxArgs(cmd):
		return nil
	case cmd.Name == "completion":
		return []string{"bash", "zsh", "fish"}
	case cmd.Name == "delete" || takesRefs(cmd):
		ids, tasks := handoffCandidates(ctx, line)
		// Tasks and "latest" name the same handoffs again, so they are added only once something has been typed.
		if takesRefs(cmd) && unfinished != "" {
			return slices.Concat(ids, tasks, []string{"latest"})
		}
		return ids
	}
	return found
}

// candidatesForValue goes by the name that a flag's usage gives its value.
func candidatesForValue(ctx context.Context, line commandLine, f cli.Flag) (found []string) {
	switch describeFlag(f).Value {
	case "CLIENT":
		found = install.Clients()
		if f.Names()[0] == "client" {
			found = append(found, "all")
		}
	case "FORMAT":
		found = verifyFormats
	case "LANG":
		found = []string{"en", "zh"}
	case "PART":
		found = []string{"ancestors", "descendants", "both"}
	case "REF":
		found, _ = handoffCandidates(ctx, line)
	case "SCOPE":
		found = []string{"user", "project"}
	case "STATUS":
		found = []string{"live", "open", "loaded", "archived", "all"}
	case "TASK":
		_, found = handoffCandidates(ctx, line)
	}
	return found
}

// handoffCandidates returns the ids and the tasks of the workspace that a line means, newest
// first and with their titles. What cannot be read is not offered.
func handoffCandidates(ctx context.Context, line commandLine) (ids, tasks []string) {
	project, _ := line.lastValue("project")
	w, err := handoff.Open(handoff.OpenOptions{Project: project})
	if err != nil {
		return nil, nil
	}
	listing, err := w.List(ctx, handoff.ListOptions{})
	if err != nil {
		return nil, nil
	}

	seen := map[string]bool{}
	for _, e := range listing.Entries {
		ids = append(ids, described(e.ID, e.Title))
		if e.Task != "" && !seen[e.Task] {
			seen[e.Task] = true
			tasks = append(tasks, described(e.Task, e.Title))
		}
	}
	return ids, tasks
}

// Each script asks `handoff __complete`, and offers files if that has nothing.
// None expands a candidate, as ids and titles may come from a clone.
const (
	bashScript = `_handoff() {
	local word words=() current=${COMP_WORDS[COMP_CWORD]}
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $word == = ]] || words+=("$word")
	done
	[[ $current == = ]] && current=
	COMPREPLY=()
	while IFS=$'\t' read -r word _; do
		[[ $word == *[^[:alnum:]._-]* ]] && printf -v word %q "$word"
		COMPREPLY+=("$word")
	done < <(handoff __complete -- "${words[@]}" "$current" 2>/dev/null)
}
complete -o default -F _handoff handoff
`
	zshScript = `#compdef handoff
_handoff() {
	local line
	local -a found
	for line in ${(f)"$(handoff __complete -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"}; do
		found+=("${${line//:/\\:}/$'\t'/:}")
	done
	if (( $#found )); then _describe -V handoff found; else _files; fi
}
if [[ $funcstack[1] == _handoff ]]; then _handoff "$@"; else compdef _handoff handoff; fi
`
	fishScript = `function __handoff_complete
	set -l words (commandline -opc)
	set -e words[1]
	set -l current (commandline -ct)
	set -l found (handoff __complete -- $words "$current" 2>/dev/null)
	if set -q found[1]
		printf '%s\n' $found
	else
		__fish_complete_path "$current"
	end
end
complete -c handoff -f -k -a '(__handoff_complete)'
`
)

var completionCommand = &cli.Command{
	Name:      "completion",
	ArgsUsage: "bash|zsh|fish",
	Usage:     "Print a script that completes commands, flags and ids",
	Description: "For bash, put the example in `~/.bashrc`. " +
		"For zsh, put `eval \"$(handoff completion zsh)\"` in `~/.zshrc`, after `compinit`. " +
		"For fish, put `handoff completion fish | source` in `config.fish`.",
	UsageText: `eval "$(handoff completion bash)"`,
	Action:    action(runCompletion),
}

func runCompletion(_ context.Context, c *call) error {
	script, ok := map[string]string{"bash": bashScript, "zsh": zshScript, "fish": fishScript}[c.firstArg()]
	if !ok {
		return c.usageError("there is no completion for %q", c.firstArg())
	}
	c.out.Raw(script)
	return nil
}
