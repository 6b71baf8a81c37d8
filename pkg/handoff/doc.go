// Package handoff moves a coding task from one AI agent to the next.
//
// [Open] finds a workspace. [Workspace.Write] saves a snapshot with the
// uncommitted work that it describes, [Workspace.Pickup] delivers it with all
// that has changed since, and [Workspace.Restore] brings lost work back.
//
// Many methods take a ref, which is, in this order: "latest", an exact id, a path,
// a task (its live snapshot), or the unique start of an id. The empty ref is the
// live task that best fits the current branch and folder.
//
// Problems that do not stop a call are in its result's Warnings; the others are
// an [*Error]. A call whose context has ended fails, and changes nothing more
// than a killed process would. Text from a snapshot is returned as it is, so filter control
// characters before you print it to a terminal.
//
// A Workspace holds no open files and may be used concurrently, also with other
// processes.
package handoff
