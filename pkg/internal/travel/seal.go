package travel

import (
	"bytes"
	"compress/zlib"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Seal writes the parcel into the dock as a commit, and returns its id. The same
// parcel always gives the same commit, whoever seals it and whenever.
func (d *Dock) Seal(p *Parcel) (string, error) {
	p.Version = Version
	if err := errors.Join(p.Manifest.check(), p.check()); err != nil {
		return "", err
	}
	files := map[string][]byte{}
	var err error
	if files[manifestFile], err = json.Marshal(p.Manifest); err == nil && p.State != nil {
		files[stateFile], err = json.Marshal(p.State)
	}
	if err != nil {
		return "", err
	}
	for id, data := range p.Snapshots {
		files[snapshotPath(id)] = data
	}
	for sum, data := range p.Data {
		files[contentPath(sum)] = data
	}
	sizes := listing{}
	for name, data := range files {
		sizes[name] = blob{size: int64(len(data))}
	}
	if err := sizes.check(); err != nil {
		return "", err
	}
	return d.commit(p, files)
}

func snapshotPath(id string) string { return snapshotsDir + "/" + id + ".md" }
func contentPath(sum string) string { return contentDir + "/" + sum }

func (d *Dock) commit(p *Parcel, files map[string][]byte) (string, error) {
	tree, err := d.writeTree(files)
	if err != nil {
		return "", err
	}
	text := "tree " + tree + "\n"
	if p.Base != "" {
		text += "parent " + p.Base + "\n"
	}
	who := fmt.Sprintf("handoff <handoff@handoff.invalid> %d +0000", max(p.Created.Unix(), 0))
	return d.writeObject("commit", fmt.Appendf(nil, "%sauthor %s\ncommitter %s\n\nHandoff %s\n", text, who, who, p.ID))
}

// writeTree writes the files' exact bytes, which no filter of the user's sees.
func (d *Dock) writeTree(files map[string][]byte) (string, error) {
	// Git sorts a folder as if its name ended in a slash.
	entries := map[string]map[string][]byte{}
	for name, data := range files {
		dir, rest, nested := strings.Cut(name, "/")
		if nested {
			dir += "/"
		}
		if entries[dir] == nil {
			entries[dir] = map[string][]byte{}
		}
		entries[dir][rest] = data
	}
	var tree []byte
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		var id string
		var err error
		if name, isDir := strings.CutSuffix(key, "/"); isDir {
			tree = fmt.Appendf(tree, "40000 %s\x00", name)
			id, err = d.writeTree(entries[key])
		} else {
			tree = fmt.Appendf(tree, "100644 %s\x00", name)
			id, err = d.writeObject("blob", files[name])
		}
		if err == nil {
			tree, err = hex.AppendDecode(tree, []byte(id))
		}
		if err != nil {
			return "", err
		}
	}
	return d.writeObject("tree", tree)
}

func (d *Dock) writeObject(kind string, data []byte) (string, error) {
	id := d.format.ObjectID(kind, data)
	var loose bytes.Buffer
	// Packing compresses it; here that would be done for nothing.
	z, _ := zlib.NewWriterLevel(&loose, zlib.NoCompression)
	fmt.Fprintf(z, "%s %d\x00", kind, len(data))
	_, err := z.Write(data)
	path := d.path("objects/" + id[:2] + "/" + id[2:])
	return id, errors.Join(err, z.Close(), os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, loose.Bytes(), 0o600))
}
