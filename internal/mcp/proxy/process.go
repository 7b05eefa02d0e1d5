package proxy

import (
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"
)

// PrepareProcess fits this process to running for days beside an editor, once for each server. Call
// it before Run.
func PrepareProcess() {
	// Little is live between calls, so collecting early is cheap, and each processor costs memory.
	debug.SetGCPercent(40)
	runtime.GOMAXPROCS(2)
	// Otherwise a write to a Cline that has gone would end this process, and leave the server's tree.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}

// heapTrimmer gives back the memory of a large message. An idle process would keep it for minutes.
type heapTrimmer struct {
	mu    sync.Mutex
	timer *time.Timer
}

func (t *heapTrimmer) note(m message) {
	const large, quiet = 1 << 20, 500 * time.Millisecond
	if len(m.raw) < large {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.timer == nil {
		t.timer = time.AfterFunc(quiet, debug.FreeOSMemory)
	} else {
		t.timer.Reset(quiet)
	}
}
