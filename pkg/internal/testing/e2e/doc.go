// Package e2e holds the tests that drive real agent clients against a scripted
// model. They run on Linux, in a network that has only loopback, and only when
// HANDOFF_TEST_CLIENTS names a folder that setup.sh has filled:
//
//	pkg/internal/testing/e2e/setup.sh FOLDER
//	HANDOFF_TEST_CLIENTS=FOLDER go test ./pkg/internal/testing/e2e
//
// They need unshare (util-linux), ip (iproute2) and tmux.
package e2e
