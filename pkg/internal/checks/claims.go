package checks

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/shell"
)

// maxClaimLength is the length of the longest line that is searched for claims.
const maxClaimLength = 2000

// wording holds the patterns by which a line claims a success, or holds back from that.
type wording struct {
	success, noFailure, failure, hedge *regexp.Regexp
	// testsPass is a claim that names no command.
	testsPass *regexp.Regexp
	codeSpan  *regexp.Regexp
}

var claimWording = sync.OnceValue(func() wording {
	const (
		success   = `(?i)\b(pass(es|ed|ing)?|green|succeed(s|ed)|successful(ly)?|clean|ok)\b|✅|✓|通过|成功`
		noFailure = `(?i)\b(0|no|zero|without) (fail\w*|errors?)|\bfail\w*:? 0\b|\berror (handling|messages?)|` +
			`\b(fixed|resolved) (the |a |an |all )?(\w+ )?(fail\w*|errors?|broken|flaky)`
		failure = `(?i)\b(fail\w*|broken|breaks?|red|errors?|flaky)\b|❌|失败|报错`
		hedge   = `(?i)\b(not|never|except|but|apart|only|until|unless|once|when|if|should|must|will|would|needs?|` +
			`makes? sure|ensure|confirm|expect\w*|to pass|assumed?|before|earlier|previously|were|was)\b|n't|\[ \]|` +
			`\b(todo|to fix|left|remain\w*|tim(es|ed) out|hangs?|crash\w*|reproduce)\b|,\s*$|` +
			`\b\d+( of |/)\d+|剩|未|不|没|应|需|如果|之前`
		testsPass = `(?i)(^[-*\s]*(\[x\] )?|[.;:,] |\b(all|the|and) (\d+ )?)(unit )?(tests?|test suite)[*:]* ` +
			`((all|now|are|is|still) )*(pass(es|ed|ing)?|green)\b|(所有|全部)?测试(全部|均|都|已)*通过`
	)
	return wording{
		success:   regexp.MustCompile(success),
		noFailure: regexp.MustCompile(noFailure),
		failure:   regexp.MustCompile(failure),
		hedge:     regexp.MustCompile(hedge),
		testsPass: regexp.MustCompile(testsPass),
		codeSpan:  regexp.MustCompile("`[^`]+`"),
	}
})

// Contradiction is a line that says that a check passes, whose last run has failed.
type Contradiction struct {
	// Line is its index.
	Line  int
	Check Check
}

// Contradictions finds, for each failed check, the first of an account's lines that says
// that it passes. A line that admits a failure, or only hopes for a pass, is none. "The tests
// pass" counts if the last tests that ran have failed, and no line admits any failure.
func Contradictions(account []string, checks []Check) (found []Contradiction) {
	if !slices.ContainsFunc(checks, func(c Check) bool { return c.Result == Failed }) {
		return nil
	}

	w := claimWording()
	var claims [][]target
	for _, line := range account {
		claims = append(claims, w.claimedIn(line))
	}
	lastTests := slices.IndexFunc(checks, RunsTests)

	for i, check := range checks {
		if check.Result != Failed {
			continue
		}
		failed := targetsOf(check.Command)
		at := slices.IndexFunc(claims, func(claimed []target) bool { return coversAll(claimed, failed) })
		if at < 0 && i == lastTests && !slices.ContainsFunc(account, w.admitsFailure) {
			at = slices.IndexFunc(account, w.saysTestsPass)
		}
		if at >= 0 {
			found = append(found, Contradiction{Line: at, Check: check})
		}
	}
	return found
}

func isTest(t target) bool { return t.kind == test }

func coversAll(claimed, failed []target) bool {
	isLeftOut := func(f target) bool {
		return !slices.ContainsFunc(claimed, func(c target) bool { return c.covers(f) })
	}
	return len(failed) > 0 && !slices.ContainsFunc(failed, isLeftOut)
}

func targetsOf(line string) (targets []target) {
	for _, command := range shell.Parse(line) {
		if t := targetOf(command, shell.Join(".", command.Dir)); t.kind != noCheck {
			targets = append(targets, t)
		}
	}
	return targets
}

// claimedIn returns the checks that a line says pass. Each command that it names goes
// with the words up to the next one or, if those say nothing, with the next one's.
func (w wording) claimedIn(line string) (claimed []target) {
	if len(line) > maxClaimLength {
		return nil
	}
	opening, mentions := w.mentionsIn(line)
	if w.holdsBack(opening) {
		return nil
	}

	// The opening speaks of the commands only if it introduces them.
	isClaimed := w.success.MatchString(opening) && strings.HasSuffix(strings.TrimRight(opening, "* "), ":")
	for _, m := range slices.Backward(mentions) {
		if w.holdsBack(m.words) {
			isClaimed = false
		} else if w.success.MatchString(m.words) {
			isClaimed = true
		}
		if isClaimed {
			claimed = append(claimed, m.targets...)
		}
	}
	return claimed
}

// mention is a command in a line, with the words that follow it.
type mention struct {
	targets []target
	words   string
}

// mentionsIn splits a line at its commands. Without code spans, it may start with one.
func (w wording) mentionsIn(line string) (opening string, mentions []mention) {
	opening = line
	end := len(line)
	for _, span := range slices.Backward(w.codeSpan.FindAllStringIndex(line, -1)) {
		if targets := targetsOf(line[span[0]+1 : span[1]-1]); len(targets) > 0 {
			mentions = slices.Insert(mentions, 0, mention{targets: targets, words: line[span[1]:end]})
			end = span[0]
			opening = line[:end]
		}
	}

	if verdict := w.success.FindStringIndex(line); mentions == nil && verdict != nil {
		command := strings.Trim(line[:verdict[0]], "-*:—→( \t")
		return "", []mention{{targets: targetsOf(command), words: line}}
	}
	return opening, mentions
}

func (w wording) admitsFailure(text string) bool {
	return w.failure.MatchString(w.noFailure.ReplaceAllString(text, ""))
}

func (w wording) holdsBack(text string) bool {
	return w.admitsFailure(text) || w.hedge.MatchString(text)
}

func (w wording) saysTestsPass(line string) bool {
	if len(line) > maxClaimLength || w.holdsBack(line) {
		return false
	}
	// A name in code may say which tests its clause means.
	return slices.ContainsFunc(strings.Split(line, "; "), func(clause string) bool {
		return w.testsPass.MatchString(clause) && !strings.Contains(clause, "`")
	})
}
