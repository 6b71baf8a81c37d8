// Package faults holds the tests that run the real binary under load, kill it,
// and break what it depends on. Those that mount a disk need unshare, and those
// that take hard links away need strace.
//
// An ordinary test run takes a quick share. These commands give the figures of
// cmd/handoff/docs/figures.md:
//
//	HANDOFF_TEST_PROCESSES=64 HANDOFF_TEST_KILLS=200 go test ./pkg/internal/testing/faults -timeout 0
//	HANDOFF_TEST_SEQUENCES=10000 go test ./pkg/handoff -run Model -v -timeout 0
//	HANDOFF_TEST_SEQUENCES=10000 go test ./pkg/internal/testing/faults -run NoWorkIsLost -v -timeout 0
//	go test ./protocol -run '^$' -fuzz '^FuzzParse$' -fuzztime 10m -fuzzminimizetime 1s
//
// A kill counts only if it lands before the process ends.
//
// A sequence of the first model makes up to four changes, hands off, makes up to four
// more, and restores. Half of the sequences use each git engine.
//
// In the second model each edit adds a line like no other. After each handoff and each
// git gc, the model looks for every line and commit that is still owed, in the vault and
// in git's objects only. The allowance for the 20 newest handoffs is off, so that it hides
// nothing. A sequence ends by bringing handoffs back, and each uncommitted line must then
// be in its file or in a stash.
//
// The last command runs one fuzz target; "git grep 'func Fuzz'" lists the others.
package faults
