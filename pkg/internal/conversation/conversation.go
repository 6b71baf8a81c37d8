// Package conversation joins the clients' logs to a workspace's handoffs. It chooses
// the conversation to recover, drafts a snapshot of it, and notices when one went on
// after its handoff. Packages transcript and digest, below it, read and condense a log.
package conversation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/compose"
	"github.com/handoff/handoff/pkg/internal/database"
	"github.com/handoff/handoff/pkg/internal/digest"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/session"
	"github.com/handoff/handoff/pkg/internal/transcript"
	"github.com/handoff/handoff/protocol/codes"
)

// maxListed bounds a list of conversations, as each log is read whole.
const maxListed = 20

// Conversation is a log that has been read to its end.
type Conversation struct {
	Log     transcript.Log
	Digest  *digest.Digest
	Skipped transcript.Skipped
}

// Running reports whether this is the conversation that started this process.
func (c *Conversation) Running() bool {
	if c.Log.Running() {
		return true
	}
	if !c.Digest.Recovering() {
		return false
	}
	// Its last act was to run recover, so it is ours if its client started us.
	seen := agent.Detect()
	return seen.Name == c.Log.Client || slices.Contains(seen.Also, c.Log.Client)
}

// Finder reads a workspace's conversations. From, Transcript and Progress mean what
// they mean in handoff.RecoverOptions.
type Finder struct {
	Session *session.Session

	From, Transcript string
	Progress         func(done, total int64)

	// unreadable says why each log that was passed over could not be read.
	unreadable []string
	// knownScope is nil until [Finder.scope] is first called.
	knownScope *transcript.Scope
}

// scope is [scopeOf] the finder's session, which is looked up once for all the logs that it reads.
func (f *Finder) scope() transcript.Scope {
	if f.knownScope == nil {
		f.knownScope = new(scopeOf(f.Session))
	}
	return *f.knownScope
}

// scopeOf says which conversations are a session's. A root that still exists is a copy's original.
func scopeOf(s *session.Session) transcript.Scope {
	exists := func(root string) bool {
		_, err := os.Lstat(root)
		return !errors.Is(err, fs.ErrNotExist)
	}
	siblings, _ := s.Checkout.Siblings() // the catalog warns of those that cannot be read
	return transcript.Scope{
		Root:        s.Location.Root,
		FormerRoots: slices.DeleteFunc(s.Catalog.Roots(), exists),
		Siblings:    siblings,
	}
}

// List returns the twenty newest conversations.
func (f *Finder) List(ctx context.Context) (list []*Conversation, err error) {
	for c, err := range f.all(ctx, everyLog) {
		if err != nil {
			return nil, err
		}
		list = append(list, c)
		if len(list) == maxListed {
			break
		}
	}
	return list, nil
}

// A selector says whether to read a log, and whether any older one may be wanted.
type selector func(transcript.Log) (read, goOn bool)

func everyLog(transcript.Log) (read, goOn bool) { return true, true }

// all yields the conversations whose logs are wanted, newest first. A log that was found but cannot be read
// is a warning.
func (f *Finder) all(ctx context.Context, wanted selector) iter.Seq2[*Conversation, error] {
	return func(yield func(*Conversation, error) bool) {
		client, err := f.client()
		if err != nil {
			yield(nil, err)
			return
		}
		if f.Transcript != "" {
			yield(f.readNamed(ctx, client))
			return
		}

		for log, err := range transcript.Find(ctx, f.scope(), client) {
			read, goOn := wanted(log)
			if !goOn {
				return
			}
			if !read {
				continue
			}
			if c := f.readOrWarn(ctx, log, err); c != nil && !yield(c, nil) {
				return
			}
		}
		if err := ctx.Err(); err != nil {
			yield(nil, err)
		}
	}
}

// client returns the canonical name of the only client to look at, or "" for all.
func (f *Finder) client() (string, error) {
	if f.From == "" {
		return "", nil
	}
	client := agent.Canonical(f.From)
	if !slices.Contains(transcript.Clients(), client) {
		return "", problem.Usage(codes.Usage, "the logs of %s cannot be read", prose.Code(f.From)).
			WithRemedy("use one of %s", strings.Join(transcript.Clients(), ", "))
	}
	return client, nil
}

