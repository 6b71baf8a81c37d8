package travel

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Commit is a commit of the code that travels.
type Commit struct{ ID, Subject string }

// History is the part of a commit's history that travels.
type History struct {
	// Commits come newest first.
	Commits []Commit
	// Needs are the commits that they build on, which the receiver must have.
	Needs []string
}

// Unpushed returns the history of base that is on no remote branch.
func (d *Dock) Unpushed(base string) (History, error) {
	tips, err := d.words(d.git(nil, "rev-parse", "--remotes"))
	if err != nil {
		return History{}, err
	}
	return d.history(base, tips)
}

// history returns what base has and the known commits lack. Where a shallow
// clone's history is cut off counts as known, as it came from a remote.
func (d *Dock) history(base string, known []string) (h History, err error) {
	if base == "" {
		return h, nil
	}
	shallow, _ := os.ReadFile(filepath.Join(d.repo.CommonDir, "shallow"))
	input := append(negated(slices.Concat(known, strings.Fields(string(shallow)))), base)
	out, err := d.git(input, "rev-list", "--boundary", "--topo-order", "--encoding=UTF-8", "--format=%m%H %s", "--stdin").Output(d.ctx)
	for line := range strings.Lines(out) {
		switch id, subject, _ := strings.Cut(strings.TrimSuffix(line[1:], "\n"), " "); line[0] {
		case '-':
			h.Needs = append(h.Needs, id)
		case '>':
			h.Commits = append(h.Commits, Commit{id, subject})
		}
	}
	if len(h.Commits) == 0 {
		h.Needs = []string{base}
	}
	return h, err
}

// Add makes h cover another destination's history too.
func (h *History) Add(other History) {
	seen := map[string]bool{}
	for _, c := range h.Commits {
		seen[c.ID] = true
	}
	for _, c := range other.Commits {
		if !seen[c.ID] {
			h.Commits, seen[c.ID] = append(h.Commits, c), true
		}
	}
	h.Needs = slices.DeleteFunc(append(h.Needs, other.Needs...), func(id string) bool { return seen[id] })
}

func negated(ids []string) []string {
	revs := make([]string, len(ids))
	for i, id := range ids {
		revs[i] = "^" + id
	}
	return revs
}
