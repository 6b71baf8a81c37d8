package handoff

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/digest"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/transcript"
	"github.com/handoff/handoff/protocol"
)

// maxConversations bounds a list of them, as each log is read whole.
const maxConversations = 20

// Progress hears how many bytes of a log are read. Its last call for each log
// has done equal to total.
type Progress func(done, total int64)

// Conversation is a client's conversation in a workspace.
type Conversation struct {
	Client string `json:"client"`
	// Path is its log, or "opencode:ID" for one in OpenCode's database.
	Path    string    `json:"path"`
	Updated time.Time `json:"updated"`
	// Title is the start of the user's request, redacted.
	Title string `json:"title"`
	// Stop is how it ends: limit, error, interrupted, unfinished (in the middle
	// of a turn) or replied. It is empty if the log holds no message.
	Stop string `json:"stop"`
	// Edited counts the workspace's files that the agent edited, up to about 2,000.
	Edited int `json:"edited"`
	// Idle says that the agent did nothing worth handing off, and Running that
	// the conversation is the caller's own. Recover passes over both.
	Idle    bool `json:"idle"`
	Running bool `json:"running"`
}

// Conversations is the result of [Workspace.Conversations].
type Conversations struct {
	Entries  []Conversation     `json:"entries"`
	Warnings []protocol.Finding `json:"warnings"`
}

// Conversations lists the 20 newest of those that Recover would choose from
// with these options. It writes nothing.
func (w *Workspace) Conversations(ctx context.Context, opts RecoverOptions) (*Conversations, error) {
	v, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	defer v.close()
	list := &Conversations{Entries: []Conversation{}}
	for r, err := range v.readings(opts) {
		if err != nil {
			return nil, err
		}
		if list.Entries = append(list.Entries, r.conversation()); len(list.Entries) == maxConversations {
			break
		}
	}
	list.Warnings = v.warnings
	return list, nil
}

// reading is a log that has been read to its end.
type reading struct {
	log     transcript.Log
	digest  *digest.Digest
	skipped transcript.Skipped
}

func (r *reading) running() bool { return r.log.Running() || r.digest.Recovering() && r.insideClient() }

// insideClient reports whether the log's client started this process.
func (r *reading) insideClient() bool {
	seen := agent.Detect()
	return seen.Name == r.log.Client || slices.Contains(seen.Also, r.log.Client)
}

func (r *reading) conversation() Conversation {
	return Conversation{
		Client: r.log.Client, Path: r.log.Path, Updated: r.log.Updated, Title: r.digest.Title(), Stop: string(r.digest.Stop),
		Edited: len(r.digest.Edited()), Idle: !r.digest.Happened(), Running: r.running(),
	}
}

// readings yields the conversations that the options allow, newest first. A log
// that was found but cannot be read is a warning.
func (v *view) readings(opts RecoverOptions) iter.Seq2[*reading, error] {
	return func(yield func(*reading, error) bool) {
		client := ""
		if opts.From != "" {
			if client = agent.Canonical(opts.From); !slices.Contains(transcript.Clients(), client) {
				yield(nil, fail(Usage, "usage", "the logs of %s cannot be read; use one of %s", prose.Code(opts.From), strings.Join(transcript.Clients(), ", ")))
				return
			}
		}
		if opts.Transcript != "" {
			yield(v.readNamed(opts, client))
			return
		}
		for log, err := range transcript.Find(v.ctx, v.root, client) {
			var r *reading
			if err == nil {
				r, err = v.read(log, opts.Progress)
			}
			if err != nil {
				v.warn("transcript-unreadable", "", "a log of %s cannot be read, so it is passed over: %v", titleOf(log.Client), err)
			} else if !yield(r, nil) {
				return
			}
		}
		if err := v.ctx.Err(); err != nil {
			yield(nil, err)
		}
	}
}

func (v *view) readNamed(opts RecoverOptions, client string) (*reading, error) {
	path := v.logPath(opts.Transcript)
	log, err := transcript.Open(v.ctx, v.root, path)
	if err != nil {
		return nil, logError(path, err)
	}
	if client != "" && client != log.Client {
		return nil, fail(Usage, "usage", "%s is a log of %s, not of %s; leave out --from", path, titleOf(log.Client), titleOf(client))
	}
	r, err := v.read(log, opts.Progress)
	if err != nil {
		return nil, logError(path, err)
	}
	return r, nil
}

// logPath is [Workspace.Path] for a log, which need not be a file.
func (w *Workspace) logPath(name string) string {
	if (transcript.Log{Path: name}).InDatabase() {
		return name
	}
	return w.Path(name)
}

func (v *view) read(log transcript.Log, progress Progress) (r *reading, err error) {
	r = &reading{log: log, digest: digest.New(v.root, log.Dir)}
	r.skipped, err = log.Read(v.ctx, progress, r.digest.Add)
	return r, err
}

func (v *view) warnOfSkipped(path string, s transcript.Skipped) {
	if s.Long > 0 {
		v.warn("transcript-skipped", path, "skipped %s longer than %d MiB", prose.Count(s.Long, "line"), transcript.MaxLine>>20)
	}
	if s.Broken > 0 {
		v.warn("transcript-skipped", path, "skipped %s that did not hold a whole record", prose.Count(s.Broken, "line"))
	}
}

func logError(path string, err error) error {
	path = prose.Code(prose.Line(path, maxFieldLength))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fail(NotFound, "no-transcript", "the log %s does not exist, and clients delete old ones; `handoff recover --list` shows those there are", path)
	case errors.Is(err, transcript.ErrForeign):
		return fail(Refused, "transcript-foreign", "%s is %w, so it is not read; if you trust it, open it yourself", path, transcript.ErrForeign)
	case errors.Is(err, transcript.ErrUnknownFormat), errors.Is(err, transcript.ErrNotFile):
		return fail(Refused, "transcript-format", "%s is not a conversation log of %s; `handoff recover --list` shows the logs of this workspace",
			path, strings.Join(transcript.Clients(), ", "))
	}
	return fail(Environment, "io", "the log %s cannot be read: %w", path, err)
}

// titleOf returns the name that people know a client by.
func titleOf(client string) string {
	c, _ := agent.Lookup(client)
	return cmp.Or(c.Title, "an agent")
}
