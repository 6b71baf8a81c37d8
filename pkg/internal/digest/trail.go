package digest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/shell"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

const (
	// maxActs and maxJobs bound what a trail remembers. Beyond them, the oldest goes.
	maxActs = 60
	maxJobs = 16
)

var (
	// commitLine matches what git prints of a new commit: its branch, its id and its subject.
	commitLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\[(\S+|detached HEAD)(?: \(root-commit\))? ([0-9a-f]{7,64})\] (.*)`)
	})
	// complaint matches what git prints of a failure, or a hook or a check that has stopped it.
	complaint = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`fatal:|error:|rejected|nothing to commit|no changes added|CONFLICT|` +
			`FAIL|Failed\n|[1-9]\d* failed|script failed`)
	})
	// pushedRef and rejectedRef match what git prints of a branch that a push has moved, or could not.
	pushedRef = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^To \S+\s+([+*] )?(\[new \w+\]|[0-9a-f]+\.{2,3}[0-9a-f]+) `)
	})
	rejectedRef = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`! \[(remote )?rejected\]|failed to push`)
	})
	pullRequestURL = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`https?://[^\s"'\\]+/(pull|pulls|merge_requests|pull-requests)/\d+`)
	})
)

// historyCommands are those of git that move a branch, or send one.
var historyCommands = []string{"push", "merge", "rebase", "reset", "revert", "cherry-pick", "switch", "stash", "pull"}

// trail is what a conversation has done to the repository's history, and what it left running.
type trail struct {
	// acts are oldest first.
	acts    []act
	commits int
	// triedPush says that a push has followed the last commit.
	triedPush bool
	jobs      []job
}

// act is a commit, a pull request, or else another command.
type act struct {
	// id and branch are empty for a commit of which git printed nothing.
	id, branch, subject string
	amends              bool
	url                 string
	command             string
	// dir is where it was done, as seen from the workspace's top.
	dir string
	// isDoubtful says that the log does not show whether it succeeded.
	isDoubtful bool
	// isRejected marks a push that git has refused.
	isRejected bool
}

// job is a command or a subagent that was left running.
type job struct {
	id, text string
	// log is the file that its output goes to, if the client says.
	log string
	at  moment
}

// add takes a tool call.
func (t *trail) add(e transcript.Event, commands []shell.Command, now moment) {
	if e.Job != "" && (e.Kind == transcript.Call || purposeOf(commands) != reading) {
		t.followJob(e, now)
	}
	if e.Outcome == transcript.Refused || e.Outcome == transcript.Running {
		return
	}
	if e.Kind == transcript.Call && strings.Contains(e.Text, "create_pull_request") && e.Outcome != transcript.Failed {
		t.addPullRequest(pullRequestURL().FindString(e.Output))
	}

	var printed [][]string
	if slices.ContainsFunc(commands, mayPrintCommit) {
		printed = commitLine().FindAllStringSubmatch(e.Output, maxActs)
	}
	for _, c := range commands {
		switch subcommand, args, _ := c.Git(); {
		case mayPrintCommit(c) && len(printed) > 0:
			line := printed[0]
			printed = printed[1:]
			t.addCommit(c, act{branch: line[1], id: line[2], subject: line[3]})
		case subcommand != "commit":
			t.addCommand(e, c)
		case slices.Contains(args, "--dry-run"):
		case e.Outcome != transcript.Failed || (isQuiet(c) && len(commands) > 1):
			isDoubted := isDoubtful(e, c) || (c.Hidden && !isQuiet(c))
			t.addCommit(c, act{subject: commitSubject(c, args), isDoubtful: isDoubted})
		}
	}
}

func mayPrintCommit(c shell.Command) bool {
	subcommand, _, _ := c.Git()
	return subcommand == "commit" || subcommand == "cherry-pick" || subcommand == "revert"
}

// isQuiet reports whether a command is kept from telling of its success.
func isQuiet(c shell.Command) bool {
	return c.Output != "" || hasAny(c.Args, []string{"-q", "--quiet", "-qm", "-qam", "-aqm"})
}

