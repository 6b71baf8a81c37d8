package shell

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// wordText returns a word without its quotes. Backslashes stay, as they may part the folders
// of a path, and so do expansions, apart from the idiom $(cat <<EOF ... EOF).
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
		case *syntax.CmdSubst:
			text.WriteString(substitutionText(part, source))
		default:
			text.WriteString(sourceOf(part, source))
		}
	}
	return text.String()
}

func substitutionText(substitution *syntax.CmdSubst, source string) string {
	if list := substitution.Stmts; len(list) == 1 && len(list[0].Redirs) == 1 && list[0].Redirs[0].Hdoc != nil {
		return wordText(list[0].Redirs[0].Hdoc.Parts, source)
	}
	return sourceOf(substitution, source)
}

func sourceOf(node syntax.Node, source string) string {
	end := min(int(node.End().Offset()), len(source))
	return source[min(int(node.Pos().Offset()), end):end]
}

// wrappers are the first words of commands that run the command after their options.
var wrappers = [][]string{
	{"env"}, {"time"}, {"timeout"}, {"sudo"}, {"nice"}, {"nohup"}, {"exec"}, {"xvfb-run"}, {"cross-env"},
	{"npx"}, {"bunx"}, {"uvx"}, {"npm", "exec"}, {"pnpm", "exec"}, {"pnpm", "dlx"}, {"yarn", "dlx"}, {"bun", "x"},
	{"uv", "run"}, {"poetry", "run"}, {"pipenv", "run"}, {"pdm", "run"}, {"conda", "run"}, {"bundle", "exec"},
	{"mise", "exec"}, {"mise", "x"}, {"python", "-m"}, {"python3", "-m"}, {"py", "-m"}, {"go", "tool"},
}

// wrapperOptions are those of wrappers that take a value.
var wrapperOptions = []string{
	"-n", "--name", "-p", "--prefix", "--package", "-u", "-s", "-k", "--with", "--from", "--python", "--extra",
	"--group", "--project", "--directory",
}

// unwrap returns the words of the command that any wrappers run.
func unwrap(words []string) []string {
	for len(words) > 0 {
		at := slices.IndexFunc(wrappers, func(wrapper []string) bool {
			return Command{Program: programName(words[0]), Args: words[1:]}.Is(wrapper[0], wrapper[1:]...)
		})
		if at < 0 {
			break
		}
		words = afterOptions(words[len(wrappers[at]):])
	}
	return words
}

// afterOptions drops a wrapper's options, assignments, numbers and versions such as node@22.
func afterOptions(words []string) []string {
	for len(words) > 0 {
		word := words[0]
		isVersion := strings.Contains(word, "@") && slices.Contains(words, "--") && words[1] == "--"
		switch {
		case slices.Contains(wrapperOptions, word) && len(words) > 1:
			words = words[2:]
		case word == "", word[0] == '-', unicode.IsDigit(rune(word[0])), strings.Contains(word, "="), isVersion:
			words = words[1:]
		default:
			return words
		}
	}
	return nil
}
