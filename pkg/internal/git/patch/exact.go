package patch

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
)

// maxShownDeletion is the size of the largest file whose lines are shown when it is deleted.
const maxShownDeletion = 8 << 10

// Exact is the change to one file as `git apply` takes it. Its secrets are not replaced.
type Exact struct {
	// Text is valid UTF-8, and has no control characters but tabs and line ends.
	Text string
	// IsBinary says that Text holds all the new content in git's encoding, and nothing of the old.
	IsBinary bool
	lines    []line
}

// MakeExact compares two versions that a repository of this format would store. Text is empty if they are equal.
func MakeExact(path string, then, now Side, format git.Format) Exact {
	// Git changes the type of a file by deleting it and adding another.
	if !then.isAbsent() && !now.isAbsent() && (then.Mode == git.Symlink) != (now.Mode == git.Symlink) {
		deletion := makeExact(path, then, Side{}, format, true)
		addition := MakeExact(path, Side{}, now, format)
		addition.Text = deletion.Text + addition.Text
		return addition
	}
	isLongDeletion := now.isAbsent() && len(then.Data) > maxShownDeletion
	return makeExact(path, then, now, format, isLongDeletion || !isPlainText(then.Data) || !isPlainText(now.Data))
}

func makeExact(path string, then, now Side, format git.Format, asBinary bool) (e Exact) {
	sameData := bytes.Equal(then.Data, now.Data)
	if sameData && then.Mode == now.Mode {
		return e
	}

	var out strings.Builder
	from, to := writeHeader(&out, path, then, now)
	switch {
	case sameData:
	case asBinary:
		e.IsBinary = true
		fmt.Fprintf(&out, "index %s..%s\n", then.id(format), now.id(format))
		writeBinary(&out, now.Data)
	default:
		diff, lines := compare(from, to, string(then.Data), string(now.Data))
		e.lines = lines
		out.WriteString(diff.String())
	}
	e.Text = out.String()
	return e
}

// ShowsOld reports whether the text holds any of the old version's lines from first to last, counted from 1.
func (e Exact) ShowsOld(first, last int) bool {
	isAmong := func(l line) bool { return l.Kind != udiff.Insert && first <= l.oldNumber && l.oldNumber <= last }
	return slices.ContainsFunc(e.lines, isAmong)
}

// ShowsNew is [Exact.ShowsOld] for the new version.
func (e Exact) ShowsNew(first, last int) bool {
	isAmong := func(l line) bool { return l.Kind != udiff.Delete && first <= l.newNumber && l.newNumber <= last }
	return e.IsBinary || slices.ContainsFunc(e.lines, isAmong)
}

// isPlainText reports whether content can stand in a text that is pasted, or shown on a terminal.
func isPlainText(data []byte) bool {
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	return utf8.ValidString(text) && message.Plain(text) == text
}

func (s Side) id(format git.Format) string {
	id := format.BlobID(s.Data)
	if s.isAbsent() {
		return strings.Repeat("0", len(id))
	}
	return id
}

// writeBinary writes content as a literal of git's binary patches: compressed, and in lines of base 85
// that each start with a letter for their length. Writing to memory cannot fail.
func writeBinary(out *strings.Builder, data []byte) {
	const lengthLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	const digits = "0123456789" + lengthLetters + "!#$%&()*+-;<=>?@^_`{|}~" // as in RFC 1924

	var compressed bytes.Buffer
	z := zlib.NewWriter(&compressed)
	_, _ = z.Write(data)
	_ = z.Close()

	fmt.Fprintf(out, "GIT binary patch\nliteral %d\n", len(data))
	for chunk := range slices.Chunk(compressed.Bytes(), len(lengthLetters)) {
		out.WriteByte(lengthLetters[len(chunk)-1])
		for group := range slices.Chunk(chunk, 4) {
			var padded [4]byte
			copy(padded[:], group)
			number := binary.BigEndian.Uint32(padded[:])
			for place := uint32(85 * 85 * 85 * 85); place > 0; place /= 85 {
				out.WriteByte(digits[number/place%85])
			}
		}
		out.WriteByte('\n')
	}
	out.WriteByte('\n')
}
