package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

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

// programName returns a program's name without its folder, a Windows ending or Python's version.
func programName(word string) string {
	name := path.Base(strings.ReplaceAll(word, `\`, "/"))
	if ending := path.Ext(name); slices.Contains([]string{".exe", ".cmd", ".bat"}, strings.ToLower(ending)) {
		name = strings.TrimSuffix(name, ending)
	}
	if strings.TrimRight(name, "0123456789.") == "python" {
		return "python"
	}
	return name
}

// launchers are the first words of commands that run the command after their options. A last
// word "_" stands for one operand, such as the name of a container.
var launchers = [][]string{
	{"env"}, {"time"}, {"timeout"}, {"sudo"}, {"nice"}, {"nohup"}, {"exec"}, {"xvfb-run"}, {"cross-env"}, {"corepack"},
	{"npx"}, {"bunx"}, {"uvx"}, {"npm", "exec"}, {"pnpm", "exec"}, {"pnpm", "dlx"}, {"yarn", "dlx"}, {"bun", "x"},
	{"uv", "run"}, {"poetry", "run"}, {"pipenv", "run"}, {"pdm", "run"}, {"conda", "run"}, {"bundle", "exec"},
	{"mise", "exec"}, {"mise", "x"}, {"python", "-m"}, {"py", "-m"}, {"go", "tool"}, {"pixi", "run"}, {"dotenv"},
	{"nix", "develop"}, {"direnv", "exec", "_"}, {"wsl"},
	{"docker", "exec", "_"}, {"docker", "run", "_"}, {"podman", "exec", "_"}, {"podman", "run", "_"},
	{"docker", "compose", "exec", "_"}, {"docker", "compose", "run", "_"},
	{"docker-compose", "exec", "_"}, {"docker-compose", "run", "_"},
}

// launcherOptions are those of launchers that take a value.
var launcherOptions = []string{
	"-n", "--name", "-p", "--prefix", "--package", "-u", "-s", "-k", "--with", "--from", "--python", "--extra",
	"--group", "--project", "--directory", "-e", "-v", "-w", "-f", "--file", "--env-file", "--user", "--workdir",
	"--profile", "--network",
}

// unwrap returns the words of the command that any launchers run.
func unwrap(words []string) []string {
	for _, launcher := range launchers {
		if rest, ok := cutLauncher(words, launcher); ok {
			return unwrap(afterOptions(rest))
		}
	}
	return words
}

// cutLauncher returns the words after those of a launcher, between which options may stand.
func cutLauncher(words, launcher []string) (rest []string, ok bool) {
	if len(words) == 0 || programName(words[0]) != launcher[0] {
		return nil, false
	}

	rest = words[1:]
	for _, wanted := range launcher[1:] {
		if wanted[0] != '-' {
			rest = afterOptions(rest)
		}
		if len(rest) == 0 || (wanted != "_" && rest[0] != wanted) {
			return nil, false
		}
		rest = rest[1:]
	}
	return rest, true
}

// afterOptions drops a launcher's options, assignments, numbers and versions such as node@22.
func afterOptions(words []string) []string {
	for len(words) > 0 {
		word := words[0]
		isVersion := strings.Contains(word, "@") && slices.Contains(words, "--") && words[1] == "--"
		switch {
		case slices.Contains(launcherOptions, word) && len(words) > 1:
			words = words[2:]
		case word == "", word[0] == '-', unicode.IsDigit(rune(word[0])), strings.Contains(word, "="), isVersion:
			words = words[1:]
		default:
			return words
		}
	}
	return nil
}
