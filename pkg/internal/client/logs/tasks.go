package logs

import (
	"cmp"
	"slices"
)

// ApplyTo returns a task list as a Plan has replaced or updated it. Past a limit, the oldest tasks go.
func (e Event) ApplyTo(tasks []Task) []Task {
	const maxTasks = 100
	if !e.Merge {
		tasks = nil
	}
	for _, update := range e.Tasks {
		at := slices.IndexFunc(tasks, func(t Task) bool { return t.ID != "" && t.ID == update.ID })
		if at >= 0 {
			tasks[at].Text = cmp.Or(update.Text, tasks[at].Text)
			tasks[at].Status = cmp.Or(update.Status, tasks[at].Status)
		} else if update.Text != "" {
			tasks = append(tasks[max(len(tasks)+1-maxTasks, 0):], update)
		}
	}
	return tasks
}

// IsOpen reports whether a task is neither done nor given up.
func (t Task) IsOpen() bool {
	return !slices.Contains([]string{"completed", "cancelled", "deleted"}, t.Status)
}
