package proc

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a job object. Windows ends all of its processes when its last handle closes, so also if
// clinectl is killed.
type tree struct {
	job    windows.Handle
	closed sync.Once
}

func command(spec Spec) *exec.Cmd {
	// Suspended, so that it is in the job before it can start anything.
	attributes := &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
	cmd := &exec.Cmd{Path: spec.Path, Args: append([]string{spec.Path}, spec.Args...), SysProcAttr: attributes}
	if line, isBatch := batchCommandLine(spec.Path, spec.Args); isBatch {
		cmd.Path = cmp.Or(os.Getenv("ComSpec"), `C:\Windows\System32\cmd.exe`)
		attributes.CmdLine = line
	}
	return cmd
}

func (t *tree) start(cmd *exec.Cmd) (err error) {
	if t.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return err
	}
	if err = cmd.Start(); err == nil {
		if err = t.adopt(uint32(cmd.Process.Pid)); err != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	}
	if err != nil {
		t.kill()
	}
	return err
}

func (t *tree) adopt(pid uint32) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, pid)
	if err != nil {
		return err
	}
	err = windows.AssignProcessToJobObject(t.job, process)
	if err := errors.Join(err, windows.CloseHandle(process)); err != nil {
		return err
	}
	return resume(pid)
}

// resume finds the one thread of a suspended process, since os/exec does not keep its handle.
func resume(pid uint32) error {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(snapshot, &entry); err == nil; err = windows.Thread32Next(snapshot, &entry) {
		if entry.OwnerProcessID != pid {
			continue
		}
		thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
		if err != nil {
			return err
		}
		_, err = windows.ResumeThread(thread)
		return errors.Join(err, windows.CloseHandle(thread))
	}
	return err
}

// jobAccounting is Windows' JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
type jobAccounting struct {
	_      [4]int64  // processor times
	_      [2]uint32 // page faults, and the processes that there have ever been
	active uint32
	_      uint32 // processes that were ended for breaking a limit
}

func (t *tree) count() int {
	var accounting jobAccounting
	err := windows.QueryInformationJobObject(t.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&accounting)), uint32(unsafe.Sizeof(accounting)), nil)
	if err != nil {
		return 0
	}
	return int(accounting.active)
}

// survivesItsLeader does not look. What Cline leaves behind on Windows has not been observed.
func (*tree) survivesItsLeader(func(), time.Duration) bool { return false }

// noteMoved has nothing to note: no process leaves a job object.
func (*tree) noteMoved() {}

// terminate does nothing: on Windows, closing its stdin is the only way to ask a server to end.
func (*tree) terminate() {}

func (t *tree) kill() { t.closed.Do(func() { _ = windows.CloseHandle(t.job) }) }

func killDescendants(pid int) {
	// The caller kills the process itself in any case.
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(pid)).Run()
}
