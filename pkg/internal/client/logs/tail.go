package logs

import "context"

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

	f, src, err := l.open(ctx, maxConvertedBytes)
	if err != nil {
		return nil, false, err
	}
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

// ReadLast is [Log.Read] for the last maxBytes, of which subagents' logs take up to
// half, the newest first. It applies no rewinds.
func (l Log) ReadLast(ctx context.Context, maxBytes int64, yield func(Event)) error {
	f, src, err := l.open(ctx, maxBytes)
	if err != nil {
		return err
	}
	defer src.close()

	subagents := l.subagents(ctx, maxBytes/2)
	from := max(src.size-maxBytes+subagents.size(), 0)
	f.scan(ctx, src, from, nil, subagents.interleave(ctx, yield))
	subagents.flush(ctx, yield)
	return src.err
}
