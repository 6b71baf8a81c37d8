package travel

import (
	"bufio"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/records"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/work"
)

const maxListingBytes = 8 << 20

// Offer is a parcel that a bundle or a remote holds.
type Offer struct{ ID, Commit string }

// Unseal reads a parcel that is in the dock and checks all of it, each size
// before the content.
func (d *Dock) Unseal(offer Offer) (*Parcel, error) {
	p := &Parcel{Snapshots: map[string][]byte{}, Data: map[string][]byte{}}
	var err error
	if p.Manifest, err = d.Manifest(offer); err != nil {
		return nil, err
	}
	parents, err := d.words(d.git(nil, "rev-parse", offer.Commit+"^@"))
	if err != nil || len(parents) > 1 {
		return nil, damaged("it is not one commit with at most one parent")
	}
	p.Base = strings.Join(parents, "")
	files, err := d.list(offer.Commit)
	if err != nil {
		return nil, err
	}
	ids := p.IDs()
	err = d.read(files, ids, snapshotPath, func(id string, data []byte) error {
		p.Snapshots[id] = data
		return nil
	})
	if _, recorded := files[stateFile]; err == nil && recorded {
		err = d.readWork(files, p)
	}
	if err != nil {
		return nil, err
	}
	return p, p.check()
}

// Manifest reads what a parcel in the dock says of itself.
func (d *Dock) Manifest(offer Offer) (m Manifest, err error) {
	err = d.objects([]string{offer.Commit + "^{commit}:" + manifestFile}, maxManifestBytes, func(_ int, data []byte) error {
		m, err = parseManifest(data)
		return err
	})
	if err == nil && m.ID != offer.ID {
		err = damaged("it is named %s but holds %s", offer.ID, m.ID)
	}
	return m, err
}

func (d *Dock) readWork(files listing, p *Parcel) error {
	err := d.read(files, []string{stateFile}, path.Clean, func(_ string, data []byte) (err error) {
		if p.State, err = records.ParseState(data); err != nil {
			return damaged("in its saved work, %v", err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return d.read(files, p.State.Objects(), contentPath, func(sum string, data []byte) error {
		if p.Data[sum] = data; work.Sum(data) != sum {
			return damaged("%s does not match its hash", contentPath(sum))
		}
		return nil
	})
}

// read reads the file that each key stands for.
func (d *Dock) read(files listing, keys []string, pathOf func(string) string, each func(key string, data []byte) error) error {
	ids := make([]string, len(keys))
	for i, key := range keys {
		if ids[i] = files[pathOf(key)].id; ids[i] == "" {
			return damaged("%s is missing", pathOf(key))
		}
	}
	return d.objects(ids, maxStateBytes, func(i int, data []byte) error { return each(keys[i], data) })
}

// listing is a parcel's files by path.
type listing map[string]blob

type blob struct {
	id   string
	size int64
}

func (d *Dock) list(commit string) (listing, error) {
	var out []byte
	// With -t even a tree of nothing but trees runs into the limit.
	err := d.git(nil, "ls-tree", "-r", "-t", "-l", "-z", "--full-tree", commit).Stream(d.ctx, func(r *bufio.Reader) (err error) {
		out, err = io.ReadAll(io.LimitReader(r, maxListingBytes+1))
		return err
	})
	if err != nil {
		return nil, damaged("its files cannot be listed (%s)", said(err))
	} else if len(out) > maxListingBytes {
		return nil, tooLarge("the list of its files", maxListingBytes)
	}
	return parseListing(string(out))
}

// parseListing reads what ls-tree prints. Files of other names are left for
// later releases to give a meaning.
func parseListing(out string) (listing, error) {
	files := listing{}
	for entry := range strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }) {
		info, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(info)
		if len(fields) == 4 && fields[1] == "tree" {
			continue
		}
		if _, twice := files[name]; twice || len(fields) != 4 || fields[0] != "100644" {
			return nil, damaged("%s is not a plain file, or is there twice", prose.Code(prose.Clip(name, 100)))
		}
		size, err := strconv.ParseUint(fields[3], 10, 62)
		if err != nil {
			return nil, damaged("%s is missing", prose.Code(prose.Clip(name, 100)))
		}
		files[name] = blob{fields[2], int64(size)}
	}
	return files, files.check()
}

func (files listing) check() error {
	var total int64
	for name, file := range files {
		limit := int64(maxStateBytes)
		switch path.Dir(name) {
		case snapshotsDir:
			limit = store.MaxFileBytes
		case contentDir:
			limit = work.MaxFileBytes
		}
		if file.size > limit {
			return refuse(TooLarge, "%s in the handoff is past the limit of %d MiB; leave it out and send again", prose.Code(prose.Clip(name, 100)), limit>>20)
		}
		total += file.size
	}
	if total > maxParcelBytes {
		return refuse(TooLarge, "the notes and the work are past the limit of %d MiB; leave some behind with --exclude", maxParcelBytes>>20)
	}
	return nil
}
