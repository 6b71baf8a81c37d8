package transfer

import (
	"testing"
)

func TestWithoutPaths(t *testing.T) {
	roots := []string{"/home/ann/my app", `C:\Users\ann\app`}
	for text, want := range map[string]string{
		"`/home/ann/my app/src/a.go:3`":                   "`src/a.go:3`",
		"cd '/home/ann/my app' && make":                   "cd '.' && make",
		"file:///home/ann/my%20app/.env":                  ".env",
		`C:\Users\ann\app\a.go, C:/Users/ann/app/`:        "a.go, ./",
		`/c/users/ann/App/a.go \\?\C:\Users\ann\app\b.go`: "a.go b.go",
		"/home/ann /home/ann/.config, /home/ann.":         "~ ~/.config, ~.",
		"见/home/ann/笔记":                                   "见~/笔记",
		"/home/ann/my apple /home/anne":                   "~/my apple /home/anne",
		"/srv/home/ann/a home/ann":                        "/srv/home/ann/a home/ann",
	} {
		for _, root := range roots {
			text = replaceFolder(text, root, ".")
		}
		if got := withoutHome(text, "/home/ann"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
