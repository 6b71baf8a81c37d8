package transfer

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

const (
	// defaultStall is for how long a transfer may show no sign of life, unless HANDOFF_GIT_TIMEOUT says otherwise.
	defaultStall = time.Minute
	// watchInterval is how often a transfer is looked at.
	watchInterval = 100 * time.Millisecond
)

// maxDownloadBytes bounds what the scratch repository may hold during a transfer. Only a test changes it.
var maxDownloadBytes int64 = maxBundleBytes

// meter counts the bytes that pass through it.
type meter struct {
	to    io.Writer
	bytes *atomic.Int64
}

func (m meter) Write(p []byte) (int, error) {
	m.bytes.Add(int64(len(p)))
	if m.to == nil {
		return len(p), nil
	}
	return m.to.Write(p)
}

// transfer runs a command that talks to the remote, and shows its progress if anyone is watching.
// It ends the command if that stalls, or downloads too much. The error is then a [message.Error].
func (r *gitRemote) transfer(ctx context.Context, cmd git.Command) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	var printed atomic.Int64
	cmd.Stdout = meter{to: cmd.Stdout, bytes: &printed}
	cmd.Stderr = meter{to: r.scratch.progress, bytes: &printed}
	go func() { cancel(r.watch(ctx, &printed)) }()

	err := cmd.Run(ctx)
	if ended, ok := errors.AsType[*message.Error](err); ok {
		return ended
	}
	if err == nil && r.scratch.downloaded() > maxDownloadBytes {
		return downloadTooLarge()
	}
	return err
}

// watch returns why a transfer must end, or nil once ctx has.
func (r *gitRemote) watch(ctx context.Context, printed *atomic.Int64) error {
	limit := git.Timeout(defaultStall)
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()

	var progress int64
	lastProgress := time.Now()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}

		downloaded := r.scratch.downloaded()
		if downloaded > maxDownloadBytes {
			return downloadTooLarge()
		}
		if now := downloaded + printed.Load(); now != progress {
			progress = now
			lastProgress = time.Now()
		}
		if time.Since(lastProgress) > limit {
			const cause = "the transfer with %s made no progress for %s, and was ended"
			return message.Environment(codes.RemoteFailed, cause, message.Code(r.name), limit).
				WithRemedy("check the network; for a slow host or hook, set HANDOFF_GIT_TIMEOUT (such as 10m)")
		}
	}
}

func downloadTooLarge() error {
	return message.Refused(codes.TooLarge, "the download is past the limit of %d MiB", maxDownloadBytes/mebibyte).
		WithRemedy("run `git fetch` first, and name one handoff by its id")
}

// downloaded returns the size of the packs in the scratch repository, whole or in the making.
func (s *scratchRepo) downloaded() (size int64) {
	_ = filepath.WalkDir(s.path("objects/pack"), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // Git renames its files meanwhile.
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}
