package handoff

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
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

// Recovery is a snapshot that [Workspace.Recover] or [Workspace.Newest] has extracted, or found.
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
func (w *Workspace) Recover(ctx context.Context, opts RecoverOptions) (*Recovery, error) {
	return run(ctx, w, purpose{ReadOnly: opts.DryRun}, func(s *session) (*Recovery, error) {
		return s.recover(ctx, opts, nil)
	})
}

// recover stores a draft, unless this is a dry run or an earlier snapshot makes it needless. It takes the snapshot
// that the conversation is known to continue, or nil.
func (s *session) recover(ctx context.Context, opts RecoverOptions, parent *store.Snapshot) (*Recovery, error) {
	r := &recovery{logFinder: s.findLogs(opts), parent: parent}
	if err := r.findConversation(ctx); err != nil {
		return nil, err
	}
	if err := r.draftFromFacts(ctx); err != nil {
		return nil, err
	}

	result := &Recovery{Body: r.draft.Body}
	if r.Conversation != nil {
		result.Conversation = new(newConversation(r.Conversation))
	}

	if r.DryRun {
		result.Prompt = Prompt{Workspace: r.Location.Root, Parent: r.draft.options.Parent, Warnings: r.AllWarnings()}
		return result, nil
	}
	if existing := r.existing(ctx); existing != nil {
		result.Prompt = *r.prompt(existing, "")
		result.Body = existing.Body
		result.Warnings = r.AllWarnings()
		result.Existing = true
		return result, nil
	}
	prompt, err := r.draft.save(ctx)
	if err != nil {
		return nil, err
	}
	result.Prompt = *prompt
	return result, nil
}

const maxBranchLength = 200

// recovery drafts a snapshot that no agent wrote.
type recovery struct {
	// logFinder is in the call's workspace, or in the worktree which the conversation has moved to.
	*logFinder
	// Conversation is nil if the draft comes from git alone.
	Conversation *conversation
	draft        *draft
	// parent is the snapshot that it continues, if the caller knows.
	parent *store.Snapshot
	// addsNothing is the parent, if the draft has nothing to say that the parent does not.
	addsNothing *store.Snapshot
}

// findConversation chooses one, if there is any. It turns to another worktree if the conversation has moved
// there, and made its last edit there.
func (r *recovery) findConversation(ctx context.Context) error {
	c, err := r.choose(ctx, r.lastWrittenByAgent())
	if c == nil {
		return err
	}
	r.Conversation = c
	worktree := r.Scope.SiblingOf(c.Digest.Dir)
	lastEdit := filepath.FromSlash(c.Digest.LastEditOutside())
	if worktree == "" || r.Scope.SiblingOf(lastEdit) != worktree {
		return nil
	}

	there, err := r.call.openAt(ctx, worktree)
	if err != nil {
		return err
	}
	there.Warnings.Include(r.Warnings.List()...)
	there.Warnings.Add(codes.OtherWorktree, "the conversation's work is in the worktree %s, so this is about that one",
		worktree)
	r.logFinder = there.findLogs(r.RecoverOptions)
	r.Conversation, err = r.read(ctx, c.Log)
	return err
}

func (r *recovery) draftFromFacts(ctx context.Context) error {
	survey := r.Checkout.Survey(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}

	facts := digest.Facts{Changes: uncommitted(survey), Reserved: r.frontmatterExcess(survey)}
	if r.Conversation != nil {
		return r.draftFromLog(ctx, facts)
	}
	if len(facts.Changes) == 0 {
		noWork := "git shows no uncommitted work"
		if survey.Own.Err != nil {
			noWork = "git cannot tell of any work (" + survey.Own.Err.Error() + ")"
		}
		reasons := append([]string{noWork}, r.unreadable...)
		return message.NotFound(codes.NothingToRecover, "%s, and %s.", r.noneFound(), strings.Join(reasons, "; ")).
			WithRemedy("`handoff recover --list` shows the logs, and its --transcript PATH reads one from elsewhere")
	}
	r.Warnings.Add(codes.NoTranscript, "%s, so this holds only what git shows", r.noneFound())
	r.addsNothing, _ = r.currentTask(ctx) // if git cannot tell the branch, no task is taken
	options := WriteOptions{Agent: Agent{Name: client.Unknown}}
	return r.newDraft(digest.New(r.Scope, ""), facts, options, r.addsNothing)
}

