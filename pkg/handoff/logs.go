package handoff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// conversation is a log that has been read to its end.
type conversation struct {
	Log     logs.Log
	Digest  *digest.Digest
	Skipped logs.Skipped
}

// Running reports whether this is the conversation that started this process.
func (c *conversation) Running() bool {
	if c.Log.Running() {
		return true
	}
	if !c.Digest.Recovering() {
		return false
	}
	// Its last act was to run recover, so it is ours if its client started us.
	seen := client.Detect()
	return seen.Name == c.Log.Client || slices.Contains(seen.Also, c.Log.Client)
}

// logFinder reads a workspace's conversations.
type logFinder struct {
	*session
	RecoverOptions
	Scope logs.Scope
	// unreadable says why each log that was passed over could not be read.
	unreadable []string
}

func (s *session) findLogs(options RecoverOptions) *logFinder {
	return &logFinder{session: s, RecoverOptions: options, Scope: s.scope()}
}

// scope says which conversations are a session's. A root that still exists is a copy's original.
func (s *session) scope() logs.Scope {
	exists := func(root string) bool {
		found, err := fsutil.Exists(root)
		return found || err != nil
	}
	siblings, _ := s.Checkout.Siblings() // the store warns of those that cannot be read
	return logs.Scope{
		Root:        s.Location.Root,
		FormerRoots: slices.DeleteFunc(s.Store.Records.Roots(), exists),
		Siblings:    siblings,
	}
}

// A selector says whether to read a log, and whether any older one may be wanted.
type selector func(logs.Log) (read, goOn bool)

// all yields the conversations whose logs are wanted, newest first. A log that was found but cannot be read
// is a warning.
func (f *logFinder) all(ctx context.Context, wanted selector) iter.Seq2[*conversation, error] {
	return func(yield func(*conversation, error) bool) {
		client, err := f.client()
		if err != nil {
			yield(nil, err)
			return
		}
		if f.Transcript != "" {
			yield(f.readNamed(ctx, client))
			return
		}

		for log, err := range logs.Find(ctx, f.Scope, client) {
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
func (f *logFinder) client() (string, error) {
	if f.From == "" {
		return "", nil
	}
	client := client.Canonical(f.From)
	if !slices.Contains(logs.Clients(), client) {
		return "", message.Usage(codes.Usage, "the logs of %s cannot be read", message.Code(f.From)).
			WithRemedy("use one of %s", strings.Join(logs.Clients(), ", "))
	}
	return client, nil
}

// readOrWarn takes a log with the error of finding it, and returns nil if it cannot be read.
func (f *logFinder) readOrWarn(ctx context.Context, log logs.Log, err error) (c *conversation) {
	if err == nil {
		c, err = f.read(ctx, log)
	}
	if err != nil {
		warning := f.Warnings.Add(codes.TranscriptUnreadable,
			"a log of %s cannot be read, so it is passed over: %v",
			clientTitle(log.Client), err)
		f.unreadable = append(f.unreadable, warning.Message)
	}
	return c
}

func (f *logFinder) readNamed(ctx context.Context, client string) (*conversation, error) {
	path := logPath(f.Location, f.Transcript)
	log, err := logs.Open(ctx, f.Scope, path)
	if err != nil {
		return nil, logError(path, err)
	}
	if client != "" && client != log.Client {
		return nil, message.Usage(codes.Usage, "%s is a log of %s, not of %s",
			path, clientTitle(log.Client), clientTitle(client)).
			WithRemedy("leave out --from")
	}

	c, err := f.read(ctx, log)
	if err != nil {
		return nil, logError(path, err)
	}
	return c, nil
}

func (f *logFinder) read(ctx context.Context, log logs.Log) (*conversation, error) {
	condensed := digest.New(f.Scope, log.Dir)
	skipped, err := log.Read(ctx, f.Progress, condensed.Add)
	if err != nil {
		return nil, err
	}
	return &conversation{Log: log, Digest: condensed, Skipped: skipped}, nil
}

func warnOfSkipped(warnings *message.Warnings, path string, skipped logs.Skipped) {
	for _, part := range skippedParts(skipped) {
		warnings.Add(codes.TranscriptSkipped, "skipped %s", part).In(path)
	}
}

// skippedParts words each kind of thing that was left out of a log.
func skippedParts(skipped logs.Skipped) (parts []string) {
	add := func(count int, noun, which string) {
		if count > 0 {
			parts = append(parts, message.Count(count, noun)+" "+which)
		}
	}
	add(skipped.Long, "line", fmt.Sprintf("longer than %d MiB", logs.MaxLine>>20))
	add(skipped.Broken, "line", "that did not hold a whole record")
	add(skipped.Files, "file", "of its earlier parts or its subagents, as gone or unreadable")
	add(skipped.Forked, "record", "that a second writer added to the conversation")
	return parts
}

// logError words the failure to open or read a log, whose path may come from a snapshot.
func logError(path string, err error) error {
	const maxPathLength = 2000
	path = message.Code(message.Line(path, maxPathLength))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return message.NotFound(codes.NoTranscript, "the log %s does not exist, and clients delete old ones", path).
			WithRemedy("`handoff recover --list` shows those there are")
	case errors.Is(err, logs.ErrTooLarge):
		return message.Refused(codes.TooLarge, "the log %s is past the limit of 4 GiB: %w", path, err).
			WithRemedy("decompress it, and give that file")
	case errors.Is(err, logs.ErrForeign):
		return message.Refused(codes.TranscriptForeign, "%s is %w, so it is not read", path, logs.ErrForeign).
			WithRemedy("if you trust it, open it yourself")
	case errors.Is(err, logs.ErrSchema):
		return message.Refused(codes.TranscriptFormat, "the log %s cannot be read: %w", path, err).
			WithRemedy("upgrade handoff, or export the conversation from its client and give that file")
	case errors.Is(err, logs.ErrUnknownFormat), errors.Is(err, logs.ErrNotFile):
		return message.Refused(codes.TranscriptFormat, "%s is not a conversation log of %s",
			path, strings.Join(logs.Clients(), ", ")).
			WithRemedy("`handoff recover --list` shows the logs of this workspace")
	}
	return message.Environment(codes.IO, "the log %s cannot be read: %w", path, err)
}

// clientTitle returns the name that people know a client by.
func clientTitle(name string) string {
	client, _ := client.Lookup(name)
	return cmp.Or(client.Title, "an agent")
}
