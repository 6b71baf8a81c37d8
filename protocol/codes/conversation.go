package codes

// Conversations. These concern the clients' logs.
const (
	// NoTranscript means that there is no log to read.
	NoTranscript Code = "no-transcript"
	// TranscriptForeign means that the log that a snapshot names is not one of this workspace.
	TranscriptForeign Code = "transcript-foreign"
	// TranscriptFormat means that the file is not a log of a known client.
	TranscriptFormat Code = "transcript-format"
	// TranscriptUnreadable means that a log cannot be read, so it is passed over.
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
