package protocol

import (
	"strings"
	"time"

	"github.com/handoff/handoff/protocol/codes"
)

// The layouts of a time are those of a date, one of clockLayouts, and one of
// zoneLayouts or none. A fraction of a second needs no layout.
var (
	clockLayouts = []string{"T15:04:05", "T15:04"}
	zoneLayouts  = []string{"Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC"}
)

// readCreated returns the time that the entry gives, or the zero time.
func (r *fieldReader) readCreated(e entry) time.Time {
	const remedy = `write it like "2026-10-18T12:30:00+02:00"`

	created, hasZone := parseTime(e.literal())
	switch {
	case created.IsZero():
		r.fail(codes.FieldMalformed, e.line, "created is %.60q, which is not an RFC 3339 time; %s", e.literal(), remedy)
	case !hasZone:
		r.warnLenient(e, "created has no time zone and was read as local time; %s", remedy)
	case e.node == nil:
		r.warnLenient(e, "created is not valid YAML; %s", remedy)
	}
	return created
}

// readSortsAt returns the time that the entry gives, or the zero time.
func (r *fieldReader) readSortsAt(e entry) time.Time {
	at, hasZone := parseTime(e.literal())
	if !hasZone {
		r.warnLenient(e, "sorts_at is not an RFC 3339 time and was ignored; correct it, or leave it out")
		return time.Time{}
	}
	return at
}

// parseTime reads RFC 3339 and its near misses, or returns the zero time. A time
// without a zone is local, and a date alone is its local midnight.
func parseTime(text string) (t time.Time, hasZone bool) {
	const dateLength = len(time.DateOnly)

	text = strings.ToUpper(strings.TrimSpace(text))
	if len(text) > dateLength && text[dateLength] == ' ' {
		text = strings.Replace(text, " ", "T", 1)
	}

	for _, zoneLayout := range zoneLayouts {
		if t, ok := parseDateAndClock(text, zoneLayout, time.UTC); ok {
			return t, true
		}
	}
	if t, ok := parseDateAndClock(text, "", time.Local); ok {
		return t, false
	}
	t, _ = time.ParseInLocation(time.DateOnly, text, time.Local)
	return t, false
}

// parseDateAndClock reads a time that ends in the given layout of a zone.
// Location is the zone of a text that gives no offset.
func parseDateAndClock(text, zoneLayout string, location *time.Location) (time.Time, bool) {
	for _, clockLayout := range clockLayouts {
		t, err := time.ParseInLocation(time.DateOnly+clockLayout+zoneLayout, text, location)
		if err == nil && hasWritableOffset(t) {
			return t, true
		}
	}
	return time.Time{}, false
}

// hasWritableOffset rules out offsets of a day and more, which Go reads but cannot write as JSON.
func hasWritableOffset(t time.Time) bool {
	_, seconds := t.Zone()
	offset := time.Duration(seconds) * time.Second
	return offset.Abs() < 24*time.Hour
}
