// Package compat holds only tests. They keep the promise that a program written
// against a release works with every later one.
//
// Each release leaves a record of its interface in testdata/release-N/interface.
// A check fails if anything in any record is gone or has changed, and additions pass.
//
//   - go.api has the exported Go names, for .ci/api.
//   - flags.txt has each command and flag, for TestFlags.
//   - json.txt has the exit statuses and JSON keys of one run through all commands, for TestJSON.
//   - json-tags.txt has the JSON key of each exported field, for TestJSONTags.
//   - codes.txt has the codes of findings, warnings and errors, for TestCodes.
//   - mcp.txt has each tool's arguments, defaults and result keys, for TestMCP.
//
// When a check fails, mend the code, unless users gain from the break and the changelog
// gives the upgrade step. Then add the check's lines to breaks.txt, under a heading with
// the name that the changelog uses, or let TestJSON take that step. A record never changes.
// The lines of json.txt name the steps of TestJSON, so leave the existing steps as they are.
//
// To record a new release:
//
//	HANDOFF_TEST_RECORD=release-N go test ./pkg/internal/testing/compat
//	.ci/api record testdata/release-N/interface/go.api
package compat
