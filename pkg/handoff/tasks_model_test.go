package handoff_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// The model below keeps its own record of a random history, and works out by brute force
// which snapshots are live and which items stand. It shares no code with the library.

// itemLabels are the four kinds of item, as a body labels them.
var itemLabels = []string{"Constraint", "Dead end", "Decision", "Question"}

type modelItem struct{ label, text string }

type modelSnapshot struct {
	id, task string
	worktree int
	parent   *modelSnapshot
	archived bool
	// lifts are applied before the items are stated.
	lifts, items []modelItem
}

// descendsFrom is false for the snapshot itself.
func (s *modelSnapshot) descendsFrom(ancestor *modelSnapshot) bool {
	return s.parent != nil && (s.parent == ancestor || s.parent.descendsFrom(ancestor))
}

// standing returns the items in force after a snapshot, which may be nil.
func (s *modelSnapshot) standing() map[modelItem]bool {
	if s == nil {
		return map[modelItem]bool{}
	}
	standing := s.parent.standing()
	for _, item := range s.lifts {
		delete(standing, item)
	}
	for _, item := range s.items {
		standing[item] = true
	}
	return standing
}

// taskModel plays random commands on a repository with two worktrees.
type taskModel struct {
	*testing.T
	random     *rand.Rand
	workspaces []*handoff.Workspace
	// snapshots are oldest first, and items are all that any of them has stated.
	snapshots []*modelSnapshot
	items     []modelItem
}

func TestTasksAgreeWithAModel(t *testing.T) {
	const (
		seeds = 12
		steps = 25
	)
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			main := testenv.Repo(t, "a.go", "one\n")
			side := filepath.Join(testenv.Dir(t), "side")
			testenv.Git(t, main, "worktree", "add", "-q", side, "-b", "side")
			m := &taskModel{
				T:          t,
				random:     rand.New(rand.NewPCG(seed, 0)),
				workspaces: []*handoff.Workspace{workspaceAt(main), workspaceAt(side)},
			}

			m.write()
			for range steps {
				pick(m.random, []func(){m.write, m.write, m.write, m.write, m.toggleArchived, m.finish})()
				m.checkLive()
				m.checkInherited(pick(m.random, m.snapshots))
			}
		})
	}
}

func pick[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }

func (m *taskModel) where(accept func(*modelSnapshot) bool) []*modelSnapshot {
	return slices.DeleteFunc(slices.Clone(m.snapshots), func(s *modelSnapshot) bool { return !accept(s) })
}

func (m *taskModel) isSuperseded(s *modelSnapshot) bool {
	return len(m.where(func(d *modelSnapshot) bool { return !d.archived && d.descendsFrom(s) })) > 0
}

func (m *taskModel) isLive(s *modelSnapshot) bool { return !s.archived && !m.isSuperseded(s) }

// continued returns the parent of a snapshot that names none.
func (m *taskModel) continued(task string, worktree int) *modelSnapshot {
	named := m.where(func(s *modelSnapshot) bool { return s.task == task })
	live := m.where(func(s *modelSnapshot) bool { return s.task == task && m.isLive(s) })
	here := m.where(func(s *modelSnapshot) bool { return slices.Contains(live, s) && s.worktree == worktree })
	for _, candidates := range [][]*modelSnapshot{here, live, named} {
		if last := len(candidates) - 1; last >= 0 && !candidates[last].archived {
			return candidates[last]
		}
	}
	return nil
}

// write continues a task by its name, forks any snapshot, or starts a chain.
func (m *taskModel) write() {
	s := &modelSnapshot{task: pick(m.random, []string{"api", "web", "docs"}), worktree: m.random.IntN(2)}
	opts := handoff.WriteOptions{Task: s.task}
	switch choice := m.random.IntN(8); {
	case choice == 0 || len(m.snapshots) == 0:
		opts.NoParent = true
	case choice < 3:
		s.parent = pick(m.random, m.snapshots)
		opts.Parent = s.parent.id
	default:
		s.parent = m.continued(s.task, s.worktree)
	}

	opts.Body = strings.NewReader(m.body(s))
	written := got(m.workspaces[s.worktree].Write(m.Context(), opts))
	s.id = written.ID
	m.snapshots = append(m.snapshots, s)

	if want := s.parent; (want == nil && written.Parent != "") || (want != nil && written.Parent != want.id) {
		m.Fatalf("%s continues %q, want %+v", s.id, written.Parent, want)
	}
	if slices.Contains(findingCodes(written.Warnings), "lifted-unmatched") {
		m.Fatalf("%s: %v", s.id, written.Warnings)
	}
}

