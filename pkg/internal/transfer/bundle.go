package transfer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

const mebibyte = 1 << 20

// The limits of a bundle.
const (
	maxBundleBytes   = 1024 * mebibyte
	maxHeaderBytes   = 1 * mebibyte
	maxObjectBytes   = 256 * mebibyte
	maxUnpackedBytes = 2048 * mebibyte
	maxObjects       = 2_000_000
)

// The fixed lines of a bundle's header, as gitformat-bundle(5) gives them.
const (
	signatureV2      = "# v2 git bundle\n"
	signatureV3      = "# v3 git bundle\n"
	capabilitySHA1   = "@object-format=sha1"
	capabilitySHA256 = "@object-format=sha256"
)

// bundleFile is where, in the temporary folder, a bundle waits to leave.
const bundleFile = "payload.bundle"

// isBundle reports whether a file starts like a bundle, also one whose line ends a copy as text has changed.
func isBundle(start []byte) bool {
	startsWith := func(signature string) bool { return strings.HasPrefix(string(start), strings.TrimSpace(signature)) }
	return startsWith(signatureV2) || startsWith(signatureV3)
}

// bundleHeader is the text that a git bundle starts with. A pack follows it.
type bundleHeader struct {
	format git.Format
	// prerequisites are the commits that the receiver must have.
	prerequisites []string
	// offer is the bundle's only ref.
	offer Offer
}

// String returns the header as it stands in a bundle, with the blank line that ends it.
func (h bundleHeader) String() string {
	text := signatureV2
	if h.format == git.SHA256 {
		text = signatureV3 + capabilitySHA256 + "\n"
	}
	for _, id := range h.prerequisites {
		text += "-" + id + " \n"
	}
	return text + h.offer.commit + " " + refOf(h.offer.ID) + "\n\n"
}

// parseBundleHeader reads the header of a bundle that holds exactly one handoff.
// It also returns the header's length, which is where the pack starts.
func parseBundleHeader(file io.Reader) (bundleHeader, int64, error) {
	r := bufio.NewReader(io.LimitReader(file, maxHeaderBytes))
	signature, _ := r.ReadString('\n')
	if signature != signatureV2 && signature != signatureV3 {
		return bundleHeader{}, 0, message.Refused(codes.BundleForeign, "it is not a git bundle").
			WithRemedy("give the file that `handoff send --output` wrote, copied as binary")
	}

	header := bundleHeader{format: git.SHA1}
	length := int64(len(signature))
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			return bundleHeader{}, 0, damaged("the file is cut short")
		}
		length += int64(len(line))

		if line == "\n" && header.offer.ID != "" {
			return header, length, nil
		}
		if !header.addLine(strings.TrimSuffix(line, "\n")) {
			return bundleHeader{}, 0, notAHandoff()
		}
	}
}

// addLine takes in a capability, a prerequisite or a ref. It reports false for a
// line that a handoff's bundle cannot have at this point.
func (h *bundleHeader) addLine(line string) bool {
	first, rest, _ := strings.Cut(line, " ")
	hadOffer := h.offer.ID != ""
	switch {
	case first == capabilitySHA1:
		return true
	case first == capabilitySHA256:
		// It comes too late if an id has already been read as SHA-1.
		h.format = git.SHA256
		return !hadOffer && len(h.prerequisites) == 0
	case strings.HasPrefix(first, "-"):
		h.prerequisites = append(h.prerequisites, first[1:])
		return h.format.IsID(first[1:])
	}

	id, isHandoff := idOfRef(rest)
	h.offer = Offer{ID: id, commit: first}
	return isHandoff && !hadOffer && h.format.IsID(first)
}

// bundleReader is a bundle in a file or in memory.
type bundleReader interface {
	io.ReaderAt
	io.Seeker
}

// checkBundle checks a bundle's form and limits without keeping any of its
// content. It returns the header, and a reader of the pack.
func checkBundle(bundle bundleReader) (header bundleHeader, pack *io.SectionReader, err error) {
	size, err := bundle.Seek(0, io.SeekEnd)
	if err != nil {
		return header, nil, err
	}
	header, start, err := parseBundleHeader(io.NewSectionReader(bundle, 0, size))
	if err != nil {
		return header, nil, err
	}
	if size > maxBundleBytes {
		return header, nil, tooLarge("the bundle", maxBundleBytes)
	}
	pack = io.NewSectionReader(bundle, start, size-start)
	return header, pack, checkPack(pack, header.format)
}

// buildBundle writes bundleFile: the offer's commit with its history, down to the prerequisites.
// It returns the size in bytes, and refuses a bundle that a receiver would refuse.
func (s *scratchRepo) buildBundle(ctx context.Context, offer Offer, prerequisites []string) (int64, error) {
	header := bundleHeader{format: s.format, prerequisites: prerequisites, offer: offer}.String()
	if err := s.writePack(ctx, bundleFile, header, commitRange(prerequisites, offer.commit), "--revs"); err != nil {
		return 0, err
	}

	file, err := os.Open(s.path(bundleFile))
	if err != nil {
		return 0, err
	}
	defer file.Close()

	_, pack, err := checkBundle(file)
	if err != nil {
		return 0, err
	}
	return int64(len(header)) + pack.Size(), nil
}

