package shell_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/client/shell"
)

// describe gives each command as its words, with its folder before and "?" after it if it is hidden.
func describe(line string) string {
	var all []string
	for _, c := range shell.Parse(line) {
		text := strings.Join(append([]string{c.Program}, c.Args...), ",")
		if c.Dir != "" {
			text = c.Dir + ":" + text
		}
		if c.Hidden {
			text += "?"
		}
		all = append(all, text)
	}
	return strings.Join(all, " ")
}

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		`go test -run 'A|B;C' ./...`:                         "go,test,-run,A|B;C,./...",
		`A=1 env B=2 timeout 60 npx -y vitest run`:           "vitest,run",
		`conda run -n shop python -m unittest`:               "unittest",
		`mise exec node@22 -- npm test`:                      "npm,test",
		`a && b; c && d`:                                     "a? b? c d",
		`a | tail -3`:                                        "a? tail,-3",
		`set -eo pipefail; a | tail; b && c; d`:              "set,-eo,pipefail? a tail b? c? d",
		`set -o pipefail +o pipefail; a | b`:                 "set,-o,pipefail,+o,pipefail? a? b",
		`set -e; set +eu; a; b`:                              "set,-e? set,+eu a? b",
		`sh -c 'set -e'; a; b`:                               "set,-e? a? b",
		`set -e; sh -c 'a; b'`:                               "set,-e? a? b",
		`a || true`:                                          "a? true?",
		`! a`:                                                "a?",
		`a &`:                                                "a?",
		`for p in x y; do a $p; done`:                        "a,$p?",
		`cd x && (cd ../y && a) && b`:                        "cd,x x:cd,../y y:a x:b",
		`bash -lc "cd /x && a"`:                              "cd,/x /x:a",
		"cat > f <<'EOF'\ngo test\nEOF":                      "cat",
		`corepack pnpm test`:                                 "pnpm,test",
		`docker compose -f ci.yml exec -T -e A=1 web pytest`: "pytest",
		`docker compose up -d`:                               "docker,compose,up,-d",
		`python3.12 -m pytest`:                               "pytest",
		`npm.cmd test`:                                       "npm,test",
		`cmd /c "npm test"`:                                  "npm,test",
		`cd a; & "C:\Program Files\go.exe" vet`:              "cd,a? a:go,vet",
		`cd C:\src\app; .\bin\go.exe vet`:                    `cd,C:\src\app? C:/src/app:go,vet`,
		"go vet\n$x = @{ a = (1) }\ngit commit -m @'\nb\n":   "go,vet? git,commit,-m?",
	} {
		if got := describe(line); got != want {
			t.Errorf("%q:\ngot  %q\nwant %q", line, got, want)
		}
	}
}

func TestOnlyReads(t *testing.T) {
	for line, want := range map[string]bool{
		"sed -n 1,5p a.go":    true,
		"cat a.go >/dev/null": true,
		"git -C a status":     true,
		"sed -i s/a/b/ a.go":  false,
		"cat > a.go":          false,
		"git apply a.patch":   false,
	} {
		if got := shell.Parse(line)[0].OnlyReads(); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

// FuzzParse checks that any line is taken, and that each command's text is a part of it.
func FuzzParse(f *testing.F) {
	f.Add("cd a && env X=1 go test ./... 2>&1 | tail -3; git commit -m \"$(cat <<EOF\nx\nEOF\n)\"")
	f.Add(fmt.Sprint(strings.Repeat("(", 500), "a"))

	f.Fuzz(func(t *testing.T, line string) {
		for _, command := range shell.Parse(line) {
			if len(command.Text) > len(line) {
				t.Errorf("%q gives %q", line, command.Text)
			}
			command.OnlyReads()
		}
	})
}
