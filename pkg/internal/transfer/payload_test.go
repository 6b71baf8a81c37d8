package transfer

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

const testSnapshot = `---
handoff_version: 1
created: 2026-03-09T16:42:00Z
snapshot: ` + testID + `.md
workspace: /w
source_agent: pi
task: cache
---
Notes
`

// uncheckedPayload is a payload with the files of its tree, for a test to spoil.
type uncheckedPayload struct {
	payload
	tree map[string][]byte
}

// newUncheckedPayload returns a sound payload that has one snapshot and no work.
func newUncheckedPayload() *uncheckedPayload {
	created := time.Date(2026, 3, 9, 16, 42, 0, 0, time.UTC)
	return &uncheckedPayload{
		payload: payload{
			manifest: manifest{Version: bundleVersion, ID: testID, Created: created},
			state:    &changes.State{Created: created, Work: []changes.File{}},
		},
		tree: map[string][]byte{snapshotPath(testID): []byte(testSnapshot)},
	}
}

// addWork adds saved work, and returns the path of its content in the tree.
func (p *uncheckedPayload) addWork(path string, kind changes.Kind, data string) string {
	sum := fsutil.Sum([]byte(data))
	content := changes.Content{Kind: kind, Size: int64(len(data)), SHA256: sum, Saved: true}
	p.state.Work = append(p.state.Work, changes.File{Path: changes.Path(path), Content: content})
	p.tree[contentPath(sum)] = []byte(data)
	return contentPath(sum)
}

// addFile is addWork for a regular file that holds "x".
func (p *uncheckedPayload) addFile(path string) string { return p.addWork(path, changes.Regular, "x") }

// offer writes the payload without the checks of [payload.commit], and offers it as testID.
func (p *uncheckedPayload) offer(ctx context.Context, s *scratchRepo) Offer {
	p.tree[manifestFile] = must(json.Marshal(p.manifest))
	p.tree[stateFile] = must(json.Marshal(p.state))
	var files []packedFile
	for path, data := range p.tree {
		files = append(files, regularFile(path, data))
	}
	tree := must(tempIndex{scratch: s}.writeTree(ctx, files))
	commit := newCommit{tree: tree, parents: []string{p.base}}
	return Offer{ID: testID, commit: must(s.writeCommit(context.Background(), commit))}
}

