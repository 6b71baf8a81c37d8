package handoff

import (
	"context"
	"io"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Agent says who writes or picks up a handoff. With no Name, the client is told
// from the environment.
type Agent struct {
	// Name is made canonical: "claude" becomes "claude-code".
	Name, Version, Model string
	// Handshake says that Name comes from the client's MCP handshake, and not
	// from the word of a model or a person.
	Handshake bool
}

// WriteOptions describe a new snapshot. Only Body or File is required.
type WriteOptions struct {
	// Body is the Markdown. If it cannot be saved as a snapshot, it is kept in
	// a file that the error names.
	Body io.Reader
	// File is read in place of Body.
	File string

	// Task defaults to the name of a task that this continues by default, else the title, else the
	// branch. Title defaults to the body's first heading.
	Task, Title string
	Tags        []string
	// Agent is who writes.
	Agent Agent
	// To is the agent that it is meant for.
	To string
	// Parent is the ref of the snapshot that this continues. Unless NoParent is set, it defaults
	// to the live one of the Task, in any worktree. With no Task, that is the task which the
	// conversation last picked up or wrote, or else one of this branch that the title names.
	Parent   string
	NoParent bool
	// Recent is the id of a snapshot that the conversation may hold, as far as a caller that
	// serves many knows. If a new task begins beside it, a warning names it.
	Recent string
	// Spec is the path, URL or ticket of the requirements, and Transcript the
	// path of the conversation's log. Spec defaults to the parent's.
	Spec, Transcript string
	// Only lists the files and folders that, with the key files, are this task's share of
	// a checkout that several tasks use. It defaults to the parent's, and "." clears it.
	Only []string
	// Session is the client's id for the conversation, by which its log is found
	// if Transcript is empty. Except after a handshake, it defaults to the id in
	// the environment.
	Session string

	// NoRedact keeps secrets in the text. NoSaveWork keeps only fingerprints of the work.
	NoRedact, NoSaveWork bool
	// Lang is the prompt's language; by default that of the body.
	Lang protocol.Lang
}

// Write saves a snapshot, with the git state and the uncommitted work, and
// makes it the latest. It refuses only a blank body, an unfilled template, one past the
// limits, and any at the top of a bare repository; whatever else is amiss is a warning.
func (w *Workspace) Write(ctx context.Context, opts WriteOptions) (_ *Prompt, err error) {
	defer toPublicError(ctx, &err)
	if err := opts.check(); err != nil {
		return nil, err
	}
	input, err := readInput(w.location, opts.File, opts.Body)
	if err != nil {
		return nil, err
	}

	prompt, err := w.write(ctx, input.Raw, opts)
	if err != nil {
		return nil, input.KeepAfter(ctx, w.config(), err)
	}
	return prompt, nil
}

func (w *Workspace) write(ctx context.Context, body []byte, opts WriteOptions) (*Prompt, error) {
	s, err := openSession(ctx, w.config().WithStatus())
	if err != nil {
		return nil, err
	}
	defer s.Close()
	s.Checkout.PrefetchTracked(ctx)

	draft, err := newDraft(s, body, opts.forDraft())
	if err != nil {
		return nil, err
	}
	earlierWords := consultLog(ctx, s, draft)
	prompt, err := save(ctx, s, draft, opts.Lang)
	if err != nil {
		return nil, err
	}
	prompt.EarlierWords = earlierWords
	return prompt, nil
}

// save stores a draft, and returns its prompt.
func save(ctx context.Context, s *session, draft *draft, lang protocol.Lang) (*Prompt, error) {
	saved, err := draft.Save(ctx)
	if err != nil {
		return nil, err
	}
	inherited := s.Store.Lineage.Inherited(saved.Snapshot, draft.Outline)
	prompt := newPrompt(s.Location.Root, saved.Snapshot, draft.Outline, inherited.GoalText(), lang)
	prompt.SavedFiles = saved.Files
	prompt.Inherited = new(Inherited(inherited))
	prompt.Warnings = s.AllWarnings()
	return prompt, nil
}

func (o WriteOptions) check() error {
	if o.Parent != "" && o.NoParent {
		return message.Usage(codes.Usage, "a parent and no parent cannot both be asked for").WithRemedy("leave one out")
	}
	return checkLang(o.Lang)
}

func (o WriteOptions) forDraft() draftOptions {
	return draftOptions{
		File:       o.File,
		Task:       o.Task,
		Title:      o.Title,
		Tags:       o.Tags,
		Agent:      agentClaim(o.Agent),
		To:         o.To,
		Parent:     o.Parent,
		NoParent:   o.NoParent,
		Spec:       o.Spec,
		Only:       o.Only,
		Transcript: o.Transcript,
		Session:    o.Session,
		Recent:     o.Recent,
		NoRedact:   o.NoRedact,
		NoSaveWork: o.NoSaveWork,
	}
}
