//go:build unix

package script

import "syscall"

// ownSession makes the terminal the program's controlling one, so that Ctrl-C reaches it.
func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Setctty: true}
}
