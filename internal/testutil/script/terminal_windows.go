package script

import "syscall"

// ownSession is never reached: Windows has no pty, and the scripts that need one skip there.
func ownSession() *syscall.SysProcAttr { return nil }
