// Package travel packs a handoff as a git commit, and moves that commit in a
// bundle file or through a remote. protocol/SPEC.md describes the format.
//
// All the work happens in a [ScratchRepo], which is thrown away afterwards.
//
// A sender turns a [Payload] into a commit with [ScratchRepo.Commit], finds the
// [History] that must go with it, and looks for secrets in both. Then it calls
// [ScratchRepo.ExportBundle] or [Remote.Push].
//
// For a reader without the tool, [ScratchRepo.CommitFiles] makes an ordinary commit for
// [Remote.PushBranch], and [ScratchRepo.Patches] the patch of an export.
//
// A receiver calls [ScratchRepo.ImportBundle] or [Remote.Fetch], and checks what
// has arrived with [ScratchRepo.ReadPayload] and [ScratchRepo.CheckCommits]. The
// user's repository gains nothing until [ScratchRepo.KeepCommits], and then only
// the commits of the code.
//
// A failure that has a code is a problem.Error. Any other error comes from the
// disk or from running git.
package travel
