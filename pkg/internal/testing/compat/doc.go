// Package compat holds only tests. They keep the promise that a program written
// against a release works with every later one. README.md says what is checked.
package compat