// body chooses what a snapshot lifts, states again and adds, and returns its text.
func (m *taskModel) body(s *modelSnapshot) string {
	standing := s.parent.standing()
	for _, item := range m.items {
		switch choice := m.random.IntN(12); {
		case standing[item] && choice < 3:
			s.lifts = append(s.lifts, item)
		case choice == 3:
			s.items = append(s.items, item)
		}
	}
	for range m.random.IntN(3) {
		item := modelItem{label: pick(m.random, itemLabels), text: fmt.Sprintf("Keep part %d as it is", len(m.items))}
		m.items = append(m.items, item)
		s.items = append(s.items, item)
	}

	lines := []string{"## Completed", "- Some work."}
	for _, item := range s.lifts {
		lines = append(lines, m.lift(item))
	}
	for _, item := range s.items {
		lines = append(lines, fmt.Sprintf("- **%s**: %s", item.label, item.text))
	}
	return strings.Join(lines, "\n")
}

// lift words a lift in one of the ways that the spec allows.
func (m *taskModel) lift(item modelItem) string {
	return pick(m.random, []string{
		fmt.Sprintf(`- **Lifted**: "%s": the user said so.`, item.text),
		fmt.Sprintf(`- Reversed: “%s.”`, strings.ToUpper(item.text)),
		fmt.Sprintf(`- **Lifted** "%s"`, item.text),
		fmt.Sprintf(`- **%s**: ~~%s~~`, item.label, item.text),
	})
}

func (m *taskModel) toggleArchived() {
	s := pick(m.random, m.snapshots)
	w := pick(m.random, m.workspaces)
	if s.archived {
		got(w.Unarchive(m.Context(), s.id))
	} else {
		got(w.Archive(m.Context(), s.id))
	}
	s.archived = !s.archived
}

// finish runs done on the name of a live task, and at times takes that back.
func (m *taskModel) finish() {
	live := m.where(m.isLive)
	if len(live) == 0 {
		return
	}
	task := pick(m.random, live).task
	w := pick(m.random, m.workspaces)
	got(w.Done(m.Context(), task))
	if m.random.IntN(3) == 0 {
		got(w.Reopen(m.Context(), task))
		return
	}

	for _, s := range m.snapshots {
		heads := m.where(func(head *modelSnapshot) bool {
			return slices.Contains(live, head) && (head == s || head.descendsFrom(s))
		})
		inTask := slices.ContainsFunc(heads, func(head *modelSnapshot) bool { return head.task == task })
		needed := slices.ContainsFunc(heads, func(head *modelSnapshot) bool { return head.task != task })
		s.archived = s.archived || (inTask && !needed)
	}
}

func (m *taskModel) checkLive() {
	worktree := m.random.IntN(2)
	w := m.workspaces[worktree]
	entries := got(w.List(m.Context(), handoff.ListOptions{Worktrees: true})).Entries
	tasks := got(w.Overview(m.Context())).Tasks
	live := m.where(m.isLive)
	if len(entries) != len(m.snapshots) || len(tasks) != len(live) {
		m.Fatalf("got %d snapshots and %d tasks, want %d and %d", len(entries), len(tasks), len(m.snapshots), len(live))
	}

	for _, s := range m.snapshots {
		e := entries[slices.IndexFunc(entries, func(e handoff.Entry) bool { return e.ID == s.id })]
		isTask := slices.ContainsFunc(tasks, func(task handoff.Task) bool { return task.ID == s.id })
		have := []bool{e.Status == handoff.StatusArchived, e.SupersededBy != "", isTask}
		if want := []bool{s.archived, m.isSuperseded(s), m.isLive(s)}; !slices.Equal(have, want) {
			m.Fatalf("%s is archived, superseded and live: %v, want %v", s.id, have, want)
		}
	}

	here := m.where(func(s *modelSnapshot) bool { return s.worktree == worktree && m.isLive(s) })
	if len(here) == 0 {
		return
	}
	want := here[len(here)-1].id
	if taken := got(w.Show(m.Context(), "")).ID; taken != want {
		m.Fatalf("with no REF, %s is taken, want %s", taken, want)
	}
}

func (m *taskModel) checkInherited(s *modelSnapshot) {
	w := pick(m.random, m.workspaces)
	inherited := got(w.Pickup(m.Context(), s.id, handoff.PickupOptions{Peek: true})).Inherited

	var have, want []string
	lists := [][]handoff.Note{inherited.Constraints, inherited.DeadEnds, inherited.Decisions, inherited.OpenQuestions}
	for kind, notes := range lists {
		for _, note := range notes {
			have = append(have, itemLabels[kind]+": "+note.Text)
		}
	}
	for _, lifted := range inherited.Lifted {
		have = append(have, "Lifted: "+lifted.Text)
	}

	for item := range s.standing() {
		if !slices.Contains(s.items, item) {
			want = append(want, item.label+": "+item.text)
		}
	}
	for _, item := range s.lifts {
		want = append(want, "Lifted: "+item.text)
	}

	slices.Sort(have)
	slices.Sort(want)
	if !slices.Equal(have, want) {
		m.Fatalf("%s inherits\n%q, want\n%q", s.id, have, want)
	}
}
