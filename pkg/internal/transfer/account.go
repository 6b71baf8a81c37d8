package transfer

import (
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// Work sorts a handoff's uncommitted files by whether their content travels. A file
// with a staged version may be in both lists.
type Work struct {
	Carried, LeftBehind []string
}

// account holds the work that stays behind, by the path of its file or repository.
type account struct {
	entries map[string]staying
	// count is how many times work has been left.
	count int
}

// staying is an entry of an [account].
type staying struct {
	// why follows the path after a colon.
	why string
	// isWithheld says that the work must not leave in any way. Other work only cannot leave in this one.
	isWithheld bool
	// isPartly says that one of the file's two versions travels all the same.
	isPartly bool
	// turn is the entry's place in the list.
	turn int
}

func newAccount() *account { return &account{entries: map[string]staying{}} }

// accountIn returns the account as a bundle carries it: in the state, which marks what travels as saved.
func accountIn(state *changes.State) *account {
	a := newAccount()
	for _, f := range state.Work {
		if !f.Restorable() || (f.Staged != nil && !f.Staged.Saved) {
			a.entries[f.Name()] = staying{isPartly: f.Restorable() || hasCopy(f)}
		}
	}
	return a
}

func hasCopy(f changes.File) bool { return f.Saved || (f.Staged != nil && f.Staged.Saved) }

// leave notes that work stays, and puts it at the end of the list. A later reason replaces an earlier one.
func (a *account) leave(name, why string) {
	a.count++
	a.entries[name] = staying{why: why, isWithheld: a.isWithheld(name), turn: a.count}
}

// withhold is [account.leave] for work that must not leave.
func (a *account) withhold(name, why string) {
	a.count++
	a.entries[name] = staying{why: why, isWithheld: true, turn: a.count}
}

func (a *account) isWithheld(name string) bool { return a.entries[name].isWithheld }

// list names the work that stays to the reader of an export or a branch.
func (a *account) list() []render.LeftBehind {
	byTurn := func(x, y string) int { return a.entries[x].turn - a.entries[y].turn }
	return mapped(slices.SortedFunc(maps.Keys(a.entries), byTurn), func(name string) render.LeftBehind {
		return render.LeftBehind{Path: name, Why: a.entries[name].why}
	})
}

// sort sorts the state's work for the caller's report.
func (a *account) sort(state *changes.State) Work {
	sorted := Work{LeftBehind: slices.Sorted(maps.Keys(a.entries))}
	for _, f := range state.Work {
		if entry, stays := a.entries[f.Name()]; !stays || entry.isPartly {
			sorted.Carried = append(sorted.Carried, f.Name())
		}
	}
	return sorted
}

// warn tells the sender what an export or a branch of the handoff id cannot hold. It passes over what
// is withheld, as the user has asked for that or is told of it.
func (a *account) warn(warnings *message.Warnings, medium, id string) {
	names := mapped(a.list(), func(item render.LeftBehind) string { return item.Path })
	if names = slices.DeleteFunc(names, a.isWithheld); len(names) > 0 {
		warnings.Add(codes.WorkLeftBehind, "%s cannot hold the work of %s, and only names it",
			medium, message.Codes(names)).
			WithRemedy("`handoff send %s --output FILE` takes submodules, other repositories and all other work",
				message.Arg(id))
	}
}
