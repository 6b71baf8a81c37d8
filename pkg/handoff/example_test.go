package handoff_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
)

// check stands for the handling of errors that a real program needs.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

// project makes a repository with one uncommitted file, retry.go.
func project() (dir string, remove func()) {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	check(exec.Command("git", "init", "-q", dir).Run())
	check(os.WriteFile(filepath.Join(dir, "retry.go"), []byte("package upload\n"), 0o644))
	return dir, func() { check(os.RemoveAll(dir)) }
}

// One agent hands off, the work is lost, and the next agent gets it back.
func Example() {
	dir, remove := project()
	defer remove()
	ctx := context.Background()

	w, err := handoff.Open(handoff.OpenOptions{Project: dir})
	check(err)
	_, err = w.Write(ctx, handoff.WriteOptions{
		Body:  strings.NewReader("# Retry uploads\n\n## Goal\nRetry on 503.\n"),
		Agent: handoff.Agent{Name: "codex"},
	})
	check(err)

	check(os.Remove(filepath.Join(dir, "retry.go")))

	delivery, err := w.Pickup(ctx, "", handoff.PickupOptions{})
	check(err)
	fmt.Println(delivery.Title, "from", delivery.SourceAgent, "is", delivery.Drift.Verdict)
	for _, finding := range delivery.Drift.Findings {
		fmt.Println(finding.Code, finding.Path)
	}

	restored, err := w.Restore(ctx, delivery.ID, handoff.RestoreOptions{})
	check(err)
	fmt.Println("restored", restored.Written)
	// Output:
	// Retry uploads from codex is diverged
	// work-lost retry.go
	// restored [retry.go]
}

func ExampleWorkspace_Verify() {
	dir, remove := project()
	defer remove()

	w, err := handoff.Open(handoff.OpenOptions{Project: dir})
	check(err)
	report, err := w.Verify(context.Background(), handoff.VerifyOptions{Require: true})
	check(err)
	fmt.Println(report.OK, report.Findings[0].Code)
	// Output: false no-snapshots
}

func ExampleWorkspace_Search() {
	dir, remove := project()
	defer remove()
	ctx := context.Background()

	w, err := handoff.Open(handoff.OpenOptions{Project: dir})
	check(err)
	for _, body := range []string{"# Uploads\nJitter beat a fixed delay.", "# Login\nTokens expire hourly."} {
		_, err = w.Write(ctx, handoff.WriteOptions{Body: strings.NewReader(body)})
		check(err)
	}

	found, err := w.Search(ctx, "fixed JITTER", handoff.ListOptions{})
	check(err)
	for _, entry := range found.Entries {
		fmt.Printf("%s: %s\n", entry.Title, entry.Snippet)
	}
	// Output: Uploads: Jitter beat a fixed delay.
}