// readOrWarn takes a log with the error of finding it, and returns nil if it cannot be read.
func (f *Finder) readOrWarn(ctx context.Context, log transcript.Log, err error) (c *Conversation) {
	if err == nil {
		c, err = f.read(ctx, log)
	}
	if err != nil {
		warning := f.Session.Warnings.Add(codes.TranscriptUnreadable,
			"a log of %s cannot be read, so it is passed over: %v",
			clientTitle(log.Client), err)
		f.unreadable = append(f.unreadable, warning.Message)
	}
	return c
}

func (f *Finder) readNamed(ctx context.Context, client string) (*Conversation, error) {
	path := compose.LogPath(f.Session.Location, f.Transcript)
	log, err := transcript.Open(ctx, f.scope(), path)
	if err != nil {
		return nil, logError(path, err)
	}
	if client != "" && client != log.Client {
		return nil, problem.Usage(codes.Usage, "%s is a log of %s, not of %s",
			path, clientTitle(log.Client), clientTitle(client)).
			WithRemedy("leave out --from")
	}

	c, err := f.read(ctx, log)
	if err != nil {
		return nil, logError(path, err)
	}
	return c, nil
}

func (f *Finder) read(ctx context.Context, log transcript.Log) (*Conversation, error) {
	condensed := digest.New(f.scope(), log.Dir)
	skipped, err := log.Read(ctx, f.Progress, condensed.Add)
	if err != nil {
		return nil, err
	}
	return &Conversation{Log: log, Digest: condensed, Skipped: skipped}, nil
}

func warnOfSkipped(warnings *problem.Warnings, path string, skipped transcript.Skipped) {
	for _, part := range skippedParts(skipped) {
		warnings.Add(codes.TranscriptSkipped, "skipped %s", part).In(path)
	}
}

// skippedParts words each kind of thing that was left out of a log.
func skippedParts(skipped transcript.Skipped) (parts []string) {
	add := func(count int, noun, which string) {
		if count > 0 {
			parts = append(parts, prose.Count(count, noun)+" "+which)
		}
	}
	add(skipped.Long, "line", fmt.Sprintf("longer than %d MiB", transcript.MaxLine>>20))
	add(skipped.Broken, "line", "that did not hold a whole record")
	add(skipped.Files, "file", "of its earlier parts or its subagents, as gone or unreadable")
	add(skipped.Forked, "record", "that a second writer added to the conversation")
	return parts
}

// logError words the failure to open or read a log, whose path may come from a snapshot.
func logError(path string, err error) error {
	const maxPathLength = 2000
	path = prose.Code(prose.Line(path, maxPathLength))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return problem.NotFound(codes.NoTranscript, "the log %s does not exist, and clients delete old ones", path).
			WithRemedy("`handoff recover --list` shows those there are")
	case errors.Is(err, transcript.ErrTooLarge):
		return problem.Refused(codes.TooLarge, "the log %s is past the limit of 4 GiB: %w", path, err).
			WithRemedy("decompress it, and give that file")
	case errors.Is(err, transcript.ErrForeign):
		return problem.Refused(codes.TranscriptForeign, "%s is %w, so it is not read", path, transcript.ErrForeign).
			WithRemedy("if you trust it, open it yourself")
	case errors.Is(err, database.ErrSchema):
		return problem.Refused(codes.TranscriptFormat, "the log %s cannot be read: %w", path, err).
			WithRemedy("upgrade handoff, or export the conversation from its client and give that file")
	case errors.Is(err, transcript.ErrUnknownFormat), errors.Is(err, transcript.ErrNotFile):
		return problem.Refused(codes.TranscriptFormat, "%s is not a conversation log of %s",
			path, strings.Join(transcript.Clients(), ", ")).
			WithRemedy("`handoff recover --list` shows the logs of this workspace")
	}
	return problem.Environment(codes.IO, "the log %s cannot be read: %w", path, err)
}

// clientTitle returns the name that people know a client by.
func clientTitle(name string) string {
	client, _ := agent.Lookup(name)
	return cmp.Or(client.Title, "an agent")
}
