// Package codes names every finding, warning and error that handoff reports.
// A code never changes its meaning, and is never removed, so a program may rely
// on it where it may not rely on a message. README.md lists them all.
//
// A Code is also an error, so that it can be the target of [errors.Is]:
//
//	if errors.Is(err, codes.NoHandoff) {
//		// There is nothing to pick up.
//	}
package codes

// Code is a name in kebab case, as it stands under "code" in JSON.
type Code string

// Error returns the code itself.
func (c Code) Error() string { return string(c) }

// Conversations. These concern the clients' logs.
const (
	// NoTranscript means that there is no log to read.
	NoTranscript Code = "no-transcript"
	// TranscriptForeign means that the log that a snapshot names is not one of this workspace.
	TranscriptForeign Code = "transcript-foreign"
	// TranscriptFormat means that the file is not a log of a known client.
	TranscriptFormat Code = "transcript-format"
	// TranscriptUnreadable means that a log, or a part of a database, cannot be read, so it is passed over.
	TranscriptUnreadable Code = "transcript-unreadable"
	// TranscriptSkipped means that some lines of a log were too long or damaged, or a file of it is gone.
	TranscriptSkipped Code = "transcript-skipped"
	// NothingToRecover means that there is neither a conversation nor uncommitted work to make a handoff of.
	NothingToRecover Code = "nothing-to-recover"
	// ConversationPassed means that another conversation was passed over for the one that was recovered.
	ConversationPassed Code = "conversation-passed"
	// ConversationContinued means that the conversation went on after its handoff.
	ConversationContinued Code = "conversation-continued"
	// ConversationUnchecked means that the log changed after its handoff, and does not show whether the
	// conversation went on.
	ConversationUnchecked Code = "conversation-unchecked"
	// ClaimContradicted means that the notes say that a check passes, and its last run in the log failed.
	ClaimContradicted Code = "claim-contradicted"
	// ConversationUnsaved means that a newer conversation ended at a limit, or died at work, without a handoff.
	ConversationUnsaved Code = "conversation-unsaved"
)

// Drift. These findings say what has happened to a workspace since a handoff. protocol/SPEC.md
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

// The format. These findings need only a file and its name. SPEC.md gives their severities.
const (
	// FrontmatterMissing means that the file does not start with frontmatter.
	FrontmatterMissing Code = "frontmatter-missing"
	// FrontmatterUnclosed means that the frontmatter has no closing line.
	FrontmatterUnclosed Code = "frontmatter-unclosed"
	// FrontmatterUnreadable means that no field can be read from the frontmatter.
	FrontmatterUnreadable Code = "frontmatter-unreadable"
	// FormatForeign means that the frontmatter is that of another format.
	FormatForeign Code = "format-foreign"
	// VersionUnsupported means that handoff_version is higher than this release reads.
	VersionUnsupported Code = "version-unsupported"
	// FieldMissing means that a required field is absent or empty.
	FieldMissing Code = "field-missing"
	// FieldMalformed means that a required field has a value that cannot be used.
	FieldMalformed Code = "field-malformed"
	// FieldLenient means that a value is not valid YAML, or YAML reads it otherwise than it was meant.
	FieldLenient Code = "field-lenient"
	// FieldDuplicate means that a key is given twice; the first counts.
	FieldDuplicate Code = "field-duplicate"
	// FieldIrregular means that a field is usable, but not in the form that the format asks for.
	FieldIrregular Code = "field-irregular"
	// NameMismatch means that the snapshot field is not the file's name.
	NameMismatch Code = "name-mismatch"
	// NameTime means that the time in the file's name is not that of the created field.
	NameTime Code = "name-time"
	// BodyEmpty means that the body is blank.
	BodyEmpty Code = "body-empty"
	// SectionMissing means that the body lacks a required section.
	SectionMissing Code = "section-missing"
	// Placeholder means that a placeholder of the template is left in the body.
	Placeholder Code = "placeholder"
	// TextDamaged means that the body holds characters that are not text.
	TextDamaged Code = "text-damaged"
)

