package transfer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/store/vault"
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
)

func snapshotPath(id string) string { return snapshotsDir + "/" + id + ".md" }

func contentPath(sum string) string { return contentDir + "/" + sum }

// memberPath names the bundle of one of the manifest's Repos, by its place in that list.
func (m *manifest) memberPath(member changes.Path) string {
	return "repos/" + strconv.Itoa(slices.Index(m.Repos, member)) + ".bundle"
}

// commit checks the payload as a receiver would, writes it as a commit on top of its base, and returns the
// commit's id. The same payload always gives the same tree, whoever sends it and whenever.
func (p *payload) commit(ctx context.Context, s *scratchRepo) (string, error) {
	p.Version = p.lowestVersion()
	if err := cmp.Or(p.checkManifest(), p.checkConsistent()); err != nil {
		return "", err
	}

	files, err := p.files()
	if err != nil {
		return "", err
	}
	sizes := listing{}
	for _, f := range files {
		sizes[f.path] = blob{size: int64(len(f.data))}
	}
	if err := sizes.checkSizes(); err != nil {
		return "", err
	}

	tree, err := tempIndex{scratch: s}.writeTree(ctx, files)
	if err != nil {
		return "", err
	}
	text := "Handoff " + p.ID + "\n"
	return s.writeCommit(ctx, newCommit{tree: tree, parents: []string{p.base}, at: p.Created, message: text})
}

// files returns the files of the payload's tree.
func (p *payload) files() ([]packedFile, error) {
	manifestJSON, manifestErr := json.Marshal(p.manifest)
	stateJSON, stateErr := json.Marshal(p.state)

	files := []packedFile{regularFile(manifestFile, manifestJSON)}
	if p.state != nil {
		files = append(files, regularFile(stateFile, stateJSON))
	}
	for id, data := range p.snapshots {
		files = append(files, regularFile(snapshotPath(id), data))
	}
	for sum, data := range p.data {
		files = append(files, regularFile(contentPath(sum), data))
	}
	for member, data := range p.bundles {
		files = append(files, regularFile(p.memberPath(member), data))
	}
	return files, cmp.Or(manifestErr, stateErr)
}

// readManifest reads and checks only the manifest of a payload that was imported or fetched.
func readManifest(ctx context.Context, s *scratchRepo, offer Offer) (manifest, error) {
	contents, err := s.readObjects(ctx, []string{offer.commit + "^{commit}:" + manifestFile}, maxManifestBytes)
	if err != nil {
		return manifest{}, err
	}
	m, err := parseManifest(contents[0])
	if err == nil && m.ID != offer.ID {
		err = damaged("it is named %s but holds %s", offer.ID, m.ID)
	}
	return m, err
}

// readPayload reads a payload that was imported or fetched, and checks all of it. It checks the size of
// each file before it reads the content. The history of the base is left for [scratchRepo.checkCommits].
func readPayload(ctx context.Context, s *scratchRepo, offer Offer) (_ *payload, err error) {
	p := &payload{}
	if p.manifest, err = readManifest(ctx, s, offer); err != nil {
		return nil, err
	}
	parents, err := outputFields(ctx, s.command("rev-parse", offer.commit+"^@"))
	if err != nil || len(parents) > 1 {
		return nil, damaged("it is not one commit with at most one parent")
	}
	p.base = cmp.Or(parents...)

	files, err := listFiles(ctx, s, offer.commit)
	if err != nil {
		return nil, err
	}
	if p.snapshots, err = readFiles(ctx, s, files, p.ids(), snapshotPath); err != nil {
		return nil, err
	}
	if err := p.readWork(ctx, s, files); err != nil {
		return nil, err
	}
	if err := p.checkConsistent(); err != nil {
		return nil, err
	}
	p.bundles, err = readFiles(ctx, s, files, p.Repos, p.memberPath)
	return p, err
}

// readWork reads the state, if there is one, and the content that it marks as saved.
func (p *payload) readWork(ctx context.Context, s *scratchRepo, files listing) error {
	state, ok := files[stateFile]
	if !ok {
		return nil
	}
	contents, err := s.readObjects(ctx, []string{state.id}, maxStateBytes)
	if err != nil {
		return err
	}
	if p.state, err = vault.ParseState(contents[0]); err != nil {
		return damaged("in its saved work, %v", err)
	}

	sums := p.state.Objects()
	if p.data, err = readFiles(ctx, s, files, sums, contentPath); err != nil {
		return err
	}
	for _, sum := range sums {
		if fsutil.Sum(p.data[sum]) != sum {
			return damaged("%s does not match its hash", contentPath(sum))
		}
	}
	return nil
}

// readFiles returns the content of the file that pathOf names for each key. It fails before it
// reads any if the listing lacks one.
func readFiles[K comparable](
	ctx context.Context, s *scratchRepo, files listing, keys []K, pathOf func(K) string,
) (map[K][]byte, error) {
	var blobs []string
	for _, key := range keys {
		file, ok := files[pathOf(key)]
		if !ok {
			return nil, damaged("%s is missing", pathOf(key))
		}
		blobs = append(blobs, file.id)
	}

	// The listing has held each file to its own limit, of which the state's is the highest.
	contents := map[K][]byte{}
	return contents, s.command().Objects(ctx, blobs, maxStateBytes, func(i int, data []byte) error {
		contents[keys[i]] = data
		return nil
	})
}

// listing holds the files in a payload's tree, by path.
type listing map[string]blob

// blob is a file in a payload's tree.
type blob struct {
	id   string
	size int64
}

// listFiles lists the tree of a commit that is not trusted, and checks the sizes of its files.
func listFiles(ctx context.Context, s *scratchRepo, commit string) (listing, error) {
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
	files := listing{}
	for entry := range strings.SplitSeq(out, "\x00") {
		info, name, _ := strings.Cut(entry, "\t")
		var mode git.Mode
		var kind string
		var file blob
		_, err := fmt.Sscanf(info, "%o %s %s %d", &mode, &kind, &file.id, &file.size)

		_, isRepeated := files[name]
		switch {
		case entry == "" || kind == "tree":
		case mode != git.Regular || isRepeated:
			return nil, damaged("%s is not a plain file, or is there twice", quoteName(name))
		case err != nil || file.size < 0:
			// Git prints a word in place of the size of a blob that it lacks.
			return nil, damaged("%s is missing", quoteName(name))
		default:
			files[name] = file
		}
	}
	return files, files.checkSizes()
}

// checkSizes fails if a file, or all of them together, is past its limit.
func (files listing) checkSizes() error {
	limitByFolder := map[string]int64{snapshotsDir: store.MaxFileBytes, contentDir: changes.MaxFileBytes}
	var total int64
	for name, file := range files {
		if limit := cmp.Or(limitByFolder[path.Dir(name)], maxStateBytes); file.size > limit {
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
