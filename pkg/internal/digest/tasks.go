package digest

import (
	"cmp"
	"slices"

	"github.com/handoff/handoff/pkg/internal/transcript"
)

// The statuses of a task that have a meaning here. Any other, such as
// "in_progress", leaves the task open and is shown beside it.
const (
	statusPending   = "pending"
	statusCompleted = "completed"
	statusCancelled = "cancelled"
	statusDeleted   = "deleted"
)

// taskList is the agent's task list, of at most [maxTasks].
type taskList []transcript.Task

// apply replaces or updates the list as a Plan event says.
func (l *taskList) apply(plan transcript.Event) {
	if !plan.Merge {
		*l = nil
	}
	for _, task := range plan.Tasks {
		l.merge(task)
	}
}

// merge updates or deletes the task that has the update's id, or else adds a new one.
func (l *taskList) merge(update transcript.Task) {
	i := slices.IndexFunc(*l, func(t transcript.Task) bool { return t.ID != "" && t.ID == update.ID })
	if i < 0 {
		l.add(update)
		return
	}
	if update.Status == statusDeleted {
		l.remove(i)
		return
	}

	task := &(*l)[i]
	task.Text = cmp.Or(update.Text, task.Text)
	task.Status = cmp.Or(update.Status, task.Status)
}

// add appends a task, unless it has no text. A full list first loses its oldest
// completed task, or else its oldest.
func (l *taskList) add(task transcript.Task) {
	if task.Text == "" {
		return
	}

	if len(*l) == maxTasks {
		l.remove(max(slices.IndexFunc(*l, isCompleted), 0))
	}
	*l = append(*l, task)
}

func (l *taskList) remove(i int) { *l = slices.Delete(*l, i, i+1) }

// filter returns the tasks that keep accepts.
func (l *taskList) filter(keep func(transcript.Task) bool) []transcript.Task {
	var kept []transcript.Task
	for _, task := range *l {
		if keep(task) {
			kept = append(kept, task)
		}
	}
	return kept
}

func isCompleted(t transcript.Task) bool { return t.Status == statusCompleted }
func isCancelled(t transcript.Task) bool { return t.Status == statusCancelled }
func isOpen(t transcript.Task) bool      { return !isCompleted(t) && !isCancelled(t) }