func (r *recovery) draftFromLog(ctx context.Context, facts digest.Facts) error {
	c := r.Conversation
	for _, part := range r.warnOfSkipped(c.Log.Path, c.Skipped) {
		facts.Caveats = append(facts.Caveats, "It leaves out "+part+".")
	}
	if r.hasLeftBranch(c.Digest.Bearings) {
		c.Digest.Branch = ""
	}
	if now := r.otherBranch(ctx, c.Digest.Bearings); now != "" {
		caveat := fmt.Sprintf("the uncommitted work is that of the branch %s, and the conversation was on %s",
			message.Code(now), message.Code(message.Line(c.Digest.Branch, maxBranchLength)))
		r.Warnings.Add(codes.OtherBranch, "%s", caveat).WithRemedy("to recover its own, switch back first")
		facts.Caveats = append(facts.Caveats, "Beware: "+caveat+".")
	}
	facts.Client = clientTitle(c.Log.Client)
	facts.Checks = r.measureChecks(ctx, c.Digest)

	parent := cmp.Or(r.parent, r.continued(ctx))
	if parent != nil && parent.Meta.Transcript == c.Log.Path && !r.isOfSameLog(parent) {
		// The conversation wrote the parent itself, and may be known to have done nothing after that.
		sequel, err := digest.Since(ctx, c.Log, r.Scope, r.writtenAt(parent.Entry), logs.LongTail, digest.Sequel.WentOn)
		if err == nil && sequel.Reached && !sequel.WentOn() {
			r.addsNothing = parent
		}
	}
	if parent != nil && !r.isOfSameLog(parent) && r.wasRecovered(c.Log) {
		r.addsNothing = parent // The task has gone on from that record.
	}
	if parent != nil {
		if added, at := r.Store.Texts.AddedConstraints(parent); len(added) > 0 && at.After(c.Log.Updated) {
			facts.Caveats = append(facts.Caveats, "The user amended "+parent.ID+" after this conversation had ended, "+
				"so the constraints that were added there overrule it.")
		}
	}
	options := WriteOptions{Agent: Agent{Name: c.Log.Client, Version: c.Log.Version, Model: c.Digest.Model}}
	if err := r.newDraft(c.Digest, facts, options, parent); err != nil {
		return err
	}
	r.draft.Meta.Transcript = c.Log.Path
	r.draft.Checks = facts.Checks
	return nil
}

// newDraft takes a parent that may be nil.
func (r *recovery) newDraft(
	condensed *digest.Digest, facts digest.Facts, options WriteOptions, parent *store.Snapshot,
) error {
	if parent != nil {
		r.inherit(&facts, parent)
		options.Parent = parent.ID
		options.Task = parent.Meta.Task
	}

	body := condensed.Body(facts)
	r.warnOfSecrets(body)

	options.NoParent = parent == nil
	r.draft = &draft{session: r.session, options: options, isRecord: true}
	err := r.draft.take([]byte(body))
	r.draft.Meta.Provenance = protocol.ProvenanceTranscript
	r.draft.Meta.Transcript = ""
	r.draft.Holder = store.Holder{}
	return err
}

// marker matches what stands in place of a secret, with its kind as a group.
var marker = message.Pattern(`\[REDACTED:([\w-]+)\]`)

// warnOfSecrets names each kind of secret that was replaced in a body.
func (r *recovery) warnOfSecrets(body string) {
	for _, at := range marker().FindAllStringSubmatchIndex(body, -1) {
		if strings.Index(body, body[at[0]:at[1]]) == at[0] {
			r.Warnings.Add(codes.SecretRedacted,
				"a secret (%s) from the log was replaced by a marker, first on line %d of the body",
				body[at[2]:at[3]], 1+strings.Count(body[:at[0]], "\n"))
		}
	}
}

// existing returns a snapshot that makes this one needless, as its saved work is still the
// workspace's: an earlier recovery with this draft's text, or a parent that it adds nothing to.
// It returns nil if there is none.
func (r *recovery) existing(ctx context.Context) *store.Snapshot {
	recovered := func(e *store.Entry) bool {
		return e.IsRecovered() && r.Store.Catalog.InStore(e) && !r.Store.Records.IsArchived(e)
	}
	candidates := slices.DeleteFunc(r.newest(recovered), func(snap *store.Snapshot) bool {
		isOfOtherLog := snap.Meta.Transcript != r.draft.Meta.Transcript
		return isOfOtherLog || strings.TrimSpace(snap.Body) != strings.TrimSpace(r.draft.Body)
	})
	if r.addsNothing != nil {
		candidates = append(candidates, r.addsNothing)
	}

	// What cannot be compared calls for none, as a new snapshot would not record that either.
	callsForNewSnapshot := func(f protocol.Finding) bool {
		return !f.Is(codes.GitUnavailable) && !f.Is(codes.GitUnrecorded) && !f.Is(codes.WorkUnverified)
	}
	for _, snap := range candidates {
		c := r.compare(snap)
		if c.state == nil {
			continue
		}
		report, err := c.Drift(ctx)
		if err == nil && !slices.ContainsFunc(report.Findings, callsForNewSnapshot) {
			return snap
		}
	}
	return nil
}

func (f *logFinder) noneFound() string {
	if f.Transcript != "" {
		return "nothing happened in the conversation " + message.Code(f.Transcript)
	}
	text := "no conversation in which something happened was found for " + f.Location.Root
	if f.From != "" {
		text += " in the logs of " + clientTitle(f.From)
	}
	return text
}
