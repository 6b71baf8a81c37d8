package transfer

import (
	"bufio"
	"io"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// The fixed lines of a bundle's header, as gitformat-bundle(5) gives them.
const (
	signatureV2      = "# v2 git bundle\n"
	signatureV3      = "# v3 git bundle\n"
	capabilitySHA1   = "@object-format=sha1"
	capabilitySHA256 = "@object-format=sha256"
)

const maxHeaderBytes = 1 * mebibyte

// bundleHeader is the text that a git bundle starts with. A pack follows it.
type bundleHeader struct {
	format git.Format
	// prerequisites are the commits that the receiver must have.
	prerequisites []string
	// offer is the bundle's only ref.
	offer remoteOffer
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
	return text + h.offer.Commit + " " + refOf(h.offer.ID) + "\n\n"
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

		if line == "\n" && header.hasOffer() {
			return header, length, nil
		}
		if !header.addLine(strings.TrimSuffix(line, "\n")) {
			return bundleHeader{}, 0, notAHandoff()
		}
	}
}

func (h bundleHeader) hasOffer() bool { return h.offer.ID != "" }

// addLine takes in a capability, a prerequisite or a ref. It reports false for a
// line that a handoff's bundle cannot have at this point.
func (h *bundleHeader) addLine(line string) bool {
	first, rest, _ := strings.Cut(line, " ")
	if first == capabilitySHA1 {
		return true
	}
	if first == capabilitySHA256 {
		// It comes too late if an id has already been read as SHA-1.
		h.format = git.SHA256
		return !h.hasOffer() && len(h.prerequisites) == 0
	}

	if commit, ok := strings.CutPrefix(first, "-"); ok {
		h.prerequisites = append(h.prerequisites, commit)
		return h.format.IsID(commit)
	}

	id, isHandoff := idOfRef(rest)
	if !isHandoff || h.hasOffer() || !h.format.IsID(first) {
		return false
	}
	h.offer = remoteOffer{ID: id, Commit: first}
	return true
}
