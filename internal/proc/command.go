package proc

import (
	"context"
	"os/exec"
	"time"
)

// Command is exec.CommandContext for a program that keeps the terminal, as git must to ask for a
// password. When ctx ends, the helpers that it has started end with it.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Cancel = func() error {
		killDescendants(cmd.Process.Pid)
		return cmd.Process.Kill()
	}
	cmd.WaitDelay = time.Second // a helper can outlive it and hold its pipes
	return cmd
}
