package transfer

import (
	"bufio"
	"context"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// The names in the tree of a payload's commit. A file of any other name is
// ignored, so that a later release can give it a meaning.
const (
	manifestFile = "manifest.json"
	stateFile    = "state.json"
	snapshotsDir = "snapshots"
	contentDir   = "content"
	reposDir     = "repos"
)

// The modes of entries in git's trees.
const (
	modeAbsent    = "000000"
	modeFile      = "100644"
	modeFolder    = "40000"
	modeSubmodule = "160000"
)

// maxListingBytes bounds what ls-tree may print for a payload.
const maxListingBytes = 8 * mebibyte

func snapshotPath(id string) string { return snapshotsDir + "/" + id + ".md" }

func contentPath(sum string) string { return contentDir + "/" + sum }

// memberPath names the bundle of the member that has this place in the manifest's list.
func memberPath(i int) string { return reposDir + "/" + strconv.Itoa(i) + ".bundle" }

// listing holds the files in a payload's tree, by path.
type listing map[string]blob

// blob is a file in a payload's tree.
type blob struct {
	id   string
	size int64
}

// listFiles lists the tree of a commit that is not trusted, and checks the sizes of its files.
func (s *scratchRepo) listFiles(ctx context.Context, commit string) (listing, error) {
	// -t lists the folders too, so that even a tree of nothing but folders runs into the limit.
	cmd := s.command("ls-tree", "-r", "-t", "-l", "-z", "--full-tree", commit)

	var out []byte
	err := cmd.Stream(ctx, func(r *bufio.Reader) (err error) {
		out, err = io.ReadAll(io.LimitReader(r, maxListingBytes+1))
		return err
	})
	if err != nil {
		return nil, damaged("its files cannot be listed (%s)", gitMessage(err))
	}
	if len(out) > maxListingBytes {
		return nil, tooLarge("the list of its files", maxListingBytes)
	}
	return parseListing(string(out))
}

// parseListing reads what `ls-tree -l -z` prints: for each entry its mode, kind,
// id and size, then a tab and its path. It accepts only folders and plain files.
func parseListing(out string) (listing, error) {
	const (
		modeField = iota
		kindField
		idField
		sizeField
		fieldCount
	)
	// A size must leave room in an int64.
	const sizeBits = 62

	files := listing{}
	for entry := range strings.SplitSeq(out, "\x00") {
		if entry == "" {
			continue
		}
		info, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(info)
		if len(fields) == fieldCount && fields[kindField] == "tree" {
			continue
		}

		isPlainFile := len(fields) == fieldCount && fields[modeField] == modeFile
		_, isRepeated := files[name]
		if !isPlainFile || isRepeated {
			return nil, damaged("%s is not a plain file, or is there twice", quoteName(name))
		}

		// Git prints a word in place of the size of a blob that it lacks.
		size, err := strconv.ParseUint(fields[sizeField], 10, sizeBits)
		if err != nil {
			return nil, damaged("%s is missing", quoteName(name))
		}
		files[name] = blob{id: fields[idField], size: int64(size)}
	}
	return files, files.checkSizes()
}

// checkSizes fails if a file, or all of them together, is past its limit.
func (files listing) checkSizes() error {
	var total int64
	for name, file := range files {
		if limit := sizeLimit(name); file.size > limit {
			const cause = "%s in the handoff is past the limit of %d MiB"
			return message.Refused(codes.TooLarge, cause, quoteName(name), limit/mebibyte).
				WithRemedy("leave it out and send again")
		}
		total += file.size
	}

	if total > maxPayloadBytes {
		const cause = "the notes and the work are past the limit of %d MiB"
		return message.Refused(codes.TooLarge, cause, maxPayloadBytes/mebibyte).
			WithRemedy("leave some behind with --exclude")
	}
	return nil
}

// sizeLimit returns how many bytes the file at a path of a payload's tree may have.
func sizeLimit(name string) int64 {
	switch path.Dir(name) {
	case snapshotsDir:
		return store.MaxFileBytes
	case contentDir:
		return changes.MaxFileBytes
	default:
		return maxStateBytes
	}
}
