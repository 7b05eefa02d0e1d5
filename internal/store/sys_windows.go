package store

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// A new file inherits its folder's access list, as the old one did.
func keepOwner(*os.File, fs.FileInfo) {}

func canWrite(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o200 == 0 {
		return fs.ErrPermission
	}
	return nil
}

// tryLockFile takes a lock that the system releases when the file closes or the process dies.
func tryLockFile(file *os.File) (taken bool) {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return !errors.Is(windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, new(windows.Overlapped)), windows.ERROR_LOCK_VIOLATION)
}
