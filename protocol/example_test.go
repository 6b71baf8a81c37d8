package protocol_test

import (
	"fmt"
	"log"
	"time"

	"github.com/handoff/handoff/protocol"
)

func ExampleMarshal() {
	created := time.Date(2026, 3, 9, 16, 42, 10, 0, time.UTC)
	task := protocol.TaskName("Cache expiry")
	data, err := protocol.Marshal(protocol.Meta{
		Created:     created,
		Snapshot:    protocol.FileName(created, task, 1),
		Workspace:   "/home/ann/shop",
		SourceAgent: "codex",
		Task:        task,
		Git:         &protocol.Git{Branch: "main", Head: "12e4567", Dirty: new(true)},
	}, "## Goal\nCached prices expire.")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(data))
	// Output:
	// ---
	// handoff_version: 1
	// created: "2026-03-09T16:42:10+00:00"
	// snapshot: 260309-1642-cache-expiry.md
	// workspace: /home/ann/shop
	// source_agent: codex
	// task: cache-expiry
	// git: { branch: main, head: "12e4567", dirty: true }
	// ---
	// ## Goal
	// Cached prices expire.
}

func ExampleParse() {
	s, err := protocol.Parse([]byte(`---
handoff_version: 1
created: 2026-03-09 16:42:10+0200
snapshot: 260309-1642-cache-expiry.md
workspace: "C:\Users\ann\shop"
source_agent: cursor
task: cache-expiry
git: { branch: main, head: 0123456, dirty: yes }
---
`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Kind, s.Meta.Workspace, s.Meta.Git.Revision())
	for _, f := range protocol.Validate(s, protocol.LatestName) {
		fmt.Println(f.Line, f.Severity, f.Code)
	}
	// Output:
	// snapshot C:\Users\ann\shop 0123456
	// 5 warning field-lenient
	// 9 error body-empty
}

func ExampleParseOutline() {
	o := protocol.ParseOutline(`# Handoff: Cache expiry

## Objective
Cached prices **expire**.

## Relevant files
- cache/prices.py:40-52, the read path

## Remaining work
- [x] Store the time
- [ ] Drop old entries
`)
	fmt.Println(o.Title, "-", o.Goal)
	fmt.Println(o.KeyFiles, o.Tasks, o.NextStep)
	fmt.Println("missing:", o.Missing())
	// Output:
	// Cache expiry - Cached prices expire.
	// [{cache/prices.py 7}] [1/2] Drop old entries
	// missing: [completed decisions verification]
}
