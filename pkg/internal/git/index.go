package git

import (
	"encoding/hex"
	"errors"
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

func everyEntry(indexEntry) bool { return true }

// readIndex returns the wanted entries, in git's order. A conflict has one for each side.
func (r *Repo) readIndex(format Format, wanted func(indexEntry) bool) ([]indexEntry, error) {
	data, err := os.ReadFile(filepath.Join(r.GitDir, "index"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	parser := indexParser{rest: string(data), idBytes: hex.DecodedLen(int(format))}
	return parser.parse(wanted)
}

// indexParser is one pass over an index. The entries share its text.
type indexParser struct {
	rest    string
	idBytes int
	version int64
	// path is that of the last entry, against which version 4 abbreviates the next.
	path string
	// isDamaged says that something could not be read. What is read from then on has no meaning.
	isDamaged bool
}

func (p *indexParser) parse(wanted func(indexEntry) bool) (entries []indexEntry, err error) {
	const folderMode = 0o040000

	signature := p.take(4)
	p.version = p.number(4)
	if signature != "DIRC" || p.version < 2 || p.version > 4 {
		return nil, errDamagedIndex
	}
	for range p.number(4) {
		switch entry := p.entry(); {
		case p.isDamaged:
			return nil, errDamagedIndex
		case entry.mode == folderMode:
			return nil, errIndirectIndex
		case wanted(entry):
			entries = append(entries, entry)
		}
	}

	// Extensions follow, and then the checksum. A name in lower case is of one that a reader must understand.
	for len(p.rest) > p.idBytes && !p.isDamaged {
		name := p.take(4)
		p.take(int(p.number(4)))
		if !p.isDamaged && (name[0] < 'A' || name[0] > 'Z') {
			return nil, errIndirectIndex
		}
	}
	if p.isDamaged || len(p.rest) != p.idBytes {
		return nil, errDamagedIndex
	}
	return entries, nil
}

func (p *indexParser) entry() (entry indexEntry) {
	const alignment = 8

	start := len(p.rest)
	entry.changed = p.time()
	entry.modified = p.time()
	p.take(8) // the device and the inode
	entry.mode = Mode(p.number(4))
	p.take(8) // the owner and the group
	entry.size = uint32(p.number(4))
	entry.rawID = p.take(p.idBytes)

	flags := p.number(2)
	entry.unmerged = flags&flagStage != 0
	entry.assumeUnchanged = flags&flagAssumeUnchanged != 0
	if flags&flagExtended != 0 {
		flags = p.number(2)
		entry.skipWorktree = flags&flagSkipWorktree != 0
		entry.intentToAdd = flags&flagIntentToAdd != 0
	}

	if p.version == 4 {
		p.path = p.sharedStart() + p.text()
	} else {
		p.path = p.text()
		length := start - len(p.rest)
		p.take((alignment - length%alignment) % alignment)
	}
	entry.path = p.path
	return entry
}

// sharedStart reads how many bytes to drop from the last entry's path, and returns what is left of that.
func (p *indexParser) sharedStart() string {
	const (
		continues = 0x80
		valueBits = 7
	)

	drop := -1
	for digit := continues; digit&continues != 0; {
		digit = int(p.number(1))
		drop = (drop+1)<<valueBits | digit&^continues
		if drop > len(p.path) {
			p.isDamaged = true
			return ""
		}
	}
	return p.path[:len(p.path)-drop]
}

// text reads up to a zero byte, and passes that over.
func (p *indexParser) text() string {
	text := p.take(strings.IndexByte(p.rest, 0))
	p.take(1)
	return text
}

// time reads seconds and nanoseconds, and returns them as nanoseconds.
func (p *indexParser) time() int64 { return p.number(4)*1e9 + p.number(4) }

// number reads a big-endian number of some bytes.
func (p *indexParser) number(size int) (number int64) {
	for _, b := range []byte(p.take(size)) {
		number = number<<8 | int64(b)
	}
	return number
}

func (p *indexParser) take(size int) string {
	if size < 0 || size > len(p.rest) {
		p.isDamaged = true
		return ""
	}
	taken := p.rest[:size]
	p.rest = p.rest[size:]
	return taken
}
