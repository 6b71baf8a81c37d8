package codes

// Tasks. These concern which handoff is taken, and what a chain of them passes on.
const (
	// TaskChosen means that no REF was given, and says which task was taken and which others are live.
	TaskChosen Code = "task-chosen"
	// TaskFitsBetter means that the latest handoff was asked for, and another task fits this branch or folder better.
	TaskFitsBetter Code = "task-fits-better"
	// SeveralTasks means that more than one live task fits, and the command does not guess.
	SeveralTasks Code = "several-tasks"
	// TaskNotLive means that the task that was named has no live handoff.
	TaskNotLive Code = "task-not-live"
	// TaskShadowed means that a REF is the name of both a file and a task.
	TaskShadowed Code = "task-shadowed"
	// TaskUnfinished means that handoffs were archived, and an earlier one of their task is live.
	TaskUnfinished Code = "task-unfinished"
	// Superseded means that a later handoff continues this one.
	Superseded Code = "superseded"
	// Archived means that the handoff is archived.
	Archived Code = "archived"
	// SuccessorArchived means that a later handoff continued this one, and was archived.
	SuccessorArchived Code = "successor-archived"
	// ParentPossible means that a new task begins beside one that it may have been meant to continue.
	ParentPossible Code = "parent-possible"
	// OtherBranch means that a handoff was written on another branch than the one that is checked out.
	OtherBranch Code = "other-branch"
	// EnclosingWorkspace means that this repository has no live handoff, so the workspace around it is used.
	EnclosingWorkspace Code = "enclosing-workspace"
	// FilteredOut means that nothing was found, and the filter has left something out.
	FilteredOut Code = "filtered-out"
	// FoundElsewhere means that nothing was found in the store, and another worktree or the vault has something.
	FoundElsewhere Code = "found-elsewhere"
	// LiftedUnmatched means that a lift does not quote one earlier item whole, and so ends nothing.
	LiftedUnmatched Code = "lifted-unmatched"
	// OnlyUnmatched means that a path given as the task's share lies outside the workspace, or covers no file.
	OnlyUnmatched Code = "only-unmatched"
	// OutsideShare means that there is uncommitted work outside the task's share.
	OutsideShare Code = "outside-share"
	// OutsideShareLost means that saved work outside the task's share is gone.
	OutsideShareLost Code = "outside-share-lost"
)
