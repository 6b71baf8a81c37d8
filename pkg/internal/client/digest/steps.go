package digest

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/message"
)

// This file words what the agent did.

// leastStep is the length in bytes below which a step is left out.
const leastStep = 70

// commitLine matches what git prints of a new commit: its branch, its id and its subject.
var commitLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\[.+ [0-9a-f]{7,64}\] .*`) })

// historyText lists the last commits, pushes and pull requests.
func (d *Digest) historyText() string {
	var items []string
	for _, e := range slices.Backward(d.history) {
		if printed := commitLine().FindString(e.Output); printed != "" {
			items = append(items, "Committed "+code(printed, 2*leastStep))
		} else {
			items = append(items, stepOf(e)(2*leastStep))
		}
	}
	return "What follows is from the log, and may have been undone since.\n" +
		titled("Commits and pushes, newest first:", list(items, 800))
}

// stepsText lists the newest steps that fit, oldest first.
func (d *Digest) stepsText(room int) string {
	const title = "The last steps, oldest first:"
	steps := d.steps
	if d.endsInReply() {
		steps = steps[:len(steps)-1]
	}

	var lines []line
	for i, e := range steps {
		cutTo := stepOf(e)
		// The agent's notes get more than their share, but go at the same age.
		factor := 1
		if e.Kind == logs.Reply || e.Kind == logs.Notice {
			factor = 3
		}
		lines = append(lines, line{weight: math.Pow(float64(len(steps)-i), -0.7), cutTo: func(length int) string {
			if length < leastStep {
				return ""
			}
			return "- " + cutTo(length*factor) + "\n"
		}})
	}
	texts, _ := fit(lines, room-len(title)-len("\n\n\n"))
	return titled(title, strings.Join(texts, ""))
}

// stepOf returns a function that words a step, with its texts cut to about a length.
func stepOf(e logs.Event) func(length int) string {
	const mostOutput = 800
	text := flat(e.Text)
	output := flat(e.Output)
	if e.Kind == logs.Reply || e.Kind == logs.Notice {
		text = markdown(e.Text)
	}

	return func(length int) string {
		switch e.Kind {
		case logs.Request:
			return "The user spoke."
		case logs.Reply:
			return "Said: " + message.Ends(text, length)
		case logs.Notice:
			return "Not the user, but " + inline(e.Subject) + " said: " + message.Ends(text, length)
		case logs.Edit:
			return "Edited " + message.Span(message.Ends(text, 2*length))
		case logs.PullRequest:
			return "Pull request " + message.Span(message.Ends(text, length))
		}
		step := message.Span(message.Ends(text, min(length, mostOutput))) + " (" + e.DescribeOutcome() + ")"
		if output != "" {
			step += " → " + message.Span(message.End(output, min(length, mostOutput)))
		}
		if e.Outcome == logs.Refused {
			return "Did not run " + step
		}
		return "Ran " + step
	}
}
