// Package transfer takes a handoff to another machine: as one text, on a branch, or packed as a git
// commit that moves in a bundle file or through a remote. protocol/SPEC.md describes that commit.
//
// [Export] and [PrepareSend] both start with a [packer]. Its [selection] decides which work leaves, keeps
// the [account] of what stays, and refuses each [leak] in what would leave.
//
// [Receive] checks a [payload] and its commits. The user's repository gains nothing before all checks have
// passed, and then only the commits of the code.
//
// New objects go to a [scratchRepo], which is thrown away afterwards. A push runs in the user's repository.
package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol/codes"
)

// Site is a workspace that is open for one call.
type Site struct {
	Location workspace.Location
	Checkout *workspace.Checkout
	Store    *store.Store
	Warnings *message.Warnings
}

// Comparer says what has happened to the workspace since the handoff that is to leave.
type Comparer func(context.Context) (*drift.Report, error)

// fromTop turns a path of the workspace into one from the top of its own repository.
func (s *Site) fromTop(name string) string { return path.Join(string(s.Checkout.Folder()), name) }

// carrier is the repository through which a handoff travels.
type carrier struct {
	scratch *scratchRepo
	// member is the folder of a plain folder's member whose remote is used, if one is.
	member string
	// remote is the remote's name there. It is empty for a file.
	remote string
}

// openCarrier opens the place where handoffs are packed and unpacked. The caller closes its scratch repository.
// The remote may be empty. That of a plain folder is a member's, and is given as FOLDER:NAME.
func openCarrier(ctx context.Context, c *workspace.Checkout, remote string, progress io.Writer) (carrier, error) {
	through := carrier{remote: remote}
	repo, err := c.Repo()
	if errors.Is(err, git.ErrNoRepository) {
		if repo, through, err = carrierOfFolder(ctx, c, remote); err != nil {
			return carrier{}, err
		}
	}
	if err != nil {
		return carrier{}, message.Environment(codes.GitUnavailable, "the repository cannot be read: %w", err)
	}

	through.scratch, err = openScratchRepo(ctx, repo, progress)
	return through, err
}

// carrierOfFolder returns no repository if a file is used.
func carrierOfFolder(ctx context.Context, c *workspace.Checkout, remote string) (*git.Repo, carrier, error) {
	survey := c.Survey(ctx)
	if len(survey.Members) == 0 {
		return nil, carrier{}, noRepository(c)
	}
	if remote == "" {
		return nil, carrier{}, nil
	}

	at := strings.LastIndexByte(remote, ':')
	member := survey.Member(path.Clean(filepath.ToSlash(remote[:max(at, 0)])))
	if member == nil {
		return nil, carrier{}, message.NotFound(codes.RemoteUnknown, "%s is a plain folder, and has no remote",
			c.Location.Root).
			WithRemedy("name one of a repository in it, as in --remote %s, or use a file",
				message.Arg(survey.Members[0].Path+":"+remote[at+1:]))
	}
	return member.Repo, carrier{member: member.Path, remote: remote[at+1:]}, member.Err
}

func noRepository(c *workspace.Checkout) error {
	return message.Refused(codes.NoRepository,
		"handoffs travel between git repositories, and %s is in none", c.Location.Root).
		WithRemedy("run this in a clone of the project, or copy the snapshot's file")
}

// sayOutcome starts the error, if there is one, with what did not happen because of it.
func sayOutcome(ctx context.Context, err *error, outcome string) {
	if *err != nil {
		*err = message.From(ctx, *err).After(outcome)
	}
}

// damaged returns the error for a handoff that fails a check. The arguments say which.
func damaged(format string, args ...any) error {
	const remedy = "have it sent again"
	cause := "the handoff is damaged or unsafe: " + fmt.Sprintf(format, args...)

	if strings.Contains(cause, "\n") {
		// The sentence goes on after git's lines, where WithRemedy would start a new line.
		return message.Refused(codes.BundleDamaged, "%s; %s", cause, remedy)
	}
	return message.Refused(codes.BundleDamaged, "%s", cause).WithRemedy(remedy)
}

// tooLarge returns the error for a bundle, or a part of one, that is past a limit in bytes.
func tooLarge(what string, limit int64) error {
	return message.Refused(codes.TooLarge, "%s is past the limit of %d MiB", what, limit/mebibyte).
		WithRemedy("large commits go by `git push`, before the handoff is sent")
}

// notAHandoff returns the error for a bundle or a commit that something else made.
func notAHandoff() error {
	return message.Refused(codes.BundleForeign, "it holds no handoff").WithRemedy("give what `handoff send` made")
}

// quoteName quotes a name from a payload, which may be of any length.
func quoteName(name string) string {
	const maxLength = 100
	return message.Code(message.Clip(name, maxLength))
}

// outputFile is the file that a bundle or an export goes to.
type outputFile struct {
	path string
	// isOurs reports whether a file that is there already may be replaced, and kind words what such a file is.
	isOurs func(io.Reader) bool
	kind   string
}

// check fails unless the folder exists, and the path is free, an empty file or one of ours.
func (o outputFile) check() error {
	info, err := os.Lstat(o.path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Dir(o.path)); err != nil {
			return noOutputFolder(err)
		}
		return nil
	}
	if err != nil {
		return err
	}

	if info.Mode().IsRegular() {
		if file, err := os.Open(o.path); err == nil {
			defer file.Close()
			if info.Size() == 0 || o.isOurs(file) {
				return nil
			}
		}
	}
	return message.Refused(codes.OutputExists, "%s exists and is not %s", o.path, o.kind).
		WithRemedy("give --output another name")
}

func noOutputFolder(err error) error {
	return message.Environment(codes.IO, "%w", err).WithRemedy("make that folder, or give --output another")
}

// write checks the path and puts content there. The file appears whole or not at all, and only its owner can read it.
func (o outputFile) write(content io.Reader) error {
	dir, err := os.OpenRoot(filepath.Dir(o.path))
	if err != nil {
		return noOutputFolder(err)
	}
	defer dir.Close()
	if err := o.check(); err != nil {
		return err
	}

	name := filepath.Base(o.path)
	tempName := fsutil.TempName(name)
	temp, err := fsutil.OpenFile(dir, tempName, os.O_WRONLY|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, copyErr := io.Copy(temp, content)

	// Another file may have appeared at the path meanwhile.
	if err := errors.Join(copyErr, fsutil.Sync(temp), temp.Close(), o.check()); err != nil {
		_ = dir.Remove(tempName)
		return err
	}
	if err := fsutil.Rename(dir, tempName, name); err != nil {
		return err
	}
	return fsutil.SyncDir(dir, ".")
}