// importBundle checks a bundle, brings its objects into the scratch repository, and returns what it offers.
func (s *scratchRepo) importBundle(ctx context.Context, bundle bundleReader) (Offer, error) {
	header, pack, err := checkBundle(bundle)
	if err != nil {
		return Offer{}, err
	}
	if header.format != s.format {
		const cause = "it comes from a repository with another object format (SHA-1 or SHA-256)"
		return Offer{}, message.Refused(codes.BundleForeign, cause).
			WithRemedy("receive it in a clone of that repository")
	}
	if err := s.checkPrerequisites(ctx, header.prerequisites...); err != nil {
		return Offer{}, err
	}

	cmd := withObjectLimit(s.command("index-pack", "--stdin", "--fix-thin"))
	cmd.Stdin = pack
	if s.progress != nil {
		cmd.Args = append(cmd.Args, "-v")
		cmd.Stderr = s.progress
	}
	if err = cmd.Run(ctx); isGitExit(err) {
		return Offer{}, message.Refused(codes.BundleDamaged, "git cannot unpack it:\n  %s", gitMessage(err)).
			WithRemedy("Check the free space in %s, or have it sent again.", os.TempDir())
	}
	return header.offer, err
}

// checkPack reads a pack in constant memory, and refuses one that is cut short or
// would unpack past the limits. Git checks the rest.
func checkPack(pack *io.SectionReader, format git.Format) error {
	// The pack ends in a checksum, which only has to be there. Git verifies it.
	idBytes := int64(hex.DecodedLen(int(format)))
	objects := io.NewSectionReader(pack, 0, max(pack.Size()-idBytes, 0))
	checker := &packChecker{pack: packfile.NewScanner(objects), idBytes: idBytes}

	switch err := checker.checkAll(); {
	case err == nil, errors.Is(err, codes.TooLarge):
		return err
	case errors.Is(err, packfile.ErrLengthOverflow):
		return tooLarge("a file in the bundle", maxObjectBytes)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, packfile.ErrEmptyPackfile):
		return damaged("the file is cut short")
	default:
		return damaged("its content cannot be read (%v)", err)
	}
}

// packChecker is one pass over a pack.
type packChecker struct {
	pack *packfile.Scanner
	// idBytes is the length of an object's id.
	idBytes int64
	// unpackedBytes is the size of all the objects so far.
	unpackedBytes uint64
}

func (c *packChecker) checkAll() error {
	_, objects, err := c.pack.Header()
	if objects > maxObjects {
		return message.Refused(codes.TooLarge, "the bundle has more than %d objects", maxObjects).
			WithRemedy("a long history goes by `git push`, before the handoff is sent")
	}
	for ; objects > 0 && err == nil; objects-- {
		err = c.checkObject()
	}
	return err
}

// checkObject reads past the next object. It checks the stated size against the limits
// before it decompresses anything, and the scanner fails on content past that size.
func (c *packChecker) checkObject() error {
	header, err := c.pack.NextObjectHeader()
	if err != nil {
		return err
	}
	if err := c.countSize(uint64(header.Length)); err != nil {
		return err
	}
	// The scanner knows only SHA-1, and so stops within a longer id of a delta's base. Seeking here cannot fail.
	if unread := c.idBytes - int64(len(header.Reference)); header.Type == plumbing.REFDeltaObject && unread > 0 {
		at, _ := c.pack.SeekFromStart(0)
		_, _ = c.pack.SeekFromStart(at + unread)
	}

	content, err := c.pack.ReadObject()
	if err != nil {
		return err
	}
	defer content.Close()

	if header.Type.IsDelta() {
		// A delta starts with the size of its base and the size of the object that it yields.
		sizes := bufio.NewReaderSize(content, 2*binary.MaxVarintLen64)
		_, baseErr := binary.ReadUvarint(sizes)
		resultSize, err := binary.ReadUvarint(sizes)
		if err := cmp.Or(baseErr, err, c.countSize(resultSize)); err != nil {
			return err
		}
	}
	_, err = io.Copy(io.Discard, content)
	return err
}

// countSize adds an object's size to the total, and fails if either is past its limit.
func (c *packChecker) countSize(size uint64) error {
	if size > maxObjectBytes {
		return tooLarge("a file in the bundle", maxObjectBytes)
	}

	c.unpackedBytes += size
	if c.unpackedBytes > maxUnpackedBytes {
		return tooLarge("the unpacked bundle", maxUnpackedBytes)
	}
	return nil
}
