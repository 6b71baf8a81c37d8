package travel

import (
	"bytes"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
)

// Leak is the place of a secret. It holds the value only if that is part of Path.
type Leak struct {
	Kind string
	// Line is 0 for a secret in the file's name.
	Line int
	// Snapshot is set for a secret in one, and Commit for one in the history.
	Snapshot, Commit string
	// Path is from the repository's top. It is empty for a commit's message.
	Path string
	// Staged marks the version of a work file that only the index had.
	Staged bool
}

// hit is a secret, with a hash by which to know it in another version of its file.
type hit struct {
	secrets.Match
	sum string
}

func find(data []byte) (hits []hit) {
	text := protocol.Decode(data)
	for _, m := range secrets.Find(text) {
		hits = append(hits, hit{m, work.Sum([]byte(text[m.Start:m.End]))})
	}
	return hits
}

func (place Leak) each(hits []hit) (leaks []Leak) {
	for _, h := range hits {
		place.Kind, place.Line = h.Kind, h.Line
		leaks = append(leaks, place)
	}
	return leaks
}

// inName finds the secrets in the name of the place's file.
func (place Leak) inName() []Leak {
	leaks := place.each(find([]byte(place.Path)))
	for i := range leaks {
		leaks[i].Line = 0
	}
	return leaks
}

// Leaks finds the secrets in a parcel, and those that the commits add.
func (d *Dock) Leaks(p *Parcel, commits []Commit) (leaks []Leak, err error) {
	for _, id := range p.IDs() {
		leaks = append(leaks, Leak{Snapshot: id}.each(find(p.Snapshots[id]))...)
	}
	if p.State != nil {
		for _, f := range p.State.Work {
			leaks = append(leaks, Leak{Path: d.repo.Prefix + string(f.Path)}.inName()...)
			for i, c := range []*work.Content{&f.Content, f.Staged} {
				if c != nil && c.Saved {
					leaks = append(leaks, Leak{Path: d.repo.Prefix + string(f.Path), Staged: i == 1}.each(find(p.Data[c.SHA256]))...)
				}
			}
		}
	}
	ids := make([]string, len(commits))
	for i, c := range commits {
		ids[i] = c.ID
	}
	err = d.objects(ids, maxObjectBytes, func(i int, data []byte) error {
		_, message, _ := bytes.Cut(data, []byte("\n\n"))
		leaks = append(leaks, Leak{Commit: ids[i]}.each(find(message))...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	added, err := d.added(ids)
	return append(leaks, added...), err
}

// added finds the secrets that a commit's files have and its parents' lack. It
// reads whole files, so no attribute or diff driver can hide one.
func (d *Dock) added(commits []string) (leaks []Leak, err error) {
	out, err := d.git(commits, "diff-tree", "--stdin", "-r", "--root", "-c", "-M", "--raw", "--no-abbrev", "-z").Output(d.ctx)
	if err != nil {
		return nil, err
	}
	edits := parseEdits(out)
	hits := map[string][]hit{}
	var after, before []string
	for _, e := range edits {
		after = append(after, e.after)
		leaks = append(leaks, Leak{Commit: e.commit, Path: e.path}.inName()...)
	}
	if err := d.scan(after, hits); err != nil {
		return nil, err
	}
	edits = slices.DeleteFunc(edits, func(e edit) bool { return len(hits[e.after]) == 0 })
	for _, e := range edits {
		before = append(before, e.before...)
	}
	if err := d.scan(before, hits); err != nil {
		return nil, err
	}
	for _, e := range edits {
		old := map[string]bool{}
		for _, id := range e.before {
			for _, h := range hits[id] {
				old[h.sum] = true
			}
		}
		fresh := slices.DeleteFunc(slices.Clone(hits[e.after]), func(h hit) bool { return old[h.sum] })
		leaks = append(leaks, Leak{Commit: e.commit, Path: e.path}.each(fresh)...)
	}
	return leaks, nil
}

// scan adds the blobs that hits does not know yet.
func (d *Dock) scan(blobs []string, hits map[string][]hit) error {
	slices.Sort(blobs)
	blobs = slices.DeleteFunc(slices.Compact(blobs), func(id string) bool { _, known := hits[id]; return known })
	return d.objects(blobs, maxObjectBytes, func(i int, data []byte) error {
		if hits[blobs[i]] = find(data); data == nil {
			return tooLarge("the file with the blob id "+git.Short(blobs[i])+" is missing or", maxObjectBytes)
		}
		return nil
	})
}

// edit is a file that a commit gave new content, with its blob in each parent.
type edit struct {
	commit, path, after string
	before              []string
}

// parseEdits reads diff-tree's raw output. An entry has a colon for each
// parent, then the modes, the blobs and a status, and is followed by its path.
func parseEdits(out string) (edits []edit) {
	isBlob := func(mode string) bool { return mode != "000000" && mode != "160000" }
	commit, fields := "", strings.Split(out, "\x00")
	for i := 0; i+1 < len(fields); i++ {
		entry := strings.TrimLeft(fields[i], ":")
		parents, words := len(fields[i])-len(entry), strings.Fields(entry)
		if parents == 0 || len(words) != 2*parents+3 {
			commit = strings.TrimSpace(entry)
			continue
		}
		modes, blobs, status := words[:parents+1], words[parents+1:], words[2*parents+2]
		if i++; parents == 1 && status[0] == 'R' && i+1 < len(fields) {
			i++ // the old name comes first
		}
		e := edit{commit: commit, path: fields[i], after: blobs[parents]}
		for parent := range parents {
			if isBlob(modes[parent]) {
				e.before = append(e.before, blobs[parent])
			}
		}
		if isBlob(modes[parents]) {
			edits = append(edits, e)
		}
	}
	return edits
}
