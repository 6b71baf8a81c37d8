package handoff

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

const maxBranchLength = 200

// recovery is the draft of a snapshot that no agent wrote.
type recovery struct {
	*draft
	// Conversation is nil if the draft comes from git alone.
	Conversation *conversation
	// Parent is the id of the snapshot that it continues, if any.
	Parent string
	// Session is the finder's, or that of the worktree which the conversation has moved to.
	Session *session

	// addsNothing is the parent, if the draft has nothing to say that the parent does not.
	addsNothing *store.Snapshot
}

// recoverFromLog drafts a snapshot of the conversation that the finder chooses or, if there is
// none, of the uncommitted work. It fails if there is neither. The caller closes the recovery.
func recoverFromLog(ctx context.Context, finder *logFinder) (*recovery, error) {
	chosen, err := finder.Choose(ctx, lastWrittenByAgent(finder.Session))
	if err != nil {
		return nil, err
	}

	r := &recovery{Conversation: chosen, Session: finder.Session}
	if err = r.follow(ctx, finder); err == nil {
		err = r.draftFromFacts(ctx, finder)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// follow turns to another worktree if the conversation has moved there, and made its last edit there.
func (r *recovery) follow(ctx context.Context, finder *logFinder) (err error) {
	c := r.Conversation
	if c == nil {
		return nil
	}
	scope := scopeOf(r.Session)
	worktree := scope.SiblingOf(c.Digest.Dir)
	lastEdit := filepath.FromSlash(c.Digest.LastEditOutside())
	if worktree == "" || scope.SiblingOf(lastEdit) != worktree {
		return nil
	}

	there, err := r.Session.OpenAt(ctx, worktree)
	if err != nil {
		return err
	}
	there.Warnings.Include(r.Session.Warnings.List()...)
	there.Warnings.Add(codes.OtherWorktree, "the conversation's work is in the worktree %s, so this is about that one",
		worktree)
	r.Session = there
	r.Conversation, err = (&logFinder{Session: there, Progress: finder.Progress}).read(ctx, c.Log)
	return err
}

func (r *recovery) draftFromFacts(ctx context.Context, finder *logFinder) error {
	s := r.Session
	survey := s.Checkout.Survey(ctx)
	gitErr := survey.Own.Err
	if err := ctx.Err(); err != nil {
		return err
	}

	facts := digest.Facts{Changes: uncommitted(survey), Reserved: r.frontmatterExcess(survey)}
	if r.Conversation != nil {
		return r.draftFromLog(ctx, facts)
	}
	if len(facts.Changes) == 0 {
		return finder.nothingToRecover(gitErr)
	}
	s.Warnings.Add(codes.NoTranscript, "%s, so this holds only what git shows", finder.noneFound())
	r.addsNothing = r.currentTask(ctx)
	options := draftOptions{Agent: agentClaim{Name: client.Unknown}}
	return r.newDraft(digest.New(scopeOf(s), ""), facts, options, r.addsNothing)
}

func (r *recovery) draftFromLog(ctx context.Context, facts digest.Facts) error {
	c := r.Conversation
	warnOfSkipped(r.Session.Warnings, c.Log.Path, c.Skipped)
	for _, part := range skippedParts(c.Skipped) {
		facts.Caveats = append(facts.Caveats, "It leaves out "+part+".")
	}
	if now := otherBranch(ctx, r.Session, c.Digest); now != "" {
		caveat := fmt.Sprintf("the uncommitted work is that of the branch %s, and the conversation was on %s",
			message.Code(now), message.Code(message.Line(c.Digest.Branch, maxBranchLength)))
		r.Session.Warnings.Add(codes.OtherBranch, "%s", caveat).WithRemedy("to recover its own, switch back first")
		facts.Caveats = append(facts.Caveats, "Beware: "+caveat+".")
	}
	facts.Client = clientTitle(c.Log.Client)
	facts.Checks = measureChecks(ctx, r.Session, c.Digest)

	parent := r.continued(ctx)
	isOwn := parent != nil && parent.Meta.Transcript == c.Log.Path && !r.isOfSameLog(parent)
	if isOwn && r.endsWith(ctx, parent) {
		r.addsNothing = parent
	}
	options := draftOptions{Agent: agentClaim{Name: c.Log.Client, Version: c.Log.Version, Model: c.Digest.Model}}
	if err := r.newDraft(c.Digest, facts, options, parent); err != nil {
		return err
	}
	r.Meta.Transcript = c.Log.Path
	r.Checks = facts.Checks
	return nil
}

// newDraft takes a parent that may be nil.
func (r *recovery) newDraft(
	condensed *digest.Digest, facts digest.Facts, options draftOptions, parent *store.Snapshot,
) (err error) {
	if parent != nil {
		r.inherit(&facts, parent)
		options.Parent = parent.ID
		options.Task = parent.Meta.Task
	}

	body := condensed.Body(facts)
	r.warnOfSecrets(body)

	r.Parent = options.Parent
	options.Recovered = true
	options.NoParent = options.Parent == ""
	options.Recovered = true
	if r.draft, err = newDraft(r.Session, []byte(body), options); err != nil {
		return err
	}
	r.Meta.Provenance = protocol.ProvenanceTranscript
	r.Meta.Transcript = ""
	r.Holder = store.Holder{}
	return nil
}

// marker matches what stands in place of a secret, with its kind as a group.
var marker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[REDACTED:([\w-]+)\]`) })

// warnOfSecrets names each kind of secret that was replaced in a body.
func (r *recovery) warnOfSecrets(body string) {
	for _, at := range marker().FindAllStringSubmatchIndex(body, -1) {
		if strings.Index(body, body[at[0]:at[1]]) == at[0] {
			r.Session.Warnings.Add(codes.SecretRedacted,
				"a secret (%s) from the log was replaced by a marker, first on line %d of the body",
				body[at[2]:at[3]], 1+strings.Count(body[:at[0]], "\n"))
		}
	}
}

// Existing returns a snapshot that makes this one needless, as its saved work is still the
// workspace's: an earlier recovery with this draft's text, or a parent that it adds nothing to.
// It returns nil if there is none.
func (r *recovery) Existing(ctx context.Context) *store.Snapshot {
	handoffs := r.Session.Store
	recovered := func(e *store.Entry) bool {
		return e.Provenance == protocol.ProvenanceTranscript && handoffs.Catalog.InStore(e) && !handoffs.Records.IsArchived(e)
	}
	candidates := slices.DeleteFunc(r.newest(recovered), func(snap *store.Snapshot) bool {
		return strings.TrimSpace(snap.Body) != strings.TrimSpace(r.Body) || snap.Meta.Transcript != r.Meta.Transcript
	})
	if r.addsNothing != nil {
		candidates = append(candidates, r.addsNothing)
	}

	for _, snap := range candidates {
		if handoffs.Catalog.State(snap.ID, snap.Meta) == nil {
			continue
		}
		report, err := driftOf(ctx, r.Session, snap, protocol.ParseOutline(snap.Body))
		if err == nil && !slices.ContainsFunc(report.Findings, callsForNewSnapshot) {
			return snap
		}
	}
	return nil
}

// callsForNewSnapshot is false for what cannot be compared, as a new snapshot would
// not record that either.
func callsForNewSnapshot(f protocol.Finding) bool {
	return !f.Is(codes.GitUnavailable) && !f.Is(codes.GitUnrecorded) && !f.Is(codes.WorkUnverified)
}

func (f *logFinder) noneFound() string {
	if f.Transcript != "" {
		return "nothing happened in the conversation " + message.Code(f.Transcript)
	}
	text := "no conversation in which something happened was found for " + f.Session.Location.Root
	if f.From != "" {
		text += " in the logs of " + clientTitle(f.From)
	}
	return text
}

func (f *logFinder) nothingToRecover(gitErr error) error {
	noWork := "git shows no uncommitted work"
	if gitErr != nil {
		noWork = "git cannot tell of any work (" + gitErr.Error() + ")"
	}
	reasons := append([]string{noWork}, f.unreadable...)
	return message.NotFound(codes.NothingToRecover, "%s, and %s.", f.noneFound(), strings.Join(reasons, "; ")).
		WithRemedy("`handoff recover --list` shows the logs, and --transcript PATH reads one from elsewhere")
}
