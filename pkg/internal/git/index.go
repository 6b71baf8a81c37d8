package git

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// This file reads git's index, as gitformat-index(5) gives it, for both engines.
// go-git's decoder drops the flag assume-unchanged, and running `git ls-files` for
// the flags would take pickup past its target in BenchmarkAgainstGitStatus.

// errIndirectIndex means that the index does not list every path itself.
var errIndirectIndex = errors.New("its index is split or sparse")

var errDamagedIndex = errors.New("its index is damaged")

// The places of an entry's fields, which are big-endian. The object's id starts at
// entryID, and the flags follow that.
const (
	entryChanged  = 0
	entryModified = 8
	entryMode     = 24
	entrySize     = 36
	entryID       = 40
)

// The bits of an entry's flags, and of its extended flags.
const (
	flagAssumeUnchanged = 0x8000
	flagExtended        = 0x4000
	flagStage           = 0x3000
	flagSkipWorktree    = 0x4000
	flagIntentToAdd     = 0x2000
)

// indexEntry is one path of the index, from the repository's top.
type indexEntry struct {
	path string
	mode Mode
	// rawID holds the bytes of the object's id.
	rawID string
	// size is the low 32 bits of the file's size. Git sets it to zero when it has not
	// looked at the file, or wants to look again. The times are in nanoseconds.
	size              uint32
	changed, modified int64

	unmerged, intentToAdd         bool
	assumeUnchanged, skipWorktree bool
}

func (e indexEntry) object() Object {
	return Object{Mode: e.mode, ID: hex.EncodeToString([]byte(e.rawID))}
}

// overlooked reports whether git is told not to look at the file.
func (e indexEntry) overlooked() bool { return e.assumeUnchanged || e.skipWorktree }

// readIndex returns the wanted entries, in git's order. A conflict has one for each side.
func (r *Repo) readIndex(format Format, wanted func(indexEntry) bool) ([]indexEntry, error) {
	data, err := readText(filepath.Join(r.GitDir, "index"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	parser := indexParser{rest: data, idBytes: hex.DecodedLen(int(format))}
	return parser.parse(wanted)
}

// readText reads a file into a string, which the entries can then share.
func readText(name string) (string, error) {
	f, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()

	var text strings.Builder
	if info, err := f.Stat(); err == nil {
		text.Grow(int(info.Size()))
	}
	_, err = io.Copy(&text, f)
	return text.String(), err
}

// indexParser is one pass over an index.
type indexParser struct {
	rest    string
	idBytes int
	version uint32
	// previousPath is what the next path is abbreviated against in version 4.
	previousPath string
}

func (p *indexParser) parse(wanted func(indexEntry) bool) (entries []indexEntry, err error) {
	const (
		headerBytes = 12
		folderMode  = 0o040000
	)

	header, ok := p.take(headerBytes)
	if !ok || header[:4] != "DIRC" {
		return nil, errDamagedIndex
	}
	p.version = uint32At(header, 4)
	if p.version < 2 || p.version > 4 {
		return nil, errDamagedIndex
	}

	for range uint32At(header, 8) {
		entry, ok := p.entry()
		if !ok {
			return nil, errDamagedIndex
		}
		if entry.mode == folderMode {
			return nil, errIndirectIndex
		}
		if wanted(entry) {
			entries = append(entries, entry)
		}
	}
	return entries, p.checkExtensions()
}

func (p *indexParser) entry() (entry indexEntry, ok bool) {
	const flagBytes = 2

	before := len(p.rest)
	flagsAt := entryID + p.idBytes
	fixed, ok := p.take(flagsAt + flagBytes)
	if !ok {
		return entry, false
	}
	flags := uint16At(fixed, flagsAt)
	entry = indexEntry{
		mode:            Mode(uint32At(fixed, entryMode)),
		rawID:           fixed[entryID:flagsAt],
		size:            uint32At(fixed, entrySize),
		changed:         timeAt(fixed, entryChanged),
		modified:        timeAt(fixed, entryModified),
		unmerged:        flags&flagStage != 0,
		assumeUnchanged: flags&flagAssumeUnchanged != 0,
	}

	if flags&flagExtended != 0 {
		extended, ok := p.take(flagBytes)
		if !ok {
			return entry, false
		}
		entry.skipWorktree = uint16At(extended, 0)&flagSkipWorktree != 0
		entry.intentToAdd = uint16At(extended, 0)&flagIntentToAdd != 0
	}

	if p.version == 4 {
		entry.path, ok = p.abbreviatedPath()
	} else {
		entry.path, ok = p.paddedPath(before)
	}
	return entry, ok
}

// paddedPath reads a path whose padding brings the entry to a multiple of eight bytes.
// before is how many bytes were left at the entry's start.
func (p *indexParser) paddedPath(before int) (path string, ok bool) {
	const alignment = 8

	path, p.rest, ok = strings.Cut(p.rest, "\x00")
	if !ok {
		return "", false
	}
	length := before - len(p.rest)
	_, ok = p.take((alignment - length%alignment) % alignment)
	return path, ok
}

// abbreviatedPath reads how many bytes to drop from the previous path, and what to add.
func (p *indexParser) abbreviatedPath() (path string, ok bool) {
	const (
		continues = 0x80
		valueBits = 7
	)

	drop := -1
	for more := true; more; {
		digit, ok := p.take(1)
		if !ok || drop > len(p.previousPath) {
			return "", false
		}
		drop = (drop+1)<<valueBits | int(digit[0]&^continues)
		more = digit[0]&continues != 0
	}

	var suffix string
	suffix, p.rest, ok = strings.Cut(p.rest, "\x00")
	if !ok || drop > len(p.previousPath) {
		return "", false
	}
	p.previousPath = p.previousPath[:len(p.previousPath)-drop] + suffix
	return p.previousPath, true
}

// checkExtensions refuses one that a reader must understand, which its lower-case name shows.
func (p *indexParser) checkExtensions() error {
	const headerBytes = 8

	for len(p.rest) > p.idBytes {
		header, _ := p.take(headerBytes)
		if _, ok := p.take(int(uint32At(header, 4))); !ok {
			return errDamagedIndex
		}
		if header[0] < 'A' || header[0] > 'Z' {
			return errIndirectIndex
		}
	}
	if len(p.rest) != p.idBytes { // which is the checksum
		return errDamagedIndex
	}
	return nil
}

func (p *indexParser) take(n int) (taken string, ok bool) {
	if n < 0 || n > len(p.rest) {
		return "", false
	}
	taken = p.rest[:n]
	p.rest = p.rest[n:]
	return taken, true
}

func uint16At(data string, at int) uint16 { return binary.BigEndian.Uint16([]byte(data[at : at+2])) }

func uint32At(data string, at int) uint32 { return binary.BigEndian.Uint32([]byte(data[at : at+4])) }

// timeAt reads seconds and nanoseconds as one number of nanoseconds.
func timeAt(data string, at int) int64 {
	return int64(uint32At(data, at))*1e9 + int64(uint32At(data, at+4))
}

// trackedPaths returns the entries' paths that lie in the workspace, each once.
func (r *Repo) trackedPaths(entries []indexEntry) []string {
	paths := make([]string, 0, len(entries))
	for _, entry := range entries {
		path, inside := strings.CutPrefix(entry.path, r.Prefix)
		if inside && (len(paths) == 0 || paths[len(paths)-1] != path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func everyEntry(indexEntry) bool { return true }
