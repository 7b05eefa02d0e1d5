//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// keepOwner matters under sudo. Anyone else may be refused, and then owns the file already or could not have kept it.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}

func canWrite(path string) error { return unix.Access(path, unix.W_OK) }

// tryLockFile takes a lock that the system releases when the file closes or the process dies.
func tryLockFile(file *os.File) (taken bool) {
	// A file system without locks gives another error, and must not block every change.
	return !errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}
