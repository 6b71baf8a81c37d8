package main

import "context"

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
		name:    "completion",
		group:   groupClients,
		usage:   "bash|zsh|fish",
		argKind: wordArgs("bash", "zsh", "fish"),
		minArgs: 1,
		maxArgs: 1,
		summary: "Print a script that completes commands, flags and ids",
		details: "For bash, put the example in `~/.bashrc`. " +
			"For zsh, put `eval \"$(handoff completion zsh)\"` in `~/.zshrc`, after `compinit`. " +
			"For fish, put `handoff completion fish | source` in `config.fish`.",
		example:   `eval "$(handoff completion bash)"`,
		noProject: true,
		noJSON:    true,
		run:       runCompletion,
	}
}

func runCompletion(_ context.Context, c *call) error {
	switch shell := c.firstArg(); shell {
	case "bash":
		c.out.Raw(bashScript)
	case "zsh":
		c.out.Raw(zshScript)
	case "fish":
		c.out.Raw(fishScript)
	default:
		return usageError(c.command, "there is no completion for %q", shell)
	}
	return nil
}
