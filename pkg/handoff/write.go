package handoff

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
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
func (w *Workspace) Write(ctx context.Context, opts WriteOptions) (*Prompt, error) {
	body, err := opts.read(w.location)
	if err != nil {
		return nil, publicError(ctx, err)
	}

	prompt, err := w.write(ctx, body, opts)
	isWorthKeeping := !errors.Is(err, codes.BodyEmpty) && !errors.Is(err, codes.TemplateUnfilled)
	if err != nil && opts.File == "" && opts.Body != nil && isWorthKeeping {
		err = w.keepUnsaved(ctx, body, opts.Body, err)
	}
	return prompt, publicError(ctx, err)
}

func (w *Workspace) write(ctx context.Context, body []byte, opts WriteOptions) (*Prompt, error) {
	s, err := w.open(ctx, purpose{Status: true})
	if err != nil {
		return nil, err
	}
	defer s.call.close()
	s.Checkout.PrefetchTracked(ctx)

	d := &draft{session: s, options: opts}
	if err := d.take(body); err != nil {
		return nil, err
	}
	earlierWords := d.consultLog(ctx)
	prompt, err := d.save(ctx)
	if err != nil {
		return nil, err
	}
	prompt.EarlierWords = earlierWords
	return prompt, nil
}

// read checks the options, and returns the start of the body: all of it, or enough to know that it is too large.
func (o WriteOptions) read(location workspace.Location) (body []byte, err error) {
	if o.Parent != "" && o.NoParent {
		return nil, message.Usage(codes.Usage, "a parent and no parent cannot both be asked for").
			WithRemedy("leave one out")
	}
	if err := checkLang(o.Lang); err != nil {
		return nil, err
	}

	if o.File != "" {
		path := location.Abs(o.File)
		if body, err = store.ReadBounded(path); err != nil {
			return nil, store.ReadError(path, err)
		}
	} else if o.Body != nil {
		if body, err = io.ReadAll(io.LimitReader(o.Body, store.MaxFileBytes+1)); err != nil {
			return nil, message.Environment(codes.IO, "the body cannot be read: %w", err)
		}
	}
	return body, nil
}

// keepUnsaved puts a body that came from a stream, and was not saved because of cause,
// into a file. It returns the cause, extended to say where. It does so also if ctx
// has ended.
func (w *Workspace) keepUnsaved(ctx context.Context, start []byte, rest io.Reader, cause error) error {
	// The stream may be endless.
	const maxKeptBytes = 64 << 20

	tail, _ := io.ReadAll(io.LimitReader(rest, maxKeptBytes-int64(len(start))))
	body := slices.Concat(start, tail)
	what := "The body is"
	if len(body) == maxKeptBytes {
		what = "The body's first 64 MiB are"
	}

	var handoffs *store.Store
	if s, err := w.open(context.WithoutCancel(ctx), purpose{}); err == nil {
		defer s.call.close()
		handoffs = s.Store
	}
	failure := message.From(ctx, cause)
	path := keep(handoffs, body)
	if path == "" {
		return failure.Reword("%w. The body could not be kept anywhere, so give it again", failure)
	}
	return failure.Reword("%w. %s kept in %s", failure, what, path).WithRemedy("give it to `handoff write --file`")
}

// keep writes bytes to a private file: in the store or, if that is nil or
// cannot be written, in the system's temporary folder. It returns the file's path,
// or "" if neither can be written.
func keep(handoffs *store.Store, body []byte) string {
	dirs := []string{os.TempDir()}
	if handoffs != nil {
		if state, err := handoffs.MakeStateFolder(); err == nil {
			defer state.Close()
			dirs = slices.Insert(dirs, 0, state.Name())
		}
	}

	for _, dir := range dirs {
		f, err := os.CreateTemp(dir, "unsaved-handoff-*.md")
		if err != nil {
			continue
		}
		_, err = f.Write(body)
		if errors.Join(err, fsutil.Sync(f), f.Close()) == nil {
			return f.Name()
		}
		_ = os.Remove(f.Name())
	}
	return ""
}
