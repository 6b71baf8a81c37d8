package logs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// Log is one conversation of one client.
type Log struct {
	// Client is the client's canonical name.
	Client string
	// Path is the log's file, or "CLIENT:ID" for a conversation in a database.
	Path string
	// ID and Version are the conversation's id and the client's version, and Dir
	// is the folder that it started in. Each is empty if the log does not tell.
	ID, Version, Dir string
	// Updated is when something last happened in it.
	Updated time.Time
	// Headless says that a program started it, and not a person at the client's interface.
	Headless bool
	// Stop is how it ends. Only [Find] sets it.
	Stop Stop

	// format names the log's format, if that is known. database is the file of one that is in a database.
	format, database string
	// hasBetterCopy says that another file holds the same conversation, and tells more of it.
	hasBetterCopy bool
	// subagent is set if another agent, and not the user, started the conversation.
	// parent is the id of that agent's, where the header has it.
	subagent bool
	parent   string
	// branch is the git branch, where a file beside the log names it.
	branch string
	// base is the start of another log that this one goes on from, if any.
	base logStart
}

func (l Log) findFormat() (format, bool) { return formatOf(cmp.Or(l.format, l.Client)) }

// logStart is the first size bytes of the log with an id.
type logStart struct {
	id   string
	size int64
}

// Skipped counts what could not be read.
type Skipped struct {
	Long   int // lines longer than MaxLine
	Broken int // lines that are torn, or not a JSON object
	Files  int // earlier parts of the conversation, and logs of subagents
	Forked int // records that a second writer added beside the line of talk that is read
}

// ErrTooLarge is the answer to a log that would have to be converted beyond a limit.
var ErrTooLarge = errors.New("it has to be read whole, and is too large for that")

// Read yields the conversation's events in order, with those of its earlier files and
// its subagents, and without those of rewound branches. Its time is linear in the log's
// size, and its memory is one line and a bit for every 16 bytes. progress may be nil.
func (l Log) Read(ctx context.Context, progress func(done, total int64), yield func(Event)) (Skipped, error) {
	var skipped Skipped
	subagents := l.subagents(ctx, math.MaxInt64)
	yieldAll := subagents.interleave(ctx, yield)

	for _, part := range l.parts(ctx, &skipped) {
		if err := part.read(ctx, progress, yieldAll, &skipped); err != nil {
			return skipped, err
		}
	}
	subagents.flush(ctx, yield)
	skipped.Files += subagents.unread
	return skipped, ctx.Err()
}

// part is one file of a conversation, of which size bytes count.
type part struct {
	log  Log
	size int64
}

// parts returns the files of a conversation, oldest first. It counts one that is missing.
func (l Log) parts(ctx context.Context, skipped *Skipped) []part {
	const maxParts = 64

	f, _ := l.findFormat()
	parts := []part{{log: l, size: math.MaxInt64}}
	for f.earlierPart != nil {
		earlier, isNamed := f.earlierPart(ctx, parts[0].log)
		if !isNamed {
			break
		}
		isKnown := func(p part) bool { return p.log.Path == earlier.log.Path }
		if earlier.log.Path == "" || len(parts) == maxParts || slices.ContainsFunc(parts, isKnown) {
			skipped.Files++
			break
		}
		parts = slices.Insert(parts, 0, earlier)
	}
	return parts
}

func (p part) read(ctx context.Context, progress func(done, total int64), yield func(Event), skipped *Skipped) error {
	f, src, err := p.log.open(ctx, maxConvertedBytes)
	if err != nil {
		return err
	}
	defer src.close()
	src.size = min(src.size, p.size)

	if progress != nil {
		meter := progressMeter{size: src.size, passes: 1, report: progress}
		if f.findRewinds != nil {
			meter.passes = 2
		}
		src.onLine = meter.advance
		defer progress(src.size, src.size)
	}

	var rewound rangeSet
	if f.findRewinds != nil {
		skipped.Forked += f.findRewinds(src.backward(ctx), rewound.add)
		if src.err != nil {
			return src.err
		}
	}

	if p.log.branch != "" {
		yield(Event{Kind: Branch, Text: p.log.branch})
	}
	lines := f.scan(ctx, src, 0, rewound, yield)
	skipped.Long += lines.Long
	skipped.Broken += lines.Broken
	return src.err
}

// progressMeter reports how far the passes over a log have come together, as a
// share of the log's size.
type progressMeter struct {
	size, passes int64
	report       func(done, total int64)

	read, reported int64
}

// advance counts more bytes as read, and reports about once a megabyte. It
// never reports the whole size, which tells the listener that reading has ended.
func (m *progressMeter) advance(length int64) {
	const interval = 1 << 20

	m.read += length
	if m.read-m.reported < interval {
		return
	}
	m.reported = m.read
	m.report(min(m.read/m.passes, m.size-1), m.size)
}

// open returns the log's format and its lines. It fails if that takes converting more
// than limit bytes. The caller must close the source.
func (l Log) open(ctx context.Context, limit int64) (format, *source, error) {
	f, ok := l.findFormat()
	if !ok {
		return format{}, nil, fmt.Errorf("no reader for the logs of %s", l.Client)
	}

	if l.database != "" {
		src, err := f.exportFrom(ctx, l, limit)
		return f, src, err
	}
	src, err := openFile(l.Path, limit)
	if err == nil && (src.lacksEnd || (f.needsStart && src.size > limit)) {
		src.close()
		return f, nil, ErrTooLarge
	}
	return f, src, err
}

// scan yields the events of the lines that start at or after the offset from
// and were not rewound. The caller must check src.err afterwards.
func (f format) scan(ctx context.Context, src *source, from int64, rewound rangeSet, yield func(Event)) Skipped {
	out := &stream{yield: yield}
	r := f.newReader(out)

	var skipped Skipped
	for l := range src.forward(ctx, from) {
		if rewound.contains(l) {
			continue
		}

		rec, ok := l.record()
		switch {
		case ok:
			r.read(rec)
		case l.text == "":
			skipped.Long++
		default:
			skipped.Broken++
		}
	}

	out.abandonCalls()
	if last, ok := r.(finisher); ok {
		last.finish()
	}
	return skipped
}
