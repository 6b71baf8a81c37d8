// Package e2e holds the tests that drive real agent clients against a scripted
// model. They run on Linux, in a network that has only loopback, and only when
// HANDOFF_TEST_CLIENTS names a folder that setup.sh has filled:
//
//	pkg/internal/testing/e2e/setup.sh FOLDER
//	HANDOFF_TEST_CLIENTS=FOLDER go test ./pkg/internal/testing/e2e
//
// They need unshare (util-linux), ip (iproute2) and tmux.
//
// Each client runs headless through edits, a failing test, an HTTP 429 and a typed skill.
// All but pi, which asks nothing, and Droid, whose interface needs a login, also run in a
// terminal, where a command is refused. Amp needs a login, and does not run.
//
// Some records of the logs come from no real client here. Answers, most plans, queued
// messages and jobs in the background follow public logs. Other agents' messages, subagents'
// logs, Codex's compressed and continued files and Gemini CLI's answers follow the clients'
// sources and descriptions, and are tested on logs of our own.
package e2e
