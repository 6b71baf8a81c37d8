package git

import (
	"os"
	"os/exec"
	"strconv"
)

// killTree ends a process and all that it has started, such as ssh or a hook.
func killTree(root *os.Process) error {
	if err := exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(root.Pid)).Run(); err != nil {
		return root.Kill()
	}
	return nil
}
