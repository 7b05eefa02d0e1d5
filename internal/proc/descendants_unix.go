//go:build unix

package proc

import (
	"slices"
	"syscall"
	"time"
)

// descendants returns the children of a process, their children, and so on.
func descendants(parent int) []int {
	found := children(parent)
	for i := 0; i < len(found); i++ {
		found = append(found, children(found[i])...)
	}
	return found
}

func (t *tree) count() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.leader == 0 {
		return 0
	}
	return 1 + len(descendants(t.leader))
}

// survivesItsLeader calls closeStdin, asks the leader alone to end, and reports whether any of its
// descendants is still there after wait.
func (t *tree) survivesItsLeader(closeStdin func(), wait time.Duration) bool {
	// While the lock is held, the leader's exit cannot set off the kill of the rest.
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.leader == 0 {
		return false
	}
	left := descendants(t.leader)
	if len(left) == 0 {
		return false
	}
	t.signal(0)
	closeStdin()
	_ = syscall.Kill(t.leader, syscall.SIGTERM)

	const pollInterval = 10 * time.Millisecond
	deadline := time.Now().Add(wait)
	for len(left) > 0 && time.Now().Before(deadline) {
		time.Sleep(pollInterval)
		left = slices.DeleteFunc(left, hasEnded)
	}
	return len(left) > 0
}
