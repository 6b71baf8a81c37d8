// Package bench holds the benchmarks behind cmd/handoff/docs/figures.md. They
// take fifteen to thirty minutes, and need git, ripgrep, and Linux for the figures on memory:
//
//	go test ./pkg/internal/testing/bench -run '^$' -bench . -benchtime 1x -timeout 60m
//
// To compare recover with an earlier release, name its binary in HANDOFF_TEST_EARLIER.
// Package protocol has more costly snapshots, for the parser alone, under -bench Hostile.
package bench
