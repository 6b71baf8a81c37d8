package transfer

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// The first byte of an object in a pack, as gitformat-pack(5) gives it. From the
// top, it has one bit that says whether the size goes on in further bytes, three
// bits for the object's kind, and the lowest four bits of the size.
const (
	sizeContinues = 0b1000_0000
	kindMask      = 0b0111_0000
	lowSizeMask   = 0b0000_1111
	lowSizeBits   = 4
)

// The two kinds of object that are stored as changes to another, their base.
const (
	offsetDelta = 6 // names its base by its place in the pack
	refDelta    = 7 // names its base by its id
)

var errMalformedPack = errors.New("malformed pack")

// checkPack reads a pack in constant memory, and refuses one that is cut short or
// would unpack past the limits. Git checks the rest.
func checkPack(pack io.Reader, format git.Format) error {
	checker := &packChecker{
		pack:    bufio.NewReader(pack),
		content: bufio.NewReader(nil),
		idBytes: hex.DecodedLen(int(format)),
	}
	err := checker.checkAll()

	var refusal *message.Error
	switch {
	case err == nil, errors.As(err, &refusal):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return damaged("the file is cut short")
	default:
		return damaged("its content cannot be read (%v)", err)
	}
}

// packChecker is one pass over a pack.
type packChecker struct {
	// pack is buffered so that zlib does not read past the end of an object.
	pack *bufio.Reader
	// inflater decompresses the current object, and content buffers the result.
	// Both are reused, because a pack may hold millions of objects.
	inflater io.Reader
	content  *bufio.Reader
	// idBytes is the length of an object's id, and of the pack's checksum.
	idBytes int
	// unpackedBytes is the size of all the objects so far.
	unpackedBytes uint64
}

func (c *packChecker) checkAll() error {
	var header struct {
		Signature [4]byte
		Version   uint32
		Objects   uint32
	}
	if err := binary.Read(c.pack, binary.BigEndian, &header); err != nil {
		return err
	}
	if string(header.Signature[:]) != "PACK" {
		return errMalformedPack
	}
	if header.Objects > maxObjects {
		return message.Refused(codes.TooLarge, "the bundle has more than %d objects", maxObjects).
			WithRemedy("a long history goes by `git push`, before the handoff is sent")
	}

	for range header.Objects {
		if err := c.checkObject(); err != nil {
			return err
		}
	}

	// The checksum only has to be there. Git verifies it.
	_, err := c.pack.Discard(c.idBytes)
	return err
}

// checkObject reads past the next object. It checks the stated size against the
// limits before it decompresses anything, and then the content against that size.
func (c *packChecker) checkObject() error {
	kind, size, err := c.readObjectHeader()
	if err != nil {
		return err
	}
	if err := c.skipBaseName(kind); err != nil {
		return err
	}
	if err := c.countSize(size); err != nil {
		return err
	}

	if err := c.startInflating(); err != nil {
		return err
	}
	// One byte more than the stated size is enough to show that there is too much.
	limited := &io.LimitedReader{R: c.inflater, N: int64(size) + 1}
	c.content.Reset(limited)

	if kind == offsetDelta || kind == refDelta {
		if err := c.countDeltaResult(); err != nil {
			return err
		}
	}
	if _, err := c.content.WriteTo(io.Discard); err != nil {
		return err
	}

	hasStatedSize := limited.N == 1
	if !hasStatedSize {
		return errMalformedPack
	}
	return nil
}

// readObjectHeader returns the next object's kind and its size once decompressed.
// A size past maxObjectBytes is only sure to be returned as one that is past it.
func (c *packChecker) readObjectHeader() (kind byte, size uint64, err error) {
	first, err := c.pack.ReadByte()
	if err != nil {
		return 0, 0, err
	}
	kind = (first & kindMask) >> lowSizeBits
	size = uint64(first & lowSizeMask)
	if first&sizeContinues == 0 {
		return kind, size, nil
	}

	highBits, err := binary.ReadUvarint(c.pack)
	if err != nil {
		return 0, 0, err
	}
	highBits = min(highBits, maxObjectBytes) // so that the shift cannot overflow
	return kind, highBits<<lowSizeBits | size, nil
}

// skipBaseName reads past the id or the offset by which a delta names its base.
func (c *packChecker) skipBaseName(kind byte) error {
	switch kind {
	case refDelta:
		_, err := c.pack.Discard(c.idBytes)
		return err
	case offsetDelta:
		// An offset is not a varint, but marks its last byte in the same way.
		_, err := binary.ReadUvarint(c.pack)
		return err
	default:
		return nil
	}
}

// countDeltaResult counts the size of the object that the current delta yields. A
// delta starts with the size of its base and the size of its result.
func (c *packChecker) countDeltaResult() error {
	if _, err := binary.ReadUvarint(c.content); err != nil {
		return err
	}
	resultSize, err := binary.ReadUvarint(c.content)
	if err != nil {
		return err
	}
	return c.countSize(resultSize)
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

// startInflating points the inflater at the zlib stream that comes next in the pack.
func (c *packChecker) startInflating() error {
	if used, ok := c.inflater.(zlib.Resetter); ok {
		return used.Reset(c.pack, nil)
	}

	var err error
	c.inflater, err = zlib.NewReader(c.pack)
	return err
}
