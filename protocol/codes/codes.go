// Package codes names every finding, warning and error that handoff reports.
// A code never changes its meaning, and is never removed, so a program may rely
// on it where it may not rely on a message. README.md lists them all.
//
// A Code is also an error, so that it can be the target of [errors.Is]:
//
//	if errors.Is(err, codes.NoHandoff) {
//		// There is nothing to pick up.
//	}
package codes

// Code is a name in kebab case, as it stands under "code" in JSON.
type Code string

// Error returns the code itself.
func (c Code) Error() string { return string(c) }
