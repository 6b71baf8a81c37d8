package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

// These bound what the text lists of the work that is handed over.
const (
	maxListedFiles   = 10
	maxListedCommits = 5
	maxFileLength    = 120
	maxSubjectLength = 60
)

// workText lists the first uncommitted files and commits, and counts the rest.
func (d Delivery) workText() string {
	files := listFirst("Uncommitted then", d.Files, maxListedFiles, func(name string) string {
		return message.Code(message.Clip(name, maxFileLength))
	})
	commits := listFirst("Commits since its parent", d.Commits, maxListedCommits, func(c protocol.Commit) string {
		text := fmt.Sprintf("%s (%s)", git.Short(c.ID), message.Line(c.Subject, maxSubjectLength))
		if c.Repo != "" {
			text += " in " + message.Code(message.Clip(c.Repo, maxFileLength))
		}
		return text
	})
	return files + commits
}

// listFirst returns a labelled line, or "" for no items.
func listFirst[T any](label string, items []T, most int, show func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	var shown []string
	for _, item := range items[:min(len(items), most)] {
		shown = append(shown, show(item))
	}
	if more := len(items) - most; more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return label + ": " + strings.Join(shown, ", ") + "\n"
}

// worstPerFile keeps, in their order, the worst finding on each file, and all that are on
// a repository. Of two that are equally bad it keeps the first.
func worstPerFile(findings []protocol.Finding, members []protocol.Repo) (kept []protocol.Finding) {
	severities := []protocol.Severity{protocol.SeverityInfo, protocol.SeverityWarning, protocol.SeverityError}
	worst := map[string]int{}
	for i, f := range findings {
		at, seen := worst[f.Path]
		if !seen || slices.Index(severities, f.Severity) > slices.Index(severities, findings[at].Severity) {
			worst[f.Path] = i
		}
	}

	for i, f := range findings {
		isOnRepo := f.Path == "" || slices.ContainsFunc(members, func(r protocol.Repo) bool { return r.Path == f.Path })
		if isOnRepo || worst[f.Path] == i {
			kept = append(kept, f)
		}
	}
	return kept
}
