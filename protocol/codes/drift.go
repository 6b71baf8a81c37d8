package codes

// Drift. These findings say what has happened to a workspace since a handoff. pkg/handoff/README.md
// gives their verdicts.
const (
	// WorkLost means that uncommitted work is gone, or a repository of the workspace is.
	WorkLost Code = "work-lost"
	// WorkStashed means that uncommitted work is now in a stash.
	WorkStashed Code = "work-stashed"
	// WorkElsewhere means that uncommitted work is not here, and is safe on another branch or in another worktree.
	WorkElsewhere Code = "work-elsewhere"
	// WorkUnplaceable means that this system cannot have a file of the work at its path, so restore puts it aside.
	WorkUnplaceable Code = "work-unplaceable"
	// WorkEdited means that uncommitted work was edited further, or moved.
	WorkEdited Code = "work-edited"
	// CommitsUndone means that a file has lost edits of the task's commits, as by a revert or in a merge.
	CommitsUndone Code = "commits-undone"
	// StashGone means that a stash that was there at the handoff was dropped or popped.
	StashGone Code = "stash-gone"
	// KeyFileDeleted means that a key file was deleted.
	KeyFileDeleted Code = "key-file-deleted"
	// KeyFileRenamed means that a key file was renamed.
	KeyFileRenamed Code = "key-file-renamed"
	// KeyFileChanged means that a key file was changed.
	KeyFileChanged Code = "key-file-changed"
	// KeyFileCreated means that a key file that was not there at the handoff is there now.
	KeyFileCreated Code = "key-file-created"
	// OperationInProgress means that a merge, a rebase or the like has begun and is not finished.
	OperationInProgress Code = "operation-in-progress"
	// OperationEnded means that a merge, a rebase or the like that was under way was given up.
	OperationEnded Code = "operation-ended"
	// BranchChanged means that another branch is checked out.
	BranchChanged Code = "branch-changed"
	// HeadBehind means that HEAD is behind the recorded commit.
	HeadBehind Code = "head-behind"
	// HistoryRewritten means that history was amended or rebased.
	HistoryRewritten Code = "history-rewritten"
	// CommitUnknown means that this clone lacks the recorded commit, or the history that leads to it.
	CommitUnknown Code = "commit-unknown"
	// WorkUnverified means that a part of the workspace has no fingerprint, cannot be read or is past a limit, so it
	// was not compared.
	WorkUnverified Code = "work-unverified"
	// GitUnrecorded means that the snapshot records no usable commit.
	GitUnrecorded Code = "git-unrecorded"
	// GitUnavailable means that there is no repository, or git cannot read it.
	GitUnavailable Code = "git-unavailable"
	// ParentWorkMissing means that a handoff was written without some of its parent's work, which is lost or elsewhere.
	ParentWorkMissing Code = "parent-work-missing"
	// WorkCommitted means that uncommitted work was committed as it was.
	WorkCommitted Code = "work-committed"
	// WorkUnstaged means that a rename of letter case alone is on the disk, where git does not see it.
	WorkUnstaged Code = "work-unstaged"
	// RemovalStaged means that a file was removed from git's index, and is still on the disk.
	RemovalStaged Code = "removal-staged"
	// LFSUnfetched means that a file is the Git LFS pointer to its content of the handoff, which was not fetched.
	LFSUnfetched Code = "lfs-unfetched"
	// CommitsAdded means that there are new commits.
	CommitsAdded Code = "commits-added"
	// HeadDetached means that HEAD is now detached.
	HeadDetached Code = "head-detached"
	// OtherFilesChanged means that a file that is neither work nor a key file has uncommitted changes.
	OtherFilesChanged Code = "other-files-changed"
	// WorkspaceMoved means that the folder has moved, or this is another clone or worktree.
	WorkspaceMoved Code = "workspace-moved"
	// PathUnmatched means that a path given to diff matches no file, now or at the handoff.
	PathUnmatched Code = "path-unmatched"
	// FindingsCut means that there are more findings or items than an MCP result lists.
	FindingsCut Code = "findings-cut"
)
