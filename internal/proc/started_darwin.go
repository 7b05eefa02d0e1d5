package proc

import (
	"time"

	"golang.org/x/sys/unix"
)

// StartTime returns when a process was started.
func StartTime(pid int) (time.Time, error) {
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return time.Time{}, err
	}
	return time.Unix(process.Proc.P_starttime.Unix()), nil
}
