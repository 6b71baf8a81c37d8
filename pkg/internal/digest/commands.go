package digest

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/handoff/handoff/protocol"
)

var snapshotID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b\d{6}-\d{4}-[\pL\pM\pN_-]+`) })

// among reports whether word is one of the space-separated words in list,
// which starts and ends with a space.
func among(word, list string) bool {
	return word != "" && len(word) < 32 && strings.Contains(list, " "+word+" ")
}

// instruction returns the part of a message that says something about the
// task, which may be nothing, and whether the message asks for a pickup.
func instruction(text string) (own string, pickup bool) {
	name, args := text, ""
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		name, args = text[:i], strings.TrimSpace(text[i:])
	}
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, "$") {
		switch name[1+strings.LastIndexAny(name, "/$:"):] {
		case "dbk-handoff":
			return "", false
		case "dbk-pickup":
			if !strings.ContainsFunc(args, unicode.IsSpace) || isFiller(args) {
				return "", true // at most the snapshot's name
			}
			return args, true
		}
	}
	if strings.Contains(text, "dbk-pickup") && snapshotID().MatchString(text) {
		return besidePrompt(text), true
	}
	if isFiller(text) {
		return "", false
	}
	return text, false
}

// besidePrompt returns the user's own words in a message that names the pickup
// skill and a snapshot: those around a handoff's prompt, or all if it holds none.
func besidePrompt(text string) string {
	for _, ends := range [][2]string{{"Take over a task that", "wait for my yes."}, {"请接手另一个", "等我确认后再动手。"}} {
		before, rest, _ := strings.Cut(text, ends[0])
		if _, after, ok := strings.Cut(rest, ends[1]); ok {
			var own strings.Builder
			for line := range strings.Lines(before + "\n" + after) {
				if !isFiller(line) && !strings.Contains(line, "──") { // not the rules drawn around it
					own.WriteString(line)
				}
			}
			return strings.TrimSpace(own.String())
		}
	}
	// A prompt that an agent worded itself has no known end, but several lines and the path.
	worded := strings.Count(text, "\n") >= 3 && strings.Contains(strings.ReplaceAll(text, `\`, "/"), protocol.StoreDir)
	if worded || len(strings.Fields(text)) <= 4 {
		return ""
	}
	return text
}

// isFiller recognises messages such as "ok, continue", which mean nothing
// without the message before them.
func isFiller(text string) bool {
	const fillers = " continue go on ahead ok okay k yes y yep yeah sure please pls proceed keep going carry do it that try again retry resume" +
		" next thanks thank you hi hello hey from where we left off the task work working with and now good great" +
		" 继续 请继续 继续吧 好 好的 是 是的 可以 行 嗯 谢谢 你好 "
	if len(text) > 100 {
		return false
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if !among(word, fillers) {
			return false
		}
	}
	return true
}

// use is what a command is for. A command line has the highest of its parts'.
type use int

const (
	looking    use = iota // reads and searches, for which failing is an answer
	handingOff            // runs this tool
	working
	checking // runs tests, a linter or a build
)

// unquoted returns a function that is given a line's characters in order, and
// reports the separators among them that stand outside quotes.
func unquoted(separators string) func(rune) bool {
	var quote rune
	return func(r rune) bool {
		if quote == r {
			quote = 0
		} else if quote == 0 && (r == '"' || r == '\'') {
			quote = r
		}
		return quote == 0 && strings.ContainsRune(separators, r)
	}
}

// programs returns the words of each simple command, leaving out what a here
// document holds, variable assignments and wrappers. It is no shell parser:
// a wrong guess only files a command under the wrong heading.
func programs(command string) (found [][]string) {
	command, _, _ = strings.Cut(command[:min(len(command), 2000)], "<<")
	for part := range strings.FieldsFuncSeq(strings.ReplaceAll(command, ">&", ">"), unquoted(";&|\n()")) {
		words := strings.Fields(part)
		for len(words) > 0 && (strings.Contains(words[0], "=") || among(words[0], " env time timeout sudo command ") || unicode.IsDigit(rune(words[0][0]))) {
			words = words[1:]
		}
		if len(words) > 0 {
			words[0] = strings.TrimSuffix(path.Base(strings.Trim(words[0], `"'`)), ".exe")
			found = append(found, words)
		}
	}
	return found
}

