//go:build unix

package faults

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	location "github.com/handoff/handoff/pkg/internal/workspace"
)

// prepareMerge has edits at the end of each file to merge into newer ones at its start.
func prepareMerge(t *testing.T, _ int) (*exec.Cmd, func()) {
	const saved, newer = "saved\n", "newer\n"
	w, base := withWork(t)
	w.git("add", "-A")
	w.git("commit", "-qm", "base")
	delete(base, "a")

	for path, content := range base {
		testenv.Write(t, w.dir, path, content+saved)
	}
	w.write("task", notes("work"))
	before := map[string]string{"a": "edited"}
	merged := map[string]string{"a": "edited"}
	for path, content := range base {
		testenv.Write(t, w.dir, path, newer+content)
		before[path] = newer + content
		merged[path] = newer + content + saved
	}

	check := func() {
		w.expectOldOrNew(before, merged)

		w.run("restore", "--merge")
		if !maps.Equal(w.work(), merged) {
			t.Errorf("a second merge did not complete the first: %q", w.git("status", "--short", "-uall"))
		}
		w.checkStillWorks(merged)
	}
	return w.command("restore", "--merge"), check
}

func prepareDone(t *testing.T, _ int) (*exec.Cmd, func()) {
	w, work := withWork(t)
	var last string
	for i := range 4 {
		last = w.write("task", notes(fmt.Sprint("step ", i)))
	}

	check := func() {
		live := w.runForList("list", "--status", "live")
		if len(live) > 1 || (len(live) == 1 && live[0].ID != last) {
			t.Errorf("an earlier step has become live: %+v", live)
		}

		if len(live) > 0 {
			w.runForList("done", "task")
		}
		if archived := w.runForList("list", "--status", "archived"); len(archived) != 4 {
			t.Errorf("only these are archived: %+v", archived)
		}
		w.checkStillWorks(work)
	}
	return w.command("done", "task"), check
}

func prepareAmend(t *testing.T, _ int) (*exec.Cmd, func()) {
	const line = "Never push."
	w, work := withWork(t)
	id := w.write("task", notes("work"))

	check := func() {
		w.run("amend", "-m", line)
		if got := w.run("pickup"); got.ID != id || got.Body != notes("work")+"\n## Constraints\n- "+line+"\n" {
			t.Errorf("the handoff has become %+v", got)
		}
		w.checkStillWorks(work)
	}
	return w.command("amend", "-m", line), check
}

func prepareImport(t *testing.T, _ int) (*exec.Cmd, func()) {
	const (
		table = `CREATE TABLE handoffs (id, project, title, content, tags, from_client, from_client_ver, from_model,
			to_client, to_client_ver, to_model, parent_id, created_at, loaded_at, status);`
		row = `INSERT INTO handoffs (id, project, title, content, from_client, parent_id, created_at, loaded_at, status)
			VALUES ('ph_%[1]d', '%[2]s', 'Step', '%[3]s', 'cursor', 'ph_%[4]d',
				170000000%[1]d000, 1700000100000, '%[5]s');`
	)
	w, work := withWork(t)
	statuses := []string{"archived", "loaded", "archived", "loaded", "loaded"}

	script := table
	slug := location.Location{Root: w.dir}.Slug()
	for i, status := range statuses {
		script += fmt.Sprintf(row, i, slug, notes(fmt.Sprint("step ", i)), i-1, status)
	}
	database := filepath.Join(testenv.Dir(t), "db.sqlite")
	testenv.Database(t, database, script)
	args := []string{"import", "--from", "passoff", "--db", database}

	check := func() {
		w.run(args...)
		if listed := w.runForList("list"); len(listed) != len(statuses) {
			t.Errorf("these are listed: %+v", listed)
		}
		for i, status := range statuses {
			shown := w.run("show", fmt.Sprint("ph_", i))
			if shown.Status != status || shown.Body != notes(fmt.Sprint("step ", i)) {
				t.Errorf("row %d has become %+v", i, shown)
			}
		}
		w.checkStillWorks(work)
	}
	return w.command(args...), check
}

func prepareExport(t *testing.T, _ int) (*exec.Cmd, func()) {
	w, work := withWork(t)
	w.write("task", notes("work"))
	output := filepath.Join(testenv.Dir(t), "task.md")

	check := func() {
		midway, err := os.ReadFile(output)
		w.run("export", "--output", output)
		if err == nil && string(midway) != testenv.Read(t, "", output) {
			t.Error("the export is torn")
		}
		w.checkStillWorks(work)
	}
	return w.command("export", "--output", output), check
}

// prepareSendBranch has a remote on this disk, so the kill takes that side's git too.
func prepareSendBranch(t *testing.T, _ int) (*exec.Cmd, func()) {
	w, work := withWork(t)
	remote := testenv.Dir(t)
	w.git("clone", "-q", "--bare", "--template=", ".", remote)
	w.git("remote", "add", "origin", remote)
	w.write("task", notes("work"))
	before := w.git("status", "--porcelain=v2", "--branch", "-uall")
	args := []string{"send", "--yes", "--remote", "origin", "--branch", "cloud"}

	check := func() {
		if w.git("status", "--porcelain=v2", "--branch", "-uall") != before {
			t.Error("the checkout has changed")
		}

		// A git that is killed while it moves a ref leaves its lock, and says so the next time.
		out, status := outputAndStatus(w.command(args...))
		if status != 0 && strings.Contains(out, "cloud.lock") {
			_ = os.Remove(filepath.Join(remote, "refs/heads/cloud.lock"))
			w.run(args...)
		} else if status != 0 {
			t.Errorf("a second send: %s", out)
		}

		clone := workspace{t: t, dir: testenv.Dir(t)}
		clone.git("clone", "-q", "--template=", "--branch", "cloud", remote, ".")
		if !maps.Equal(clone.work(), work) || clone.run("pickup").Body != notes("work") {
			t.Error("the handoff did not arrive whole")
		}
		w.checkStillWorks(work)
	}
	return w.command(args...), check
}
