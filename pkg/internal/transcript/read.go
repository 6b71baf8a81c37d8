package transcript

import (
	"context"
	"fmt"
	"time"
)

// Log is one conversation of one client.
type Log struct {
	// Client is the client's canonical name.
	Client string
	// Path is the log's file, or "opencode:ID" for a conversation in OpenCode's database.
	Path string
	// ID and Version are the conversation's id and the client's version, and Dir
	// is the folder that it started in. Each is empty if the log does not tell.
	ID, Version, Dir string
	// Updated is when something last happened in it.
	Updated time.Time

	// subagent is set if another agent, and not the user, started the conversation.
	subagent bool
}

// Skipped counts the lines that could not be read.
type Skipped struct {
	Long   int // longer than MaxLine
	Broken int // torn, or not a JSON object
}

// Read yields the conversation's events in order, without those of rewound
// branches. Its time is linear in the log's size, and its memory is one line
// and a bit for every 16 bytes. progress may be nil.
func (l Log) Read(ctx context.Context, progress func(done, total int64), yield func(Event)) (Skipped, error) {
	f, src, err := l.open(ctx)
	if err != nil {
		return Skipped{}, err
	}
	defer src.close()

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
		f.findRewinds(src.backward(ctx), rewound.add)
		if src.err != nil {
			return Skipped{}, src.err
		}
	}

	skipped := f.scan(ctx, src, 0, rewound, yield)
	return skipped, src.err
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

// How much of a log's end [Log.Tail] may read. ShortTail is for the hooks, which
// run at every turn.
const (
	ShortTail = 128 << 10
	LongTail  = 512 << 10
)

// Tail returns the last events, at a cost that does not depend on the log's
// size. It reads a little, then more, until enough accepts the events or
// maxBytes are read. Rewinds are not applied.
func (l Log) Tail(ctx context.Context, maxBytes int64, enough func([]Event) bool) ([]Event, error) {
	const (
		firstWindow = 8 << 10
		growth      = 4
	)

	f, src, err := l.open(ctx)
	if err != nil {
		return nil, err
	}
	defer src.close()

	for window := int64(firstWindow); ; window *= growth {
		var events []Event
		f.scan(ctx, src, max(src.size-window, 0), nil, func(e Event) { events = append(events, e) })
		if src.err != nil || window >= min(src.size, maxBytes) || enough(events) {
			return events, src.err
		}
	}
}

// Ending returns how the conversation ends, from its [Log.Tail].
func (l Log) Ending(ctx context.Context) (Ending, error) {
	showsStop := func(events []Event) bool { return endingOf(events).Stop != "" }
	events, err := l.Tail(ctx, ShortTail, showsStop)
	return endingOf(events), err
}

// open returns the log's format and its lines. The caller must close the source.
func (l Log) open(ctx context.Context) (format, *source, error) {
	f, ok := formatOf(l.Client)
	if !ok {
		return format{}, nil, fmt.Errorf("no reader for the logs of %s", l.Client)
	}

	if l.InDatabase() {
		src, err := openExport(ctx, l.ID)
		return f, src, err
	}
	src, err := openFile(l.Path)
	return f, src, err
}

// scan yields the events of the lines that start at or after the offset from
// and were not rewound. The caller must check src.err afterwards.
func (f format) scan(ctx context.Context, src *source, from int64, rewound rangeSet, yield func(Event)) Skipped {
	out := &stream{yield: yield}
	r := f.newReader(out)

	var skipped Skipped
	for l := range src.forward(ctx, from) {
		if rewound.contains(l.start) {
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
	return skipped
}
