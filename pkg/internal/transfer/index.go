package transfer

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// packedFile is a version of a file that is to be laid over a commit.
type packedFile struct {
	// path is from the repository's top. mode is zero for a deletion.
	path string
	mode git.Mode
	// data is the content, or the id of a submodule's commit.
	data []byte
	// conversion is what git does to the content apart from its line ends.
	conversion git.Conversion
	// base is the commit's version.
	base git.Object
}

func regularFile(path string, data []byte) packedFile {
	return packedFile{path: path, mode: git.Regular, data: data}
}

func isRegular(mode git.Mode) bool { return mode == git.Regular || mode == git.Executable }

// tempIndex is an index and a working tree in the temporary folder, in which git
// converts files and writes trees. It touches neither the user's index nor their files.
type tempIndex struct {
	scratch *scratchRepo
	// base is the commit that files are laid over. It may be empty.
	base string
}

func (x tempIndex) command(input string, args ...string) git.Command {
	s := x.scratch
	cmd := s.command(args...)
	cmd.Dir = s.path("tree")
	cmd.Stdin = strings.NewReader(input)
	cmd = withEnv(cmd, "GIT_DIR="+s.repo.GitDir, "GIT_WORK_TREE="+cmd.Dir, "GIT_INDEX_FILE="+s.path("index"))
	return withConfig(cmd, "core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false",
		"core.fsmonitor=false", "core.untrackedCache=false", "core.safecrlf=false", "core.hooksPath="+s.path("none"))
}

// reset makes the index hold the base, and nothing else.
func (x tempIndex) reset(ctx context.Context) error {
	return x.command("", "read-tree", cmp.Or(x.base, "--empty")).Run(ctx)
}

// writeTree lays files, exactly as they are, over the base, and returns the id of the resulting tree.
func (x tempIndex) writeTree(ctx context.Context, files []packedFile) (string, error) {
	var entries strings.Builder
	for _, f := range files {
		var err error
		id := string(f.data)
		if f.mode != git.Submodule {
			if id, err = x.scratch.writeObject("blob", f.data); err != nil {
				return "", err
			}
		}
		fmt.Fprintf(&entries, "%o %s\t%s\x00", f.mode, id, f.path)
	}

	if err := x.reset(ctx); err != nil {
		return "", err
	}
	if err := x.command(entries.String(), "update-index", "-z", "--index-info").Run(ctx); err != nil {
		return "", err
	}
	tree, err := x.command("", "write-tree", "--missing-ok").Output(ctx)
	return strings.TrimSpace(tree), err
}

// convert replaces the data of the chosen files with what `git add` would store on top of the base.
// It runs the user's filters, and no git at all if nothing can change.
func (x tempIndex) convert(ctx context.Context, files []packedFile, isChosen func(packedFile) bool) error {
	tree, err := os.OpenRoot(x.scratch.path("tree"))
	if err != nil {
		return err
	}
	defer tree.Close()

	asked := map[string]*packedFile{}
	var names strings.Builder
	for i, f := range files {
		mayChange := f.conversion != "" || bytes.Contains(f.data, []byte("\r\n"))
		if mayChange && isRegular(f.mode) && isChosen(f) {
			asked[f.path] = &files[i]
			names.WriteString(f.path + "\x00")
		}
	}
	if len(asked) == 0 {
		return nil
	}

	// Git takes the attributes that the work does not change from the index.
	for _, f := range files {
		if asked[f.path] == nil && (path.Base(f.path) != ".gitattributes" || !isRegular(f.mode)) {
			continue
		}
		if err := tree.MkdirAll(path.Dir(f.path), 0o700); err != nil {
			return err
		}
		if err := tree.WriteFile(f.path, f.data, 0o600); err != nil {
			return err
		}
	}
	if err := x.reset(ctx); err != nil {
		return err
	}
	if err := x.command(names.String(), "update-index", "--add", "--replace", "-z", "--stdin").Run(ctx); err != nil {
		return err
	}
	return x.readStaged(ctx, asked)
}

// readStaged sets the data of the files, given by path, to what the index has.
func (x tempIndex) readStaged(ctx context.Context, byPath map[string]*packedFile) error {
	listed, err := x.command("", "ls-files", "-z", "--stage").Output(ctx)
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
	return x.scratch.command().Objects(ctx, blobs, maxObjectBytes, func(i int, data []byte) error {
		files[i].data = data
		return nil
	})
}

// refuseUnfiltered follows [tempIndex.convert]. It fails if the attributes that the files were converted by
// do not name the filter that a file is under in the workspace.
func (x tempIndex) refuseUnfiltered(ctx context.Context, files []packedFile) error {
	for _, f := range files {
		if !f.conversion.MayEncrypt() || !isRegular(f.mode) || !x.scratch.settings.HasFilter(f.conversion) {
			continue
		}
		out, err := x.command("", "check-attr", "-z", "filter", "--", "./"+f.path).Output(ctx)
		if err != nil {
			return err
		}
		if !strings.HasSuffix(out, "\x00"+string(f.conversion)+"\x00") {
			return message.Refused(codes.FilteredLeftBehind,
				"the branch would hold the plain text of %s, as no .gitattributes on it puts that under the filter %s",
				message.Code(f.path), message.Code(string(f.conversion))).
				WithRemedy("write a handoff that has such a file, or leave it out of --allow-secret")
		}
	}
	return nil
}
