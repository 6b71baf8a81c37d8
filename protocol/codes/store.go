package codes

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
