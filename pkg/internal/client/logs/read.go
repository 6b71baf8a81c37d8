package logs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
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
	// Unread is why a part of its database was not read, such as [ErrNewerTables].
	Unread error

	// format is nil for the client's first. database is the file of a conversation that is in one.
	format   *format
	database string
	// isSecondary keeps a log out of lists: it is a subagent's, or another file has more of its conversation.
	isSecondary bool
	// parent is the id of the conversation that started a subagent's, where the header has it.
	parent string
	// branch is the git branch, where a file beside the log names it.
	branch string
	// baseID names another log, if this one goes on from its first baseSize bytes.
	baseID   string
	baseSize int64
}

func (l Log) findFormat() *format { return cmp.Or(l.format, formatOf(l.Client)) }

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

	if l.branch != "" {
		yield(Event{Kind: Branch, Text: l.branch})
	}
	for _, part := range l.parts(ctx, &skipped) {
		if _, err := part.read(ctx, math.MaxInt64, progress, yieldAll, &skipped); err != nil {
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

	l.format = l.findFormat()
	parts := []part{{log: l, size: math.MaxInt64}}
	for l.format.earlierPart != nil {
		earlier, isNamed := l.format.earlierPart(ctx, parts[0].log)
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

// read yields the events of the part's last maxBytes, and reports whether that is all of it.
func (p part) read(
	ctx context.Context, maxBytes int64, progress func(done, total int64), yield func(Event), skipped *Skipped,
) (whole bool, _ error) {
	f, src := p.log.open(ctx, maxConvertedBytes)
	defer src.close()
	if src.err != nil {
		return false, src.err
	}
	src.size = min(src.size, p.size)
	from := max(src.size-maxBytes, 0)

	if progress != nil {
		passes := int64(1)
		if f.findRewinds != nil {
			passes = 2
		}
		src.onLine = progressMeter(src.size, passes, progress)
		defer progress(src.size, src.size)
	}

	var rewound rangeSet
	if f.findRewinds != nil {
		skipped.Forked += f.findRewinds(src.backward(ctx, from), rewound.add)
	}
	lines := f.scan(ctx, src, from, rewound, yield)
	skipped.Long += lines.Long
	skipped.Broken += lines.Broken
	return from == 0, src.err
}

// progressMeter returns a function that counts the bytes that the passes over a log have read, and reports
// about once a megabyte. It never reports the whole size, which tells the listener that reading has ended.
func progressMeter(size, passes int64, report func(done, total int64)) func(length int64) {
	const interval = 1 << 20

	var read, reported int64
	return func(length int64) {
		if read += length; read-reported >= interval {
			reported = read
			report(min(read/passes, size-1), size)
		}
	}
}

// open returns the log's format and its lines. These fail if that takes converting more than limit bytes.
func (l Log) open(ctx context.Context, limit int64) (*format, *source) {
	f := l.findFormat()
	if f.newReader == nil {
		return f, failedSource(fmt.Errorf("no reader for the logs of %s", l.Client))
	}
	if l.database != "" {
		return f, f.exportFrom(ctx, l, limit)
	}

	src := openFile(l.Path, limit)
	if src.lacksEnd || (f.needsStart && src.size > limit) {
		src.err = cmp.Or(src.err, ErrTooLarge)
	}
	return f, src
}

// scan yields the events of the lines that start at or after the offset from
// and were not rewound. The caller must check src.err afterwards.
func (f *format) scan(ctx context.Context, src *source, from int64, rewound rangeSet, yield func(Event)) Skipped {
	if src.err != nil {
		return Skipped{}
	}
	out := &stream{yield: yield, current: map[Kind]string{}}
	r := f.newReader(out)

	var skipped Skipped
	for l := range src.forward(ctx, from) {
		if rewound.contains(l) {
			continue
		}
		switch rec, ok := l.record(); {
		case ok:
			r.read(rec)
			out.inSubagent = false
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

// How much of a log's end [Log.Tail] may read. ShortTail is for the hooks, which
// run at every turn.
const (
	ShortTail = 128 << 10
	LongTail  = 2 << 20
)

// Tail returns the last events, at a cost that does not depend on the log's size, and
// whether they are all of its file. It reads a little, then more, until enough accepts
// the events or maxBytes are read. Rewinds are not applied.
func (l Log) Tail(ctx context.Context, maxBytes int64, enough func([]Event) bool) (_ []Event, whole bool, _ error) {
	const (
		firstWindow = 8 << 10
		growth      = 4
	)

	f, src := l.open(ctx, maxConvertedBytes)
	defer src.close()

	window := int64(firstWindow)
	if f.needsStart {
		window = src.size
	}
	for ; ; window *= growth {
		var events []Event
		f.scan(ctx, src, max(src.size-window, 0), nil, func(e Event) { events = append(events, e) })
		if src.err != nil || window >= min(src.size, maxBytes) || enough(events) {
			return events, window >= src.size, src.err
		}
	}
}

// Ending returns how the conversation ends, from its [Log.Tail].
func (l Log) Ending(ctx context.Context) (Ending, error) {
	showsStop := func(events []Event) bool { return endingOf(events).Stop != "" }
	events, _, err := l.Tail(ctx, ShortTail, showsStop)
	return endingOf(events), err
}

// Gauge is [Log.Ending] with the last reading of the context, as far as a [ShortTail] has one. With
// whole, it reads all of that.
func (l Log) Gauge(ctx context.Context, whole bool) (Ending, error) {
	showsAll := func(events []Event) bool {
		ending := endingOf(events)
		return !whole && ending.Stop != "" && ending.Context > 0
	}
	events, _, err := l.Tail(ctx, ShortTail, showsAll)
	return endingOf(events), err
}

// ReadEnd is [Log.Read] for the last maxBytes, without subagents. It reports whether that is the
// whole conversation.
func (l Log) ReadEnd(ctx context.Context, maxBytes int64, yield func(Event)) (whole bool, _ error) {
	var skipped Skipped
	parts := l.parts(ctx, &skipped)
	whole, err := parts[len(parts)-1].read(ctx, maxBytes, nil, yield, &skipped)
	return whole && len(parts) == 1 && skipped.Files == 0, err
}

// ReadLast is [Log.Read] for the last maxBytes, of which subagents' logs take up to
// half, the newest first. It applies no rewinds.
func (l Log) ReadLast(ctx context.Context, maxBytes int64, yield func(Event)) error {
	f, src := l.open(ctx, maxBytes)
	defer src.close()
	if src.err != nil {
		return src.err
	}

	subagents := l.subagents(ctx, maxBytes/2)
	from := max(src.size-maxBytes+subagents.size, 0)
	f.scan(ctx, src, from, nil, subagents.interleave(ctx, yield))
	subagents.flush(ctx, yield)
	return src.err
}

// maxSubagents bounds how many subagents' logs are read, the last to end first.
const maxSubagents = 200

// subagents are the logs that a conversation's subagents have of their own and that are
// yet to be read, in the order in which they ended.
type subagents struct {
	// logs have the time of their last work as Updated, and size is that of them all.
	logs []Log
	size int64
	// unread counts those that were left out, or failed.
	unread int
}

// subagents finds the newest logs that take no more than maxBytes together.
func (l Log) subagents(ctx context.Context, maxBytes int64) *subagents {
	found := &subagents{}
	l.format = l.findFormat()
	if l.format.subagentLogs == nil {
		return found
	}

	var all []part
	for _, path := range l.format.subagentLogs(ctx, l) {
		if info, err := os.Stat(path); err == nil {
			all = append(all, part{log: Log{format: l.format, Path: path, Updated: info.ModTime()}, size: info.Size()})
		}
	}
	slices.SortStableFunc(all, func(a, b part) int { return a.log.Updated.Compare(b.log.Updated) })

	for _, file := range slices.Backward(all) {
		if len(found.logs) == maxSubagents || file.size > maxBytes-found.size {
			break
		}
		found.size += file.size
		file.log.Updated = file.log.lastWork(ctx)
		found.logs = append(found.logs, file.log)
	}
	found.unread = len(all) - len(found.logs)
	slices.SortStableFunc(found.logs, func(a, b Log) int { return a.Updated.Compare(b.Updated) })
	return found
}

// lastWork returns the time of a log's last edit or command, or that of its file if its end has none.
func (l Log) lastWork(ctx context.Context) time.Time {
	hasWork := func(events []Event) bool { return slices.ContainsFunc(events, Event.isWork) }
	events, _, _ := l.Tail(ctx, ShortTail, hasWork)
	for _, e := range slices.Backward(events) {
		if e.isWork() {
			return cmp.Or(e.Time, l.Updated)
		}
	}
	return l.Updated
}

// flush yields the work of the subagents that are left.
func (s *subagents) flush(ctx context.Context, yield func(Event)) {
	for len(s.logs) > 0 {
		s.readNext(ctx, yield)
	}
}

func (s *subagents) readNext(ctx context.Context, yield func(Event)) {
	f, src := s.logs[0].open(ctx, maxConvertedBytes)
	defer src.close()
	s.logs = s.logs[1:]

	var dir string
	f.scan(ctx, src, 0, nil, func(e Event) {
		if e.Kind == Moved {
			dir = e.Text
		}
		if e.isWork() {
			e.BySubagent = true
			e.Dir = cmp.Or(e.Dir, dir)
			yield(e)
		}
	})
	if src.err != nil {
		s.unread++
	}
}

// interleave returns a function that yields an event of the conversation, and before it
// the work of the subagents that had ended by then.
func (s *subagents) interleave(ctx context.Context, yield func(Event)) func(Event) {
	return func(e Event) {
		for len(s.logs) > 0 && e.Time.After(s.logs[0].Updated) {
			s.readNext(ctx, yield)
		}
		yield(e)
	}
}
