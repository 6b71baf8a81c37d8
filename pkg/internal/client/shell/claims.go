package shell

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

// This file reads English and Chinese by their words, so all that it gives is a hint.

// maxClaimLength is the length of the longest line that is searched for claims.
const maxClaimLength = 2000

// The words by which a line claims a success, or holds back from that.
var (
	success   = message.Pattern(`(?i)\b(pass(es|ed|ing)?|green|succeed(s|ed)|successful(ly)?|clean|ok)\b|✅|✓|通过|成功`)
	noFailure = message.Pattern(`(?i)\b(0|no|zero|without) (fail\w*|errors?)|\bfail\w*:? 0\b`)
	doubt     = message.Pattern(`(?i)\b(fail\w*|broken|red|errors?|flaky|not|never|except|but|apart|only|until|` +
		`unless|once|when|if|should|must|will|would|needs?|expect\w*|to pass|assumed?|before|earlier|previously|` +
		`were|was|todo)\b|n't|\[ \]|,\s*$|\b\d+( of |/)\d+|❌|失败|报错|剩|未|不|没|应|需|如果|之前`)
	codeSpan = message.Pattern("`[^`]+`")
)

// Claim returns the first of an account's lines that names the very command of a failed check, and seems
// to say that it passes. It returns "" if none does.
func Claim(account []string, check protocol.Check) string {
	if check.Result != protocol.CheckFailed {
		return ""
	}
	return lists.Find(account, func(line string) bool {
		return len(line) <= maxClaimLength && slices.Contains(claimedIn(line), check.Command)
	})
}

// claimedIn returns the names of the checks that a line says pass. Each goes with the words
// up to the next one or, if those say nothing, with the next one's.
func claimedIn(line string) (claimed []string) {
	opening, mentions := mentionsIn(line)
	if holdsBack(opening) {
		return nil
	}

	// The opening speaks of the commands only if it introduces them.
	isClaimed := success.Matches(opening) && strings.HasSuffix(strings.TrimRight(opening, "* "), ":")
	for _, m := range slices.Backward(mentions) {
		isClaimed = !holdsBack(m.words) && (isClaimed || success.Matches(m.words))
		if isClaimed {
			claimed = append(claimed, m.name)
		}
	}
	return claimed
}

// mention is the name of a check in a line, with the words that follow it.
type mention struct{ name, words string }

// mentionsIn splits a line at its checks. Without code spans, it may start with one.
func mentionsIn(line string) (opening string, mentions []mention) {
	opening = line
	for _, span := range slices.Backward(codeSpan().FindAllStringIndex(line, -1)) {
		if name := nameOfLine(line[span[0]+1 : span[1]-1]); name != "" {
			mentions = slices.Insert(mentions, 0, mention{name: name, words: opening[span[1]:]})
			opening = line[:span[0]]
		}
	}

	if verdict := success().FindStringIndex(line); mentions == nil && verdict != nil {
		command := strings.Trim(line[:verdict[0]], "-*:—→( \t")
		return "", []mention{{name: nameOfLine(command), words: line}}
	}
	return opening, mentions
}

func nameOfLine(line string) string {
	commands := Parse(line)
	for i := range commands {
		commands[i].Dir = Join(".", commands[i].Dir)
	}
	return nameOf(commands)
}

func holdsBack(text string) bool {
	return doubt.Matches(noFailure().ReplaceAllString(text, "none"))
}
