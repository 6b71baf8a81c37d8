package transfer

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// resolveCommit expands the hexadecimal prefix of a commit's id. It fails with the code
// [codes.BaseMissing] if there is no such commit.
func (s *scratchRepo) resolveCommit(ctx context.Context, prefix string) (string, error) {
	id, err := s.command().Resolve(ctx, prefix)
	if errors.Is(err, git.ErrUnknownCommit) {
		return "", message.NotFound(codes.BaseMissing,
			"this clone no longer has commit %s, which the work builds on", git.Short(prefix)).
			WithRemedy("fetch it, or write a new handoff")
	}
	return id, err
}

// presentCommits reports which of the object ids are commits that the scratch repository has.
func (s *scratchRepo) presentCommits(ctx context.Context, ids []string) (map[string]bool, error) {
	// Unlike cat-file, rev-list can be kept from fetching each missing object in a partial clone.
	cmd := s.command("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
	found, err := outputFields(ctx, withInput(cmd, ids))
	return setOf(found), err
}

func setOf(items []string) map[string]bool {
	set := map[string]bool{}
	for _, item := range items {
		set[item] = true
	}
	return set
}

// visitObjects calls visit with the index and the content of each named object in
// turn, until it fails. The content is nil if the object is missing or past limit bytes.
func (s *scratchRepo) visitObjects(
	ctx context.Context, names []string, limit int64, visit func(i int, data []byte) error,
) error {
	if len(names) == 0 {
		return nil
	}
	return withInput(s.command("cat-file", "--batch"), names).Stream(ctx, func(r *bufio.Reader) error {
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

// readObjects is [scratchRepo.visitObjects] for objects that fit in memory together.
func (s *scratchRepo) readObjects(ctx context.Context, names []string, limit int64) ([][]byte, error) {
	contents := make([][]byte, len(names))
	return contents, s.visitObjects(ctx, names, limit, func(i int, data []byte) error {
		contents[i] = data
		return nil
	})
}

// writeObject stores data as a loose object of a kind such as "blob", and returns
// its id. It does not run git, so none of the user's filters can change the bytes.
func (s *scratchRepo) writeObject(kind string, data []byte) (string, error) {
	// The object is compressed later, when it is packed. Writing to memory cannot fail.
	var loose bytes.Buffer
	z, _ := zlib.NewWriterLevel(&loose, zlib.NoCompression)
	fmt.Fprintf(z, "%s %d\x00%s", kind, len(data), data)
	_ = z.Close()

	id := s.format.ObjectID(kind, data)
	path := s.path("objects/" + id[:2] + "/" + id[2:])
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return id, os.WriteFile(path, loose.Bytes(), 0o600)
}

// writeCommit writes a commit, whose parent may be empty, and returns its id. Nothing
// in it comes from the user or the clock, so the same arguments give the same commit.
func (s *scratchRepo) writeCommit(tree, parent string, at time.Time, message string) (string, error) {
	identity := fmt.Sprintf("handoff <%s> %d +0000", git.HandoffEmail, max(at.Unix(), 0))

	text := "tree " + tree + "\n"
	if parent != "" {
		text += "parent " + parent + "\n"
	}
	text += "author " + identity + "\n"
	text += "committer " + identity + "\n"
	return s.writeObject("commit", []byte(text+"\n"+message))
}

// writePack creates a file in the temporary folder, which holds header and then a pack. The input and the
// flags tell `git pack-objects` what to pack.
func (s *scratchRepo) writePack(ctx context.Context, name, header string, input []string, flags ...string) error {
	file, err := os.Create(s.path(name))
	if err != nil {
		return err
	}
	if _, err := file.WriteString(header); err != nil {
		return errors.Join(err, file.Close())
	}

	cmd := withInput(s.command("pack-objects", "--stdout", "--delta-base-offset", "--quiet"), input)
	cmd.Args = append(cmd.Args, flags...)
	cmd.Stdout = file
	if s.progress != nil {
		// The meters of quick local work would look like a transfer.
		cmd.Args = append(cmd.Args, "--progress")
		cmd.Stderr = delayedWriter{w: s.progress, start: time.Now().Add(time.Second)}
	}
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

// keepPack adds a pack in the temporary folder, if there is one of that name, to the user's objects.
func (s *scratchRepo) keepPack(ctx context.Context, name string) error {
	pack, err := os.Open(s.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer pack.Close()

	cmd := s.userCommand("index-pack", "--stdin")
	cmd.Stdin = pack
	return cmd.Run(ctx)
}
