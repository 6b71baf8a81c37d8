package travel

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"

	"github.com/handoff/handoff/pkg/internal/git"
)

// The two kinds of object in a pack that are stored as changes to another.
const (
	offsetDelta = 6
	refDelta    = 7
)

var errMalformed = errors.New("malformed pack")

// checkPack walks a pack in constant memory, and refuses one that is cut short
// or would unpack past the limits. Git checks the rest.
func checkPack(pack io.Reader, format git.Format) error {
	w := &packWalker{r: bufio.NewReaderSize(pack, 64<<10), body: bufio.NewReader(nil), idBytes: int(format) / 2}
	err := w.walk()
	if refusal := new(Error); err == nil || errors.As(err, &refusal) {
		return err
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return damaged("the file is cut short")
	}
	return damaged("its content cannot be read (%v)", err)
}

type packWalker struct {
	r, body  *bufio.Reader
	inflater io.Reader
	idBytes  int
	unpacked uint64
}

func (w *packWalker) walk() error {
	var head struct {
		Magic          [4]byte
		Version, Count uint32
	}
	switch err := binary.Read(w.r, binary.BigEndian, &head); {
	case err != nil:
		return err
	case string(head.Magic[:]) != "PACK":
		return errMalformed
	case head.Count > maxObjects:
		return refuse(TooLarge, "the bundle has more than %d objects; a long history goes by `git push`, before the handoff is sent", maxObjects)
	}
	for range head.Count {
		if err := w.object(); err != nil {
			return err
		}
	}
	_, err := w.r.Discard(w.idBytes) // the checksum
	return err
}

func (w *packWalker) object() error {
	kind, size, err := w.objectHeader()
	if err == nil {
		err = w.admit(size)
	}
	if err == nil {
		err = w.inflate()
	}
	if err != nil {
		return err
	}
	stored := &io.LimitedReader{R: w.inflater, N: int64(size) + 1}
	w.body.Reset(stored)
	if kind == offsetDelta || kind == refDelta { // it starts with the sizes of its base and its result
		if _, err = binary.ReadUvarint(w.body); err == nil {
			size, err = binary.ReadUvarint(w.body)
		}
		if err == nil {
			err = w.admit(size)
		}
	}
	if err == nil {
		_, err = w.body.WriteTo(io.Discard)
	}
	if err == nil && stored.N != 1 {
		return errMalformed
	}
	return err
}

func (w *packWalker) objectHeader() (kind byte, size uint64, err error) {
	first, err := w.r.ReadByte()
	if err == nil && first&0x80 != 0 {
		size, err = binary.ReadUvarint(w.r)
	}
	if kind = first >> 4 & 7; err == nil && kind == refDelta {
		_, err = w.r.Discard(w.idBytes)
	} else if err == nil && kind == offsetDelta {
		_, err = binary.ReadUvarint(w.r) // another encoding, but of the same length
	}
	return kind, min(size, maxObjectBytes)<<4 | uint64(first&15), err
}

func (w *packWalker) admit(size uint64) error {
	if size > maxObjectBytes {
		return tooLarge("a file in the bundle", maxObjectBytes)
	}
	if w.unpacked += size; w.unpacked > maxUnpackedBytes {
		return tooLarge("the unpacked bundle", maxUnpackedBytes)
	}
	return nil
}

func (w *packWalker) inflate() (err error) {
	if used, ok := w.inflater.(zlib.Resetter); ok {
		return used.Reset(w.r, nil)
	}
	w.inflater, err = zlib.NewReader(w.r)
	return err
}