func useOf(command string) use {
	const readers = " cat cd cmp diff echo egrep fd file find grep head jq less ls nl printf pwd rg sort stat tail test [ tree true type uniq wc which "
	most := looking
	for _, words := range programs(command) {
		next := ""
		if len(words) > 1 {
			next = words[1]
		}
		switch program := words[0]; {
		case among(program, readers), program == "sed" && next == "-n",
			program == "git" && among(next, " status diff log show grep blame rev-parse ls-files branch "):
		case program == "handoff":
			most = max(most, handingOff)
		case !among(program, " git rm mv cp mkdir touch chmod sed tee ") && slices.ContainsFunc(words[:min(len(words), 4)], namesCheck) && !among(next, " install add get "):
			return checking
		default:
			most = max(most, working)
		}
	}
	return most
}

// hidesStatus reports whether a line can exit 0 although a check in it failed,
// as "go test | tail" and "make check || true" do.
func hidesStatus(command string) bool {
	command = strings.NewReplacer("&&\n", "\x00", "&&", "\x00", "||", "&", "|&", "|", ">&", ">", "&>", ">", "\\\n", " ").Replace(command)
	command, separators := strings.TrimRight(command, "; \n"), "&"
	if !strings.Contains(command, "pipefail") {
		separators += "|"
	}
	if !strings.Contains(command, "set -e") {
		separators += ";\n"
	}
	last, ends := -1, unquoted(separators)
	for i, r := range command {
		if ends(r) {
			last = i
		}
	}
	return last > 0 && useOf(strings.ReplaceAll(command[:last], "\x00", "&&")) == checking
}

func namesCheck(word string) bool {
	const names = " test tests check lint vet verify typecheck build pytest unittest tox nox jest vitest mocha rspec phpunit ctest nextest" +
		" clippy eslint ruff mypy tsc rubocop shellcheck bats "
	if strings.HasPrefix(word, "-") {
		return false
	}
	for piece := range strings.FieldsFuncSeq(path.Base(word), func(r rune) bool { return strings.ContainsRune("-_.:", r) }) {
		if among(piece, names) {
			return true
		}
	}
	return false
}

// runsHandoff reports whether a command line runs one of this tool's commands.
func runsHandoff(command, name string) bool {
	return strings.Contains(command, "handoff") && slices.ContainsFunc(programs(command), func(words []string) bool {
		return words[0] == "handoff" && slices.Contains(words, name)
	})
}

// telling holds what marks the line that explains a failure, the surest first.
var telling = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`^(panic: |fatal( error)?: |E {2,}\S|error(\[\w+\])?: |([\w.]+)?(Error|Exception)( \[\w+\])?: )|: (fatal )?error\b`),
		regexp.MustCompile(`^\S+\.\w+:\d+(:\d+)?: \S`),
		regexp.MustCompile(`^(--- FAIL|FAIL(ED)?\b.*\S|not ok |[✗✕×●] )`),
		regexp.MustCompile(`(?i)\b(errors?|fail(s|ed|ures?)?|cannot|denied|not found|no such|expected|undefined)\b`),
	}
})

// tellingLine picks the line of a failed command's output that says the most.
func tellingLine(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" && !strings.Contains(line[:min(len(line), 200)], "warning") {
			lines = append(lines, line)
		}
	}
	for _, pattern := range telling() {
		if i := slices.IndexFunc(lines, func(line string) bool { return pattern.MatchString(line[:min(len(line), 300)]) }); i >= 0 {
			return lines[i]
		}
	}
	output = strings.TrimSpace(output)
	return output[1+strings.LastIndexByte(output, '\n'):]
}
