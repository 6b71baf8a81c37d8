package handoff

import (
	"context"
)

// RecoverOptions say where to recover from. The zero value takes the newest
// conversation of any client that a person drove or that was cut short at work.
type RecoverOptions struct {
	// From names the only client to look at.
	From string
	// Transcript is the log to read, in place of looking for one.
	Transcript string
	// DryRun writes nothing; only Body, Conversation and Warnings are of use.
	DryRun bool
	// Progress may be nil.
	Progress Progress
}

func (o RecoverOptions) finder(s *session) *logFinder {
	return &logFinder{
		Session:    s,
		From:       o.From,
		Transcript: o.Transcript,
		Progress:   o.Progress,
	}
}

// Recovery is a snapshot that Recover extracted.
type Recovery struct {
	Prompt
	// Conversation is nil if the snapshot comes from git alone.
	Conversation *Conversation `json:"conversation"`
	Body         string        `json:"body"`
	// Existing says that it was written earlier, and nothing has changed since.
	Existing bool `json:"existing"`
}

// Recover writes a snapshot for an agent that no longer can, from its client's
// log and from git, with no model and no network. Without a log it writes what
// git shows; with no uncommitted work either, it fails with [NotFound].
// If the conversation has moved to another worktree, the snapshot is written there.
func (w *Workspace) Recover(ctx context.Context, opts RecoverOptions) (_ *Recovery, err error) {
	defer toPublicError(ctx, &err)
	s, err := openSession(ctx, w.config().WithReadOnly(opts.DryRun))
	if err != nil {
		return nil, err
	}
	defer s.Close()

	recovered, err := recoverFromLog(ctx, opts.finder(s))
	if err != nil {
		return nil, err
	}
	return saveRecovery(ctx, recovered, opts.DryRun)
}

func saveRecovery(ctx context.Context, recovered *recovery, dryRun bool) (*Recovery, error) {
	s := recovered.Session
	result := &Recovery{Body: recovered.Body}
	if recovered.Conversation != nil {
		result.Conversation = new(newConversation(recovered.Conversation))
	}

	if dryRun {
		result.Prompt = Prompt{Workspace: s.Location.Root, Parent: recovered.Parent, Warnings: s.AllWarnings()}
		return result, nil
	}
	if existing := recovered.Existing(ctx); existing != nil {
		result.Prompt = *promptFor(s, existing, "")
		result.Body = existing.Body
		result.Warnings = s.AllWarnings()
		result.Existing = true
		return result, nil
	}
	prompt, err := save(ctx, s, recovered.draft, "")
	if err != nil {
		return nil, err
	}
	result.Prompt = *prompt
	return result, nil
}
