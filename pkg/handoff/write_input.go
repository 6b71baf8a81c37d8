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
	"github.com/handoff/handoff/protocol/codes"
)

// maxKeptBytes bounds a refused body, as the input may be endless.
const maxKeptBytes = 64 << 20

// bodyInput is a body as it was given.
type bodyInput struct {
	// Raw is the start of the body: all of it, or enough to know that it is too large.
	Raw []byte
	// rest is the stream that Raw came from. It is nil for a file, which stays where it is.
	rest io.Reader
}

// readInput reads the named file or, if there is none, the stream, which may be nil.
func readInput(location workspace.Location, file string, stream io.Reader) (bodyInput, error) {
	if file != "" {
		path := location.Abs(file)
		raw, err := store.ReadBounded(path)
		if err != nil {
			return bodyInput{}, store.ReadError(path, err)
		}
		return bodyInput{Raw: raw}, nil
	}
	if stream == nil {
		return bodyInput{}, nil
	}

	raw, err := io.ReadAll(io.LimitReader(stream, store.MaxFileBytes+1))
	if err != nil {
		return bodyInput{}, message.Environment(codes.IO, "the body cannot be read: %w", err)
	}
	return bodyInput{Raw: raw, rest: stream}, nil
}

// KeepAfter puts a body that came from a stream, and was not saved because of cause,
// into a file. It returns the cause, extended to say where. It does so also if ctx
// has ended.
func (in bodyInput) KeepAfter(ctx context.Context, config sessionConfig, cause error) error {
	if in.rest == nil || nothingToKeep(cause) {
		return cause
	}
	tail, _ := io.ReadAll(io.LimitReader(in.rest, maxKeptBytes-int64(len(in.Raw))))
	body := slices.Concat(in.Raw, tail)
	what := "The body is"
	if len(body) == maxKeptBytes {
		what = "The body's first 64 MiB are"
	}

	var handoffs *store.Store
	if s, err := openSession(context.WithoutCancel(ctx), config); err == nil {
		defer s.Close()
		handoffs = s.Store
	}
	failure := message.From(ctx, cause)
	path := keep(handoffs, body)
	if path == "" {
		return failure.Reword("%w. The body could not be kept anywhere, so give it again", failure)
	}
	return failure.Reword("%w. %s kept in %s", failure, what, path).WithRemedy("give it to `handoff write --file`")
}

// keep writes bytes to a private file: in the catalog's store or, if that is nil or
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
