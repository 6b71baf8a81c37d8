// Package ship holds the tests of how handoff reaches its users: the launcher on npm, and the GitHub Action.
// The tests of the real packages run only when HANDOFF_TEST_DIST names the folder that .ci/package has filled,
// from the top of the repository or in full:
//
//	.ci/package
//	HANDOFF_TEST_DIST=dist go test -count=1 ./pkg/internal/testing/ship
//
// They use no network but loopback.
package ship
