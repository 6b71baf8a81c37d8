package handoff

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Prompt is a snapshot with the text that a person pastes into the next agent.
type Prompt struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	// Workspace is the folder for the next agent to start in.
	Workspace string    `json:"workspace"`
	Created   time.Time `json:"created,omitzero"`
	Parent    string    `json:"parent,omitempty"`
	Text      string    `json:"prompt"`
	// SavedFiles counts the uncommitted files, deleted ones too, that Write saved.
	SavedFiles int `json:"saved_files,omitempty"`
	// Inherited is what the next agent is given beside a snapshot that was just written.
	Inherited *Inherited `json:"inherited,omitempty"`
	// EarlierWords lists the user's messages from before the writer's conversation was compacted,
	// for the writer to check the notes against. They are redacted, and not stored.
	EarlierWords string             `json:"earlier_words,omitempty"`
	Warnings     []protocol.Finding `json:"warnings"`
}

// Prompt returns the prompt for an existing snapshot, in lang or, if that is
// empty, in the language of its body. It marks nothing. As the prompt must outlive
// the next write, an edit to latest.md is first put in the snapshot's own file.
func (w *Workspace) Prompt(ctx context.Context, ref string, lang protocol.Lang) (*Prompt, error) {
	if err := checkLang(lang); err != nil {
		return nil, publicError(ctx, err)
	}
	return run(ctx, w, purpose{Ref: ref, Loads: true, Quiet: true, Enclosing: true}, func(s *session) (*Prompt, error) {
		snap := s.Snapshot

		s.Store.Tasks.WarnOfChoice(ctx, snap)
		s.Store.Lineage.WarnOfStanding(snap)
		snap = s.Store.WithLastingPath(ctx, snap)
		prompt := s.prompt(snap, lang)
		prompt.Warnings = append(s.AllWarnings(), snap.Notices.List()...)
		return prompt, nil
	})
}

// prompt is [newPrompt] for a stored snapshot of the session's workspace.
func (s *session) prompt(snap *store.Snapshot, lang protocol.Lang) *Prompt {
	outline := protocol.ParseOutline(snap.Body)
	return newPrompt(s.Location.Root, snap, outline, s.Store.Lineage.Goal(snap, outline), lang)
}

// newPrompt fills in all but the warnings and what only a write reports. The outline may
// lack a goal, and chainGoal then takes its place.
func newPrompt(
	root string, snap *store.Snapshot, outline *protocol.Outline, chainGoal string, lang protocol.Lang,
) *Prompt {
	text := render.Prompt{
		Lang:      lang,
		Meta:      snap.Meta,
		Outline:   outline,
		ChainGoal: chainGoal,
		Workspace: root,
		Path:      snap.Path,
	}.Text()
	return &Prompt{
		ID:        snap.ID,
		Path:      snap.Path,
		Workspace: root,
		Created:   snap.Meta.Created,
		Parent:    snap.Meta.Parent,
		Text:      text,
	}
}

// Template returns a body for an agent to fill in; an empty lang is English.
// With a spec, the goal is a table of its requirements.
func Template(lang protocol.Lang, spec string) (string, error) {
	if err := checkLang(lang); err != nil {
		return "", publicError(context.Background(), err)
	}
	return protocol.Template(lang, spec), nil
}

func checkLang(lang protocol.Lang) error {
	if lang != "" && lang != protocol.English && lang != protocol.Chinese {
		return message.Usage(codes.Usage, "the language %s is not known", message.Code(string(lang))).
			WithRemedy("use en or zh")
	}
	return nil
}

// Launcher starts one client's CLI.
type Launcher struct {
	client client.Client
	cli    client.Launcher
}

// NewLauncher finds a client's CLI on PATH, so that a caller can fail before it
// does anything else.
func NewLauncher(name string) (*Launcher, error) {
	c, known := client.Lookup(client.Canonical(name))
	cli, err := c.Launcher()
	if !known || errors.Is(err, client.ErrNoCLI) {
		launchable := lists.Filter(client.All(), client.Client.CanLaunch)
		names := lists.Map(launchable, func(c client.Client) string { return c.Name })
		return nil, newError(message.Usage(codes.Usage, "%s cannot be launched", message.Code(name)).
			WithRemedy("use one of %s, or use --copy and paste the prompt", strings.Join(names, ", ")))
	}
	if err != nil {
		return nil, newError(message.NotFound(codes.NoClient, "%s cannot be started (%w)", c.Title, err).
			WithRemedy("install it, or use --copy and paste the prompt"))
	}
	return &Launcher{client: c, cli: cli}, nil
}

// Launchable names the clients whose CLI is on PATH, and takes a prompt.
func Launchable() (names []string) {
	for _, c := range client.All() {
		if _, err := c.Launcher(); err == nil {
			names = append(names, c.Name)
		}
	}
	return names
}

// Run starts the client in the prompt's workspace, on this process's standard
// streams, and returns its exit status. The prompt is one argument: no shell
// sees it, and no flag changes the client's permissions. Once started, the
// client is the user's to end, so neither ctx nor Ctrl-C ends the wait.
func (l *Launcher) Run(ctx context.Context, p *Prompt) (int, error) {
	status, err := l.cli.Run(ctx, p.Workspace, p.Text)
	if err != nil {
		return 0, newError(message.Environment(codes.Launch, "%s cannot be started: %w", l.client.Title, err).
			WithRemedy("`handoff prompt %s` prints the text to paste", message.Arg(p.ID)))
	}
	return status, nil
}