// Any command. These errors concern the request, the workspace or the machine.
const (
	// Usage means that the request makes no sense, as with an unknown flag or a missing argument.
	Usage Code = "usage"
	// IO means that a file or folder cannot be read or written.
	IO Code = "io"
	// Interrupted means that the call was cancelled, as by Ctrl-C, or ran out of time.
	Interrupted Code = "interrupted"
	// BadEnvironment means that an environment variable has a value that is not known.
	BadEnvironment Code = "bad-environment"
	// NoProject means that the project's folder does not exist, or is not a project.
	NoProject Code = "no-project"
	// NoHandoff means that there is no handoff to take when no REF is given.
	NoHandoff Code = "no-handoff"
	// NotFound means that the handoff or the path that was named does not exist.
	NotFound Code = "not-found"
	// AmbiguousRef means that the REF fits several handoffs.
	AmbiguousRef Code = "ambiguous-ref"
	// OutsideStore means that a server was given a path that does not lead into a store.
	OutsideStore Code = "outside-store"
	// TooLarge means that the input is past a stated limit.
	TooLarge Code = "too-large"
	// NeedsYes means that the action needs a yes, and there is no terminal to ask on.
	NeedsYes Code = "needs-yes"
	// Declined means that the person answered no.
	Declined Code = "declined"
)

// Set-up. These come from install, uninstall and doctor.
const (
	// NoClient means that no client was found on this machine, or the one to launch was not.
	NoClient Code = "no-client"
	// UnknownClient means that the client's name is not known.
	UnknownClient Code = "unknown-client"
	// BadScope means that the scope is neither user nor project.
	BadScope Code = "bad-scope"
	// TemporaryBinary means that the binary lies where it may vanish, and no lasting copy of it could be made.
	TemporaryBinary Code = "temporary-binary"
	// NotInstalled means that a client was found, but is not set up.
	NotInstalled Code = "not-installed"
	// ImportWaiting means that Passoff has handoffs of this project that are not imported.
	ImportWaiting Code = "import-waiting"
	// ImportUnreadable means that the file to import, or a part of it, cannot be read as a database of Passoff.
	ImportUnreadable Code = "import-unreadable"
	// PluginDuplicate means that a client has handoff both as a plugin and from `install`.
	PluginDuplicate Code = "plugin-duplicate"
	// Outdated means that a client's set-up is from another version or copy of handoff.
	Outdated Code = "outdated"
	// OutsideProject means that a link leads from a project's settings out of the project.
	OutsideProject Code = "outside-project"
	// FileError means that a settings file or a skill cannot be read or written.
	FileError Code = "file-error"
	// SettingsUnreadable means that a settings file cannot be parsed.
	SettingsUnreadable Code = "settings-unreadable"
	// SettingsNotStrict means that a settings file has comments or trailing commas, so its client ignores it.
	SettingsNotStrict Code = "settings-not-strict"
	// SettingsHidden means that a file of handoff's keeps a client from reading other settings, or would do so.
	SettingsHidden Code = "settings-hidden"
	// SettingsReadOnly means that a settings file is read-only.
	SettingsReadOnly Code = "settings-read-only"
	// SettingsBusy means that another program changed a settings file just now.
	SettingsBusy Code = "settings-busy"
	// ServerForeign means that another MCP server has handoff's name.
	ServerForeign Code = "server-foreign"
	// ServerDoesNotStart means that the MCP server that a client is set up with does not start.
	ServerDoesNotStart Code = "server-does-not-start"
	// SkillForeign means that another skill has the name of one of handoff's.
	SkillForeign Code = "skill-foreign"
	// SkillEdited means that one of handoff's skills has been edited.
	SkillEdited Code = "skill-edited"
	// ReceiptsTooNew means that a newer release wrote the installer's receipts.
	ReceiptsTooNew Code = "receipts-too-new"
	// ReceiptsUnreadable means that the installer's receipts cannot be read.
	ReceiptsUnreadable Code = "receipts-unreadable"
)

