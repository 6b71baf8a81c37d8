//go:build unix

package faults

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// checkScript runs a shell script, which must succeed and print a match for each
// pattern. The script starts in a repository with work in the file a, and has
// handoff on its PATH and a body in the file $BODY. It can put programs of its own
// in $TMPDIR/bin.
//
// The wrapper, if there is one, is a command to run the shell under. The test is
// skipped where it does not work.
func checkScript(t *testing.T, wrapper []string, script string, patterns ...string) {
	t.Helper()
	if len(wrapper) > 0 {
		if out, status := outputAndStatus(wrapped(wrapper, "true")); status != 0 {
			t.Skipf("%s cannot be used here: %s", wrapper[0], out)
		}
	}

	dir := testenv.Repo(t, "a", "a\n")
	testenv.Write(t, dir, "a", "the work\n")
	scratch := testenv.Dir(t)
	testenv.Write(t, scratch, "body.md", notes("the notes"))
	path := []string{filepath.Join(scratch, "bin"), filepath.Dir(testenv.Binary(t)), os.Getenv("PATH")}

	cmd := wrapped(wrapper, "sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(),
		"BODY="+filepath.Join(scratch, "body.md"),
		"TMPDIR="+scratch,
		"PATH="+strings.Join(path, ":"))
	out, status := outputAndStatus(cmd)

	for _, pattern := range patterns {
		if status != 0 || !regexp.MustCompile("(?m)"+pattern).MatchString(out) {
			t.Fatalf("status %d, and looking for %s in:\n%s", status, pattern, out)
		}
	}
}

func wrapped(wrapper []string, command ...string) *exec.Cmd {
	argv := slices.Concat(wrapper, command)
	return exec.Command(argv[0], argv[1:]...)
}

// ownMounts lets a script mount file systems that only it sees.
var ownMounts = []string{"unshare", "--map-root-user", "--mount"}

// noLinksOrSync makes hard links and syncing fail, as on FAT and some network mounts.
var noLinksOrSync = []string{
	"strace", "-f", "-o", os.DevNull, "-e", "inject=link,linkat:error=EPERM", "-e", "inject=fsync:error=EINVAL",
}

func TestReadOnlyGitFolder(t *testing.T) {
	checkScript(t, ownMounts, `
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
		"work-lost",
		`saved in .*\.state/overwritten`,
		"cannot be removed.*read-only",
		"^delete: 4$",
		"-first +now +open",
		"-second +now +loaded",
		"^the work\nmore$")
}

func TestReadOnlyWorkspace(t *testing.T) {
	checkScript(t, ownMounts, `
		handoff write <"$BODY"
		mount --bind -o ro "$PWD" "$PWD"
		cd "$PWD"
		handoff pickup --strict
		handoff verify --strict --drift
		handoff list
		handoff write <"$BODY" || echo "write: $?"
		cmp "$BODY" "$TMPDIR"/unsaved-handoff-*`,
		"Since the handoff: same",
		"pickup-unrecorded",
		"cannot be written.*read-only.*kept in",
		"^write: 4$")
}

func TestFullDisk(t *testing.T) {
	checkScript(t, ownMounts, `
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
		"not its records.*no space",
		"no space.*kept in",
		"^write: 4$",
		"^restore: 4 with a$",
		"work-lost",
		"^ok: 2 snapshots",
		"^in the end: the work  M a$")
}

func TestNoHardLinks(t *testing.T) {
	checkScript(t, noLinksOrSync, `
		if ln a "$TMPDIR/link"; then exit 1; fi
		for i in 1 2 3 4; do handoff write task <"$BODY" & done
		wait
		handoff verify --strict
		handoff pickup --strict`,
		"^ok: 4 snapshots", "Since the handoff: same")
}

func TestClosedPipe(t *testing.T) {
	w := newWorkspace(t)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()

	var stderr strings.Builder
	cmd := w.writeCommand(notes("piped"))
	cmd.Stdout = writer
	cmd.Stderr = &stderr
	err = cmd.Run()

	saysWhy := strings.Contains(stderr.String(), "output could not be written")
	if cmd.ProcessState.ExitCode() != statusEnvironment || !saysWhy {
		t.Errorf("%v: %s", err, &stderr)
	}
	if body := w.run("pickup").Body; body != notes("piped") {
		t.Errorf("the body is %q", body)
	}
}

func TestLaunchedClientKeepsPipeSignal(t *testing.T) {
	checkScript(t, nil, `
		handoff write first <"$BODY"
		mkdir "$TMPDIR/bin"
		printf '#!/bin/sh\nsh -c "kill -PIPE \\$\\$"\necho "ended with $?"\n' >"$TMPDIR/bin/codex"
		chmod +x "$TMPDIR/bin/codex"
		handoff prompt --launch codex`,
		"ended with 141")
}

func TestBrokenGit(t *testing.T) {
	for name, tc := range map[string]struct{ fakeGit, warning string }{
		"fails":   {fakeGit: "echo 'fatal: out of order' >&2; exit 128", warning: "fatal: out of order"},
		"hangs":   {fakeGit: "exec sleep 60", warning: "no answer in 200ms.*HANDOFF_GIT_TIMEOUT"},
		"is mute": {fakeGit: "exit 0", warning: "something unexpected"},
	} {
		t.Run(name, func(t *testing.T) {
			checkScript(t, nil, `
				handoff write first <"$BODY"
				git checkout -q a
				mkdir "$TMPDIR/bin"
				printf '#!/bin/sh\n%s\n' "`+tc.fakeGit+`" >"$TMPDIR/bin/git"
				chmod +x "$TMPDIR/bin/git"
				export HANDOFF_GIT_TIMEOUT=200ms
				handoff write second <"$BODY"
				handoff pickup second
				handoff restore first || echo "restore: $?"
				HANDOFF_GIT=embedded handoff restore first
				cat a`,
				"no git state is recorded.*"+tc.warning,
				"Since the handoff: unknown",
				"^the notes$",
				"^restore: 4$",
				"^the work$")
		})
	}
}

func TestNoGitInstalled(t *testing.T) {
	checkScript(t, nil, `
		PATH=$(dirname "$(command -v handoff)")
		handoff write <"$BODY"
		echo a >a
		handoff pickup
		handoff restore`,
		"work-lost", "^restored a$")
}
