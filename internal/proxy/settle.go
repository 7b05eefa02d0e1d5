package proxy

import (
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
)

// Settle fits this process to running for days beside an editor, once for each server. Call it before Run.
func Settle() {
	// Little is live between calls, so collecting early is cheap, and each processor costs memory.
	debug.SetGCPercent(40)
	runtime.GOMAXPROCS(2)
	// Otherwise a write to a Cline that has gone would end this process, and leave the server's tree.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	releaseProgram()
}