// The store and the records. These concern the files that handoffs are kept in.
const (
	// StoreMissing means that the store is gone, so the vault's copies are used.
	StoreMissing Code = "store-missing"
	// StoreRestored means that the store was gone, and has been put back from the vault.
	StoreRestored Code = "store-restored"
	// StoreLink means that the store, or a file in it, is a link that is not followed.
	StoreLink Code = "store-link"
	// StrayFile means that a file in the store does not have a snapshot's name.
	StrayFile Code = "stray-file"
	// StateTracked means that git tracks the store's .state folder.
	StateTracked Code = "state-tracked"
	// NoSnapshots means that verify found no snapshot to check.
	NoSnapshots Code = "no-snapshots"
	// Secret means that a secret was found in what was checked, or in what was about to leave the machine.
	Secret Code = "secret"
	// SnapshotDamaged means that a snapshot's file cannot be read as one.
	SnapshotDamaged Code = "snapshot-damaged"
	// SnapshotMissing means that a snapshot's file is gone, and the vault has a copy.
	SnapshotMissing Code = "snapshot-missing"
	// LatestMissing means that the store has no latest.md.
	LatestMissing Code = "latest-missing"
	// LatestLink means that latest.md is a link, and must be a copy.
	LatestLink Code = "latest-link"
	// LatestDiffers means that latest.md is not a copy of the snapshot that it names.
	LatestDiffers Code = "latest-differs"
	// LatestStale means that latest.md does not hold the newest snapshot as it is now.
	LatestStale Code = "latest-stale"
	// LatestAmended means that latest.md and its snapshot differ, and says which text is used.
	LatestAmended Code = "latest-amended"
	// LatestUnmatched means that the snapshot that latest.md names does not exist.
	LatestUnmatched Code = "latest-unmatched"
	// LatestRescued means that latest.md matched no snapshot, and was saved as one or moved aside.
	LatestRescued Code = "latest-rescued"
	// SentCopy means that a snapshot's file is the copy from a sent branch, and differs from the original here.
	SentCopy Code = "sent-copy"
	// ParentMissing means that a snapshot's parent is missing or damaged.
	ParentMissing Code = "parent-missing"
	// ParentCircular means that a chain of parents leads back to itself.
	ParentCircular Code = "parent-circular"
	// CreatedFuture means that a snapshot's created lies in the future.
	CreatedFuture Code = "created-future"
	// Stale means that the handoff is more than seven days old.
	Stale Code = "stale"
	// OtherWorktree means that the handoff belongs to another worktree: that one is used, or the change is refused.
	OtherWorktree Code = "other-worktree"
	// BareRepository means that the folder is the top of a bare repository, and the work is in one of its worktrees.
	BareRepository Code = "bare-repository"
	// NoRecords means that the handoff has no saved work here.
	NoRecords Code = "no-records"
	// RecordsUnreadable means that records exist, but cannot be read or trusted.
	RecordsUnreadable Code = "records-unreadable"
	// RecordsUnsaved means that the snapshot was saved, but its records were not.
	RecordsUnsaved Code = "records-unsaved"
	// CommitsUnkept means that the snapshot was saved, but `git gc` may remove its commits once no branch has them.
	CommitsUnkept Code = "commits-unkept"
	// RecordsUnpruned means that old saved work could not be cleared.
	RecordsUnpruned Code = "records-unpruned"
	// RecordsLarge means that the records take more than 1 GiB.
	RecordsLarge Code = "records-large"
	// EditUnsaved means that an edit by hand could not be copied to the vault, or between latest.md and its snapshot.
	EditUnsaved Code = "edit-unsaved"
	// PickupUnrecorded means that the pickup could not be recorded.
	PickupUnrecorded Code = "pickup-unrecorded"
	// RestoreConflict means that a restore would replace newer edits, or something is in its way.
	RestoreConflict Code = "restore-conflict"
)

