//go:build unix

package faults

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

// shell runs a script, which has handoff on its PATH and a body in $BODY, in a
// repository with work in the file a. The output must match all the patterns.
func shell(t *testing.T, wrapper []string, script string, patterns ...string) {
	t.Helper()
	if len(wrapper) > 0 {
		if out, status := outcome(exec.Command(wrapper[0], append(wrapper[1:], "true")...)); status != 0 {
			t.Skipf("%s cannot be used here: %s", wrapper[0], out)
		}
	}
	dir, scratch := testenv.Repo(t, "a", "a\n"), testenv.Dir(t)
	testenv.Write(t, dir, "a", "the work\n")
	testenv.Write(t, scratch, "body.md", notes("the notes"))
	argv := append(wrapper, "sh", "-ec", script) //nolint:gocritic // the wrapper is a literal
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "BODY="+filepath.Join(scratch, "body.md"), "TMPDIR="+scratch,
		"PATH="+strings.Join([]string{filepath.Join(scratch, "bin"), filepath.Dir(testenv.Binary(t)), os.Getenv("PATH")}, ":"))
	out, status := outcome(cmd)
	for _, pattern := range patterns {
		if status != 0 || !regexp.MustCompile("(?m)"+pattern).MatchString(out) {
			t.Fatalf("status %d, and looking for %s in:\n%s", status, pattern, out)
		}
	}
}

// ownMounts lets a script mount file systems that only it sees.
func ownMounts() []string { return []string{"unshare", "--map-root-user", "--mount"} }

func TestReadOnlyGitFolder(t *testing.T) {
	shell(t, ownMounts(), `
		handoff write first <"$BODY"
		handoff archive first
		mount --bind -o ro .git .git
		handoff archive --undo first
		echo more >>a
		handoff write second <"$BODY" 2>"$TMPDIR/said"
		if grep warning "$TMPDIR/said"; then exit 1; fi
		handoff pickup --strict
		echo a >a
		handoff pickup
		handoff restore
		grep more a
		echo newer >a
		handoff restore --force
		handoff delete --yes "$(basename .agent/handoff/*first.md .md)" || echo "delete: $?"

		umount .git
		handoff pickup --strict second
		git reset -q --hard
		git clean -qfdx
		handoff restore
		handoff list
		cat a`,
		"work-lost", `saved in .*\.state/overwritten`, "cannot be removed.*read-only", "^delete: 4$", "-first +now +open", "-second +now +loaded", "^the work\nmore$")
}

func TestReadOnlyWorkspace(t *testing.T) {
	shell(t, ownMounts(), `
		handoff write <"$BODY"
		mount --bind -o ro "$PWD" "$PWD"
		cd "$PWD"
		handoff pickup --strict
		handoff verify --strict --drift
		handoff list
		handoff write <"$BODY" || echo "write: $?"
		cmp "$BODY" "$TMPDIR"/unsaved-handoff-*`,
		"Since the handoff: same", "pickup-unrecorded", "cannot be written.*read-only.*kept in", "^write: 4$")
}

func TestFullDisk(t *testing.T) {
	shell(t, ownMounts(), `
		mkdir "$TMPDIR/small"
		mount -t tmpfs -o size=1m none "$TMPDIR/small"
		cp -R . "$TMPDIR/small/repo"
		cd "$TMPDIR/small/repo"
		handoff write first <"$BODY"

		# There is room for the notes, but not for the work.
		head -c 600000 /dev/urandom >big
		handoff write second <"$BODY"
		rm big

		git checkout -q a
		cat /dev/zero >../filler || true
		handoff write third <"$BODY" || echo "write: $?"
		cmp "$BODY" "$TMPDIR"/unsaved-handoff-*
		handoff restore first || echo "restore: $? with $(cat a)"
		handoff pickup first
		handoff verify --strict

		rm ../filler
		handoff restore first
		echo "in the end: $(cat a) $(git status --short)"`,
		"not its records.*no space", "no space.*kept in", "^write: 4$", "^restore: 4 with a$", "work-lost", "^ok: 2 snapshots", "^in the end: the work  M a$")
}

func TestNoHardLinks(t *testing.T) {
	// As on FAT and some network mounts: no links, and no syncing either.
	shell(t, []string{"strace", "-f", "-o", os.DevNull, "-e", "inject=link,linkat:error=EPERM", "-e", "inject=fsync:error=EINVAL"}, `
		if ln a "$TMPDIR/link"; then exit 1; fi
		for i in 1 2 3 4; do handoff write task <"$BODY" & done
		wait
		handoff verify --strict
		handoff pickup --strict`,
		"^ok: 4 snapshots", "Since the handoff: same")
}

func TestClosedPipe(t *testing.T) {
	p := place{t, testenv.Repo(t, "a", "a")}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	cmd, stderr := p.command(notes("piped"), "write"), new(strings.Builder)
	cmd.Stdout, cmd.Stderr = writer, stderr
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != 4 || !strings.Contains(stderr.String(), "output could not be written") {
		t.Errorf("%v: %s", cmd.ProcessState, stderr)
	}
	if body := run[answer](p, "", "pickup").Body; body != notes("piped") {
		t.Errorf("the body is %q", body)
	}
}

func TestBrokenGit(t *testing.T) {
	for name, tc := range map[string]struct{ git, says string }{
		"fails":   {"echo 'fatal: out of order' >&2; exit 128", "fatal: out of order"},
		"hangs":   {"exec sleep 60", "no answer in 200ms.*HANDOFF_GIT_TIMEOUT"},
		"is mute": {"exit 0", "something unexpected"},
	} {
		t.Run(name, func(t *testing.T) {
			shell(t, nil, `
				handoff write first <"$BODY"
				git checkout -q a
				mkdir "$TMPDIR/bin"
				printf '#!/bin/sh\n%s\n' "`+tc.git+`" >"$TMPDIR/bin/git"
				chmod +x "$TMPDIR/bin/git"
				export HANDOFF_GIT_TIMEOUT=200ms
				handoff write second <"$BODY"
				handoff pickup second
				handoff restore first || echo "restore: $?"
				HANDOFF_GIT=embedded handoff restore first
				cat a`,
				"no git state is recorded.*"+tc.says, "Since the handoff: unknown", "^the notes$", "^restore: 4$", "^the work$")
		})
	}
}

func TestNoGitInstalled(t *testing.T) {
	shell(t, nil, `
		PATH=$(dirname "$(command -v handoff)")
		handoff write <"$BODY"
		echo a >a
		handoff pickup
		handoff restore`,
		"work-lost", "^restored a$")
}
