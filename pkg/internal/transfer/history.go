package transfer

import (
	"context"
	"slices"
	"strings"
)

// codeCommit is one of the user's own commits, which travels below a payload's commit.
type codeCommit struct{ ID, Subject string }

func idsOf(commits []codeCommit) (ids []string) {
	for _, commit := range commits {
		ids = append(ids, commit.ID)
	}
	return ids
}

// historyInfo is the part of a commit's history that a destination lacks.
type historyInfo struct {
	// Commits are those that must travel, newest first.
	Commits []codeCommit
	// Prerequisites are the commits that they build on, which the receiver must have.
	Prerequisites []string
}

// UnpushedHistory returns the history of base that is on no remote-tracking branch.
func (s *scratchRepo) UnpushedHistory(ctx context.Context, base string) (historyInfo, error) {
	tips, err := outputFields(ctx, s.command("rev-parse", "--remotes"))
	if err != nil {
		return historyInfo{}, err
	}
	return s.historyBeyond(ctx, base, tips)
}

// historyBeyond returns the history of base that none of the known commits has.
// If they have all of it, base itself is the only prerequisite. An empty base has
// no history.
func (s *scratchRepo) historyBeyond(ctx context.Context, base string, known []string) (historyInfo, error) {
	if base == "" {
		return historyInfo{}, nil
	}

	// The commits at which a shallow clone is cut off count as known, as they came from a remote.
	known = slices.Concat(known, s.shallowCommits)

	cmd := s.command("rev-list", "--boundary", "--topo-order", "--encoding=UTF-8", "--format=%m%H %s", "--stdin")
	out, err := withInput(cmd, append(excluding(known), base)).Output(ctx)
	if err != nil {
		return historyInfo{}, err
	}

	history := parseHistory(out)
	if len(history.Commits) == 0 {
		history.Prerequisites = []string{base}
	}
	return history, nil
}

// parseHistory reads what `rev-list --boundary --format="%m%H %s"` prints. The
// mark is ">" for a commit in the range, and "-" for one at its boundary.
func parseHistory(out string) historyInfo {
	var history historyInfo
	for line := range strings.SplitSeq(out, "\n") {
		markedID, subject, _ := strings.Cut(line, " ")
		if id, ok := strings.CutPrefix(markedID, ">"); ok {
			history.Commits = append(history.Commits, codeCommit{ID: id, Subject: subject})
		}
		if id, ok := strings.CutPrefix(markedID, "-"); ok {
			history.Prerequisites = append(history.Prerequisites, id)
		}
	}
	return history
}

// Add extends h to what another destination lacks too. A commit that now travels
// is no longer a prerequisite.
func (h *historyInfo) Add(other historyInfo) {
	travels := map[string]bool{}
	for _, commit := range h.Commits {
		travels[commit.ID] = true
	}
	for _, commit := range other.Commits {
		if !travels[commit.ID] {
			h.Commits = append(h.Commits, commit)
			travels[commit.ID] = true
		}
	}

	h.Prerequisites = append(h.Prerequisites, other.Prerequisites...)
	h.Prerequisites = slices.DeleteFunc(h.Prerequisites, func(id string) bool { return travels[id] })
}

// excluding returns the revisions that leave the commits, and all their history, out of a range.
func excluding(commits []string) []string {
	revisions := make([]string, len(commits))
	for i, id := range commits {
		revisions[i] = "^" + id
	}
	return revisions
}
