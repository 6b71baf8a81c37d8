// Package bench holds the benchmarks behind the speed figures. README.md has
// the command, the method and the figures.
package bench
