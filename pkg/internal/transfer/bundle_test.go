package transfer

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol/codes"
)

// The parts of a pack, as gitformat-pack(5) gives them.
const (
	// An object's first byte has a bit that says whether the size goes on, the kind, and the size's lowest bits.
	sizeContinues = 0b1000_0000
	lowSizeMask   = 0b0000_1111
	lowSizeBits   = 4

	blobKind  = 3
	refDelta  = 7
	sha1Bytes = 20
	// emptyPackBytes is the length of a pack's header and its checksum.
	emptyPackBytes = 12 + sha1Bytes
)

// packObject returns an object as it stands in a pack. The size that it states need not be the content's.
func packObject(kind byte, statedSize uint64, content []byte) []byte {
	firstByte := sizeContinues | kind<<lowSizeBits | byte(statedSize&lowSizeMask)
	object := bytes.NewBuffer(binary.AppendUvarint([]byte{firstByte}, statedSize>>lowSizeBits))
	if kind == refDelta {
		object.Write(make([]byte, sha1Bytes))
	}

	z := zlib.NewWriter(object)
	must(z.Write(content))
	mustDo(z.Close())
	return object.Bytes()
}

// deltaObject returns a small delta that claims to yield resultSize bytes.
func deltaObject(resultSize uint64) []byte {
	const baseSize = 1
	sizes := binary.AppendUvarint([]byte{baseSize}, resultSize)
	return packObject(refDelta, uint64(len(sizes)), sizes)
}

func packHeader(objects uint32) []byte {
	return binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), objects)
}

// packOf returns a pack of copies of one object. Its checksum is all zeros.
func packOf(copies int, object []byte) []byte {
	return slices.Concat(packHeader(uint32(copies)), bytes.Repeat(object, copies), make([]byte, sha1Bytes))
}

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// TestEachFormOfPackPassesOnlyIfItIsWhole has git write both kinds of delta in both object formats.
func TestEachFormOfPackPassesOnlyIfItIsWhole(t *testing.T) {
	for name, format := range map[string]git.Format{"sha1": git.SHA1, "sha256": git.SHA256} {
		dir := testenv.Dir(t)
		testenv.Git(t, dir, "init", "-q", "--object-format="+name)
		for _, end := range []string{"one", "two", "three"} {
			testenv.Write(t, dir, "a.txt", strings.Repeat("a line\n", 200)+end)
			testenv.Git(t, dir, "add", ".")
			testenv.Git(t, dir, "commit", "-q", "-m", end)
		}

		for _, deltas := range []string{"--delta-base-offset", "--no-delta-base-offset"} {
			cmd := git.Command{Dir: dir, Args: []string{"pack-objects", "--all", "--stdout", "--quiet", deltas}}
			pack := []byte(must(cmd.Output(t.Context())))
			expectCode(t, checkPack(sectionOf(pack), format), "")
			for length := range pack {
				expectCode(t, checkPack(sectionOf(pack[:length]), format), codes.BundleDamaged)
			}
		}
	}
}

func TestBombsAreRefusedUnread(t *testing.T) {
	checksum := make([]byte, sha1Bytes)
	cases := map[string]struct {
		pack []byte
		code codes.Code
	}{
		"sound":            {pack: packOf(3, packObject(blobKind, 5, []byte("hello")))},
		"a huge object":    {pack: packOf(1, packObject(blobKind, 1<<62, nil)), code: codes.TooLarge},
		"a size that lies": {pack: packOf(1, packObject(blobKind, 5, make([]byte, 1<<20))), code: codes.BundleDamaged},
		"a huge delta":     {pack: packOf(1, deltaObject(maxObjectBytes+1)), code: codes.TooLarge},
		"many large ones":  {pack: packOf(9, deltaObject(maxObjectBytes)), code: codes.TooLarge},
		"too many":         {pack: append(packHeader(math.MaxUint32), checksum...), code: codes.TooLarge},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			expectCode(t, checkPack(sectionOf(c.pack), git.SHA1), c.code)
		})
	}
}

func TestGitHoldsNoObjectPastTheLimit(t *testing.T) {
	s := scratchOver(t, testenv.Repo(t))
	cmd := withObjectLimit(s.command("index-pack", "--stdin"))
	cmd.Stdin = bytes.NewReader(packOf(1, packObject(blobKind, 1<<30, nil)))

	gitErr := cmd.Run(t.Context())
	expectCode(t, new(gitRemote).readError(gitErr), codes.TooLarge)
}

func TestAnOversizedFileIsRefusedUnread(t *testing.T) {
	file := must(os.Create(filepath.Join(t.TempDir(), "sparse")))
	defer file.Close()
	header := bundleHeader{offer: Offer{ID: testID, commit: strings.Repeat("1", 40)}}
	must(file.WriteString(header.String()))
	mustDo(file.Truncate(maxBundleBytes + 1))

	_, _, err := checkBundle(file)
	expectCode(t, err, codes.TooLarge)
}

func FuzzBundle(f *testing.F) {
	f.Add(must(os.ReadFile("../../../testdata/release-1/travel/v1.bundle")))
	f.Add([]byte(bundleHeader{
		format:        git.SHA256,
		prerequisites: []string{strings.Repeat("1", 64)},
		offer:         Offer{ID: testID + " ~.lock", commit: strings.Repeat("2", 64)},
	}.String()))

	f.Fuzz(func(t *testing.T, data []byte) {
		header, length, err := parseBundleHeader(bytes.NewReader(data))
		if err != nil {
			return
		}

		again, _, err := parseBundleHeader(strings.NewReader(header.String()))
		if err != nil || again.String() != header.String() {
			t.Fatalf("%q reads back as %q, %v", header, again, err)
		}

		pack := data[length:]
		if checkPack(sectionOf(pack), header.format) != nil {
			return
		}
		cutShort := sectionOf(pack[:emptyPackBytes-1])
		if checkPack(cutShort, header.format) == nil {
			t.Fatal("a pack without its checksum passes")
		}
	})
}
