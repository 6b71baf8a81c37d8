package transfer

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
)

// packProgressDelay is how long packing runs before its meters are shown. Those
// of quick local work would look like a transfer.
const packProgressDelay = time.Second

// ResolveCommit expands the hexadecimal prefix of a commit's id. It returns "" if
// there is no such commit.
func (s *scratchRepo) ResolveCommit(ctx context.Context, prefix string) (string, error) {
	id, err := s.command().Resolve(ctx, prefix)
	if errors.Is(err, git.ErrUnknownCommit) {
		return "", nil
	}
	return id, err
}

// presentCommits reports which of the object ids are commits that the scratch repository has.
func (s *scratchRepo) presentCommits(ctx context.Context, ids []string) (map[string]bool, error) {
	// Unlike cat-file, rev-list can be kept from fetching each missing object in a partial clone.
	cmd := s.command("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
	found, err := outputFields(ctx, withInput(cmd, ids))
	if err != nil {
		return nil, err
	}

	present := map[string]bool{}
	for _, id := range found {
		present[id] = true
	}
	return present, nil
}

// readObjects calls visit with the index and the content of each named object in
// turn, until it fails. The content is nil if the object is missing or past limit bytes.
func (s *scratchRepo) readObjects(
	ctx context.Context, names []string, limit int64, visit func(i int, data []byte) error,
) error {
	cmd := withInput(s.command("cat-file", "--batch"), names)
	return cmd.Stream(ctx, func(r *bufio.Reader) error {
		for i := range names {
			_, data, err := git.ReadObject(r, limit)
			if err != nil {
				return err
			}
			if err := visit(i, data); err != nil {
				return err
			}
		}
		return nil
	})
}

// writeObject stores data as a loose object of a kind such as "blob", and returns
// its id. It does not run git, so none of the user's filters can change the bytes.
func (s *scratchRepo) writeObject(kind string, data []byte) (string, error) {
	// The object is compressed later, when it is packed.
	var loose bytes.Buffer
	z, err := zlib.NewWriterLevel(&loose, zlib.NoCompression)
	if err != nil {
		return "", err
	}
	fmt.Fprintf(z, "%s %d\x00", kind, len(data))
	if _, err := z.Write(data); err != nil {
		return "", err
	}
	if err := z.Close(); err != nil {
		return "", err
	}

	id := s.format.ObjectID(kind, data)
	path := s.path("objects/" + id[:2] + "/" + id[2:])
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return id, os.WriteFile(path, loose.Bytes(), 0o600)
}

// packCommand returns a command that prints a pack of the objects that its input names.
func (s *scratchRepo) packCommand(input []string, flags ...string) git.Command {
	cmd := s.command("pack-objects", "--stdout", "--delta-base-offset")
	cmd.Args = append(cmd.Args, flags...)
	cmd = s.withProgress(withInput(cmd, input))

	if s.progress != nil {
		cmd.Stderr = delayedWriter{w: s.progress, start: time.Now().Add(packProgressDelay)}
	}
	return cmd
}

// saveOutput creates a file in the temporary folder, which holds prefix and then the command's output.
func (s *scratchRepo) saveOutput(ctx context.Context, name, prefix string, cmd git.Command) error {
	file, err := os.Create(s.path(name))
	if err != nil {
		return err
	}
	if _, err := file.WriteString(prefix); err != nil {
		return errors.Join(err, file.Close())
	}

	cmd.Stdout = file
	return errors.Join(cmd.Run(ctx), file.Close())
}

// delayedWriter drops what is written before start, and passes the rest on to w.
type delayedWriter struct {
	w     io.Writer
	start time.Time
}

func (d delayedWriter) Write(p []byte) (int, error) {
	if time.Now().Before(d.start) {
		return len(p), nil
	}
	return d.w.Write(p)
}
