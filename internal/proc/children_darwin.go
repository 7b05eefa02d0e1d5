package proc

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func dieWithParent(*syscall.SysProcAttr) {}

func children(parent int) []int {
	var pids []int
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", syscall.Getuid())
	for i := range processes {
		if int(processes[i].Eproc.Ppid) == parent {
			pids = append(pids, int(processes[i].Proc.P_pid))
		}
	}
	return pids
}

func hasEnded(pid int) bool { return syscall.Kill(pid, 0) != nil }
