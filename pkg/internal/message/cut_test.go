package message_test

import (
	"testing"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/message"
)

func TestClauses(t *testing.T) {
	const limit = 40
	tests := []struct{ name, text, want string }{
		{
			name: "a text that fits stays whole",
			text: "Retry failed uploads,\nfor a minute.",
			want: "Retry failed uploads, for a minute.",
		},
		{
			name: "a sentence is better than a later clause",
			text: "Retry failed uploads. Wait, then try again until it works.",
			want: "Retry failed uploads. …",
		},
		{
			name: "a clause",
			text: "Retry failed uploads, and give up after a whole minute",
			want: "Retry failed uploads …",
		},
		{
			name: "a clause too early to say anything",
			text: "Now, retry every failed upload until the server takes it",
			want: "Now, retry every failed upload until …",
		},
		{
			name: "not inside brackets",
			text: "Retry the uploads (images, videos, and all the rest)",
			want: "Retry the uploads …",
		},
		{
			name: "not inside code",
			text: "Make the call `f(a, b)` or `g a, b` return an error",
			want: "Make the call `f(a, b)` or `g a, b` …",
		},
		{
			name: "not after an abbreviation",
			text: "Support stores e.g. Redis or any other that we use",
			want: "Support stores e.g. Redis or any other …",
		},
		{
			name: "Chinese",
			text: "为上传失败的请求增加自动重试的机制，重试间隔按指数增长并且设置上限以免服务器过载而拒绝服务",
			want: "为上传失败的请求增加自动重试的机制 …",
		},
		{
			name: "one long word",
			text: "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
			want: "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx …",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := message.Clauses(tt.text, limit)
			if got != tt.want || utf8.RuneCountInString(got) > limit {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestACutIsShownAndSplitsNoCharacter(t *testing.T) {
	expectTexts(t, []textCase{
		{got: message.Clip("héllo", 5), want: "héllo"},
		{got: message.Clip("héllo", 4), want: "hél…"},
		{got: message.Clip("héllo", 0), want: "…"},
		{got: message.Line(" a\n\tb\x1bc ", 10), want: "a b c"},
		{got: message.Line("one\ntwo", 6), want: "one t…"},
		{got: message.Slice("abc", -2, 9), want: "abc"},
		{got: message.Slice("éabcé", 1, 6), want: "… abc …"},
		{got: message.End("abcdef", 2), want: "… ef"},
		{got: message.Ends("0123456789", 5), want: "0123456789"},
		{got: message.Ends("0123456789a", 5), want: "012 … 9a"},
	})
}
