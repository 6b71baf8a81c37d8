package message_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

func TestAnErrorKeepsItsCauseApartFromItsRemedy(t *testing.T) {
	err := message.NotFound(codes.IO, "no notes (%w)", fs.ErrNotExist).WithRemedy("write %s", "some")
	if !errors.Is(err, codes.IO) || !errors.Is(err, fs.ErrNotExist) || errors.Is(err, codes.Interrupted) {
		t.Errorf("%#v has lost its code or what it wraps", err)
	}
	expectTexts(t, []textCase{
		{got: err.After("in a").Error(), want: "in a: no notes (file does not exist); write some"},
		{got: err.Cause, want: "no notes (file does not exist)"},
		{got: err.Reword("gone").Error(), want: "gone"},
		{got: message.Advise("It is gone.", "Try again."), want: "It is gone. Try again."},
		{got: message.Advise("these:\n  a", "try again"), want: "these:\n  a\ntry again"},
	})
}

func TestEveryFailureGetsAKindAndACode(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	known := fmt.Errorf("wrapped: %w", message.Usage(codes.IO, "no"))

	for _, c := range []struct {
		got  *message.Error
		kind message.Kind
		code codes.Code
	}{
		{got: message.From(t.Context(), known), kind: message.KindUsage, code: codes.IO},
		{got: message.From(t.Context(), fs.ErrPermission), kind: message.KindEnvironment, code: codes.IO},
		{got: message.From(ended, known), kind: message.KindRefused, code: codes.Interrupted},
	} {
		if c.got.Kind != c.kind || c.got.Code != c.code {
			t.Errorf("got %#v, want the kind %d and the code %s", c.got, c.kind, c.code)
		}
	}
}

func TestWarningsKeepTheirOrderAndAreAllWarnings(t *testing.T) {
	var warnings message.Warnings
	if warnings.List() == nil {
		t.Error("the empty list is nil")
	}
	warnings.Add(codes.IO, "%d lost", 2).In("a").WithRemedy("look")
	warnings.Include(protocol.Finding{Severity: protocol.SeverityError, Message: "other"})

	want := []protocol.Finding{
		{
			Code:     string(codes.IO),
			Severity: protocol.SeverityWarning,
			Path:     "a",
			Message:  "2 lost; look",
			Cause:    "2 lost",
			Remedy:   "look",
		},
		{Severity: protocol.SeverityWarning, Message: "other"},
	}
	if got := warnings.List(); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