// Tasks. These concern which handoff is taken, and what a chain of them passes on.
const (
	// DoneUncommitted means that git tracks a finished task's notes, and other clones have yet to get its mark.
	DoneUncommitted Code = "done-uncommitted"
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

// Travel. These concern sending and receiving.
const (
	// NoRepository means that the workspace is in no git repository.
	NoRepository Code = "no-repository"
	// GitMissing means that git is not installed, or does not run.
	GitMissing Code = "git-missing"
	// OutputExists means that the output file exists, and is not a bundle of this handoff.
	OutputExists Code = "output-exists"
	// RemoteUnknown means that the repository has no remote of that name.
	RemoteUnknown Code = "remote-unknown"
	// RemoteFailed means that the remote cannot be read.
	RemoteFailed Code = "remote-failed"
	// PushRejected means that the remote rejected the push.
	PushRejected Code = "push-rejected"
	// IDTaken means that the id already stands for other content.
	IDTaken Code = "id-taken"
	// SecretAllowed means that a secret was let through, as the caller asked.
	SecretAllowed Code = "secret-allowed"
	// BundleForeign means that the file is not a handoff, or is one of another project.
	BundleForeign Code = "bundle-foreign"
	// BundleDamaged means that the handoff is damaged or unsafe.
	BundleDamaged Code = "bundle-damaged"
	// BundleNewer means that a newer release packed the handoff.
	BundleNewer Code = "bundle-newer"
	// BaseMissing means that this clone lacks a commit that the handoff builds on.
	BaseMissing Code = "base-missing"
	// FolderBlocked means that a link, a file or another repository is where the handoff's folder belongs.
	FolderBlocked Code = "folder-blocked"
	// OfferSkipped means that a handoff on the remote may be newer, but cannot be received.
	OfferSkipped Code = "offer-skipped"
	// WorkspaceDirty means that a step of a receive stashes changes that no handoff has saved.
	WorkspaceDirty Code = "workspace-dirty"
	// MemberLeftBehind means that a repository in the workspace does not leave, as it was not named.
	MemberLeftBehind Code = "member-left-behind"
	// MemberMissing means that a received handoff has a repository that this workspace lacks.
	MemberMissing Code = "member-missing"
	// HiddenLeftBehind means that edits which git is told to overlook are not sent, as they were not named.
	HiddenLeftBehind Code = "hidden-left-behind"
	// FilteredLeftBehind means that files which git may encrypt as it stores them do not leave, as they were not named.
	FilteredLeftBehind Code = "filtered-left-behind"
	// UnsearchableLeftBehind means that compressed files or databases do not leave, as they were not named.
	UnsearchableLeftBehind Code = "unsearchable-left-behind"
	// Unsearched means that commits which leave hold compressed files or databases, in which a secret would be missed.
	Unsearched Code = "unsearched"
	// HandoffOutdated means that the workspace has diverged from a handoff that was to leave the machine.
	HandoffOutdated Code = "handoff-outdated"
	// LaterLeftBehind means that commits or uncommitted files from after the handoff do not leave with it.
	LaterLeftBehind Code = "later-left-behind"
	// RecoveredLeaves means that a snapshot which leaves was recovered from a log, and quotes the conversation.
	RecoveredLeaves Code = "recovered-leaves"
	// LFSLeftBehind means that commits travel without the content that Git LFS keeps for them.
	LFSLeftBehind Code = "lfs-left-behind"
	// WorkLeftBehind means that an export or a branch cannot hold some of the work, and only names it,
	// or that a received text has dropped some.
	WorkLeftBehind Code = "work-left-behind"
	// PatchUnapplied means that the patch of a received text does not apply, so only its notes were taken.
	PatchUnapplied Code = "patch-unapplied"
	// AnswerInDoubt means that a received text may have been cut off or altered, or has edits that were not applied.
	AnswerInDoubt Code = "answer-in-doubt"
	// NoNewNotes means that a branch has come back with no notes but those that were sent.
	NoNewNotes Code = "no-new-notes"
	// StepFailed means that a handoff was received, and a step that brings it into the checkout has failed.
	StepFailed Code = "step-failed"
	// BranchExists means that the remote has a branch of that name, with commits that a send must not replace.
	BranchExists Code = "branch-exists"
	// IDChanged means that a handoff has another id on a remote or on arrival, as its own was taken there.
	IDChanged Code = "id-changed"
)

// Writing. These concern a new snapshot and its prompt. All but the first and the last are warnings.
const (
	// TemplateUnfilled means that the body is the template with nothing filled in.
	TemplateUnfilled Code = "template-unfilled"
	// BodyLong means that the body is longer than is advised.
	BodyLong Code = "body-long"
	// SectionUnknown means that the body has sections that are not known, and so pass nothing on.
	SectionUnknown Code = "section-unknown"
	// Encoding means that some bytes of the body are not text in UTF-8, or question marks stand for letters.
	Encoding Code = "encoding"
	// SecretRedacted means that a secret was replaced by a marker.
	SecretRedacted Code = "secret-redacted"
	// FieldShortened means that a field, or the list of tags, was cut to its limit.
	FieldShortened Code = "field-shortened"
	// AgentAmbiguous means that the environment shows several clients.
	AgentAmbiguous Code = "agent-ambiguous"
	// ParentUnknown means that the parent that was given names no single handoff, so none is recorded.
	ParentUnknown Code = "parent-unknown"
	// KeyFileAmbiguous means that several files match a key file's path.
	KeyFileAmbiguous Code = "key-file-ambiguous"
	// KeyFileOutside means that a key file lies outside the workspace.
	KeyFileOutside Code = "key-file-outside"
	// KeyFileIgnored means that git ignores a key file, so another clone will lack it.
	KeyFileIgnored Code = "key-file-ignored"
	// SpecAmbiguous means that several files match the spec's path.
	SpecAmbiguous Code = "spec-ambiguous"
	// SpecOutside means that the spec lies outside the workspace.
	SpecOutside Code = "spec-outside"
	// SpecIgnored means that git ignores the spec, so another clone will lack it.
	SpecIgnored Code = "spec-ignored"
	// WorkUnsaved means that the content of some work was not saved, so restore cannot bring it back.
	WorkUnsaved Code = "work-unsaved"
	// Clipboard means that the prompt could not be put on the clipboard.
	Clipboard Code = "clipboard"
	// Launch means that the client could not be started.
	Launch Code = "launch"
)