func TestReadPayloadDistrustsWhatArrives(t *testing.T) {
	dir := testenv.Repo(t, "a", "a")
	head := testenv.Git(t, dir, "rev-parse", "HEAD")
	s := scratchOver(t, dir)

	cases := map[string]struct {
		change func(p *uncheckedPayload)
		code   codes.Code
		text   string
	}{
		"sound": {
			change: func(p *uncheckedPayload) { p.addFile("dir/file") },
		},
		"upward": {
			change: func(p *uncheckedPayload) { p.addFile("../file") },
			code:   codes.BundleDamaged,
			text:   "leaves the workspace",
		},
		"absolute": {
			change: func(p *uncheckedPayload) { p.addFile("/file") },
			code:   codes.BundleDamaged,
			text:   "leaves the workspace",
		},
		"into .git": {
			change: func(p *uncheckedPayload) { p.addFile("sub/.GiT/config") },
			code:   codes.BundleDamaged,
			text:   "enters .git",
		},
		"into the store": {
			change: func(p *uncheckedPayload) { p.addFile(".agent/handoff/latest.md") },
			code:   codes.BundleDamaged,
			text:   "the store",
		},
		"through a link": {
			change: func(p *uncheckedPayload) {
				p.addWork("l", changes.Link, "..")
				p.addFile("l/file")
			},
			code: codes.BundleDamaged,
			text: "passes through",
		},
		"wrong content": {
			change: func(p *uncheckedPayload) {
				content := p.addFile("a")
				p.tree[content] = []byte("y")
			},
			code: codes.BundleDamaged,
			text: "match its hash",
		},
		"no content": {
			change: func(p *uncheckedPayload) {
				content := p.addFile("a")
				delete(p.tree, content)
			},
			code: codes.BundleDamaged,
			text: "is missing",
		},
		"understated size": {
			change: func(p *uncheckedPayload) {
				p.addFile("a")
				p.state.Work[0].Size = 0
			},
			code: codes.BundleDamaged,
			text: "stated size",
		},
		"large content": {
			change: func(p *uncheckedPayload) {
				content := p.addFile("a")
				p.tree[content] = make([]byte, changes.MaxFileBytes+1)
			},
			code: codes.TooLarge,
			text: "10 MiB",
		},
		"long snapshot": {
			change: func(p *uncheckedPayload) {
				p.tree[snapshotPath(testID)] = []byte(testSnapshot + strings.Repeat("\n", 60_000))
			},
			code: codes.BundleDamaged,
			text: "too large",
		},
		"no snapshot": {
			change: func(p *uncheckedPayload) { p.tree[snapshotPath(testID)] = []byte("text") },
			code:   codes.BundleDamaged,
			text:   "not a snapshot",
		},
		"another's state": {
			change: func(p *uncheckedPayload) { p.state.Created = time.Now() },
			code:   codes.BundleDamaged,
			text:   "another snapshot",
		},
		"another base": {
			change: func(p *uncheckedPayload) { p.base = head },
			code:   codes.BundleDamaged,
			text:   "or commit",
		},
		"another id": {
			change: func(p *uncheckedPayload) { p.ID += "-2" },
			code:   codes.BundleDamaged,
			text:   "is named",
		},
		"a path as an id": {
			change: func(p *uncheckedPayload) { p.Ancestors = []string{"../../x"} },
			code:   codes.BundleDamaged,
			text:   "is no id",
		},
		"an unrelated snapshot": {
			change: func(p *uncheckedPayload) {
				p.Ancestors = []string{testID + "-2"}
				p.tree[snapshotPath(testID+"-2")] = []byte(testSnapshot)
			},
			code: codes.BundleDamaged,
			text: "not an ancestor",
		},
		"a folder outside": {
			change: func(p *uncheckedPayload) { p.Folder = "../x" },
			code:   codes.BundleDamaged,
			text:   "leaves the repository",
		},
		"a later format": {
			change: func(p *uncheckedPayload) { p.Version++ },
			code:   codes.BundleNewer,
			text:   "upgrade",
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			p := newUncheckedPayload()
			c.change(p)

			_, err := readPayload(t.Context(), s, p.offer(t.Context(), s))
			expectCode(t, err, c.code)
			if !strings.Contains(fmt.Sprint(err), c.text) {
				t.Errorf("got %v, want %q in it", err, c.text)
			}
		})
	}
}

func TestATreeThatUnfoldsWithoutEndIsRefused(t *testing.T) {
	s := scratchOver(t, testenv.Repo(t))

	// Each level holds the one below it twice, which makes 2^40 folders.
	entries := ""
	for range 40 {
		id := must(s.writeObject("tree", []byte(entries)))
		entries = rawEntry(modeFolder, "a", id) + rawEntry(modeFolder, "b", id)
	}

	_, err := listFiles(t.Context(), s, commitOf(s, entries))
	expectCode(t, err, codes.TooLarge)
}

func FuzzManifest(f *testing.F) {
	f.Add([]byte(`{"handoff_bundle":1,"id":"` + testID + `","ancestors":["260309-1600-a b"],"folder":"apps/web"}`))

	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := parseManifest(data)
		if err != nil {
			return
		}
		if id, ok := idOfRef(refOf(m.ID)); !ok || id != m.ID {
			t.Fatalf("accepted an id that no ref can carry: %+v", m)
		}
		if !filepath.IsLocal("./" + string(m.Folder)) {
			t.Fatalf("accepted a folder outside the repository: %+v", m)
		}
	})
}

// FuzzListings covers the parsers of what ls-tree and diff-tree print.
func FuzzListings(f *testing.F) {
	f.Add("040000 tree 1 -\tcontent\x00100644 blob 2      5\tcontent/a\x00")
	f.Add("c\x00:100644 100644 1 2 R90\x00old\x00new\x00::100644 000000 100644 1 0 3 MA\x00merged\x00")

	f.Fuzz(func(t *testing.T, out string) {
		files, _ := parseListing(out)
		for name, file := range files {
			if file.size < 0 {
				t.Fatalf("%q has size %d", name, file.size)
			}
		}

		for _, edit := range parseEdits(out) {
			if edit.blob == "" {
				t.Fatalf("%+v has no blob", edit)
			}
		}
	})
}
