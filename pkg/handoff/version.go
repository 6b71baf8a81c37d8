package handoff

// Version is the release of this module, and of the handoff command.
const Version = "0.2.0"
