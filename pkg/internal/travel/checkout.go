package travel

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
)

// Checkout returns the arguments of the git commands that bring the working
// tree to where a parcel's work fits. None of them loses a commit: a branch
// that has gone another way stays, and the handoff gets one of its own.
func (d *Dock) Checkout(p *Parcel, branch string, now *git.Status) ([][]string, error) {
	if p.Base == "" || d.fits(p, now.Commit) {
		return nil, nil
	}
	base := p.Base[:12]
	out, err := d.direct("for-each-ref", "--format=%(refname:lstrip=2) %(objectname) %(if)%(worktreepath)%(then)busy%(else)free%(end)", "refs/heads/").Output(d.ctx)
	if err != nil {
		return nil, err
	}
	tips, busy := map[string]string{}, map[string]bool{}
	for line := range strings.Lines(out) {
		if words := strings.Split(strings.TrimSuffix(line, "\n"), " "); len(words) == 3 {
			tips[words[0]], busy[words[0]] = words[1], words[2] == "busy"
		}
	}
	for _, name := range []string{branch, "handoff-" + Escape(p.ID)} {
		forward := []string{"merge", "--ff-only", base}
		switch tip, exists := tips[name]; {
		case branch == "" || branch == "HEAD": // the sender was detached too
		case !exists && d.canCreate(name, tips):
			return [][]string{{"switch", "-c", name, base}}, nil
		case !exists || strings.HasPrefix(name, "-") || (busy[name] && name != now.Branch):
		case d.fits(p, tip):
			return [][]string{{"switch", name}}, nil
		case !d.descends(p.Base, tip):
		case name == now.Branch:
			return [][]string{forward}, nil
		default:
			return [][]string{{"switch", name}, forward}, nil
		}
	}
	return [][]string{{"switch", "--detach", base}}, nil
}

func (d *Dock) descends(commit, from string) bool {
	return d.direct("merge-base", "--is-ancestor", from, commit).Run(d.ctx) == nil
}

// fits reports whether a commit is the recorded one, or a later one that has
// changed neither the work nor the key files.
func (d *Dock) fits(p *Parcel, commit string) bool {
	switch {
	case commit == p.Base:
		return true
	case commit == "" || !d.descends(commit, p.Base):
		return false
	case p.State == nil:
		return true
	}
	out, err := d.direct("diff-tree", "-r", "--name-only", "--no-renames", "-z", p.Base, commit).Output(d.ctx)
	changed := map[string]bool{}
	for name := range strings.SplitSeq(out, "\x00") {
		changed[strings.TrimPrefix(name, string(p.Folder)+"/")] = true
	}
	for _, f := range slices.Concat(p.State.Work, p.State.KeyFiles) {
		if changed[string(f.Path)] {
			return false
		}
	}
	return err == nil
}

// canCreate reports whether name, which the sender chose, can be a new branch.
func (d *Dock) canCreate(name string, branches map[string]string) bool {
	for other := range branches {
		if a, b := strings.ToLower(name)+"/", strings.ToLower(other)+"/"; strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
			return false
		}
	}
	return !strings.HasPrefix(name, "-") && name != "@" && d.direct("check-ref-format", "refs/heads/"+name).Run(d.ctx) == nil
}
