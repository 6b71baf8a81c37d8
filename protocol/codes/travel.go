package codes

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
	// WorkspaceDirty means that uncommitted changes are in the way of a received handoff, so a step stashes them.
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
	// WorkLeftBehind means that an export or a branch cannot hold some of the work, and only names it.
	WorkLeftBehind Code = "work-left-behind"
	// BranchExists means that the remote has a branch of that name, which is never moved.
	BranchExists Code = "branch-exists"
	// IDChanged means that a handoff has another id on a remote or on arrival, as its own was taken there.
	IDChanged Code = "id-changed"
)
