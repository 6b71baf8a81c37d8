package codes

// Any command. These errors concern the request, the workspace or the machine.
const (
	// Usage means that the request makes no sense, as with an unknown flag or a missing argument.
	Usage Code = "usage"
	// IO means that a file or folder cannot be read or written.
	IO Code = "io"
	// Interrupted means that the call was cancelled, as by Ctrl-C, or ran out of time.
	Interrupted Code = "interrupted"
	// BadEnvironment means that an environment variable has a value that is not known.
	BadEnvironment Code = "bad-environment"
	// NoProject means that the project's folder does not exist, or is not a project.
	NoProject Code = "no-project"
	// NoHandoff means that there is no handoff to take when no REF is given.
	NoHandoff Code = "no-handoff"
	// NotFound means that the handoff or the path that was named does not exist.
	NotFound Code = "not-found"
	// AmbiguousRef means that the REF fits several handoffs.
	AmbiguousRef Code = "ambiguous-ref"
	// OutsideStore means that a server was given a path that does not lead into a store.
	OutsideStore Code = "outside-store"
	// TooLarge means that the input is past a stated limit.
	TooLarge Code = "too-large"
	// NeedsYes means that the action needs a yes, and there is no terminal to ask on.
	NeedsYes Code = "needs-yes"
	// Declined means that the person answered no.
	Declined Code = "declined"
)
