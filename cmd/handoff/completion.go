package main

import (
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/install"
)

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

func completionCommand() *command {
	return &command{
		name: "completion", group: groupClients, usage: "bash|zsh|fish", minArgs: 1, maxArgs: 1, noProject: true, noJSON: true,
		summary: "Print a script that completes commands, flags and ids",
		details: "For bash, put the example in `~/.bashrc`. For zsh, put `eval \"$(handoff completion zsh)\"` in `~/.zshrc`, after `compinit`. For fish, put `handoff completion fish | source` in `config.fish`.",
		example: `eval "$(handoff completion bash)"`,
		run: func(c *call) error {
			script, ok := map[string]string{"bash": bashScript, "zsh": zshScript, "fish": fishScript}[c.arg()]
			if !ok {
				return usageError(completionCommand(), "there is no completion for %q", c.arg())
			}
			c.out.Raw(script)
			return nil
		},
	}
}

// completeCommand takes the words of a command line, the last one unfinished,
// and prints each way to finish it, with a tab and a description.
func completeCommand() *command {
	return &command{
		name: "__complete", minArgs: 1, maxArgs: many, noProject: true, noJSON: true, neverFails: true,
		run: func(c *call) error {
			typed, current := c.args[:len(c.args)-1], c.args[len(c.args)-1]
			c.candidates(typed, current, func(about string, words ...string) {
				for _, word := range words {
					if strings.HasPrefix(word, current) {
						c.out.Printf("%s\n", strings.TrimSuffix(oneLine(word)+"\t"+oneLine(about), "\t"))
					}
				}
			})
			return nil
		},
	}
}

type offer func(about string, words ...string)

func (c *call) candidates(typed []string, current string, add offer) {
	line, _ := parse(typed) // a line that is still being typed may be wrong
	cmd := line.command
	if cmd == nil || line.dashes >= 0 {
		return
	}
	if last := strings.Join(typed[max(len(typed)-1, 0):], ""); strings.HasPrefix(last, "-") {
		if flag := findFlag(cmd, nil, strings.TrimLeft(last, "-")); flag != nil && flag.TakesValue() {
			c.flagValues(line, flag.Names()[0], add)
			return
		}
	}
	switch {
	case strings.HasPrefix(current, "-"):
		for _, flag := range cmd.allFlags() {
			_, about := describeFlag(flag)
			add(about, "--"+flag.Names()[0])
		}
	case cmd.name == "":
		for _, cmd := range commands() {
			if cmd.group != "" {
				add(cmd.summary, cmd.name)
			}
		}
	case cmd.maxArgs != many && len(line.args) >= cmd.maxArgs:
	case strings.Contains(cmd.usage, "REF"):
		c.handoffs(line, func(e handoff.Entry) { add(e.Title, e.ID) })
		if current != "" {
			c.handoffs(line, tasksTo(add))
			add("", "latest")
		}
	case strings.HasPrefix(cmd.usage, "ID"):
		c.handoffs(line, func(e handoff.Entry) { add(e.Title, e.ID) })
	case cmd.name == "completion":
		add("", strings.Split(cmd.usage, "|")...)
	}
}

func (c *call) flagValues(line commandLine, flag string, add offer) {
	switch flag {
	case "parent":
		c.handoffs(line, func(e handoff.Entry) { add(e.Title, e.ID) })
	case "task":
		c.handoffs(line, tasksTo(add))
	case "client":
		add("", append(install.Clients(), "all")...)
	case "agent", "to", "from", "launch":
		add("", install.Clients()...)
	default:
		add("", strings.Fields(map[string]string{
			"status": "open loaded archived all", "direction": "ancestors descendants both",
			"scope": "user project", "lang": "en zh", "format": "text json github",
		}[flag])...)
	}
}

// handoffs visits those of the workspace that the line means, newest first.
func (c *call) handoffs(line commandLine, visit func(handoff.Entry)) {
	var opts handoff.OpenOptions
	for _, flag := range line.flags {
		if project, ok := strings.CutPrefix(flag, "--project="); ok {
			opts.Project = project
		}
	}
	if w, err := handoff.Open(opts); err == nil {
		if l, err := w.List(c.ctx, handoff.ListOptions{}); err == nil {
			for _, e := range l.Entries {
				visit(e)
			}
		}
	}
}

// tasksTo offers each task once.
func tasksTo(add offer) func(handoff.Entry) {
	seen := map[string]bool{"": true}
	return func(e handoff.Entry) {
		if !seen[e.Task] {
			seen[e.Task] = true
			add(e.Title, e.Task)
		}
	}
}
