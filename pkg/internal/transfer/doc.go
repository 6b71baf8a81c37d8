// Package transfer packs a handoff as a git commit, and moves that commit in a
// bundle file or through a remote. protocol/SPEC.md describes the format.
//
// All the work happens in a [scratchRepo], which is thrown away afterwards.
//
// A sender turns a [payload] into a commit with [scratchRepo.Commit], finds the
// [historyInfo] that must go with it, and looks for secrets in both. Then it calls
// [scratchRepo.ExportBundle] or [gitRemote.Push].
//
// For a reader without the tool, [scratchRepo.CommitFiles] makes an ordinary commit for
// [gitRemote.PushBranch], and [scratchRepo.Patches] the patch of an export.
//
// A receiver calls [scratchRepo.ImportBundle] or [gitRemote.Fetch], and checks what
// has arrived with [scratchRepo.ReadPayload] and [scratchRepo.CheckCommits]. The
// user's repository gains nothing until [scratchRepo.KeepCommits], and then only
// the commits of the code.
//
// A failure that has a code is a problem.Error. Any other error comes from the
// disk or from running git.
package transfer
