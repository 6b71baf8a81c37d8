package handoff

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/digest"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

// extracted is the provenance of a recovered snapshot.
const extracted = "transcript"

// RecoverOptions say where to recover from. The zero value takes the newest
// conversation of any client in which something happened.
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

// Recovery is a snapshot that Recover extracted.
type Recovery struct {
	Prompt
	// Conversation is nil if the snapshot comes from git alone.
	Conversation *Conversation `json:"conversation"`
	Body         string        `json:"body"`
	// Existing says that an earlier call wrote it, and nothing has changed since.
	Existing bool `json:"existing"`
}

// Recover writes a snapshot for an agent that no longer can, from its client's
// log and from git, with no model and no network. Without a log it writes what
// git shows; with no uncommitted work either, it fails with [NotFound].
func (w *Workspace) Recover(ctx context.Context, opts RecoverOptions) (*Recovery, error) {
	v, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	defer v.close()
	r, err := v.choose(opts)
	if err != nil {
		return nil, err
	}
	d, write, err := v.extract(r, opts)
	if err != nil {
		return nil, err
	}
	result := &Recovery{Body: d.body}
	if r != nil {
		result.Conversation = new(r.conversation())
	}
	if opts.DryRun {
		result.Prompt = Prompt{Workspace: v.root, Parent: write.Parent, Warnings: v.warnings}
		return result, nil
	}
	if t := v.alreadyRecovered(d); t != nil {
		result.Prompt, result.Existing = *v.prompt(t, d.outline, ""), true
		return result, nil
	}
	prompt, err := v.save(d, write)
	if err != nil {
		return nil, err
	}
	result.Prompt = *prompt
	return result, nil
}

// choose returns the newest conversation in which something happened, else the
// newest that holds a request, else nil.
func (v *view) choose(opts RecoverOptions) (*reading, error) {
	var unanswered *reading
	for r, err := range v.readings(opts) {
		switch {
		case err != nil:
			return nil, err
		case opts.Transcript == "" && r.running():
		case r.digest.Happened():
			if unanswered != nil {
				v.warn("conversation-passed", "", "a newer conversation (%s) holds a request but no work; `handoff recover --transcript %s` takes that one",
					prose.Code(unanswered.digest.Title()), prose.Arg(unanswered.log.Path))
			}
			return r, nil
		case unanswered == nil && r.digest.Asked():
			unanswered = r
		}
	}
	return unanswered, nil
}

// extract drafts the snapshot of a conversation, or of git alone if r is nil.
func (v *view) extract(r *reading, opts RecoverOptions) (*draft, WriteOptions, error) {
	status, err := v.status()
	facts := digest.Facts{GitKnown: err == nil, Changes: uncommitted(status)}
	write := WriteOptions{Agent: Agent{Name: agent.Unknown}}
	if r == nil {
		lack := "no conversation in which something happened was found for " + v.root
		if opts.Transcript != "" {
			lack = "nothing happened in the conversation " + prose.Code(opts.Transcript)
		} else if opts.From != "" {
			lack += " in the logs of " + titleOf(opts.From)
		}
		if len(facts.Changes) == 0 {
			return nil, write, v.nothingToRecover(lack, err)
		}
		v.warn("no-transcript", "", "%s, so this holds only what git shows", lack)
		r = &reading{digest: digest.New(v.root, v.root)}
	} else {
		v.warnOfSkipped(r.log.Path, r.skipped)
		facts.Client, facts.Skipped = titleOf(r.log.Client), r.skipped
		write.Agent = Agent{Name: r.log.Client, Version: r.log.Version, Model: r.digest.Model}
		v.continueParent(r, &facts, &write)
	}
	write.NoParent = write.Parent == ""
	body, redacted := r.digest.Body(facts)
	for _, kind := range redacted {
		before, _, _ := strings.Cut(body, ":"+kind+"]")
		v.warn("secret-redacted", "", "a secret (%s) from the log was replaced by a marker, first on line %d of the body", kind, 1+strings.Count(before, "\n"))
	}
	d, err := v.draft([]byte(body), write)
	if err == nil {
		d.meta.Provenance, d.meta.Transcript = extracted, r.log.Path
	}
	return d, write, err
}

func (v *view) nothingToRecover(lack string, gitErr error) error {
	work := "git shows no uncommitted work"
	if gitErr != nil {
		work = "git cannot tell of any work (" + gitErr.Error() + ")"
	}
	for _, f := range v.warnings {
		work += "; " + f.Message
	}
	return fail(NotFound, "nothing-to-recover", "%s, and %s. `handoff recover --list` shows the logs, and --transcript PATH reads one from elsewhere", lack, work)
}

func uncommitted(status *git.Status) (changes []digest.Change) {
	if status == nil {
		return nil
	}
	for _, e := range status.Entries {
		state := "changed"
		switch absent := (git.Object{}); {
		case e.Unmerged:
			state = "conflicted"
		case e.Untracked:
			state = "untracked"
		case e.Head == absent:
			state = "added"
		case e.Index == absent:
			state = "deleted"
		}
		changes = append(changes, digest.Change{Path: e.Path, State: state})
	}
	return changes
}

// continueParent makes the snapshot continue the one that the conversation
// picked up or, failing that, the last one that it wrote itself.
func (v *view) continueParent(r *reading, facts *digest.Facts, write *WriteOptions) {
	for _, id := range r.digest.Pickups {
		if e := v.find(id); e != nil && e.Problem == "" {
			if snap, _, err := e.Load(); err == nil {
				facts.ParentGoal, facts.ParentTitle = protocol.ParseOutline(snap.Body).Goal, e.Title
				write.Parent, write.Task = e.ID, e.Task
				return
			}
		}
	}
	for _, t := range v.recent(func(e *store.Entry) bool { return e.Provenance != extracted && e.Agent == r.log.Client }) {
		if t.Meta.Transcript == r.log.Path {
			write.Parent, write.Task = t.id, cmp.Or(t.Meta.Task, write.Task)
			return
		}
	}
}

// recent loads the newest few snapshots that accept accepts.
func (v *view) recent(accept func(*store.Entry) bool) (found []*target) {
	const few = 10
	listing, err := v.list()
	if err != nil {
		return nil
	}
	for _, e := range listing.Entries {
		if len(found) < few && accept(e) {
			if t, err := v.load(e); err == nil {
				found = append(found, t)
			}
		}
	}
	return found
}

// alreadyRecovered returns the snapshot that has this draft's text and whose
// saved work is still the workspace's, if there is one.
func (v *view) alreadyRecovered(d *draft) *target {
	for _, t := range v.recent(func(e *store.Entry) bool {
		return e.Provenance == extracted && e.Store == v.store && !v.recs().Archived(e.ID)
	}) {
		if strings.TrimSpace(t.Body) != strings.TrimSpace(d.body) || t.Meta.Transcript != d.meta.Transcript || v.state(t.id, t.Meta) == nil {
			continue
		}
		// What cannot be compared now would not be recorded by a new snapshot either.
		report, _ := v.compare(t, d.outline)
		if !slices.ContainsFunc(report.Findings, func(f protocol.Finding) bool {
			return f.Code != "git-unavailable" && f.Code != "git-unrecorded" && f.Code != "work-unverified"
		}) {
			return t
		}
	}
	return nil
}
