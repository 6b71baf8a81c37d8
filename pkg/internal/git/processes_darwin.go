package git

import "golang.org/x/sys/unix"

// childrenByParent returns the ids of the running processes, as far as they can be read.
func childrenByParent() map[int][]int {
	children := map[int][]int{}
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, p := range all {
		children[int(p.Eproc.Ppid)] = append(children[int(p.Eproc.Ppid)], int(p.Proc.P_pid))
	}
	return children
}
