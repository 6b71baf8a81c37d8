package transfer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

const (
	mebibyte = 1 << 20
	// maxQuotedLength bounds a name from a payload that a message quotes.
	maxQuotedLength = 100
	// maxGitMessageLines bounds how much of git's output a message quotes.
	maxGitMessageLines = 10
)

// damaged returns the error for a handoff that fails a check. The arguments say which.
func damaged(format string, args ...any) error {
	const remedy = "have it sent again"
	cause := "the handoff is damaged or unsafe: " + fmt.Sprintf(format, args...)

	if strings.Contains(cause, "\n") {
		// The sentence goes on after git's lines, where WithRemedy would start a new line.
		return message.Refused(codes.BundleDamaged, "%s; %s", cause, remedy)
	}
	return message.Refused(codes.BundleDamaged, "%s", cause).WithRemedy(remedy)
}

// tooLarge returns the error for a bundle, or a part of one, that is past a limit in bytes.
func tooLarge(what string, limit int64) error {
	return message.Refused(codes.TooLarge, "%s is past the limit of %d MiB", what, limit/mebibyte).
		WithRemedy("large commits go by `git push`, before the handoff is sent")
}

// notAHandoff returns the error for a bundle or a commit that something else made.
func notAHandoff() error {
	return message.Refused(codes.BundleForeign, "it holds no handoff").
		WithRemedy("give what `handoff send` made")
}

// missingBase returns the error for a commit or a history that the repository lacks.
func (s *scratchRepo) missingBase(what string) error {
	fetch := "git fetch --all"
	if len(s.shallowCommits) > 0 {
		fetch = "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"
	}
	return message.NotFound(codes.BaseMissing, "the handoff builds on %s, which this clone lacks", what).
		WithRemedy("if this is the right project, run `%s` and receive it again", fetch)
}

// quoteName quotes a name from a payload, which may be of any length.
func quoteName(name string) string { return message.Code(message.Clip(name, maxQuotedLength)) }

// isGitExit reports whether git ran and ended with a failure. It is false if git
// could not be started, or the call was cancelled.
func isGitExit(err error) bool {
	var exit *git.ExitError
	return errors.As(err, &exit)
}

// gitMessage returns the last lines that a failed git printed, without its
// progress meters and hints. All lines but the first are indented.
func gitMessage(err error) string {
	var exit *git.ExitError
	if !errors.As(err, &exit) || exit.Stderr == "" {
		return err.Error()
	}

	var lines []string
	for line := range strings.Lines(exit.Stderr) {
		line = strings.TrimSpace(line)
		isMeter := strings.Contains(line, "\r") || strings.HasSuffix(line, ", done.") ||
			strings.HasPrefix(line, "Total ") || strings.HasPrefix(line, "Delta compression ")
		if line == "" || isMeter || strings.HasPrefix(line, "hint:") {
			continue
		}
		lines = append(lines, line)
	}

	first := max(len(lines)-maxGitMessageLines, 0)
	return strings.Join(lines[first:], "\n  ")
}
