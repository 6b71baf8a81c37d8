package travel

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testenv"
	"github.com/handoff/handoff/pkg/internal/work"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	testID   = "260309-1642-cache"
	snapshot = "---\nhandoff_version: 1\ncreated: 2026-03-09T16:42:00Z\nsnapshot: " + testID + ".md\nworkspace: /w\nsource_agent: pi\ntask: cache\n---\nNotes\n"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func codeOf(err error) string {
	if e := new(Error); errors.As(err, &e) {
		return e.Code
	}
	return fmt.Sprint(err)
}

func dockAt(t *testing.T, dir string) *Dock {
	d := must(Open(t.Context(), must(git.Locate(dir, "")), nil))
	t.Cleanup(d.Close)
	return d
}

// forgery is a parcel in the making, which no check has seen.
type forgery struct {
	Parcel
	files map[string][]byte
}

func (f *forgery) add(path string, kind work.Kind, data string) {
	sum := work.Sum([]byte(data))
	f.files[contentPath(sum)] = []byte(data)
	f.State.Work = append(f.State.Work, work.File{Path: work.Path(path), Content: work.Content{Kind: kind, Size: int64(len(data)), SHA256: sum, Saved: true}})
}

func forge(d *Dock, change func(*forgery)) Offer {
	created := time.Date(2026, 3, 9, 16, 42, 0, 0, time.UTC)
	f := &forgery{files: map[string][]byte{snapshotPath(testID): []byte(snapshot)}}
	f.Manifest, f.State = Manifest{Version: Version, ID: testID, Created: created}, &work.State{Created: created, Work: []work.File{}}
	change(f)
	f.files[manifestFile], f.files[stateFile] = must(json.Marshal(f.Manifest)), must(json.Marshal(f.State))
	return Offer{testID, must(d.commit(&f.Parcel, f.files))}
}

func TestUnsealDistrustsWhatArrives(t *testing.T) {
	d := dockAt(t, testenv.Repo(t, "a", "a"))
	at := func(path string) func(*forgery) { return func(f *forgery) { f.add(path, work.Regular, "x") } }
	x := contentPath(work.Sum([]byte("x")))
	for name, c := range map[string]struct {
		change     func(*forgery)
		code, text string
	}{
		"sound":            {at("dir/file"), "<nil>", ""},
		"upward":           {at("../file"), Damaged, "leaves the workspace"},
		"absolute":         {at("/file"), Damaged, "leaves the workspace"},
		"into .git":        {at("sub/.GiT/config"), Damaged, "enters .git"},
		"into the store":   {at(".agent/handoff/latest.md"), Damaged, "the store"},
		"through a link":   {func(f *forgery) { f.add("l", work.Link, ".."); at("l/file")(f) }, Damaged, "passes through"},
		"wrong content":    {func(f *forgery) { at("a")(f); f.files[x] = []byte("y") }, Damaged, "match its hash"},
		"no content":       {func(f *forgery) { at("a")(f); delete(f.files, x) }, Damaged, "is missing"},
		"understated size": {func(f *forgery) { at("a")(f); f.State.Work[0].Size = 0 }, Damaged, "stated size"},
		"large content":    {func(f *forgery) { at("a")(f); f.files[x] = make([]byte, work.MaxFileBytes+1) }, TooLarge, "10 MiB"},
		"long snapshot":    {func(f *forgery) { f.files[snapshotPath(testID)] = []byte(snapshot + strings.Repeat("\n", 60_000)) }, Damaged, "too large"},
		"no snapshot":      {func(f *forgery) { f.files[snapshotPath(testID)] = []byte("text") }, Damaged, "not a snapshot"},
		"another's state":  {func(f *forgery) { f.State.Created = time.Now() }, Damaged, "another snapshot"},
		"another base":     {func(f *forgery) { f.Base = must(d.words(d.direct("rev-parse", "HEAD")))[0] }, Damaged, "or commit"},
		"another id":       {func(f *forgery) { f.ID += "-2" }, Damaged, "is named"},
		"a path as an id":  {func(f *forgery) { f.Ancestors = []string{"../../x"} }, Damaged, "is no id"},
		"a stowaway": {func(f *forgery) {
			f.Ancestors, f.files[snapshotPath(testID+"-2")] = []string{testID + "-2"}, []byte(snapshot)
		}, Damaged, "not an ancestor"},
		"a folder outside": {func(f *forgery) { f.Folder = "../x" }, Damaged, "leaves the repository"},
		"a later format":   {func(f *forgery) { f.Version++ }, Newer, "upgrade"},
	} {
		if _, err := d.Unseal(forge(d, c.change)); codeOf(err) != c.code || !strings.Contains(fmt.Sprint(err), c.text) {
			t.Errorf("%s: got %s: %v", name, codeOf(err), err)
		}
	}
}