func (t *trail) addCommit(c shell.Command, commit act) {
	commit.amends = slices.Contains(c.Args, "--amend")
	commit.dir = gitDir(c)
	t.commits++
	t.triedPush = false
	t.append(commit)
}

func commitSubject(c shell.Command, args []string) string {
	message := cmp.Or(shell.Option(args, "-m", "-am", "-qm", "-sm", "--message"), c.Input)
	subject, _, _ := strings.Cut(strings.Trim(message, "@\n"), "\n")
	if strings.HasPrefix(subject, "$") {
		return ""
	}
	return subject
}

func gitDir(c shell.Command) string {
	if len(c.Args) > 1 && c.Args[0] == "-C" {
		return shell.Join(c.Dir, c.Args[1])
	}
	return c.Dir
}

// isDoubtful reports whether a command of a line that has not failed may have done so itself.
func isDoubtful(e transcript.Event, c shell.Command) bool {
	return e.Outcome != transcript.Passed || (c.Hidden && complaint().MatchString(e.Output))
}

// addCommand notes a command that is no commit, if it changes branches or pull requests.
func (t *trail) addCommand(e transcript.Event, c shell.Command) {
	if c.Is("gh", "pr", "create") || c.Is("glab", "mr", "create") {
		t.addPullRequest(pullRequestURL().FindString(e.Output))
		return
	}
	if !changesBranches(c) {
		return
	}

	subcommand, _, _ := c.Git()
	isPush := subcommand == "push"
	done := act{command: c.Text, dir: c.Dir}
	switch {
	case isPush && rejectedRef().MatchString(e.Output):
		done.isRejected = true
	case isPush && pushedRef().MatchString(e.Output):
	case e.Outcome == transcript.Failed && !isPush:
		return
	default:
		done.isDoubtful = isDoubtful(e, c)
	}
	t.append(done)
	t.triedPush = t.triedPush || isPush
}

// mayHaveCommitted reports whether any act can have made a commit.
func (t *trail) mayHaveCommitted() bool {
	return t.commits > 0 || slices.ContainsFunc(t.acts, func(a act) bool {
		return hasAny(strings.Fields(a.command), []string{"merge", "rebase", "revert", "cherry-pick", "pull"})
	})
}

func changesBranches(c shell.Command) bool {
	subcommand, args, _ := c.Git()
	switch subcommand {
	case "checkout":
		isPath := func(arg string) bool { return arg == "--" || strings.Contains(arg, ".") }
		return slices.Contains(args, "-b") || !slices.ContainsFunc(args, isPath)
	case "worktree":
		return slices.Contains(args, "add") || slices.Contains(args, "remove")
	case "tag":
		return len(args) > 0 && !hasAny(args, []string{"-l", "--list", "--contains"}) && !strings.Contains(args[0], "=")
	}
	isLook := hasAny(args, []string{"list", "show", "--dry-run"})
	return (slices.Contains(historyCommands, subcommand) && !isLook) || c.Is("gh", "pr", "merge") ||
		c.Is("gh", "pr", "close")
}

func (t *trail) addPullRequest(url string) {
	if url != "" && !slices.ContainsFunc(t.acts, func(a act) bool { return a.url == url }) {
		t.append(act{url: url, dir: "."})
	}
}

// append adds an act, and drops an earlier one that is just the same.
func (t *trail) append(a act) {
	for _, text := range []*string{&a.id, &a.branch, &a.subject, &a.url, &a.command, &a.dir} {
		*text = strings.Clone(*text)
	}
	t.acts = slices.DeleteFunc(t.acts, func(earlier act) bool { return earlier == a })
	t.acts = append(lastItems(t.acts, maxActs-1), a)
}

func (t *trail) followJob(e transcript.Event, now moment) {
	t.jobs = slices.DeleteFunc(t.jobs, func(j job) bool { return j.id == e.Job })
	if e.Outcome != transcript.Running {
		return
	}
	_, log, _ := strings.Cut(e.Output, "Output is being written to: ")
	log, _, _ = strings.Cut(log, ". ")
	started := job{id: strings.Clone(e.Job), text: strings.Clone(e.Text), log: strings.Clone(log), at: now}
	t.jobs = append(lastItems(t.jobs, maxJobs-1), started)
}
