//go:build !windows

package git

import (
	"os"
	"syscall"
)

// killTree ends a process and all that it has started, such as ssh or a hook. A process group of
// its own would do that too, but could not ask for a password on the terminal.
func killTree(root *os.Process) error {
	children := childrenByParent()
	err := root.Kill()
	for pending := children[root.Pid]; len(pending) > 0; pending = pending[1:] {
		_ = syscall.Kill(pending[0], syscall.SIGKILL) // It may have ended by itself.
		pending = append(pending, children[pending[0]]...)
	}
	return err
}
