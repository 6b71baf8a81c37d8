package transfer

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// packedFile is a version of a file that is to be laid over a commit.
type packedFile struct {
	// Path is from the repository's top. Mode is zero for a deletion.
	Path string
	Mode git.Mode
	// Data is the content, or the id of a submodule's commit.
	Data []byte
	// Conversion is what git does to the content apart from its line ends.
	Conversion git.Conversion
	// Base is the commit's version.
	Base git.Object
}

// indexCommand returns a git command that has an index and a working tree of its own, in the temporary folder.
func (s *scratchRepo) indexCommand(args ...string) git.Command {
	cmd := s.command(args...)
	cmd.Dir = s.path("tree")
	cmd.Env = append(cmd.Env, "GIT_DIR="+s.repo.GitDir, "GIT_WORK_TREE="+cmd.Dir, "GIT_INDEX_FILE="+s.path("index"))
	return withConfig(cmd, "core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false",
		"core.fsmonitor=false", "core.untrackedCache=false", "core.safecrlf=false", "core.hooksPath="+s.path("none"))
}

// startIndex fills the temporary index with a commit, or empties it for "".
func (s *scratchRepo) startIndex(ctx context.Context, base string) error {
	if err := os.MkdirAll(s.path("tree"), 0o700); err != nil {
		return err
	}
	if base == "" {
		base = "--empty"
	}
	return s.indexCommand("read-tree", base).Run(ctx)
}

// convert replaces the Data of the chosen files with what `git add` would store on top of base.
// It runs the user's filters, and no git at all if nothing can change.
func (s *scratchRepo) convert(
	ctx context.Context, base string, files []packedFile, isChosen func(packedFile) bool,
) error {
	asked := map[string]*packedFile{}
	var names strings.Builder
	for i, f := range files {
		mayChange := f.Conversion != "" || bytes.Contains(f.Data, []byte("\r\n"))
		if mayChange && f.isRegular() && isChosen(f) {
			asked[f.Path] = &files[i]
			names.WriteString(f.Path + "\x00")
		}
	}
	if len(asked) == 0 {
		return nil
	}

	if err := s.startIndex(ctx, base); err != nil {
		return err
	}
	// Git takes the attributes that the work does not change from the index.
	err := s.layOut(slices.DeleteFunc(slices.Clone(files), func(f packedFile) bool {
		return asked[f.Path] == nil && (path.Base(f.Path) != ".gitattributes" || !f.isRegular())
	}))
	if err != nil {
		return err
	}
	add := s.indexCommand("update-index", "--add", "--replace", "-z", "--stdin")
	add.Stdin = strings.NewReader(names.String())
	if err := add.Run(ctx); err != nil {
		return err
	}
	return s.readStaged(ctx, asked)
}

func (f packedFile) isRegular() bool { return f.Mode == git.Regular || f.Mode == git.Executable }

// layOut writes files to the temporary working tree.
func (s *scratchRepo) layOut(files []packedFile) error {
	tree, err := os.OpenRoot(s.path("tree"))
	if err != nil {
		return err
	}
	defer tree.Close()

	for _, f := range files {
		if err := tree.MkdirAll(path.Dir(f.Path), 0o700); err != nil {
			return err
		}
		if err := tree.WriteFile(f.Path, f.Data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// readStaged sets the Data of the files, given by path, to what the temporary index has.
func (s *scratchRepo) readStaged(ctx context.Context, byPath map[string]*packedFile) error {
	listed, err := s.indexCommand("ls-files", "-z", "--stage").Output(ctx)
	if err != nil {
		return err
	}

	var files []*packedFile
	var blobs []string
	for entry := range strings.SplitSeq(listed, "\x00") {
		modeAndID, name, _ := strings.Cut(entry, "\t")
		if f := byPath[name]; f != nil {
			files = append(files, f)
			blobs = append(blobs, strings.Fields(modeAndID)[1])
		}
	}
	return s.readObjects(ctx, blobs, maxObjectBytes, func(i int, data []byte) error {
		files[i].Data = data
		return nil
	})
}

// filePatch is the change to one file.
type filePatch struct {
	// Path is the one in Text.
	Path, Text string
	// Leaks are the secrets that Text shows, also in the lines that it removes or keeps.
	Leaks []leak
}

// Patches compares files with their versions in base, and leaves out those that are the same. Their paths
// get a prefix, which is empty or ends in a slash. A patch that would be past limit bytes has no Text.
//
// A file under a filter is shown as it was on the disk, since the reader may lack what undoes the filter.
func (s *scratchRepo) Patches(
	ctx context.Context, base, prefix string, files []packedFile, limit int,
) (patches []filePatch, err error) {
	hasNoFilter := func(f packedFile) bool { return f.Conversion != git.LFS && !f.Conversion.MayEncrypt() }
	if err := s.convert(ctx, base, files, hasNoFilter); err != nil {
		return nil, err
	}

	var blobs []string
	for _, f := range files {
		blobs = append(blobs, cmp.Or(f.Base.ID, s.format.BlobID(nil)))
	}
	err = s.readObjects(ctx, blobs, changes.MaxFileBytes, func(i int, old []byte) error {
		f := files[i]
		if f.Base.ID != "" && (old == nil || f.Base.Mode == git.Submodule) {
			patches = append(patches, filePatch{Path: prefix + f.Path})
			return nil
		}

		exact := patch.MakeExact(prefix+f.Path, patch.Side{Mode: f.Base.Mode, Data: old},
			patch.Side{Mode: f.Mode, Data: f.Data}, s.format)
		switch {
		case len(exact.Text) > limit:
			patches = append(patches, filePatch{Path: prefix + f.Path})
		case exact.Text != "":
			leaks := leaksInPatch(prefix+f.Path, exact, old, f.Data)
			patches = append(patches, filePatch{Path: prefix + f.Path, Text: exact.Text, Leaks: leaks})
		}
		return nil
	})
	return patches, err
}

func leaksInPatch(name string, exact patch.Exact, old, current []byte) []leak {
	shown := slices.DeleteFunc(findSecrets(name, current), func(secret foundSecret) bool {
		return !exact.ShowsNew(secret.line, secret.lastLine)
	})
	for _, secret := range findSecrets(name, old) {
		isListed := slices.ContainsFunc(shown, func(other foundSecret) bool { return other.sum == secret.sum })
		if !isListed && exact.ShowsOld(secret.line, secret.lastLine) {
			shown = append(shown, secret)
		}
	}
	return append(leaksInName(leak{Path: name}), leaksAt(leak{Path: name}, shown)...)
}
