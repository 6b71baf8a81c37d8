// Package faults holds the tests that run the real binary under load, kill it,
// and break what it depends on. README.md has the commands and the figures.
package faults