func treeEntry(mode, name, id string) string {
	return mode + " " + name + "\x00" + string(must(hex.DecodeString(id)))
}

func commitOf(d *Dock, entries string) string {
	const who = " a <a@example.invalid> 0 +0000\n"
	tree := must(d.writeObject("tree", []byte(entries)))
	return must(d.writeObject("commit", []byte("tree "+tree+"\nauthor"+who+"committer"+who+"\nx\n")))
}

func TestATreeThatUnfoldsWithoutEndIsRefused(t *testing.T) {
	d := dockAt(t, testenv.Repo(t))
	entries := ""
	for range 40 {
		id := must(d.writeObject("tree", []byte(entries)))
		entries = treeEntry("40000", "a", id) + treeEntry("40000", "b", id)
	}
	if _, err := d.list(commitOf(d, entries)); codeOf(err) != TooLarge {
		t.Errorf("got %v", err)
	}
}

func TestVetRefusesUnsoundCommits(t *testing.T) {
	d := dockAt(t, testenv.Repo(t))
	blob := must(d.writeObject("blob", []byte("x")))
	for entry, want := range map[string]string{
		treeEntry("100644", "file", blob):                    "<nil>",
		treeEntry("100644", ".GIT", blob):                    Damaged,
		treeEntry("100644", "..", blob):                      Damaged,
		treeEntry("100644", "file", strings.Repeat("1", 40)): MissingBase,
	} {
		if _, err := d.Vet(&Parcel{Base: commitOf(d, entry)}); codeOf(err) != want {
			t.Errorf("%q: got %v", entry, err)
		}
	}
}

func TestVetRefusesWorkBelowACommittedLink(t *testing.T) {
	d := dockAt(t, testenv.Repo(t))
	base := commitOf(d, treeEntry("120000", "l", must(d.writeObject("blob", []byte("..")))))
	below := work.File{Path: "l/sub/file", Content: work.Content{Kind: work.Regular, Saved: true}}
	for want, files := range map[string][]work.File{Damaged: {below}, "<nil>": {{Path: "l", Content: work.Content{Kind: work.Absent}}, below}} {
		if _, err := d.Vet(&Parcel{Base: base, State: &work.State{Work: files}}); codeOf(err) != want {
			t.Errorf("%v: got %v", files, err)
		}
	}
}

// packOf builds a pack of copies of one object, whose header claims a size.
func packOf(copies int, kind byte, size uint64, content []byte) []byte {
	object := bytes.NewBuffer(binary.AppendUvarint([]byte{0x80 | kind<<4 | byte(size&15)}, size>>4))
	if kind == refDelta {
		object.Write(make([]byte, 20))
	}
	z := zlib.NewWriter(object)
	must(z.Write(content))
	must(0, z.Close())
	pack := binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(copies))
	return append(append(pack, bytes.Repeat(object.Bytes(), copies)...), make([]byte, 20)...)
}

func TestBombsAreRefusedUnread(t *testing.T) {
	delta := func(copies int, result uint64) []byte {
		sizes := binary.AppendUvarint([]byte{1}, result)
		return packOf(copies, refDelta, uint64(len(sizes)), sizes)
	}
	for name, c := range map[string]struct {
		pack []byte
		code string
	}{
		"sound":            {packOf(3, 3, 5, []byte("hello")), "<nil>"},
		"a huge object":    {packOf(1, 3, 1<<62, nil), TooLarge},
		"a size that lies": {packOf(1, 3, 5, make([]byte, 1<<20)), Damaged},
		"a huge delta":     {delta(1, maxObjectBytes+1), TooLarge},
		"many large ones":  {delta(9, maxObjectBytes), TooLarge},
		"too many":         {[]byte("PACK\x00\x00\x00\x02\xff\xff\xff\xff"), TooLarge},
	} {
		if err := checkPack(bytes.NewReader(c.pack), git.SHA1); codeOf(err) != c.code {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestGitHoldsNoObjectPastTheLimit(t *testing.T) {
	d := dockAt(t, testenv.Repo(t))
	cmd := wary(d.git(nil, "index-pack", "--stdin"))
	cmd.Stdin = bytes.NewReader(packOf(1, 3, 1<<30, nil))
	if err := new(Remote).failed(cmd.Run(t.Context())); codeOf(err) != TooLarge {
		t.Errorf("got %v", err)
	}
}

func TestAnOversizedFileIsRefusedUnread(t *testing.T) {
	f := must(os.Create(filepath.Join(t.TempDir(), "sparse")))
	defer f.Close()
	must(f.WriteString(header{offer: Offer{testID, strings.Repeat("1", 40)}}.String()))
	must(0, f.Truncate(maxBundleBytes+1))
	if _, _, err := inspect(f); codeOf(err) != TooLarge {
		t.Errorf("got %v", err)
	}
}

func TestOnlyDeadDocksAreSwept(t *testing.T) {
	repo := testenv.Repo(t)
	t.Setenv("TMPDIR", t.TempDir())
	live, dead := dockAt(t, repo), dockAt(t, repo)
	dead.unlock()
	for _, d := range []*Dock{live, dead} {
		must(0, os.Chtimes(d.dir, time.Time{}, time.Now().Add(-time.Hour)))
	}
	dockAt(t, repo)
	must(os.Stat(live.dir))
	if _, err := os.Stat(dead.dir); err == nil {
		t.Error("the dead one is left")
	}
}

func TestURLsLoseTheirCredentials(t *testing.T) {
	for url, want := range map[string]string{
		"https://me:" + "p@ss@example.invalid/a@b.git": "https://example.invalid/a@b.git",
		"git@example.invalid:a.git":                    "git@example.invalid:a.git",
	} {
		if got := (&Remote{url: url}).URL(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzBundle(f *testing.F) {
	f.Add(must(os.ReadFile("../../../testdata/release-1/travel/v1.bundle")))
	f.Add([]byte(header{git.SHA256, []string{strings.Repeat("1", 64)}, Offer{testID + " ~.lock", strings.Repeat("2", 64)}}.String()))
	f.Fuzz(func(t *testing.T, data []byte) {
		h, length, err := parseHeader(bytes.NewReader(data))
		if err != nil {
			return
		}
		if again, _, err := parseHeader(strings.NewReader(h.String())); err != nil || again.String() != h.String() {
			t.Fatalf("%q reads back as %q, %v", h, again, err)
		}
		if pack := data[length:]; checkPack(bytes.NewReader(pack), h.format) == nil && checkPack(io.LimitReader(bytes.NewReader(pack), 31), h.format) == nil {
			t.Fatal("a pack without its checksum passes")
		}
	})
}

func FuzzManifest(f *testing.F) {
	f.Add([]byte(`{"handoff_bundle":1,"id":"` + testID + `","ancestors":["260309-1600-a b"],"folder":"apps/web"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := parseManifest(data)
		if err != nil {
			return
		}
		if id, ok := idOf(Ref(m.ID)); !ok || id != m.ID || !filepath.IsLocal("./"+string(m.Folder)) {
			t.Fatalf("accepted %+v", m)
		}
	})
}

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
		for _, e := range parseEdits(out) {
			if e.after == "" {
				t.Fatalf("%+v has no blob", e)
			}
		}
	})
}
